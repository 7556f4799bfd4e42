"""Sentences to label that need no model: the written events in other shapes, and spoilt in several ways.

Usage: python training/judge/construct.py shapes|marked DRAFTS.csv    (needs PropBank)
"""

import random
import sys
from typing import Any

import pandas as pd

import labels
from stimgen.english.nouns import lexicon, noun

NAMES = "Mary John Priya Omar Sarah David Chen Maria Tom Aisha".split()
PRONOUNS = "She He They We I Someone".split()
ADJUNCTS = [
    *"yesterday;last week;in the morning;after lunch;once again;very carefully;without any help".split(";"),
    *"before anyone else arrived;at the end of the day;while the others were away;on Tuesday".split(";"),
]
NON_NOUNS = "newest quick very latest following entire other own first it".split()
# How many senses in a hundred get each shape, of those that have the events for it.
SHARES = {
    "transitive": 16,
    "swapped": 16,
    "passive": 28,
    "reworded": 24,
    "name": 13,
    "longer": 10,
    "ill-formed": 22,
    "no-object": 16,
}


class Builder:
    def __init__(self, rows: list[Any], everything: list[Any], rivals: list[Any]) -> None:
        self._random = random.Random(rows[0].sense)
        self._rows, self._everything, self._rivals = rows, everything, rivals
        self._forms = labels.forms_of(rows[0].verb, rows[0].sense)
        self.drafts: list[dict[str, str]] = []

    def build(self) -> list[dict[str, str]]:
        if self._of("transitive"):
            for shape, share in SHARES.items():
                if self._random.random() < share / 100:
                    self._from_transitive(shape)
        for frame, chance in [("intransitive", 0.5), ("inchoative", 0.7), ("instrument", 0.55)]:
            if self._of(frame) and self._random.random() < chance:
                self._in_frame(frame)
        for frame in ["ditransitive", "ditransitive", "that-clause", "that-clause", "that-clause"]:
            if self._of(frame):
                self._in_frame(frame)
        return self.drafts

    def _of(self, frame: str) -> list[Any]:
        return [row for row in self._rows if row.frame == frame]

    def _add(self, shape: str, sentence: str, subject: str = "", object: str = "") -> None:
        about = {"verb": self._rows[0].verb, "sense": self._rows[0].sense, "shape": shape}
        self.drafts.append(about | {"sentence": sentence, "subject": subject, "object": object})

    def _nouns(self) -> tuple[str, str]:
        """A written event: as it is, with a noun from elsewhere, or with its roles swapped."""
        choose = self._random.choice
        event, other, far = (
            choose(self._of("transitive")),
            choose(self._of("transitive")),
            choose(self._everything),
        )
        rival = choose(self._rivals or [other])
        options = {
            (event.subject, event.object): 30,
            (other.subject, event.object): 20,
            (rival.subject, rival.object): 15,
            (far.subject, event.object): 15,
            (event.subject, far.object): 12,
            (event.object, event.subject): 8,
        }
        return self._random.choices(list(options), list(options.values()))[0]

    def _from_transitive(self, shape: str) -> None:
        choose, forms = self._random.choice, self._forms
        (subject, object), past = self._nouns(), forms["past"]
        match shape:
            case "transitive":
                self._add(shape, f"The {subject} {past} the {object}.", subject, object)
            case "swapped":
                event = choose(self._of("transitive"))
                self._add(
                    shape, f"The {event.object} {past} the {event.subject}.", event.object, event.subject
                )
            case "passive":
                self._add(shape, f"The {object} {_was(object)} {forms['participle']} by the {subject}.")
            case "reworded":
                plural = noun(subject).plural
                verb = choose(
                    [
                        forms["base" if plural else "present"],
                        f"will {forms['base']}",
                        f"{_was(subject)} {forms['gerund']}",
                        f"{'have' if plural else 'has'} {forms['participle']}",
                        past,
                    ]
                )
                first, second = (self._determined(each) for each in (subject, object))
                self._add(shape, f"{first.capitalize()} {verb} {second}.")
            case "name":
                self._add(shape, f"{choose(NAMES + PRONOUNS)} {past} {self._determined(object)}.")
            case "longer":
                adjective = choose(["", "", "old ", "young ", "new ", "local "])
                self._add(shape, f"The {adjective}{subject} {past} the {object} {choose(ADJUNCTS)}.")
            case "ill-formed":
                words = f"the {subject} {past} the {object}".split()
                wrong_number = "was" if noun(object).plural else "were"
                spoilt = [
                    " ".join(self._random.sample(words, len(words))).capitalize(),
                    f"The {subject} {past} the {choose(NON_NOUNS)}",
                    f"The {choose(NON_NOUNS)} {past} the {object}",
                    f"The {subject} the {object} {forms['gerund']}",
                    f"The {subject} {forms['gerund']} the {object}",
                    f"The {subject} {past} {choose(['of', 'at', 'to'])} the {object}",
                    f"The {subject} {past} the {choose(self._everything).subject} the {object}",
                    f"The {object} {wrong_number} {forms['base']} by the {subject}",
                ]
                self._add(shape, f"{choose(spoilt)}.")
            case "no-object":
                alone = choose([subject, object, object])
                self._add(shape, f"The {alone} {past}.", alone)

    def _in_frame(self, frame: str) -> None:
        choose, past = self._random.choice, self._forms["past"]
        event, near, far = choose(self._of(frame)), choose(self._of(frame)), choose(self._everything)
        subject = choose([event.subject] * 4 + [near.subject, far.subject])
        if frame in ("intransitive", "inchoative"):
            subject = choose([subject, subject, choose(self._rivals or [far]).subject, far.object])
            self._add(frame, f"The {subject} {past}.", subject)
        elif frame == "instrument":
            tool = choose([event.other] * 3 + [near.other, far.object, choose(self._rows).object or "hand"])
            self._add(frame, f"The {subject} {past} the {event.object} with the {tool}.")
        elif frame == "that-clause":
            self._add(frame, f"The {subject} {past} that {choose([event.other, near.other])}.")
        else:
            recipient = choose([event.other] * 3 + [near.other, far.subject])
            object = choose([event.object] * 4 + [near.object, far.object])
            if self._random.random() < 0.12:
                recipient, object = object, recipient
            if self._random.random() < 0.6:
                self._add(frame, f"The {subject} {past} the {recipient} the {object}.")
            else:
                self._add("to-phrase", f"The {subject} {past} the {object} to the {recipient}.")

    def _determined(self, text: str) -> str:
        if noun(text).plural:
            return self._random.choice([f"the {text}", f"some {text}", text, f"these {text}"])
        article = "an" if text[0] in "aeiou" else "a"
        return f"{self._random.choice([article, article, 'the', 'our', 'that'])} {text}"


def _was(text: str) -> str:
    return "were" if noun(text).plural else "was"


def marked_drafts(events: pd.DataFrame) -> list[dict[str, str]]:
    """Idioms and upsetting events are too rare among drafts, so some were written, each with a contrast."""
    senses = events[events["frame"] == "transitive"].groupby("verb")["sense"].unique()
    written = pd.concat(labels.read(labels.FOLDER / name) for name in ("idioms.csv", "upsetting.csv"))
    return [
        labels.bare_draft(row.verb, senses[row.verb][0], row.subject, row.object)
        for row in written.itertuples()
        if row.verb in senses
    ]


def main(kind: str, output: str) -> None:
    events = labels.events()
    if kind == "marked":
        pd.DataFrame(marked_drafts(events)).drop_duplicates(["sense", "sentence"]).to_csv(output, index=False)
        return
    transitive = events[(events["frame"] == "transitive") & events["object"].isin(lexicon())]
    everything, drafts = list(transitive.itertuples()), []
    for (verb, sense), rows in events.groupby(["verb", "sense"]):
        rivals = transitive[(transitive["verb"] == verb) & (transitive["sense"] != sense)]
        drafts += Builder(list(rows.itertuples()), everything, list(rivals.itertuples())).build()
    pd.DataFrame(drafts).drop_duplicates(["sense", "sentence"]).to_csv(output, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
