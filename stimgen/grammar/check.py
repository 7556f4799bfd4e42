"""`check_grammar`: does a grammar load, and which texts does it accept?"""

from collections.abc import Iterable

import pandas as pd

from stimgen.errors import StimgenError
from stimgen.grammar.earley import Parser
from stimgen.grammar.slots import slot_values
from stimgen.grammar.template import load_template
from stimgen.lexicon.inventory import Inventory
from stimgen.lexicon.verbset import sense_from_row
from stimgen.resources import PathLike

MAX_TEXT_LENGTH = 2_000


def check_grammar(
    grammar: PathLike,
    texts: str | Iterable[str] = (),
    *,
    verb: str | None = None,
    sense: str | None = None,
    past: str | None = None,
) -> pd.DataFrame:
    """Raise `GrammarError` for a broken grammar; else give one row for each text.

    `read` counts the characters that could begin a sentence, `weight` is the text's probability
    (1 or 0 in a grammar with no weights), and `slots` maps each slot to its text.
    """
    template = load_template(grammar)
    texts = [texts] if isinstance(texts, str) else list(texts)
    if any(len(text) > MAX_TEXT_LENGTH for text in texts):
        raise StimgenError(f"A text may have {MAX_TEXT_LENGTH:,} characters at most.")
    rules = template.grammar
    if verb or sense:
        row = sense_from_row({"verb": verb or "", "sense": sense or "", "past": past or ""})
        rules = template.for_sense(Inventory().resolve(row)[0] if sense else row)
    elif texts and template.placeholders:
        raise StimgenError(f"{grammar} is a template. Give a verb to fill it with, as in --verb hit.")
    parser = Parser(rules)
    rows = []
    for text in texts:
        read, accepted, weight = parser.read(text)
        slots = slot_values(parser.form, template.slots, text) if accepted and template.slots else {}
        rows.append((text, accepted, read, weight, slots))
    return pd.DataFrame(rows, columns=["text", "accepted", "read", "weight", "slots"])
