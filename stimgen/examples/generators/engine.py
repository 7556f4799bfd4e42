"""Examples from the GGUF engine, with no training.

A grammar guarantees the word. A beam search steers towards the word, the length and the share of rare words
that the complexity calls for. What it finishes is ranked by fluency, the controls and the sense.
"""

import csv
import random
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stimgen.english.offensive import is_offensive
from stimgen.examples.complexity import ComplexityScale, shipped_scale
from stimgen.examples.entries import Entry, Request, find_word
from stimgen.examples.generators.protocol import GeneratedExample, control_cost
from stimgen.grammar.earley import Parser, State
from stimgen.grammar.mask import Masker
from stimgen.grammar.rules import Grammar, Rule, Terminal
from stimgen.models.protocol import Embedder, LanguageModel, Query, Tokens, WordInText

SHOTS = Path(__file__).with_name("shots.tsv")
# The prompt's examples are chosen by the requested length and complexity, each cut into three bands.
LENGTH_COLUMNS = ("short", "medium", "long")
LENGTH_CUTS = (11, 18)
COMPLEXITY_CUTS = (13, 27)
DICTIONARIES = ("a dictionary for beginners", "a learner's dictionary", "a dictionary for advanced readers")

SHORTLIST = 40  # Next tokens that are looked at, for each beam.
OVERRUN = 1  # Words past the length at which a beam stops, once some sentence has ended well.
LONG_OVERRUN = 8
LEAST_END_LOGPROB = -4.0
# The steering, in nats.
WORD_BONUS = 5.0
RARE_WORD_COST = 3.0
COPY_COST = 2.0
SIBLING_COST = 1.0
NOISE = 0.3
# The ranking, in nats a token.
RANKED_BY_SENSE = 10
SENSE_WEIGHT = 3.0
END_WEIGHT = 0.15

_UNIT = re.compile(r"\w+(?:['’-]\w+)*|[^\w\s]")
_LETTERS = re.compile(r"[^\W\d_]+")
_REST = r"(?:['-][a-z]+)?"
_WORD = f"(?:[A-Za-z][a-z]*{_REST}|[0-9]+)"
_MORE = f"(?:,? {_WORD})*"


class Beam(NamedTuple):
    tokens: Tokens
    text: str  # With the space that comes before a sentence.
    state: State
    logprob: float


class _Option(NamedTuple):
    promise: float
    beam: Beam


def length_of(sentence: str) -> int:
    """Words and punctuation marks."""
    return len(_UNIT.findall(sentence))


def grammar_with(word: str) -> Grammar:
    ending = Terminal(f"{_MORE}[.?!]")
    opening = Terminal(f"[A-Z][a-z]*{_REST}{_MORE},? ")
    rules = [
        Rule("example", (opening, Terminal(re.escape(word)), ending)),
        Rule("example", (Terminal(re.escape(_capitalized(word))), ending)),
    ]
    return Grammar("example", tuple(rules))


class EngineGenerator:
    batch_size = 1

    def __init__(self, model: LanguageModel, embedder: Embedder, beams: int, seed: int) -> None:
        self._model = model
        self._embedder = embedder
        self._beams = beams
        self._seed = seed
        self._scale = shipped_scale()

    def generate(self, requests: Sequence[Request], count: int) -> list[list[GeneratedExample]]:
        return [self._examples(request, count) for request in requests]

    def _examples(self, request: Request, count: int) -> list[GeneratedExample]:
        stem = _shots(bisect(LENGTH_CUTS, request.length), bisect(COMPLEXITY_CUTS, request.complexity))
        with self._model.request([self._model.prompt_tokens(stem)]):
            prompt = self._model.prompt_tokens(f"{stem}\n\n{_block(request.entry)}")
            search = _Search(self._model, prompt, request, self._scale, f"{self._seed} {request.seed_text}")
            fluency = search.run(self._beams)
        examples = {
            text: GeneratedExample(text, length_of(text), self._scale.complexity(text)) for text in fluency
        }
        scores = {text: fluency[text] - control_cost(request, examples[text]) for text in fluency}
        best = sorted(scores, key=scores.__getitem__, reverse=True)[: max(RANKED_BY_SENSE, 3 * count)]
        for text, likeness in zip(best, self._likeness(request.entry, best), strict=True):
            scores[text] += SENSE_WEIGHT * likeness
        return [examples[text] for text in _varied(sorted(best, key=scores.__getitem__, reverse=True), count)]

    def _likeness(self, entry: Entry, sentences: list[str]) -> np.ndarray:
        places = [WordInText(text, (find_word(entry.word, text) or (0, 0))[0]) for text in sentences]
        definition, *vectors = self._embedder.embed(
            [WordInText(f"{entry.word}: {entry.definition}"), *places]
        )
        # The mean of two cosines: of the word in the last layer, and of the whole text.
        return np.array([(each[1:] * definition[1:]).sum() / 2 for each in vectors])


class _Search:
    def __init__(
        self, model: LanguageModel, prompt: Tokens, request: Request, scale: ComplexityScale, seed: str
    ) -> None:
        self._model = model
        self._prompt = prompt
        self._request = request
        self._scale = scale
        self._word = request.entry.word
        self._word_tokens = model.tokenize(f" {self._word}")
        self._parser = Parser(grammar_with(self._word))
        self._masker = Masker(self._parser, model.vocabulary)
        self._stops = {token: mark for mark in ".?!" for token in model.tokenize(mark)[-1:]}
        self._rare_above = scale.middle_of(request.complexity)
        self._definition_trigrams = _trigrams(_LETTERS.findall(request.entry.definition.lower()))
        self._entry_words = set(_LETTERS.findall(self._word.lower()))
        self._randomness = random.Random(seed)
        self._finished: dict[str, float] = {}
        self._overrun = LONG_OVERRUN
        at_start = re.escape(_capitalized(self._word))
        self._holds_word = re.compile(rf"(?:^ {at_start}|. {re.escape(self._word)})(?:$|[ ,])").search

    def run(self, width: int) -> dict[str, float]:
        """Every sentence that some beam could have ended as, with its fluency."""
        beams = [Beam((), "", self._parser.start_after_space, 0)]
        while beams:
            masks = [self._masker.mask(beam.state).tokens for beam in beams]
            queries = [
                Query(self._prompt, beam.tokens, mask) for beam, mask in zip(beams, masks, strict=True)
            ]
            options = []
            for beam, mask, answer in zip(beams, masks, self._model.next_logprobs(queries), strict=True):
                self._finish(beam, mask, answer.logprobs)
                extended = self._extended(beam, mask, answer.logprobs)
                siblings = _best([_Option(self._promise(each), each) for each in extended], width)
                for rank, sibling in enumerate(siblings):
                    options.append(_Option(sibling.promise - SIBLING_COST * rank, sibling.beam))
            beams = [self._advanced(option.beam) for option in _best(options, width)]
        return self._finished or {f"{_capitalized(self._word)}.": 0}

    def _finish(self, beam: Beam, mask: np.ndarray, logprobs: np.ndarray) -> None:
        stops = np.flatnonzero(np.isin(mask, list(self._stops)))
        for at in stops[np.argsort(-logprobs[stops])]:
            mark = self._stops[mask[at]]
            state = self._parser.advance(beam.state, mark.encode())
            if state and self._parser.end_weight(state):
                # A sentence that is cut short loses only at its last token, so that one counts for more.
                mean = (beam.logprob + logprobs[at] - self._copying(beam.text)) / (len(beam.tokens) + 1)
                self._finished[beam.text[1:] + mark] = float(mean + END_WEIGHT * logprobs[at])
                if logprobs[at] > LEAST_END_LOGPROB and length_of(beam.text) >= self._request.length - 4:
                    self._overrun = OVERRUN
                return

    def _extended(self, beam: Beam, mask: np.ndarray, logprobs: np.ndarray) -> Iterator[Beam]:
        """Each with its parent's state, since only those that are kept are worth parsing."""
        length, begun = length_of(beam.text), self._begun(beam)
        has_word = bool(self._holds_word(beam.text))
        overdue = (
            length >= self._request.length + self._overrun or len(beam.tokens) > 2 * self._request.length + 10
        )
        if has_word and overdue:
            return
        toward_word = [] if has_word else np.flatnonzero(mask == self._word_tokens[begun]).tolist()
        last_chance = not has_word and (overdue or length + length_of(self._word) >= self._request.length)
        likeliest = np.argpartition(-logprobs, min(SHORTLIST, len(mask) - 1))[:SHORTLIST].tolist()
        choices = toward_word if last_chance and toward_word else {*likeliest, *toward_word}
        for at in choices:
            tokens = (*beam.tokens, int(mask[at]))
            text = self._model.vocabulary.text(tokens).decode(errors="ignore")
            extended = Beam(tokens, text, beam.state, beam.logprob + float(logprobs[at]))
            ends = text.endswith((".", "?", "!"))
            if at in toward_word or not (ends or self._is_rude(text) or (last_chance and overdue)):
                yield extended

    def _advanced(self, beam: Beam) -> Beam:
        state = self._parser.advance(beam.state, self._model.vocabulary.pieces[beam.tokens[-1]])
        assert state
        return beam._replace(state=state)

    def _begun(self, beam: Beam) -> int:
        """How many of the word's tokens the beam ends with."""
        counts = range(len(self._word_tokens) - 1, 0, -1)
        return next((count for count in counts if beam.tokens[-count:] == self._word_tokens[:count]), 0)

    def _promise(self, beam: Beam) -> float:
        """The log-probability, with the steering towards the word and the complexity."""
        words = _LETTERS.findall(beam.text.lower())
        has_word = bool(self._holds_word(beam.text))
        rare = sum(self._scale.log_rank(word) > self._rare_above for word in words)
        # The third quartile is right if a quarter of the words are rarer than it.
        if not has_word:
            rare += self._scale.log_rank(self._word.lower()) > self._rare_above
        excess = abs(rare - (len(words) + (not has_word) + 1) / 4)
        urgency = min(1, 2 * len(words) / self._request.length)
        return (
            beam.logprob
            + WORD_BONUS * urgency * (has_word or self._begun(beam) > 0)
            - RARE_WORD_COST * max(0, excess - 0.5)
            - self._copying(beam.text)
            + self._randomness.gauss(0, NOISE)
        )

    def _copying(self, text: str) -> float:
        """An example should neither repeat itself nor restate the definition."""
        words = _LETTERS.findall(text.lower())
        repeats = sum(
            count - 1 for word, count in Counter(words).items() if len(word) > 3 or word in self._entry_words
        )
        return COPY_COST * (repeats + len(_trigrams(words) & self._definition_trigrams))

    def _is_rude(self, text: str) -> bool:
        """Whether the last word is offensive, and is not the entry's own."""
        words = _LETTERS.findall(text.lower())
        return bool(words) and is_offensive(words[-1]) and words[-1] not in self._entry_words


def _best(options: list[_Option], count: int) -> list[_Option]:
    return sorted(options, key=lambda option: -option.promise)[:count]


def _capitalized(word: str) -> str:
    return word[0].upper() + word[1:]


def _trigrams(words: list[str]) -> set[tuple[str, ...]]:
    return set(zip(words, words[1:], words[2:], strict=False))


def _varied(ranked: list[str], count: int) -> list[str]:
    """Beams share their beginnings, so a sentence that is much like a better one goes to the back."""
    chosen: list[str] = []
    alike: list[str] = []
    for text in ranked:
        words = set(_LETTERS.findall(text))
        shared = max((len(words.intersection(_LETTERS.findall(each))) for each in chosen), default=0)
        if shared > 0.7 * len(words):
            alike.append(text)
        else:
            chosen.append(text)
    return (chosen + alike)[:count]


def _block(entry: Entry) -> str:
    return f"{entry.word} ({entry.pos}): {entry.definition}\nExample of the {entry.pos}:"


@cache
def _shots(band: int, level: int) -> str:
    rows = csv.DictReader(SHOTS.read_text(encoding="utf-8").splitlines(), delimiter="\t")
    blocks = [
        f"{_block(Entry(row['word'], row['pos'], row['definition']))} {row[LENGTH_COLUMNS[band]]}"
        for row in rows
        if int(row["level"]) == level
    ]
    return "\n\n".join([f"Entries from {DICTIONARIES[level]}. Each example shows the sense given.", *blocks])
