"""A verb with the objects that the model expects for it. Objects show its senses, and how far they differ."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from stimgen.english.nouns import lexicon
from stimgen.english.words import share_stem
from stimgen.lexicon.sense import Sense
from stimgen.models.protocol import Embedder, LanguageModel, Query, WordInText
from stimgen.stimuli.filling import VAGUE_LEMMAS
from stimgen.stimuli.noun_choice import NounTrie

# The classifier's fit depends on this prompt, so it is not among those that users edit.
PROMPT = """Common verb + noun collocations:
run a business
swallow the pill
draw a crowd
grill the suspect
peel an orange
swallow the story
"""
DETERMINERS = ("a", "an", "the")
OBJECTS = 32
LIKELIHOOD_WEIGHT = 0.5  # Below 1, so that a rarer sense's objects count.


class Phrases(NamedTuple):
    texts: list[str]  # Likeliest first, as in "run a business".
    logprobs: np.ndarray
    vectors: np.ndarray  # The embedder's views of each.
    determiner_logprob: float  # That a determiner follows the verb at all.
    entropy: float  # Of its objects.

    def varied(self, count: int) -> list[str]:
        """Each next phrase is the one that best stands for those that are not yet stood for."""
        likeness = np.einsum("avd,bvd->ab", self.vectors, self.vectors) / self.vectors.shape[1]
        weights, covered = np.exp(LIKELIHOOD_WEIGHT * self.logprobs), np.zeros(len(self.texts))
        chosen = []
        for _ in range(count):
            chosen.append(int((np.maximum(likeness, covered) @ weights).argmax()))
            covered = np.maximum(covered, likeness[chosen[-1]])
        return [self.texts[at] for at in dict.fromkeys(chosen)]


class PhraseFinder:
    def __init__(self, model: LanguageModel, embedder: Embedder) -> None:
        self._model, self._embedder = model, embedder
        self._prompt = model.prompt_tokens(PROMPT)
        self.stem = self._prompt[:-1]
        self._determiners = [model.tokenize(f" {word}") for word in DETERMINERS]
        # Nouns of one token, so that one row of logits ranks them all.
        nouns = NounTrie(model, (each for each in lexicon().values() if not each.offensive)).nouns
        self._nouns = [noun for tokens, noun in nouns.items() if len(tokens) == 1]
        self._noun_tokens = [tokens[0] for tokens in nouns if len(tokens) == 1]

    def find(self, verbs: Sequence[Sense]) -> list[Phrases]:
        queries = []
        for verb in verbs:
            path = self._model.tokenize(verb.phrase)
            queries.append(Query(self._prompt, path, [tokens[0] for tokens in self._determiners]))
            queries += [Query(self._prompt, path + each, self._noun_tokens) for each in self._determiners]
        answers = (answer.logprobs.astype(float) for answer in self._model.next_logprobs(queries))
        return [
            self._phrases(verb, next(answers), np.array([next(answers) for _ in DETERMINERS]))
            for verb in verbs
        ]

    def _phrases(self, verb: Sense, of_determiners: np.ndarray, of_nouns: np.ndarray) -> Phrases:
        joint = of_determiners[:, None] + of_nouns
        logprobs = logsumexp(joint, axis=0) - logsumexp(joint)
        by_lemma: dict[str, int] = {}
        for at in np.argsort(-logprobs, kind="stable"):
            noun = self._nouns[at]
            if noun.lemma not in VAGUE_LEMMAS and not share_stem(noun.text, verb.verb):
                by_lemma.setdefault(noun.lemma, at)
            if len(by_lemma) == OBJECTS:
                break
        best = list(by_lemma.values())
        texts = [f"{verb.phrase} {DETERMINERS[joint[:, at].argmax()]} {self._nouns[at].text}" for at in best]
        vectors = self._embedder.embed([WordInText(f"to {text}", len("to ")) for text in texts])
        entropy = float(-np.exp(logprobs) @ logprobs)
        return Phrases(texts, logprobs[best], vectors, float(logsumexp(of_determiners)), entropy)
