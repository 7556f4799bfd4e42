"""The search method: draft sentences for each sense of a verb, score them, and choose varied sets."""

from collections.abc import Sequence
from functools import cache, partial

from stimgen.english.noun_pool import NounPool
from stimgen.english.words import zipf
from stimgen.grammar.template import Template
from stimgen.judge.calibration import Rater
from stimgen.judge.flags import score_cells
from stimgen.judge.sense_fit import SenseJudge, verb_in
from stimgen.judge.surprisal import surprisal
from stimgen.models.prompt import Prompt
from stimgen.models.protocol import Embedder, LanguageModel, WordInText
from stimgen.stimuli.drafting import Drafter
from stimgen.stimuli.job import Job
from stimgen.stimuli.noun_choice import NounTrie
from stimgen.stimuli.variety import Candidate, Pick, choose_sets
from stimgen.tables.stimuli import Row

PROMISE_WEIGHT = 0.2


class SearchMethod:
    def __init__(
        self,
        model: LanguageModel,
        embedder: Embedder,
        rater: Rater,
        template: Template,
        prompt: Prompt,
        pool: NounPool,
        *,
        n: int,
        spare: int,
    ) -> None:
        self._model, self._embedder, self._rater = model, embedder, rater
        self._n, self._spare = n, spare
        self._judge = SenseJudge(embedder)
        self._stems = [rater.stem, model.prompt_tokens(prompt.stem)]

        @cache
        def trie_for(plural: bool | None, lead: str) -> NounTrie:
            return NounTrie(model, (each for each in pool.nouns or () if plural in (None, each.plural)), lead)

        self._drafter = partial(Drafter, model, self._judge, template, prompt, pool, trie_for)

    def rows(self, jobs: Sequence[Job]) -> list[list[Row]]:
        pools = []
        for job in jobs:
            with self._model.request(self._stems):
                pools.append(self.candidates(job))
        sets = choose_sets(pools, self._n, self._spare)
        with self._model.request(self._stems):
            bits = iter(surprisal(self._model, [pick.candidate.sentence for picks in sets for pick in picks]))
        return [[self._row(pick, next(bits)) for pick in picks] for picks in sets]

    def candidates(self, job: Job) -> list[Candidate]:
        sentences = self._drafter(job).drafts(self._n + self._spare)
        texts = [sentence.text for sentence in sentences]
        ratings, fits = self._rater.rate(texts), self._judge.fit(job.sense, job.rivals, texts)
        vectors = self._embedder.embed([verb_in(text, job.sense) or WordInText(text) for text in texts])[
            :, -1
        ]
        scores = zip(vectors, ratings["naturalness"], ratings["typicality"], fits, strict=True)
        return [
            Candidate(*sentence[:3], PROMISE_WEIGHT * sentence.promise, *each)
            for sentence, each in zip(sentences, scores, strict=True)
        ]

    def _row(self, pick: Pick, bits: float) -> Row:
        each = pick.candidate
        scores = bits, each.naturalness, each.typicality, each.sense_fit
        return {
            "sentence": each.sentence,
            **each.slots,
            **score_cells(*scores, calibrated=self._rater.calibrated, flags=pick.flags),
            **{
                f"{slot}_frequency": zipf(text)
                for slot, text in each.slots.items()
                if 0 < len(text.split()) < 3
            },
        }
