"""Build nouns.tsv and compounds.txt of stimgen/lexicon from wordfreq and WordNet 3.0.

Usage: python scripts/build_nouns.py WORDNET_FOLDER    (Debian's wordnet-base: /usr/share/wordnet)
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import lemminflect
from wordfreq import top_n_list, zipf_frequency

from stimgen.english.nouns import COMPOUNDS_FILE, LEXICON_FILE, looks_plural
from stimgen.english.offensive import is_offensive
from stimgen.english.words import FUNCTION_WORDS

COMMONEST_WORDS = 50_000
ANIMATE_FILES = {5, 14, 18}  # WordNet's lexicographer files noun.animal, noun.group and noun.person.
RUDE_USAGES = {"ethnic_slur", "obscenity", "disparagement"}
# WordNet lists these as nouns, but they are numbers, letters or bare pointers in a slot.
NOT_NOUNS = set(
    """zero one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty hundred
    thousand million billion first second third fourth fifth last latter former other same following rest
    whole entire best worst least most more much many few little someone somebody nobody nothing
    can get see know think make go say come yes let put keep""".split()
)


class Synset(NamedTuple):
    words: list[str]
    file: int
    usages: list[str]  # Offsets of its usage domains.
    hypernyms: list[str]


def records(path: Path) -> Iterator[list[str]]:
    return (line.split(" | ")[0].split() for line in path.read_text("latin-1").splitlines() if line[0] != " ")


def read_synsets(folder: Path) -> dict[str, Synset]:
    return {
        fields[0]: Synset(
            fields[4 : 4 + 2 * int(fields[3], 16) : 2],
            int(fields[1]),
            [fields[at + 1] for at, field in enumerate(fields) if field == ";u"],
            [fields[at + 1] for at, field in enumerate(fields) if field == "@"],
        )
        for fields in records(folder / "data.noun")
    }


def tag_counts(folder: Path) -> dict[str, Counter[str]]:
    """How often SemCor has each word as a noun, a verb, or a modifier."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for key, _, count in records(folder / "cntlist.rev"):
        word, code = key.split("%")
        counts[word][{"1": "noun", "2": "verb"}.get(code[0], "modifier")] += int(count)
    return counts


def fixed_compounds(synsets: dict[str, Synset], heads: set[str]) -> list[str]:
    """Two-word nouns that are, in no sense, a kind of their last word."""

    def kinds(synset: Synset) -> set[str]:
        return {*synset.words, *(word for offset in synset.hypernyms for word in kinds(synsets[offset]))}

    is_kind: dict[str, bool] = defaultdict(bool)
    for synset in synsets.values():
        for word in synset.words:
            modifier, _, head = word.partition("_")
            is_word = modifier.isalpha() and modifier.islower() and modifier not in FUNCTION_WORDS
            if head in heads and is_word and zipf_frequency(modifier, "en") >= 3:
                is_kind[f"{modifier} {head}"] |= head in kinds(synset)
    return sorted(compound for compound, plain in is_kind.items() if not plain)


def main(folder: Path) -> None:
    synsets, counts = read_synsets(folder), tag_counts(folder)
    modifiers = {fields[0] for name in ("adj", "adv") for fields in records(folder / f"index.{name}")}
    common = set(top_n_list("en", COMMONEST_WORDS)) - FUNCTION_WORDS - NOT_NOUNS
    rows: dict[str, tuple[str, bool, bool, bool]] = {}
    for lemma, _, sense_count, *fields in records(folder / "index.noun"):
        senses = [synsets[offset] for offset in fields[-int(sense_count) :]]
        lower_case = [sense for sense in senses if lemma in sense.words]
        if not re.fullmatch("[a-z]{3,}|ox", lemma) or lemma not in common or not lower_case:
            continue
        plural = lemma if looks_plural(lemma) else lemminflect.getInflection(lemma, "NNS")[0]
        # A word that is often plural is a real noun, whatever else it is: "criminal", but not "young".
        countable = plural != lemma and zipf_frequency(plural, "en") > zipf_frequency(lemma, "en") - 1.1
        mostly_modifier = lemma in modifiers and counts[lemma]["modifier"] >= counts[lemma]["noun"]
        mostly_name = senses[0] not in lower_case and len(lower_case) * 2 <= len(senses)
        if (mostly_modifier or mostly_name) and not countable:
            continue
        marked = [
            any(RUDE_USAGES & set(synsets[usage].words) for usage in each.usages) for each in lower_case
        ]
        # WordNet's order of senses is a guess for a word that SemCor lacks.
        rude = is_offensive(lemma) or all(marked) or (marked[0] and counts[lemma]["noun"] > 0)
        animate = lower_case[0].file in ANIMATE_FILES or lemma in ("person", "animal", "people", "creature")
        rows.setdefault(lemma, (lemma, looks_plural(lemma), animate, rude))
        if plural != lemma and plural in common and plural.isascii() and plural.isalpha():
            rows[plural] = (lemma, True, animate, rude)
    with LEXICON_FILE.open("w", encoding="utf-8", newline="\n") as file:
        print("noun", "lemma", "plural", "animate", "offensive", "zipf", sep="\t", file=file)
        for noun, (lemma, *marks) in sorted(rows.items()):
            print(noun, lemma, *map(int, marks), zipf_frequency(noun, "en"), sep="\t", file=file)
    compounds = fixed_compounds(synsets, {lemma for lemma, *_ in rows.values()})
    COMPOUNDS_FILE.write_text("\n".join(compounds) + "\n", encoding="utf-8", newline="\n")
    print(f"{len(rows):,} nouns, {sum(row[3] for row in rows.values())} of them marked as offensive.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
