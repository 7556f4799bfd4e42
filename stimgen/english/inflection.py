"""A verb's forms, from lemminflect, mended where it errs and where the sense decides."""

import re
import sys
from functools import cache
from importlib.abc import MetaPathFinder
from typing import Any

FORMS = ("base", "present", "past", "participle", "gerund", "particle")

PARTICLES = frozenset(
    "about across after along apart around aside away back behind by down for forth forward in into "
    "off on out over through to together up upon with".split()
)

# Past tense and participle, where lemminflect's first choice is wrong or is not the usual American one.
_CORRECTED = {
    verb: (past, participle)
    for verb, past, participle in map(
        str.split,
        """alight alighted alighted, babysit babysat babysat, bear bore borne,
        bereave bereaved bereaved, bestride bestrode bestridden, bias biased biased, bid bid bid,
        bide bided bided, blend blended blended, broadcast broadcast broadcast, bus bused bused,
        bust busted busted, can canned canned, channel channeled channeled, clad clad clad,
        cleave cleaved cleaved, crossbreed crossbred crossbred, dial dialed dialed,
        duel dueled dueled, fit fit fitted, forecast forecast forecast, forego forewent foregone,
        forgo forwent forgone, gird girded girded, heave heaved heaved, initial initialed initialed,
        interweave interwove interwoven, jell jelled jelled, knit knitted knitted,
        lean leaned leaned, lie lay lain, light lit lit, misspell misspelled misspelled,
        mow mowed mowed, okay okayed okayed, overeat overate overeaten, overshoot overshot overshot,
        panel paneled paneled, preset preset preset, proofread proofread proofread, quit quit quit,
        redo redid redone, refuel refueled refueled, relay relayed relayed, resend resent resent,
        saw sawed sawed, shear sheared sheared, shoe shod shod, ski skied skied,
        smell smelled smelled, spell spelled spelled, spit spat spat, spoil spoiled spoiled,
        wake woke woken, weave wove woven, wed wed wed, wet wet wet, will willed willed""".split(","),
    )
}
_CORRECTED_GERUNDS = {
    "sting": "stinging",
    "typeset": "typesetting",
    "resend": "resending",
    "preset": "presetting",
}

# Forms that depend on the sense, told from its gloss so that a user's own glosses work too.
_BY_GLOSS = {
    "bear": (r"birth|\bchild|offspring", "bore", "born"),
    "bid": (r"\b(say|wish|tell|call|greet|command|farewell)", "bade", "bidden"),
    "cost": (r"estimat|calculat", "costed", "costed"),
    "fly": (r"fly ball|baseball", "flied", "flied"),
    "hang": (r"\b(neck|execut|kill|death|gallows|noose|lynch)", "hanged", "hanged"),
    "lie": (r"false|untru|deceiv|decept|dishonest|not true|\bfib|\btell", "lied", "lied"),
    "ring": (r"surround|circl|enclos|ring (on|around)", "ringed", "ringed"),
    "shine": (r"polish|buff|shiny", "shined", "shined"),
    "spit": (r"skewer|impale", "spitted", "spitted"),
    "weave": (r"zigzag|swerv|side to side|in and out", "weaved", "weaved"),
    "wind": (r"breath", "winded", "winded"),
}
_PREFIXED = re.compile(r"(.+-|re|un|out|over|under|mis|pre|fore|inter|up|sub|breast|spoon|ghost|way)(\w{2,})")


def verb_forms(
    verb: str, *, gloss: str = "", particle: str = "", past: str = "", participle: str = ""
) -> dict[str, str]:
    """Each of `FORMS`, without the particle. A given `past` or `participle` wins."""
    usual_past, usual_participle = _past_forms(verb)
    if verb in _BY_GLOSS and re.search(_BY_GLOSS[verb][0], gloss, re.IGNORECASE):
        usual_past, usual_participle = _BY_GLOSS[verb][1:]
    past, participle = (form.removesuffix(f" {particle}") for form in (past, participle))
    if past and past != usual_past and (usual_past == usual_participle or past.endswith("ed")):
        usual_participle = past
    return {
        "base": verb,
        "present": _present(verb),
        "past": past or usual_past,
        "participle": participle or usual_participle,
        "gerund": _CORRECTED_GERUNDS.get(verb) or _inflect(verb, "VBG"),
        "particle": particle,
    }


@cache
def all_forms(verb: str) -> frozenset[str]:
    """Every spelling under which the verb may stand in a text, in any sense."""
    listed = [form for forms in _lemminflect().getAllInflections(verb, "VERB").values() for form in forms]
    return frozenset([*verb_forms(verb).values(), *listed, *_BY_GLOSS.get(verb, ())[1:]]) - {""}


@cache
def forms_of_any_word(lemma: str, pos: str) -> list[str]:
    """The inflected forms of a noun, verb or adjective."""
    if pos == "verb":
        return sorted(all_forms(lemma))
    tags = {"noun": ["NNS"], "adjective": ["JJR", "JJS"]}.get(pos, [])
    return [form for tag in tags for form in _lemminflect().getInflection(lemma, tag)]


def is_shared_form(form: str) -> bool:
    """True for *saw* and *found*, which are forms of two verbs."""
    return len(_lemminflect().getAllLemmas(form, "VERB").get("VERB", ())) > 1


class _NoSpacy(MetaPathFinder):
    def find_spec(self, name: str, *_: Any, **__: Any) -> None:
        if name == "spacy":
            raise ImportError(name)


@cache
def _lemminflect() -> Any:
    """It imports spaCy only to offer it extensions, and spaCy imports torch: seconds, and much memory."""
    sys.meta_path.insert(0, finder := _NoSpacy())
    try:
        import lemminflect
    finally:
        sys.meta_path.remove(finder)
    return lemminflect


def _past_forms(verb: str) -> tuple[str, str]:
    if verb in _CORRECTED:
        return _CORRECTED[verb]
    prefixed = _PREFIXED.fullmatch(verb)
    if (
        prefixed
        and not _lemminflect().getAllInflections(verb, "VERB")
        and _lemminflect().getAllInflections(prefixed[2], "VERB")
    ):
        past, participle = _past_forms(prefixed[2])
        return prefixed[1] + past, prefixed[1] + participle
    return _inflect(verb, "VBD"), _inflect(verb, "VBN")


def _inflect(verb: str, tag: str) -> str:
    return str(next(iter(_lemminflect().getInflection(verb, tag)), verb))


def _present(verb: str) -> str:
    if re.search("[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    if verb in ("be", "have", "quiz", "whiz", "stomach"):
        return _inflect(verb, "VBZ")
    return verb + ("es" if re.search("([sxz]|[cs]h|[^aeiou]o)$", verb) else "s")
