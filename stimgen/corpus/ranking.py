"""From a verb's shortlisted hits to its senses' stimuli: tag them, rate the likeliest, and choose."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stimgen.corpus.editing import Hit, edited
from stimgen.corpus.tagging import Occurrence, sense_probabilities
from stimgen.corpus.targets import Target
from stimgen.english.nouns import lemma_of
from stimgen.judge.calibration import Rater
from stimgen.judge.flags import score_cells
from stimgen.judge.sense_fit import SenseJudge
from stimgen.judge.surprisal import surprisal
from stimgen.lexicon.sense import Sense
from stimgen.models.protocol import Embedder, LanguageModel, WordInText
from stimgen.stimuli.variety import Candidate, choose_sets
from stimgen.tables.stimuli import Row, stimulus_id

LEAST_RATED, RATED_PER_ROW = 20, 3  # For each sense, whatever the size of the corpus.
TAGGED_PER_RATED = 2
SENTENCES_AT_ONCE = 32
FLAG_COST = 5.0  # In merit. It puts nearly every clean sentence ahead of a flagged one.


class Tagged(NamedTuple):
    hit: Hit
    occurrences: int
    sense: Sense
    confidence: float
    flags: list[str]

    @property
    def place(self) -> WordInText:
        return _edit(self.hit, self.sense)


class Ranker:
    def __init__(
        self, model: LanguageModel, embedder: Embedder, rater: Rater, *, n: int, by: str, keep_flagged: bool
    ) -> None:
        self._model, self._embedder, self._rater, self._judge = model, embedder, rater, SenseJudge(embedder)
        self._n, self._by, self._keep_flagged = n, by, keep_flagged
        self._most_rated = max(LEAST_RATED, RATED_PER_ROW * n)

    def most_tagged(self, target: Target) -> int:
        return TAGGED_PER_RATED * self._most_rated * max(1, len(target.expected))

    def rows(self, target: Target, hits: Sequence[tuple[Hit, int]]) -> tuple[list[Row], Counter[str]]:
        """The stimuli, and a tally of the hits that tagging dropped."""
        tally: Counter[str] = Counter()
        by_sense: dict[str, dict[str, Tagged]] = {sense.id: {} for sense in target.wanted}
        for each in self._tagged(target, hits):
            if each is None or (each.flags and not self._keep_flagged):
                tally["dropped: triples in senses that were not asked for"] += 1
            else:
                same = by_sense.setdefault(each.sense.id, {})
                first = same.get(each.place.text)  # Once from a gold parse, and once from raw text.
                same[each.place.text] = (
                    first._replace(occurrences=first.occurrences + each.occurrences) if first else each
                )
        groups = [self._likeliest(list(same.values())) for same in by_sense.values() if same]
        if self._by == "surprisal":
            groups = [self._least_surprising(group) for group in groups]
        pools = [self._candidates(target, group) for group in groups]
        if self._by == "surprisal":
            sets = [[(candidate, list[str]()) for candidate in pool] for pool in pools]
        else:
            sets = [[(*pick,) for pick in picks] for picks in choose_sets([*map(list, pools)], self._n, 0)]
        rows = []
        for pool, picks in zip(pools, sets, strict=True):
            bits = self._surprisal([pool[candidate] for candidate, _ in picks])
            for at, (candidate, flags) in enumerate(picks):
                rows.append(self._row(pool[candidate], candidate, bits[at], flags) | {"rank": at + 1})
        return rows, tally

    def _tagged(self, target: Target, hits: Sequence[tuple[Hit, int]]) -> Iterator[Tagged | None]:
        for hit, occurrences in hits:
            if hit.roleset:
                gold = target.gold_sense(hit.roleset, hit.particle)
                yield Tagged(hit, occurrences, gold, 1.0, hit.flags.split()) if gold else None
        if not (untagged := [pair for pair in hits if not pair[0].roleset]):
            return
        senses = [*target.wanted, *target.others]
        uses = [occurrence(hit, senses[0]) for hit, _ in untagged]
        for (hit, occurrences), chances in zip(
            untagged, sense_probabilities(self._judge, senses, uses), strict=True
        ):
            best = int(chances[: len(target.wanted)].argmax())
            is_other = chances[best] < chances.max() or senses[best].particle != hit.particle
            flags = hit.flags.split() + ["other-sense"] * bool(is_other)
            yield Tagged(hit, occurrences, senses[best], float(chances[best]), flags)

    def _likeliest(self, group: list[Tagged]) -> list[Tagged]:
        """The sort is stable, so among those that are sure enough, the shortlist's order holds."""
        return sorted(group, key=lambda each: (bool(each.flags), -min(each.confidence, 0.7)))[
            : self._most_rated
        ]

    def _least_surprising(self, group: list[Tagged]) -> list[Tagged]:
        bits = self._surprisal(group)
        return [group[at] for at in sorted(range(len(group)), key=bits.__getitem__)[: self._n]]

    def _surprisal(self, group: list[Tagged]) -> list[float]:
        return [bits for texts in self._requests(group) for bits in surprisal(self._model, texts)]

    def _requests(self, group: list[Tagged]) -> Iterator[list[str]]:
        for start in range(0, len(group), SENTENCES_AT_ONCE):
            with self._model.request([self._rater.stem]):
                yield [each.place.text for each in group[start : start + SENTENCES_AT_ONCE]]

    def _candidates(self, target: Target, group: list[Tagged]) -> dict[Candidate, Tagged]:
        sense, places = group[0].sense, [each.place for each in group]
        ratings = [
            pair
            for rated in map(self._rater.rate, self._requests(group))
            for pair in zip(rated["naturalness"], rated["typicality"], strict=True)
        ]
        fits = [math.nan] * len(group)
        if sense.id in target.rivals:
            fits = list(self._judge.fit(sense, target.rivals[sense.id], [place.text for place in places]))
        return {
            Candidate(
                each.place.text,
                {"subject": each.hit.subject, "object": each.hit.object},
                frozenset(lemma_of(noun.split()[-1]) for noun in (each.hit.subject, each.hit.object)),
                math.log(max(each.confidence, 1e-4)) - FLAG_COST * bool(each.flags),
                vector,
                *rating,
                fit,
            ): each
            for each, vector, rating, fit in zip(
                group, self._embedder.embed(places)[:, -1], ratings, fits, strict=True
            )
        }

    def _row(self, each: Tagged, candidate: Candidate, bits: float, flags: list[str]) -> Row:
        sense, scores = each.sense, (bits, candidate.naturalness, candidate.typicality, candidate.sense_fit)
        return {
            "id": stimulus_id(sense.verb, sense.id, candidate.sentence),
            "verb": sense.verb,
            "sense": sense.id,
            "gloss": sense.gloss,
            "sentence": candidate.sentence,
            **candidate.slots,
            "source": "corpus",
            **score_cells(*scores, calibrated=self._rater.calibrated, flags=each.flags + flags),
            "original": each.hit.original,
            "location": each.hit.location,
            "count": each.occurrences,
            "sense_confidence": round(each.confidence, 3),
        }


def occurrence(hit: Hit, sense: Sense) -> Occurrence:
    return Occurrence(WordInText(hit.context, hit.start), _edit(hit, sense), hit.frame, hit.particle)


def _edit(hit: Hit, sense: Sense) -> WordInText:
    past = sense.forms(with_particle=False)["past"]
    return WordInText(edited(hit.subject, past, hit.particle, hit.object), len(f"The {hit.subject} "))
