"""Senses as they stand in the keys of saved batches.

Interrupted runs of every release must resume, so these fields, their order and their spelling never change.
"""

from stimgen.lexicon.rivals import Rivals
from stimgen.lexicon.sense import Sense

SENSE_FIELDS = (
    *("verb", "id", "gloss", "particle", "past", "participle", "frames", "columns"),
    *("propbank_gloss", "roles", "uses", "classes", "example_count", "examples"),
)


def sense_fields(sense: Sense) -> dict[str, object]:
    return {name: getattr(sense, name) for name in SENSE_FIELDS}


def record_text(kind: str, **fields: object) -> str:
    """As in `Item(sentence='It fell.', sense=None)`."""
    return f"{kind}({', '.join(f'{name}={_text(value)}' for name, value in fields.items())})"


def _text(value: object) -> str:
    match value:
        case Sense():
            return record_text("Sense", **sense_fields(value))
        case Rivals():
            return _text(list(value.senses) if value.known else None)
        case list():
            return f"[{', '.join(map(_text, value))}]"
        case dict():
            return f"{{{', '.join(f'{key!r}: {_text(each)}' for key, each in value.items())}}}"
    return repr(value)
