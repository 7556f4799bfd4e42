"""Open data in place of the Oxford dictionary: WordNet's own examples, and SemCor's tagged sentences."""

import random
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

from stimgen.english.offensive import is_offensive
from stimgen.errors import PYTHON_COMMAND, StimgenError
from stimgen.examples.data.dictionary import form_in
from stimgen.examples.entries import DictionaryExample, clean_pos, find_word, one_line
from stimgen.progress import track

# SemCor's sentences are twice as long as a dictionary's, and a long one costs more to learn from.
LONG_WORDS = 25
LONG_SHARE = 0.3
_CLAUSE_WORDS = frozenset(
    "i you he she it we they is are was were has have had do does did will would can could must".split()
)


def wordnet_examples(seed: int) -> list[DictionaryExample]:
    from nltk.corpus import semcor, wordnet

    try:
        with warnings.catch_warnings(action="ignore"):  # Of the multilingual data, which is not used.
            files, synsets = semcor.fileids(), list(wordnet.all_synsets())
    except PermissionError as error:
        raise StimgenError(f"NLTK can't read its data ({error}).") from None
    except LookupError:
        raise StimgenError(
            f"WordNet or SemCor is missing. Run: {PYTHON_COMMAND} -m nltk.downloader wordnet omw-1.4 semcor"
        ) from None
    senses = _senses_by_key(synsets)
    from_wordnet: list[DictionaryExample] = []
    for synset in track(synsets, "WordNet", "sense"):
        from_wordnet += _examples_of(synset, senses)
    randomness = random.Random(seed)
    tagged = []
    for file in track(files, "SemCor", "file"):
        for of_sentence in _semcor_examples(semcor.xml(file), senses):
            is_short = len(of_sentence[0].sentence.split()) <= LONG_WORDS
            if is_short or randomness.random() < LONG_SHARE:
                tagged.append(of_sentence)
    examples = from_wordnet + _one_sense_each(tagged, Counter(example.sense for example in from_wordnet))
    return [example for example in examples if not _has_offensive_word(example.sentence)]


def _senses_by_key(synsets: list[Any]) -> dict[str, DictionaryExample]:
    """Under WordNet's sense keys, which SemCor uses too. The word and the sentence are still empty."""
    return {
        lemma.key().lower(): DictionaryExample(
            lemma=lemma.name(),
            word="",
            pos=clean_pos(synset.pos()),
            definition=_definition(synset),
            sentence="",
        )
        for synset in synsets
        for lemma in synset.lemmas()
        if lemma.name().isalpha() and lemma.name().islower()
    }


def _has_offensive_word(sentence: str) -> bool:
    return any(is_offensive(word) for word in re.findall("[a-z]+", sentence.lower()))


def _definition(synset: Any) -> str:
    """Without what is left of its examples: their semicolons, authors and "e.g."."""
    return re.sub(r"(?:; ;|; ?-|[,;:(] ?e\.g\.,? ?(?:;|$)).*", "", synset.definition()).strip(" ;:,")


def _examples_of(synset: Any, senses: dict[str, DictionaryExample]) -> Iterator[DictionaryExample]:
    lemmas = [senses[key] for lemma in synset.lemmas() if (key := lemma.key().lower()) in senses]
    for text in synset.examples():
        for sense in lemmas:
            if find_word(word := form_in(text, sense.lemma, sense.pos), text):
                yield sense._replace(word=word, sentence=_punctuated(text, sense.pos))
                break


def _punctuated(text: str, pos: str) -> str:
    """WordNet has no capitals or full stops. What looks like a clause gets them; a phrase stays a phrase."""
    text = re.sub(r"`([^']*)'", r"'\1'", one_line(text))
    words = re.findall("[a-z]+", text.lower())
    has_past = text.startswith("the ") and any(word.endswith("ed") for word in words[2:])
    if pos in ("verb", "adverb") or has_past or text[0].isupper() or _CLAUSE_WORDS.intersection(words):
        return text[0].upper() + text[1:] + ("" if text[-1] in ".?!" else ".")
    return text


def _semcor_examples(
    document: Any, senses: dict[str, DictionaryExample]
) -> Iterator[list[DictionaryExample]]:
    """For each sentence, an example for every word that has one WordNet sense."""
    for tokens in document.iter("s"):
        sentence = _joined([token.text or "" for token in tokens])
        # A tag can't say which of two like words it means.
        counts = Counter(token.text.lower() for token in tokens if token.text)
        keys = [(token.text, f"{token.get('lemma')}%{token.get('lexsn')}") for token in tokens]
        if examples := [
            senses[key]._replace(word=word.lower(), sentence=sentence)
            for word, key in keys
            if key in senses and counts[word.lower()] == 1 and find_word(word, sentence)
        ]:
            yield examples


def _joined(tokens: list[str]) -> str:
    """Double quotes go, since many open in one sentence and close in another."""
    text = " ".join(token.replace("_", " ") for token in tokens if token not in ("``", "''", '"'))
    text = re.sub(r" (?=[.,;:?!%)\]]|n't\b|'(?:s|re|ve|ll|d|m)\b)|(?<=[$(\[]) |(?<=s) (?=' )", "", text)
    return re.sub(r"([?!])[.,]", r"\1", text)


def _one_sense_each(
    tagged: list[list[DictionaryExample]], wordnet_counts: Counter[tuple[str, str, str]]
) -> list[DictionaryExample]:
    """A sentence goes to its rarest sense that can still get two examples. So no sentence is used twice."""
    within_reach = wordnet_counts + Counter(example.sense for each in tagged for example in each)
    given = wordnet_counts.copy()
    chosen = []
    for examples in sorted(tagged, key=len):
        best = min(
            examples,
            key=lambda each: (within_reach[each.sense] < 2, given[each.sense] != 1, within_reach[each.sense]),
        )
        chosen.append(best)
        given[best.sense] += 1
        within_reach.subtract(each.sense for each in examples if each is not best)
    return chosen
