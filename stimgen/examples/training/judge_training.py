"""Fine-tuning a judge on the synthetic cases, and then fitting its verdict on the validation senses."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from torch.nn.functional import binary_cross_entropy_with_logits, nll_loss, softplus

from stimgen.defaults import PARTS_OF_SPEECH
from stimgen.examples.data.dataset import Dataset, by_sense
from stimgen.examples.entries import DictionaryExample, find_word
from stimgen.examples.evaluation.judges import ClaimJudge
from stimgen.examples.evaluation.negatives import SAME_WORD, TRUE, CaseMaker
from stimgen.examples.training.networks import save_network, without_dropout_on_cpu

VALIDATION_SENSES = 200
VERDICT_SENSES = 600
EXAMPLES_PER_SENSE = 2  # More would teach that a word's commonest sense is the true one.
HEAD_RATE = 3e-2
POS_RATE = 5e-3
SCALING_EXAMPLES = 48
IGNORED = -100


class JudgeTask:
    def __init__(
        self, base: Path, data: Dataset, what: str, rate: float, seed: int, device: torch.device
    ) -> None:
        dropout = without_dropout_on_cpu(device, "hidden_dropout_prob", "attention_probs_dropout_prob")
        self._judge = ClaimJudge(base, device, **dropout)
        self.network: torch.nn.Module = self._judge.network
        self.network.bert.embeddings.requires_grad_(False)
        _set_weights(self.network.verdict, [1, 0, 0], 0)
        self._rate = rate
        self._seed = seed
        self._device = device
        self._training_cases = CaseMaker(what, data.train)
        self._validation_cases = CaseMaker(what, [*data.train, *data.validation])
        self._pos = {self._training_cases.claim(each): each.pos for each in [*data.validation, *data.train]}
        senses = by_sense(data.train)
        randomness = random.Random(seed)
        sense_counts = Counter(lemma for lemma, _, _ in senses)
        least = min(2, max(sense_counts.values()))  # Only a polysemous word has hard negatives.
        self.train: Sequence[DictionaryExample] = [
            example
            for (lemma, _, _), of_sense in senses.items()
            if sense_counts[lemma] >= least
            for example in randomness.sample(of_sense, min(EXAMPLES_PER_SENSE, len(of_sense)))
        ]
        self.validation: Sequence[DictionaryExample] = _one_of_each(data.validation, VALIDATION_SENSES)
        self._scale_head(randomness.sample(list(self.train), min(SCALING_EXAMPLES, len(self.train))))

    def _scale_head(self, examples: Sequence[DictionaryExample]) -> None:
        """Encoders differ in how their cosines are spread, so the head starts on standard scores."""
        cases = [case for each in examples for case in self._training_cases.cases(each, examples, self._seed)]
        cases = [case for case in cases if find_word(case.word, case.sentence)]
        with torch.no_grad():
            features = self._judge.read(cases).features
        weights = [0.0, 0.0, 1.0, -5.0]  # For the two cosines, agreement in POS, and the word's absence.
        bias = -0.5
        for at, weight in enumerate((1.2, 0.3)):
            cosines = features[:, at]
            weights[at] = weight / max(cosines.std(correction=0).item(), 0.01)
            bias -= weights[at] * cosines.mean().item()
        _set_weights(self._judge.network.head, weights, bias)

    def parameter_groups(self) -> list[dict[str, Any]]:
        network = self.network
        return [
            {"params": list(network.bert.encoder.parameters()), "lr": self._rate},
            {"params": [*network.word_pos.parameters(), *network.claim_pos.parameters()], "lr": POS_RATE},
            {"params": list(network.head.parameters()), "lr": HEAD_RATE, "weight_decay": 0},
        ]

    def size(self, example: DictionaryExample) -> tuple[int, ...]:
        return (example.length,)

    def loss(self, batch: Sequence[DictionaryExample]) -> torch.Tensor:
        """A case is judged true or false, ranked against its example's true case, and tagged for POS."""
        maker = self._training_cases if self.network.training else self._validation_cases
        seed = torch.initial_seed() if self.network.training else self._seed  # New negatives in each epoch.
        cases = [case for example in batch for case in maker.cases(example, batch, seed)]
        reading = self._judge.read(cases)
        true = torch.tensor([case.kind == TRUE for case in cases], device=self._device)
        rival = torch.tensor([case.kind == SAME_WORD for case in cases], device=self._device)
        true_odds = reading.log_odds[true][true.cumsum(dim=0) - 1]  # An example's true case comes first.
        names = [self._pos.get(case.claim, case.claim) for case in cases]  # A false POS may be in no entry.
        pos = torch.tensor(
            [PARTS_OF_SPEECH.index(name) if name in PARTS_OF_SPEECH else IGNORED for name in names],
            device=self._device,
        )
        return (
            binary_cross_entropy_with_logits(reading.log_odds, true.float(), reduction="none")
            + rival * softplus(reading.log_odds - true_odds)
            + true * nll_loss(reading.word_pos, pos, reduction="none")
            + nll_loss(reading.claim_pos, pos, reduction="none") / 4
        )

    def save(self, folder: Path) -> None:
        save_network(self._judge.network, self._judge.tokenizer, folder)


def fit_verdict(folder: Path, data: Dataset, what: str, device: torch.device) -> None:
    """The threshold is the best for macro F1 and the same-word balanced accuracy together."""
    judge = ClaimJudge(folder, device)
    maker = CaseMaker(what, [*data.train, *data.validation])
    examples = _one_of_each(data.validation, VERDICT_SENSES)
    cases = [case for example in examples for case in maker.cases(example, data.validation, 0)]
    true = np.array([case.kind == TRUE for case in cases])
    rival = np.array([case.kind == SAME_WORD for case in cases])
    if true.all():
        return
    evidence = judge.evidence(cases, maker.claims_of)
    weights = LogisticRegression(max_iter=1_000).fit(evidence, true).coef_[0]
    scores = evidence @ weights

    def merit(threshold: float) -> float:
        accepted = scores > threshold
        balanced = (accepted[true].mean() - accepted[rival].mean()) / 2 if rival.any() else 0
        return float(f1_score(true, accepted, average="macro") + balanced)

    best = max(np.quantile(scores, np.linspace(0.3, 0.95, 66)), key=merit)
    _set_weights(judge.network.verdict, weights.tolist(), -float(best))
    save_network(judge.network, judge.tokenizer, folder)


def _one_of_each(examples: Sequence[DictionaryExample], senses: int) -> list[DictionaryExample]:
    return [random.Random(at).choice(of_sense) for at, of_sense in enumerate(by_sense(examples).values())][
        :senses
    ]


def _set_weights(layer: torch.nn.Linear, weights: list[float], bias: float) -> None:
    layer.weight.data.copy_(torch.tensor([weights]))
    layer.bias.data.fill_(bias)
