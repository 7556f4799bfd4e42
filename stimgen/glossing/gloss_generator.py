"""A verb's glosses, sampled under a grammar, after section 3.4.2 of Cao et al.

Asked for a list of senses, a small model repeats itself or copies the prompt's examples. It is much better
at naming a verb's objects, and at defining the verb beside one. So the list is built from such definitions.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from stimgen.defaults import Sampling
from stimgen.glossing.phrases import PhraseFinder, Phrases
from stimgen.glossing.sifting import Gloss, flaw_of, sift_glosses
from stimgen.grammar.earley import Parser
from stimgen.grammar.mask import Masker
from stimgen.grammar.rules import Grammar, Rule, Terminal
from stimgen.lexicon.sense import Sense
from stimgen.models.prompt import Prompt
from stimgen.models.protocol import Embedder, LanguageModel
from stimgen.stimuli.sampler import Sampler, draw_together

VERBS_AT_ONCE = 4
MOST_SENSES = 5
PHRASES_TO_DEFINE = {"monosemous": 4, "polysemous": 10}
RETRY_TEMPERATURES = (0.7, 1.0)
LEAST_DETERMINER_LOGPROB = math.log(0.03)  # A verb that is less often followed by one takes no object.
_WORD = "[a-z]+(?:['-][a-z]+)?"
# The length is bounded in tokens, because a model at a limit of words runs the next ones together.
GRAMMAR = Grammar("gloss", (Rule("gloss", (Terminal(f"to {_WORD}(?:,? {_WORD})*"), Terminal(r"[.;\n]"))),))
SAMPLING = Sampling(repeat_penalty=1, max_tokens=16)


class VerbGlosses(NamedTuple):
    glosses: list[Gloss]
    flag: str = ""  # If the model wrote no sound gloss, the flaw of the one that is kept anyway.


class GlossGenerator:
    def __init__(
        self, model: LanguageModel, embedder: Embedder, prompt: Prompt, temperature: float, seed: int
    ) -> None:
        self._model = model
        self._embedder = embedder
        self._prompt = prompt
        self._temperatures = [temperature, *(max(temperature, each) for each in RETRY_TEMPERATURES)]
        self._seed = seed
        self._finder = PhraseFinder(model, embedder)
        self._masker = Masker(Parser(GRAMMAR), model.vocabulary)

    def generate(self, verbs: Sequence[Sense], monosemous: Sequence[bool]) -> list[VerbGlosses]:
        """A verb whose glosses are all dropped is tried again, at a higher temperature."""
        with self._model.request([self._finder.stem, self._model.prompt_tokens(self._prompt.stem)]):
            drafts = [
                _VerbDraft(verb, phrases, monosemous=single)
                for verb, phrases, single in zip(verbs, self._finder.find(verbs), monosemous, strict=True)
            ]
            for attempt in range(len(self._temperatures)):
                unfinished = [draft for draft in drafts if draft.flag]
                defined = self._define({draft.verb.phrase: draft.to_define for draft in unfinished}, attempt)
                for draft in unfinished:
                    draft.consider(defined.get(draft.verb.phrase, []), self._embedder)
        return [draft.result() for draft in drafts]

    def _define(self, phrases: dict[str, list[str]], attempt: int) -> dict[str, list[Gloss]]:
        """For each verb, a gloss of each of its phrases that the model finishes."""
        pairs = [(verb, phrase) for verb in phrases for phrase in phrases[verb]]
        draws = []
        for verb, phrase in pairs:
            prompt = self._model.prompt_tokens(self._prompt.fill({"verb": verb, "phrase": phrase}))
            sampler = Sampler(self._model, self._masker, prompt, SAMPLING)
            seed = f"{self._seed} {phrase} {attempt}"
            draws.append((sampler, sampler.new_draw(seed, self._temperatures[attempt])))
        defined: dict[str, list[Gloss]] = {}
        for (verb, phrase), text in zip(pairs, draw_together(draws), strict=True):
            if text:
                defined.setdefault(verb, []).append(Gloss(text.removeprefix("to ").rstrip(".;\n"), phrase))
        return defined


class _VerbDraft:
    """A verb's best glosses so far."""

    def __init__(self, verb: Sense, phrases: Phrases, *, monosemous: bool) -> None:
        self.verb = verb
        self.to_define = phrases.varied(PHRASES_TO_DEFINE["monosemous" if monosemous else "polysemous"])
        self.flag = "no-gloss"
        self._glosses: list[Gloss] = []
        self._most_senses = 1 if monosemous else MOST_SENSES
        self._takes_objects = phrases.determiner_logprob >= LEAST_DETERMINER_LOGPROB

    def consider(self, candidates: list[Gloss], embedder: Embedder) -> None:
        if sound := sift_glosses(self.verb, candidates, embedder, self._most_senses):
            self._glosses = sound
            self.flag = ""
        elif candidates and not self._glosses:
            self._glosses = candidates[:1]
            self.flag = flaw_of(self.verb, candidates[0].text)

    def result(self) -> VerbGlosses:
        if self._takes_objects:
            return VerbGlosses(self._glosses, self.flag)
        return VerbGlosses(self._glosses[:1], self.flag or "intransitive")
