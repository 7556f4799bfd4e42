import pytest

from stimgen import Nouns, StimgenError
from stimgen.english.noun_pool import clean_noun, noun_pool
from stimgen.english.nouns import lexicon
from stimgen.english.words import share_stem


def pool(**settings):
    return {noun.text for noun in noun_pool(Nouns(**settings)).nouns}


def test_the_lexicon_has_common_nouns_and_nothing_else():
    assert {"batter", "criminal", "children", "police", "onions"} <= set(lexicon())
    assert not {"newest", "young", "london", "quickly", "the", "brokenarm"} & set(lexicon())
    assert [lexicon()[word][1:3] for word in ("children", "bus")] == [("child", True), ("bus", False)]


def test_offensive_nouns_are_off_unless_asked_for():
    assert "bastards" not in pool()
    assert "bastards" in pool(allow_offensive=True)
    assert pool(words=["bastard"]) == {"bastard"}


def test_excluding_a_noun_excludes_its_plural():
    assert pool() - pool(exclude="Man, dogs") == {"man", "men", "dog", "dogs"}


def test_a_minimum_frequency():
    assert pool(words="dog,ocelot", min_frequency=4) == {"dog"}


@pytest.mark.parametrize(
    "content",
    [
        "dog\nnull\nDJ\nice cream\n",
        "\ufeffDog\r\n\r\nnull\r\nthe DJ\r\nice  cream",
        "dog, null; DJ\tice cream",
        "My nouns\nid;Noun\n1;dog\n2;null\n3;DJ\n4;ice cream\n",
    ],
)
def test_noun_lists_as_people_save_them(write, content):
    assert pool(words=write("nouns.txt", content)) == {"dog", "null", "DJ", "ice cream"}


def test_a_table_with_no_noun_column_is_refused(write):
    with pytest.raises(StimgenError, match="column named 'noun'"):
        pool(words=write("nouns.csv", "item,count\ndog,3\n"))


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("shape", "shaped", True),
        ("writers", "write", True),
        ("hitter", "hit", True),
        ("carrier", "carry", True),
        ("car", "carry", False),
        ("catcher", "cat", False),
    ],
)
def test_echoes(first, second, expected):
    assert share_stem(first, second) == expected


def test_open_words_are_checked_too():
    opened = noun_pool(Nouns(words="open", exclude="dog"))
    assert not any(map(opened.allows, ["bastard's", "fucking", "shitheads", "dogs", "dog-like"]))
    assert all(map(opened.allows, ["spices", "class", "cat's"]))


def test_a_plain_list_may_hold_the_word_word(write):
    assert pool(words=write("nouns.txt", "dog\nword\ncat\n")) == {"dog", "word", "cat"}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        *[(name, name) for name in ("John", "Bill", "Turkey", "New York", "DJ", "iPhone", "bill")],
        ("The Dog", "dog"),
        ("the  DJ", "DJ"),
        ("Hot Potato", "hot potato"),
    ],
)
def test_a_noun_stays_as_typed(typed, expected):
    assert clean_noun(typed) == expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Dog, Cat, Ice Cream", {"dog", "cat", "ice cream"}),
        ("DOG, CAT", {"dog", "cat"}),
        ("Dog, Bill, DJ, iPhone, Cat", {"dog", "Bill", "DJ", "iPhone", "cat"}),
        ("Dog, cat, Baker, AIDS", {"dog", "cat", "Baker", "AIDS"}),
    ],
)
def test_only_capitals_that_are_a_lists_style_go(typed, expected):
    assert pool(words=typed) == expected
