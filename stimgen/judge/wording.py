"""The texts that an adapter reads. It was trained on just these, so a change here needs a new training.

hit: strike with force           the heading, or "Example:" if the sense is not known
 The batter hit the ball.        a sentence, read at its last token
 hit the ball                    a phrase, read for its sense
 hit the ball - batter           drafting a subject for an object
 broke - vase                    drafting a subject that has no object
"""

BEFORE_FIRST_NOUN = " The"
BEFORE_SUBJECT = " -"
MAX_GLOSS_LENGTH = 200


def heading(phrase: str, gloss: str) -> str:
    return f"{phrase}: {gloss[:MAX_GLOSS_LENGTH]}\n" if gloss else "Example:\n"


def before_object(past: str, *, after_recipient: bool = False) -> str:
    return f" {past} them the" if after_recipient else f" {past} the"


def phrase(past: str, object: str) -> str:
    return f"{before_object(past)} {object}"


def before_subject(past: str, object: str = "", *, that_clause: bool = False) -> str:
    if object:
        return f"{phrase(past, object)}{BEFORE_SUBJECT}"
    return f" {past} that{BEFORE_SUBJECT}" if that_clause else f" {past}{BEFORE_SUBJECT}"


def after_subject(subject: str, past: str) -> str:
    return f"{BEFORE_FIRST_NOUN} {subject}{before_object(past)}"


def event(subject: str, past: str, object: str) -> str:
    """A bare sentence without its stop, or the phrase if there is no subject yet."""
    return f"{after_subject(subject, past)} {object}" if subject else phrase(past, object)


def sentence(text: str) -> str:
    """One line, with a capital and a stop."""
    text = " ".join(text.split())
    text = f" {text[:1].upper()}{text[1:]}"
    return text if text.rstrip("\"')").endswith((".", "!", "?")) else f"{text}."
