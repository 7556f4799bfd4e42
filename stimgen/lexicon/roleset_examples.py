"""A PropBank roleset's examples, cut down to the words around the verb."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from stimgen.english.inflection import all_forms
from stimgen.english.words import window
from stimgen.lexicon.sense import Example

MOST_EXAMPLES = 5  # Each costs a pass of the embedder.


def roleset_examples(roleset: Element, verb: str) -> list[Example]:
    """Those of the verb itself come before those of its nouns and adjectives."""
    found = sorted(_examples(roleset, verb), key=lambda pair: not pair[0])
    return [example for _, example in found[:MOST_EXAMPLES]]


def _examples(roleset: Element, verb: str) -> Iterator[tuple[bool, Example]]:
    for example in roleset.iter("example"):
        words = (example.findtext("text") or "").split()
        places = [
            int(place)
            for relation in example.iter("rel")
            for place in relation.get("relloc", "").split()
            if place.isdigit() and int(place) < len(words)
        ]
        if places:
            at = min(places, key=lambda place: words[place].lower() not in all_forms(verb))
            yield words[at].lower() in all_forms(verb), Example(*window(words, at))
