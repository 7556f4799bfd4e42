"""The synthetic cases on which the judges are trained and tested (He and Yiu, appendices A and B)."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from stimgen.defaults import PARTS_OF_SPEECH
from stimgen.examples.complexity import alphabetic_words
from stimgen.examples.entries import DictionaryExample, find_word

TRUE = "true"
SAME_WORD = "same word"


class Case(NamedTuple):
    word: str
    claim: str  # A definition, or a part of speech.
    sentence: str
    kind: str = TRUE


class CaseMaker:
    def __init__(self, what: str, known: Iterable[DictionaryExample]) -> None:
        """Only senses in `known` serve as false claims, which keeps held-out ones out of training."""
        self._claims_are_definitions = what == "definition-judge"
        self._claims: dict[str, set[str]] = defaultdict(set)
        self._lemmas: dict[str, set[str]] = defaultdict(set)
        for each in known:
            self._claims[each.lemma].add(self.claim(each))
            self._lemmas[each.word.lower()].add(each.lemma)

    def claims_of(self, word: str) -> set[str]:
        """What the dictionary says that this form can be."""
        return {
            claim for lemma in {word.lower(), *self._lemmas[word.lower()]} for claim in self._claims[lemma]
        }

    def claim(self, example: DictionaryExample) -> str:
        return example.definition if self._claims_are_definitions else example.pos

    def cases(
        self, example: DictionaryExample, others: Sequence[DictionaryExample], seed: object
    ) -> list[Case]:
        """The true case and its negatives. Other words, definitions and sentences come from `others`."""
        randomness = random.Random(f"{seed} {example.sense} {example.sentence}")
        true = Case(example.word, self.claim(example), example.sentence)
        claims_of_lemma = self._claims[example.lemma] | {true.claim}
        rivals = sorted(claims_of_lemma - {true.claim})
        stranger = randomness.choice(others)
        cases = [true]
        if self._claims_are_definitions:
            neighbours = sorted(set(alphabetic_words(example.sentence)) - set(alphabetic_words(example.word)))
            from_sentence = neighbours and randomness.random() < 0.5
            word = randomness.choice(neighbours) if from_sentence else stranger.word
            if word.lower() not in (example.word.lower(), example.lemma):
                cases.append(true._replace(word=word, kind="other word"))
            rivals = randomness.sample(rivals, min(2, len(rivals)))
            foreign = sorted({stranger.definition} - claims_of_lemma)
        else:
            foreign = sorted(set(PARTS_OF_SPEECH) - claims_of_lemma)
            foreign = randomness.sample(foreign, min(2, len(foreign)))
        cases += [true._replace(claim=claim, kind=SAME_WORD) for claim in rivals]
        cases += [true._replace(claim=claim, kind="other claim") for claim in foreign]
        if randomness.random() < 0.5 and not find_word(example.word, stranger.sentence):
            cases.append(true._replace(sentence=stranger.sentence, kind="other sentence"))
        return cases
