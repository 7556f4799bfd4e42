"""A PropBank roleset's examples, cut down to the words around the verb."""

from xml.etree.ElementTree import Element

from stimgen.english.inflection import all_forms
from stimgen.english.words import window
from stimgen.lexicon.sense import Example

MOST_EXAMPLES = 5  # Each costs a pass of the embedder.


def roleset_examples(roleset: Element, verb: str) -> list[Example]:
    """Those of the verb itself come before those of its nouns and adjectives."""
    of_verb = []
    of_other_words = []
    for example in roleset.iter("example"):
        words = (example.findtext("text") or "").split()
        places = _places_of_predicate(example, len(words))
        verb_places = [place for place in places if words[place].lower() in all_forms(verb)]
        if verb_places:
            of_verb.append(Example(*window(words, verb_places[0])))
        elif places:
            of_other_words.append(Example(*window(words, places[0])))
    return (of_verb + of_other_words)[:MOST_EXAMPLES]


def _places_of_predicate(example: Element, word_count: int) -> list[int]:
    """PropBank writes "?" for an unknown place, and some places lie past the text's end."""
    return [
        int(place)
        for relation in example.iter("rel")
        for place in relation.get("relloc", "").split()
        if place.isdigit() and int(place) < word_count
    ]
