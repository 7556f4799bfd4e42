"""The three rating tasks of Cao et al., and what participants are told of each."""

from typing import NamedTuple

MIDPOINT = 50  # A practice item must be rated on the expected side of it.
PRACTICE_ATTEMPTS = 2

CONSENT = """This study is about how people understand English sentences. You will rate them on a slider.

Taking part is voluntary, and you may stop at any time by closing this page. Your ratings are stored, \
with your Prolific ID if you came from Prolific, and are used for research.

By going on, you confirm that you are an adult and agree to take part."""


class Task(NamedTuple):
    question: str
    low: str
    high: str
    instructions: str
    # Counts of calibration items, as in the paper.
    items_from_pilot: int
    items_in_opening_block: int
    items_per_verb: int


TASK_DESIGNS = {
    "naturalness": Task(
        "How natural is this sentence?",
        "extremely unnatural",
        "perfectly natural",
        "You will see one sentence at a time. Rate how natural it is as English: could a fluent speaker "
        "put the words together like this?\n\nA sentence can be natural even if what it describes is odd. "
        "A sentence whose words do not fit together is unnatural.",
        items_from_pilot=50,
        items_in_opening_block=8,
        items_per_verb=2,
    ),
    "typicality": Task(
        "How typical is this situation?",
        "very atypical",
        "very typical",
        "You will see one sentence at a time. Rate how typical the situation that it describes is: "
        "is this the kind of thing that you expect to happen?\n\nThink of who is acting, what they do, and "
        "what they do it to. The more surprising these are together, the lower your rating should be.",
        items_from_pilot=50,
        items_in_opening_block=8,
        items_per_verb=2,
    ),
    "difference": Task(
        "How different are these two situations?",
        "completely identical",
        "extremely different",
        "You will see two sentences at a time. Rate how different the situations that they describe are."
        "\n\nBoth have the same verb, but a verb can stand for quite different kinds of event. Judge the "
        "situations, not how alike the words look.",
        items_from_pilot=30,
        items_in_opening_block=6,
        items_per_verb=1,
    ),
}
