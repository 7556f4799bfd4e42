"""The retrieval baseline: a random training sentence that holds the word, in whatever sense."""

import random
from collections import defaultdict
from collections.abc import Sequence

from stimgen.examples.complexity import words_of
from stimgen.examples.entries import Example, Request, find_word
from stimgen.examples.generators.protocol import Written


class Retriever:
    batch_size = 1_000

    def __init__(self, train: Sequence[Example], seed: int) -> None:
        self._seed = seed
        self._holding: dict[str, list[Written]] = defaultdict(list)
        for each in dict.fromkeys(Written(row.sentence, row.length, row.complexity) for row in train):
            for word in set(words_of(each.sentence)):
                self._holding[word].append(each)

    def write(self, requests: Sequence[Request], count: int) -> list[list[Written]]:
        return [[self._retrieve(request)] for request in requests]

    def _retrieve(self, request: Request) -> Written:
        word = request.entry.word
        found = [
            each
            for key in words_of(word)[:1]
            for each in self._holding[key]
            if find_word(word, each.sentence)
        ]
        return random.Random(f"{self._seed} {request.entry}").choice(found or [Written("", 0, 0)])
