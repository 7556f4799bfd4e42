"""Drafts for one sense: first its objects, which say most about the sense, then the other slots for each."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from stimgen.english.noun_pool import NounPool
from stimgen.english.nouns import Noun, lemma_of, noun
from stimgen.english.words import FUNCTION_WORDS, share_stem, words_of
from stimgen.grammar.earley import Parser
from stimgen.grammar.noun_marks import MARK, mark_nouns, noun_slots
from stimgen.grammar.template import Template
from stimgen.judge.sense_fit import SenseJudge, unglossed
from stimgen.judge.surprisal import token_logprobs
from stimgen.models.prompt import Prompt, sense_values
from stimgen.models.protocol import LanguageModel, Query, Tokens
from stimgen.stimuli.job import Job
from stimgen.stimuli.noun_choice import NounRequest, NounTrie, best_nouns
from stimgen.stimuli.slot_search import Draft, SlotSearch, Start
from stimgen.tables.stimuli import SLOT_COLUMNS

# An object's promise is its log-probability under the sense's prompt, adjusted by these weights, which
# were set on model-labelled objects. Likeness to the gloss counts against it, given the same sense fit:
# such nouns mostly repeat the gloss ("felt the belief").
WITHOUT_GLOSS, LOG_SENSE_FIT, GLOSS_LIKENESS = -0.4, 2.0, -0.8
LOGPROB_FLOOR = -16.0
PROPOSALS_PER_OBJECT = 2.5
EXTRA_OBJECTS = 6
EXTRA_TO_VETO = 4
DRAFTS_PER_SLOT = 2  # For each object and each other slot. More objects gain more than more drafts of each.
# Models copy these from glosses and roles, and they make an event no more concrete.
VAGUE_LEMMAS = frozenset(
    "thing entity person object item stuff agent subject word verb sense example".split()
)


class Sentence(NamedTuple):
    text: str
    slots: dict[str, str]
    lemmas: frozenset[str]  # Of the nouns that the search chose, and not the user.
    promise: float  # Its object's, against the best object's, plus the log-probability of the rest.


class Drafter:
    def __init__(
        self,
        model: LanguageModel,
        judge: SenseJudge,
        template: Template,
        prompt: Prompt,
        pool: NounPool,
        trie_for: Callable[[bool | None, str], NounTrie],
        job: Job,
    ) -> None:
        self._model, self._judge, self._template, self._pool = model, judge, template, pool
        self._trie_for, self._job = trie_for, job
        values = sense_values(job.sense)
        before, after = prompt.split("phrase")
        self._prompt = model.prompt_tokens(before.fill(values))
        self._unglossed_prompt = model.prompt_tokens(before.fill(sense_values(unglossed(job.sense))))
        self._after_phrase = after and after.fill(values)
        self._past = values["past"]
        self._verb_forms = set(job.sense.forms(with_particle=False).values()) - {job.sense.particle}

    def drafts(self, wanted: int) -> list[Sentence]:
        fixed = {slot: noun(text) for slot, text in self._job.fixed.items()}
        rules = self._template.for_sense(self._job.sense)
        grammar, gaps = mark_nouns(
            self._template, rules, lambda slot: slot in fixed or bool(self._pool.nouns)
        )
        key_slot = "subject" if self._template.frame == "passive" else "object"
        can_announce = self._after_phrase is not None and any(gap.slot == key_slot for gap in gaps.values())
        if can_announce and not fixed:
            objects = self._objects(wanted + EXTRA_OBJECTS)
            starts = [Start(self._prompt, self._phrase(each), {key_slot: each}, True) for each in objects]
            head_starts = list(objects.values())
            width = DRAFTS_PER_SLOT * max(1, len(self._template.slots) - 1)
        else:
            phrase = self._phrase(fixed[key_slot]) if can_announce and key_slot in fixed else ()
            starts = [Start(self._prompt, phrase, fixed, announced=bool(phrase) and len(fixed) == 1)]
            head_starts, width = [0.0], 2 * wanted + 6

        search = SlotSearch(self._model, Parser(grammar), gaps, self._trie_for, self._allows_noun, starts)
        sentences = []
        chosen_slots = (
            noun_slots(self._template) | {*SLOT_COLUMNS}
        ) & self._template.slots.keys() - fixed.keys()
        for draft in search.run(width):
            slots = search.slots(draft, list(self._template.slots))
            nouns = [slots[slot] for slot in chosen_slots if slots[slot]]
            if self._allows_open_words(draft, nouns):
                nouns += [each.text for code, each in draft.nouns if gaps[code].slot not in fixed]
                lemmas = frozenset(lemma_of(text.split()[-1]) for text in nouns) - FUNCTION_WORDS
                promise = head_starts[draft.start] + draft.score
                sentences.append(Sentence(draft.sentence, slots, lemmas, promise))
        return sentences

    def _objects(self, count: int) -> dict[Noun, float]:
        """The most promising nouns, with their promise."""
        sense, rivals = self._job.sense, self._job.rivals
        opening = self._model.tokenize(f" {self._past} the")
        bias = np.zeros(len(self._model.vocabulary))
        if rivals != []:
            usual = Query(self._unglossed_prompt, opening, np.arange(len(bias)))
            bias = WITHOUT_GLOSS * np.maximum(self._model.next_logprobs([usual])[0].logprobs, LOGPROB_FLOOR)
        most = round(PROPOSALS_PER_OBJECT * count)
        request = NounRequest(self._prompt, opening, self._trie_for(None, " "), most, self._allows_noun, bias)
        promise = {each: score for score, each in best_nouns(self._model, [request])[0]}
        if rivals != []:
            texts = [f"They {self._past} the {each.text}." for each in promise]
            gains = LOG_SENSE_FIT * np.log(self._judge.fit(sense, rivals, texts))
            gains += GLOSS_LIKENESS * self._judge.gloss_likeness(sense, texts)
            promise = {each: promise[each] + gain for each, gain in zip(promise, gains, strict=True)}

        # One token past the noun, which vetoes a noun that only begins a compound.
        nouns = list(_best(promise, count + EXTRA_TO_VETO))
        lengths = [len(opening) + len(self._model.tokenize(f" {each.text}")) + 1 for each in nouns]
        pairs = [
            (self._prompt, self._phrase(each)[:length]) for each, length in zip(nouns, lengths, strict=True)
        ]
        vetoes = [values[-1] for values in token_logprobs(self._model, pairs)]
        best = _best({each: promise[each] + veto for each, veto in zip(nouns, vetoes, strict=True)}, count)
        return {each: float(score - max(best.values())) for each, score in best.items()}

    def _phrase(self, object: Noun) -> Tokens:
        return self._model.tokenize(f" {self._past} the {object.text}{self._after_phrase}")

    def _echoes(self, word: str) -> bool:
        return any(share_stem(word, form) for form in self._verb_forms)

    def _allows_noun(self, each: Noun) -> bool:
        return not self._echoes(each.text) and (bool(self._pool.listed) or each.lemma not in VAGUE_LEMMAS)

    def _allows_open_words(self, draft: Draft, nouns: list[str]) -> bool:
        """Open slots let any word through. What the grammar or the user wrote is not questioned."""
        words = words_of(re.sub(MARK + b".", b" ", draft.marked).decode())
        verb = next((at for at, word in enumerate(words) if word in self._verb_forms), None)
        own = {word for at, word in enumerate(words) if at != verb} - self._template.words - FUNCTION_WORDS
        return (
            all(self._pool.allows(word) and not self._echoes(word) for word in own)
            and (FUNCTION_WORDS - self._template.words).isdisjoint(nouns)
            and len(set(nouns)) == len(nouns)
        )


def _best(scores: dict[Noun, float], count: int) -> dict[Noun, float]:
    """One form of each lemma."""
    forms: dict[str, Noun] = {}
    for each in sorted(scores, key=lambda each: -scores[each]):
        forms.setdefault(each.lemma, each)
    return {each: scores[each] for each in list(forms.values())[:count]}
