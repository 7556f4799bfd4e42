import pandas as pd
import pytest

from stimgen.english.inflection import all_forms, dictionary_form_of, verb_forms
from stimgen.lexicon.sense import Sense, split_verb
from stimgen.lexicon.verbset import requested_rows


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("handwrite", "handwrites, handwrote, handwritten, handwriting"),
        ("cowrite", "cowrites, cowrote, cowritten, cowriting"),
        ("handfeed", "handfeeds, handfed, handfed, handfeeding"),
        ("housesit", "housesits, housesat, housesat, housesitting"),
        ("body-slam", "body-slams, body-slammed, body-slammed, body-slamming"),
        ("namedrop", "namedrops, namedropped, namedropped, namedropping"),
        ("grandstand", "grandstands, grandstanded, grandstanded, grandstanding"),
        ("debride", "debrides, debrided, debrided, debriding"),
        ("followup", "follows up, followed up, followed up, following up"),
        ("abetting", "abets, abetted, abetted, abetting"),
        ("spat", "spats, spatted, spatted, spatting"),
        ("mimic", "mimics, mimicked, mimicked, mimicking"),
        ("tar", "tars, tarred, tarred, tarring"),
        ("counterprogram", "counterprograms, counterprogrammed, counterprogrammed, counterprogramming"),
        ("moped", "mopeds, mopeded, mopeded, mopeding"),
        ("baa", "baas, baaed, baaed, baaing"),
        ("wug", "wugs, wugged, wugged, wugging"),
        ("summit", "summits, summited, summited, summiting"),
        ("break dance", "break dances, break danced, break danced, break dancing"),
        ("stir fry", "stir fries, stir fried, stir fried, stir frying"),
        ("cross breed", "cross breeds, cross bred, cross bred, cross breeding"),
        ("break even", "breaks even, broke even, broken even, breaking even"),
        ("take care", "takes care, took care, taken care, taking care"),
    ],
)
def test_real_forms(phrase, expected):
    verb, particle = split_verb(phrase)
    forms = Sense(verb, "", "", particle).forms()
    assert ", ".join(forms[name] for name in ("present", "past", "participle", "gerund")) == expected
    assert forms["base"] == phrase


@pytest.mark.parametrize(
    ("verb", "gloss", "participle"),
    [
        ("hang", "suspend a necklace", "hung"),
        ("hang", "put a medal around the neck", "hung"),
        ("hang", "display an executive's portrait", "hung"),
        ("hang", "kill time", "hung"),
        ("hang", "kill with a rope around the neck", "hanged"),
        ("bear", "carry a child", "borne"),
        ("bear", "bring a birthday gift", "borne"),
        ("bear", "give birth to", "born"),
        ("bid", "say what one will pay", "bid"),
        ("bid", 'causative usage, not unlike "call"', "bid"),
        ("bid", "say a greeting or give an order", "bidden"),
        ("cost", "be sold at an estimated price", "cost"),
        ("cost", "estimate the price of", "costed"),
        ("fly", "fly balloons", "flown"),
        ("fly", "hit a baseball high into the air", "flied"),
        ("lie", "rest on a fibre mat", "lain"),
        ("lie", "say something known to be untrue", "lied"),
        ("ring", "ring on the telephone", "rung"),
        ("ring", "form a circle around", "ringed"),
        ("shine", "be shiny", "shone"),
        ("shine", "polish shoes", "shined"),
        ("spit", "put on a skewer", "spitted"),
        ("weave", "pass threads in and out", "woven"),
        ("weave", "move along turning from side to side", "weaved"),
        ("wind", "follow a breathtaking route", "wound"),
        ("wind", "put out of breath", "winded"),
    ],
)
def test_the_gloss_decides(verb, gloss, participle):
    assert verb_forms(verb, gloss=gloss)["participle"] == participle
    assert participle in all_forms(verb)


def test_dictionary_forms():
    assert [dictionary_form_of(word) for word in ("hits", "ran", "Running")] == ["hit", "run", "run"]
    assert not any(map(dictionary_form_of, ["hit", "saw", "found", "lay", "slew", "blicked", ""]))


def test_only_an_inflected_verb_gets_a_warning(caplog):
    requested_rows(None, verb="saw", gloss="cut with a blade")
    assert not caplog.text
    requested_rows(None, verb="Hits", gloss="strike")
    assert "'hits' looks like a form of 'hit'" in caplog.text
    requested_rows(pd.DataFrame({"verb": ["kick", "threw away"]}))
    assert len(caplog.records) == 2 and "'threw' looks like a form of 'throw'" in caplog.text
