"""A sense's training texts as one token tree, with what is to be learnt at each node."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

import labels
from stimgen.judge import wording
from stimgen.judge.adapter import Reading

Tokenize = Callable[[str], list[int]]
Targets = dict[str, tuple[float, float]]  # For a reading: its value from 0 to 1, and its weight.

WRITTEN_EVENTS = 5
RIVALS_EVENTS = 3
ALSO_AS_SENTENCE = 1.0  # The share of rated events that are also read as sentences, which cost more.
WITH_CORPUS_EXAMPLE = 0.2
OBJECT_WEIGHT = 0.3  # An object alone is taught the scores of its events.
# Written events have no rating of their own. This is about the mean of those that were rated.
WRITTEN: Targets = {"typicality": (0.85, 0.3), "sense": (1, 0.5)}
OF_A_RIVAL: Targets = {"sense": (0.03, 0.8)}


@dataclass
class Lesson:
    tokens: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    next_tokens: list[tuple[int, int]] = field(default_factory=list)  # A node, and a token to follow it.
    readings: list[tuple[int, int, float, float]] = field(
        default_factory=list
    )  # Node, reading, value, weight.
    checks: list[tuple[int, str, Targets]] = field(default_factory=list)  # The rated texts: node and view.
    _nodes: dict[tuple[int, int], int] = field(default_factory=dict)

    def extend(self, node: int, tokens: list[int], *, predicted: bool = False) -> int:
        for token in tokens:
            if predicted:
                self.next_tokens.append((node, token))
            if (node, token) not in self._nodes:
                self._nodes[node, token] = len(self.tokens)
                self.tokens.append(token)
                self.parents.append(node)
            node = self._nodes[node, token]
        return node

    def teach(self, node: int, targets: Targets, scale: float = 1) -> None:
        for name, (value, weight) in targets.items():
            self.readings.append((node, Reading._fields.index(name), value, weight * scale))


class LessonWriter:
    def __init__(self, tokenize: Tokenize, verb: str, sense: str, gloss: str) -> None:
        self.lesson = Lesson()
        self._tokenize, self._knows_sense = tokenize, bool(gloss)
        self._past = labels.forms_of(verb, sense)["past"]
        self._heading = self.lesson.extend(-1, tokenize(wording.heading(verb, gloss)))

    def event(self, subject: str, object: str, targets: Targets, *, good: bool, clause: bool = False) -> int:
        """The drafter learns to write the good ones."""
        lesson, tokenize = self.lesson, self._tokenize
        targets = {name: each for name, each in self._known(targets).items() if name != "naturalness"}
        good = good and self._knows_sense
        if object:
            node = lesson.extend(self._heading, tokenize(wording.before_object(self._past)))
            node = lesson.extend(node, tokenize(f" {object}"), predicted=good)
            lesson.teach(node, targets, OBJECT_WEIGHT)
            node = lesson.extend(node, tokenize(wording.BEFORE_SUBJECT), predicted=good)
        else:
            node = lesson.extend(
                self._heading, tokenize(wording.before_subject(self._past, that_clause=clause))
            )
        node = lesson.extend(node, tokenize(f" {subject}"), predicted=good)
        lesson.teach(node, targets)
        if good:
            lesson.next_tokens.append((node, tokenize(wording.AFTER_SUBJECT)[0]))
        return node

    def sentence(self, text: str, targets: Targets, *, good: bool = False) -> int:
        node = self.lesson.extend(self._heading, self._tokenize(wording.sentence(text)), predicted=good)
        self.lesson.teach(node, self._known(targets))
        return node

    def _known(self, targets: Targets) -> Targets:
        return {name: each for name, each in targets.items() if self._knows_sense or name != "sense"}


def lessons(tokenize: Tokenize, ratings: pd.DataFrame, *, set_aside: bool = False) -> Iterator[Lesson]:
    events = labels.events()
    written = {sense: list(rows.itertuples()) for sense, rows in events.groupby("sense")}
    rated = {sense: list(rows.itertuples()) for sense, rows in ratings.groupby("sense")}
    verbs = dict(pd.concat([ratings, events])[["sense", "verb"]].to_numpy())
    for sense, verb in sorted(verbs.items()):
        if labels.is_set_aside(verb) == set_aside and sense in labels.senses_of(verb):
            randomness = random.Random(sense)
            writer = LessonWriter(tokenize, verb, sense, _gloss(verb, sense, randomness))
            _add_written(writer, written.get(sense, []))
            _add_rivals(writer, verb, sense, written, randomness)
            _add_rated(writer, rated.get(sense, []), randomness)
            if writer.lesson.readings:
                yield writer.lesson


def _gloss(verb: str, sense: str, randomness: random.Random) -> str:
    plain = labels.definitions()[sense]
    terse, users = labels.senses_of(verb)[sense].gloss, labels.other_definitions().get(sense, plain)
    if len(labels.senses_of(verb)) == 1 and randomness.random() < 0.25:
        return ""  # These senses have the least to teach about telling senses apart.
    return randomness.choices([plain, terse, users], [0.65, 0.1, 0.25])[0]


def _add_written(writer: LessonWriter, rows: list[Any]) -> None:
    for row in [row for row in rows if row.frame == "transitive"][:WRITTEN_EVENTS]:
        writer.event(row.subject, row.object, WRITTEN, good=True)
    for row in [row for row in rows if not row.object][:3]:
        writer.event(row.subject, "", WRITTEN, good=True, clause=row.frame == "that-clause")


def _add_rivals(
    writer: LessonWriter, verb: str, sense: str, written: dict[str, list[Any]], randomness: random.Random
) -> None:
    """Other senses' events, and a gold example of this sense or another from PropBank's corpora."""
    own = written.get(sense, [])
    own_objects = {row.object for row in own}
    rivals = [
        row
        for other in labels.senses_of(verb)
        for row in written.get(other, [])
        if other != sense and row.frame == "transitive" and row.object not in own_objects
    ]
    if any(row.frame == "transitive" for row in own):
        for row in randomness.sample(rivals, min(RIVALS_EVENTS, len(rivals))):
            writer.event(row.subject, row.object, OF_A_RIVAL, good=False)
    source = randomness.choice(list(labels.senses_of(verb).values()))
    if len(labels.senses_of(verb)) > 1 and source.examples and randomness.random() < WITH_CORPUS_EXAMPLE:
        writer.sentence(source.examples[0].text, {"sense": (float(source.id == sense), 1)})


def _add_rated(writer: LessonWriter, rows: list[Any], randomness: random.Random) -> None:
    for row in rows:
        is_right = row.sense_read == row.sense
        targets: Targets = {"typicality": (int(row.typicality) / 100, 1), "sense": (float(is_right), 1)}
        if row.naturalness:  # The first round has neither this nor marks.
            targets["naturalness"] = (int(row.naturalness) / 100, 1)
            targets["idiom"] = (float("I" in row.mark), 1)
            targets["upsetting"] = (float("U" in row.mark), 1)
        good = is_right and int(row.typicality) >= 80 and not row.mark
        if row.subject:
            node = writer.event(row.subject, row.object, targets, good=good)
            writer.lesson.checks.append((node, "event", targets))
        if not row.subject or row.round == "1" or randomness.random() < ALSO_AS_SENTENCE:
            node = writer.sentence(row.sentence, targets, good=good and row.shape in DRAFTED_SHAPES)
            writer.lesson.checks.append((node, "bare sentence" if row.subject else "other sentence", targets))


# The search fills these frames' further slots by reading on in the sentence.
DRAFTED_SHAPES = ("transitive", "instrument", "ditransitive", "to-phrase", "that-clause")
