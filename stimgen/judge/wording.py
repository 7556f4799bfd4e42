"""The texts that an adapter reads. It was trained on just these, so a change here needs a new training.

    hit: strike with force           the heading, or "Example:" if the sense is not known
     The batter hit the ball.        a sentence, read at its last token
     hit the ball - batter.          an event, read at each noun's last token
     broke - vase.                   an event with no object

An event names its object first, since that says most about the sense. Events with one object share
their tokens, so each further subject costs about one token, to draft and to judge.
"""

BEFORE_SUBJECT = " -"
AFTER_SUBJECT = "."
MAX_GLOSS_LENGTH = 200


def heading(phrase: str, gloss: str) -> str:
    return f"{phrase}: {gloss[:MAX_GLOSS_LENGTH]}\n" if gloss else "Example:\n"


def before_object(past: str) -> str:
    return f" {past} the"


def before_subject(past: str, object: str = "", *, that_clause: bool = False) -> str:
    if object:
        return f"{before_object(past)} {object}{BEFORE_SUBJECT}"
    return f" {past} that{BEFORE_SUBJECT}" if that_clause else f" {past}{BEFORE_SUBJECT}"


def sentence(text: str) -> str:
    """One line, with a capital and a stop."""
    text = " ".join(text.split())
    text = f" {text[:1].upper()}{text[1:]}"
    return text if text.rstrip("\"')").endswith((".", "!", "?")) else f"{text}."
