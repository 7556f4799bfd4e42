"""A verb's glosses, sampled under a grammar, after section 3.4.2 of Cao et al.

Asked for a list of senses, a small model repeats itself or copies the prompt's examples. It is much better
at naming a verb's objects, and at defining the verb beside one. So the list is built from such definitions.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from stimgen.defaults import Sampling
from stimgen.glossing.phrases import PhraseFinder
from stimgen.glossing.sifting import Entry, fault, sifted
from stimgen.grammar.earley import Parser
from stimgen.grammar.mask import Masker
from stimgen.grammar.rules import Grammar, Rule, Terminal
from stimgen.lexicon.sense import Sense
from stimgen.models.prompt import Prompt
from stimgen.models.protocol import Embedder, LanguageModel
from stimgen.stimuli.sampler import Sampler, draw_together

VERBS_AT_ONCE = 4
MOST_SENSES = 5
PHRASES = {"monosemous": 4, "polysemous": 10}
RETRY_TEMPERATURES = (0.7, 1.0)
LEAST_DETERMINER_LOGPROB = math.log(0.03)
_WORD = "[a-z]+(?:['-][a-z]+)?"
# The length is bounded in tokens, because a model at a limit of words runs the next ones together.
GRAMMAR = Grammar("gloss", (Rule("gloss", (Terminal(f"to {_WORD}(?:,? {_WORD})*"), Terminal(r"[.;\n]"))),))
SAMPLING = Sampling(repeat_penalty=1, max_tokens=16)


class Glossed(NamedTuple):
    entries: list[Entry]
    flag: str = ""  # The fault of the only entry, if the model wrote no sound one.


class GlossWriter:
    def __init__(
        self, model: LanguageModel, embedder: Embedder, prompt: Prompt, temperature: float, seed: int
    ) -> None:
        self._model, self._embedder, self._prompt = model, embedder, prompt
        self._temperatures = [temperature, *(max(temperature, each) for each in RETRY_TEMPERATURES)]
        self._seed = seed
        self._finder = PhraseFinder(model, embedder)
        self._masker = Masker(Parser(GRAMMAR), model.vocabulary)

    def write(self, verbs: Sequence[Sense], monosemous: Sequence[bool]) -> list[Glossed]:
        """A verb whose glosses are all dropped gets more tries."""
        results = [Glossed([], "no-gloss") for _ in verbs]
        with self._model.request([self._finder.stem, self._model.prompt_tokens(self._prompt.stem)]):
            found = self._finder.find(verbs)
            phrases = [
                each.varied(PHRASES["monosemous" if single else "polysemous"])
                for each, single in zip(found, monosemous, strict=True)
            ]
            for attempt in range(len(self._temperatures)):
                wanting = {verbs[at].phrase: phrases[at] for at, each in enumerate(results) if each.flag}
                defined = self._define(wanting, attempt)
                for at, verb in enumerate(verbs):
                    listed = defined.get(verb.phrase, [])
                    if kept := sifted(verb, listed, self._embedder, 1 if monosemous[at] else MOST_SENSES):
                        results[at] = Glossed(kept)
                    elif listed and not results[at].entries:
                        results[at] = Glossed(listed[:1], fault(verb, listed[0].gloss))
        return [
            Glossed(result.entries[:1], result.flag or "intransitive")
            if each.determiner_logprob < LEAST_DETERMINER_LOGPROB
            else result
            for result, each in zip(results, found, strict=True)
        ]

    def _define(self, phrases: dict[str, list[str]], attempt: int) -> dict[str, list[Entry]]:
        pairs = [(verb, phrase) for verb, own in phrases.items() for phrase in own]
        draws = []
        for verb, phrase in pairs:
            prompt = self._model.prompt_tokens(self._prompt.fill({"verb": verb, "phrase": phrase}))
            sampler = Sampler(self._model, self._masker, prompt, SAMPLING)
            seed = f"{self._seed} {phrase} {attempt}"
            draws.append((sampler, sampler.new_draw(seed, self._temperatures[attempt])))
        defined: dict[str, list[Entry]] = {}
        for (verb, phrase), text in zip(pairs, draw_together(draws), strict=True):
            if text:
                defined.setdefault(verb, []).append(Entry(text[len("to ") : -1], phrase))
        return defined
