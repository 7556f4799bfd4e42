"""Choosing each sense's sentences, so that they differ from each other and from the other senses'."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stimgen.judge.protocol import Verdict
from stimgen.models.protocol import Embedder, WordInText
from stimgen.stimuli.drafter import Draft

NEAR_COPY = 0.9  # Cosine of two sentences' embeddings.


@dataclass(frozen=True, eq=False)
class Candidate:
    draft: Draft
    verdict: Verdict
    vector: np.ndarray

    @property
    def text(self) -> str:
        return self.draft.sentence.text

    @property
    def merit(self) -> float:
        return self.verdict.merit + self.draft.head_start


class Pick(NamedTuple):
    candidate: Candidate
    flags: list[str]


def candidates_of(
    drafts: Sequence[Draft], verdicts: Sequence[Verdict], embedder: Embedder
) -> list[Candidate]:
    sentences = [draft.sentence for draft in drafts]
    # Asked for at the verb, as the judge may have asked, so that the embedder need not read them again.
    places = [WordInText(each.text, each.verb.start if each.verb else 0) for each in sentences]
    whole_texts = embedder.embed(places)[:, -1]
    return list(map(Candidate, drafts, verdicts, whole_texts))


def choose_sets(pools: Sequence[Sequence[Candidate]], n: int, spare: int) -> list[list[Pick]]:
    """For each sense of one verb, `n` sentences, best first, and then the spares.

    The senses choose together, best sentence first, so one that two senses want goes to the one it suits.
    """
    sets: list[list[Pick]] = [[] for _ in pools]
    offers = [(candidate, picks) for pool, picks in zip(pools, sets, strict=True) for candidate in pool]
    offers.sort(key=lambda offer: -offer[0].merit)
    for size, marks in ((n, []), (n + spare, ["spare"])):
        for tolerated in (0, 1, 2):  # Only a sense that would fall short takes a sentence that clashes.
            for candidate, picks in offers:
                if len(picks) >= size or any(pick.candidate.text == candidate.text for pick in picks):
                    continue
                clashes = _clashes(candidate, picks, sets)
                if len(clashes) <= tolerated:
                    picks.append(Pick(candidate, marks + clashes))
    return sets


def _clashes(candidate: Candidate, own: list[Pick], sets: list[list[Pick]]) -> list[str]:
    flags = []
    if any(pick.candidate.draft.lemmas & candidate.draft.lemmas for pick in own):
        flags.append("shared-noun")
    if any(_near_copies(candidate, pick.candidate) for picks in sets for pick in picks):
        flags.append("near-copy")
    return flags


def _near_copies(first: Candidate, second: Candidate) -> bool:
    same_nouns = bool(first.draft.lemmas) and first.draft.lemmas == second.draft.lemmas
    return same_nouns or float(first.vector @ second.vector) > NEAR_COPY
