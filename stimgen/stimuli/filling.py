"""Putting one sense through a grammar: the nouns that may fill its slots, and the sentences that result."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from stimgen.english.nouns import Noun, lemma_of, noun
from stimgen.english.words import FUNCTION_WORDS, share_stem, words_of
from stimgen.grammar.earley import Parser
from stimgen.grammar.noun_marks import MARK, mark_nouns, noun_slots
from stimgen.grammar.sentence import Sentence
from stimgen.models.protocol import LanguageModel
from stimgen.stimuli.drafter import Job, Request
from stimgen.stimuli.noun_choice import NounTries
from stimgen.stimuli.slot_search import Beginning, SlotSearch, Start
from stimgen.tables.stimuli import SLOT_COLUMNS

# Models copy these from glosses and roles, and they make an event no more concrete.
VAGUE_LEMMAS = frozenset(
    "thing entity person object item stuff agent subject word verb sense example".split()
)


class Filled(NamedTuple):
    sentence: Sentence
    lemmas: frozenset[str]  # Of the nouns that the user did not fix.
    start: int  # Which of the starts it came from.
    logprob: float


class Filler:
    def __init__(self, model: LanguageModel, tries: NounTries, request: Request, job: Job) -> None:
        self._model, self._tries, self._job = model, tries, job
        self._template, self._pool = request.template, request.nouns
        self._verb_forms = set(job.sense.forms(with_particle=False).values()) - {job.sense.particle}
        self.fixed = {slot: noun(text) for slot, text in job.fixed.items()}
        self._grammar, self.gaps = mark_nouns(
            self._template,
            self._template.for_sense(job.sense),
            lambda slot: slot in self.fixed or bool(self._pool.nouns),
        )

    def fill(self, starts: Sequence[Start], width: int) -> list[Filled]:
        """Up to `width` sentences for each start."""
        template = self._template
        search = SlotSearch(
            self._model, Parser(self._grammar), self.gaps, self._tries.of, self.allows_noun, starts
        )
        free_slots = (noun_slots(template) | {*SLOT_COLUMNS}) & (template.slots.keys() - self.fixed.keys())
        filled = []
        for found in search.run(width):
            slots = search.slots(found, list(template.slots))
            nouns = [slots[slot] for slot in free_slots if slots[slot]]
            if self._allows_open_words(found, nouns):
                nouns += [each.text for gap, each in found.nouns if self.gaps[gap].slot not in self.fixed]
                lemmas = frozenset(lemma_of(text.split()[-1]) for text in nouns) - FUNCTION_WORDS
                sentence = self._job.sentence(found.sentence, slots, template)
                filled.append(Filled(sentence, lemmas, found.start, found.score))
        return filled

    def allows_noun(self, each: Noun) -> bool:
        """A user who lists a noun wants it, even if it is vague or echoes the verb."""
        return bool(self._pool.listed) or not (self._echoes(each.text) or each.lemma in VAGUE_LEMMAS)

    def _echoes(self, word: str) -> bool:
        return any(share_stem(word, form) for form in self._verb_forms)

    def _allows_open_words(self, found: Beginning, nouns: list[str]) -> bool:
        """Open slots let any word through. What the grammar or the user wrote is not questioned."""
        words = words_of(re.sub(MARK + b".", b" ", found.marked).decode())
        verb = next((at for at, word in enumerate(words) if word in self._verb_forms), None)
        own = {word for at, word in enumerate(words) if at != verb} - self._template.words - FUNCTION_WORDS
        return (
            all(self._pool.allows(word) and not self._echoes(word) for word in own)
            and (FUNCTION_WORDS - self._template.words).isdisjoint(nouns)
            and len(set(nouns)) == len(nouns)
        )
