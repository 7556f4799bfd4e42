"""The ordered beta mixed model (Kubinec 2023), as Cao et al. fitted it, on NumPyro's NUTS.

A rating is 0, 1 or in between by an ordered logit, and those in between follow a beta distribution.
The lower cutpoint is shared. Each participant has an upper cutpoint and a precision of their own.
"""

import sys
from contextlib import suppress

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pandas as pd
from jax.nn import log_sigmoid, sigmoid
from jax.scipy.special import gammaln
from numpyro.diagnostics import effective_sample_size, split_gelman_rubin
from numpyro.infer import MCMC, NUTS, init_to_median

from stimgen.study.analysis.design import Design, Grouping

CHAINS = 2
TREE_DEPTH = (6, 7)  # In warm-up, and after it.
# An effect that many ratings pin down samples best as itself; any other, as a multiple of its deviation.
CENTRED_FROM = {"participant": 20, "item": 5}
MOST_R_HAT = 1.05
LEAST_EFFECTIVE_DRAWS = 100


def fit(design: Design, draws: int, seed: int) -> tuple[pd.DataFrame, list[str]]:
    """One row a parameter, in log-odds, and any warnings about convergence."""
    with suppress(RuntimeError):  # Too late if the caller has used JAX; the chains then take turns.
        jax.config.update("jax_num_cpu_devices", CHAINS)
    sampler = MCMC(
        NUTS(_model, max_tree_depth=TREE_DEPTH, init_strategy=init_to_median(), target_accept_prob=0.85),
        num_warmup=draws,
        num_samples=draws,
        num_chains=CHAINS,
        chain_method="parallel" if jax.local_device_count() >= CHAINS else "sequential",
        progress_bar=sys.stderr.isatty(),
    )
    sampler.run(jax.random.key(seed), design, extra_fields=["diverging"])
    samples = {
        name: np.asarray(values, float) for name, values in sampler.get_samples(group_by_chain=True).items()
    }
    parameters = {("fixed", name): samples["fixed"][..., at] for at, name in enumerate(design.fixed)}
    parameters["cutpoint", "lower"] = samples["cutpoint"]
    parameters["cutpoint", "upper"] = samples["cutpoint"] + np.exp(samples["gap mean"])
    parameters["precision", "typical participant"] = np.exp(samples["precision mean"])
    for number, grouping in enumerate(design.groupings):
        for at, name in enumerate(grouping.columns):
            parameters["deviation", f"{name} | {grouping.name}"] = samples[f"deviation {number}"][..., at]
    table = pd.DataFrame([_summary(*key, values) for key, values in parameters.items()])
    return table, _warnings(table, int(sampler.get_extra_fields()["diverging"].sum()))


def _model(design: Design) -> None:
    fixed = design.fixed.to_numpy()
    eta = fixed @ numpyro.sample("fixed", dist.Normal(0, 5).expand([fixed.shape[1]]).to_event(1))
    plain = [each for each in design.groupings if each.name != "participant" and each.columns.shape[1] == 1]
    items = max(plain, key=lambda each: each.codes.max(), default=None)
    by_rater = 0
    # The items come last, since their means take in the other effects.
    for number, grouping in sorted(enumerate(design.groupings), key=lambda pair: pair[1] is items):
        if grouping is items and _per_level(items.codes) >= CENTRED_FROM["item"]:
            eta += _item_effects(number, grouping, eta)
        elif grouping.name == "participant":
            by_rater = _effects(number, grouping, _per_level(grouping.codes) >= CENTRED_FROM["participant"])
        else:
            eta += _effects(number, grouping, centred=False)
    lower = numpyro.sample("cutpoint", dist.Normal(-2, 3))
    gaps, precisions = _by_rater("gap", design.raters), _by_rater("precision", design.raters)
    numpyro.factor(
        "ratings", log_likelihood(design.ratings, design.raters, eta + by_rater, lower, gaps, precisions)
    )


def log_likelihood(
    ratings: np.ndarray,
    raters: np.ndarray,
    eta: jax.Array,
    lower: jax.Array,
    gaps: jax.Array,
    precisions: jax.Array,
) -> jax.Array:
    """`gaps` lie between the cutpoints. They and `precisions` are by rater."""
    zeros, ones, inside = map(np.flatnonzero, (ratings == 0, ratings == 1, (ratings > 0) & (ratings < 1)))
    at_ends = (
        log_sigmoid(lower - eta[zeros]).sum() + log_sigmoid(eta[ones] - lower - gaps[raters[ones]]).sum()
    )
    eta, own, values = eta[inside], raters[inside], ratings[inside]
    between = log_sigmoid(eta - lower) + log_sigmoid(lower + gaps[own] - eta)
    alpha, beta = sigmoid(eta) * precisions[own], sigmoid(-eta) * precisions[own]
    density = (alpha - 1) * np.log(values) + (beta - 1) * np.log1p(-values) - gammaln(alpha) - gammaln(beta)
    # The terms that are the same for all of a rater's ratings are computed once.
    shared = np.bincount(own, minlength=len(gaps)) @ (jnp.log(-jnp.expm1(-gaps)) + gammaln(precisions))
    return at_ends + (between + density).sum() + shared


def _per_level(codes: np.ndarray) -> float:
    return float(np.median(np.bincount(codes)))


def _deviations(number: int, width: int) -> jax.Array:
    return numpyro.sample(f"deviation {number}", dist.HalfNormal(1.5).expand([width]).to_event(1))


def _effects(number: int, grouping: Grouping, centred: bool) -> jax.Array:
    levels, width = grouping.codes.max() + 1, grouping.columns.shape[1]
    correlation = (
        numpyro.sample(f"correlation {number}", dist.LKJCholesky(width, 2)) if width > 1 else jnp.eye(1)
    )
    scale = _deviations(number, width)[:, None] * correlation
    prior = dist.MultivariateNormal(jnp.zeros(width), scale_tril=scale if centred else jnp.eye(width))
    effects = numpyro.sample(f"effects {number}", prior.expand([levels]).to_event(1))
    by_level = effects if centred else effects @ scale.T
    return (by_level[grouping.codes] * grouping.columns.to_numpy()).sum(axis=1)


def _item_effects(number: int, items: Grouping, eta: jax.Array) -> jax.Array:
    """Sampled as each item's whole mean, which the ratings fix. The fixed effects can then move freely."""
    counts = np.bincount(items.codes)
    expected = jax.ops.segment_sum(eta, items.codes, len(counts)) / counts
    means = numpyro.sample(f"effects {number}", dist.Normal(expected, _deviations(number, 1)).to_event(1))
    return (means - expected)[items.codes]


def _by_rater(name: str, raters: np.ndarray) -> jax.Array:
    mean = numpyro.sample(f"{name} mean", dist.Normal(1, 1.5))
    deviation = numpyro.sample(f"{name} deviation", dist.HalfNormal(1))
    centred = _per_level(raters) >= CENTRED_FROM["participant"]
    prior = dist.Normal(mean, deviation) if centred else dist.Normal()
    values = numpyro.sample(name, prior.expand([raters.max() + 1]).to_event(1))
    return jnp.exp(values if centred else mean + deviation * values)


def _summary(kind: str, term: str, chains: np.ndarray) -> dict[str, object]:
    lower, upper = np.quantile(chains, [0.025, 0.975])
    return {
        "kind": kind,
        "term": term,
        "mean": round(chains.mean(), 3),
        "lower": round(lower, 3),
        "upper": round(upper, 3),
        "p": round((np.sign(chains) != np.sign(chains.mean())).mean(), 3) if kind == "fixed" else np.nan,
        "r_hat": round(float(split_gelman_rubin(chains)), 3),
        "effective_draws": np.round(effective_sample_size(chains)),
    }


def _warnings(table: pd.DataFrame, divergences: int) -> list[str]:
    unmixed = table["term"][~(table["r_hat"] <= MOST_R_HAT)]
    scarce = table["term"][~(table["effective_draws"] >= LEAST_EFFECTIVE_DRAWS)]
    warnings = []
    if len(unmixed):
        terms = "; ".join(unmixed)
        warnings.append(f"The chains disagree (R-hat above {MOST_R_HAT}) on: {terms}. Raise --draws.")
    if len(scarce):
        terms = "; ".join(scarce)
        warnings.append(f"Fewer than {LEAST_EFFECTIVE_DRAWS} effective draws for: {terms}. Raise --draws.")
    if divergences:
        warnings.append(
            f"{divergences} draws diverged. Simplify the random effects, or collect more ratings."
        )
    return warnings
