"""The synthetic cases on which the judges are trained and tested (He and Yiu, appendices A and B)."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from stimgen.defaults import PARTS_OF_SPEECH
from stimgen.examples.complexity import words_of
from stimgen.examples.entries import Example, find_word

TRUE = "true"
SAME_WORD = "same word"


class Case(NamedTuple):
    word: str
    claim: str  # A definition, or a part of speech.
    sentence: str
    kind: str = TRUE


class CaseMaker:
    def __init__(self, what: str, known: Iterable[Example]) -> None:
        """Only senses in `known` serve as false claims, which keeps held-out ones out of training."""
        self._definitions = what == "definition-judge"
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

    def claim(self, example: Example) -> str:
        return example.definition if self._definitions else example.pos

    def cases(self, example: Example, others: Sequence[Example], seed: object) -> list[Case]:
        """The true case and its negatives. Other words, definitions and sentences come from `others`."""
        randomness = random.Random(f"{seed} {example.sense} {example.sentence}")
        true = Case(example.word, self.claim(example), example.sentence)
        own = self._claims[example.lemma] | {true.claim}
        rivals = sorted(own - {true.claim})
        stranger = randomness.choice(others)
        cases = [true]
        if self._definitions:
            neighbours = sorted(set(words_of(example.sentence)) - set(words_of(example.word)))
            word = (
                randomness.choice(neighbours) if neighbours and randomness.random() < 0.5 else stranger.word
            )
            if word.lower() not in (example.word.lower(), example.lemma):
                cases.append(true._replace(word=word, kind="other word"))
            rivals, foreign = (
                randomness.sample(rivals, min(2, len(rivals))),
                sorted({stranger.definition} - own),
            )
        else:
            foreign = sorted(set(PARTS_OF_SPEECH) - own)
            foreign = randomness.sample(foreign, min(2, len(foreign)))
        cases += [true._replace(claim=claim, kind=SAME_WORD) for claim in rivals]
        cases += [true._replace(claim=claim, kind="other claim") for claim in foreign]
        if randomness.random() < 0.5 and not find_word(example.word, stranger.sentence):
            cases.append(true._replace(sentence=stranger.sentence, kind="other sentence"))
        return cases
