"""The verb forms that neither lemminflect nor a spelling rule gets right."""

import re
from typing import NamedTuple


class PastForms(NamedTuple):
    past: str
    participle: str


# Where lemminflect's first choice, or the rule for a compound, is wrong or is not the usual American form.
# Each entry is a verb, its past tense and its participle.
_CORRECTIONS = """
    alight alighted alighted, babysit babysat babysat, bear bore borne, bereave bereaved bereaved,
    bestrew bestrewed bestrewn, bestride bestrode bestridden, bias biased biased, bid bid bid,
    bide bided bided, blend blended blended, broadcast broadcast broadcast, bus bused bused,
    bust busted busted, can canned canned, channel channeled channeled, clad clad clad,
    cleave cleaved cleaved, coup couped couped, cross-breed cross-bred cross-bred,
    crossbreed crossbred crossbred, debride debrided debrided, dial dialed dialed, duel dueled dueled,
    fit fit fitted, forecast forecast forecast, forego forewent foregone, forgo forwent forgone,
    fracking fracked fracked, gird girded girded, grandstand grandstanded grandstanded,
    heave heaved heaved, initial initialed initialed, intake intook intaken,
    interweave interwove interwoven, jell jelled jelled, knit knitted knitted, lean leaned leaned,
    lie lay lain, light lit lit, lipstick lipsticked lipsticked, methinks methought methought,
    mic miked miked, mimic mimicked mimicked, misspell misspelled misspelled, moped mopeded mopeded,
    mow mowed mowed, okay okayed okayed, onset onset onset, overcast overcast overcast,
    overeat overate overeaten, overshoot overshot overshot, palaver palavered palavered,
    panel paneled paneled, preset preset preset, proofread proofread proofread, quit quit quit,
    rabbit rabbited rabbited, redo redid redone, refuel refueled refueled, relay relayed relayed,
    resend resent resent, saute sauteed sauteed, saw sawed sawed, shear sheared sheared, shit shat shat,
    shoe shod shod, ski skied skied, slew slewed slewed, smell smelled smelled, smelt smelted smelted,
    spat spatted spatted, spell spelled spelled, spit spat spat, spoil spoiled spoiled,
    sublet sublet sublet, sundown sundowned sundowned, talc talced talced, underlay underlaid underlaid,
    ups upsed upsed, wake woke woken, weave wove woven, wed wed wed, wet wet wet, will willed willed"""
CORRECTED_PASTS = {
    verb: PastForms(past, participle) for verb, past, participle in map(str.split, _CORRECTIONS.split(","))
}
CORRECTED_GERUNDS = {
    "awe": "awing",
    "boogie": "boogieing",
    "coup": "couping",
    "cross-breed": "cross-breeding",
    "forgo": "forgoing",
    "fracking": "fracking",
    "jell": "jelling",
    "mic": "miking",
    "mimic": "mimicking",
    "onset": "onsetting",
    "palaver": "palavering",
    "plaque": "plaquing",
    "preset": "presetting",
    "rabbit": "rabbiting",
    "resend": "resending",
    "saute": "sauteing",
    "sting": "stinging",
    "sundown": "sundowning",
    "typeset": "typesetting",
}
CORRECTED_PRESENTS = {
    "be": "is",
    "fracking": "fracks",
    "have": "has",
    "methinks": "methinks",
    "psych": "psychs",
    "quiz": "quizzes",
    "solo": "solos",
    "stomach": "stomachs",
    "tango": "tangos",
    "whiz": "whizzes",
}
# Regular verbs that double their last letter, which neither lemminflect nor the spelling rule foresees.
DOUBLING = frozenset(
    """bullshit cancan caravan chitchat concus diagram enrol geotag gym hobnob instagram japan jitterbug
    monogram program rappel reprogram surveil tar""".split()
)

# Compounds that are spelled with a space. Their last word inflects, unlike that of "take care".
OPEN_COMPOUNDS = frozenset(
    compound.strip()
    for compound in """about face, auto correlation, back burn, bar mitzvah, belly flop, body slam, box plot,
    break dance, cherry pick, color code, criss cross, cross breed, cross contaminate, cross correlation,
    cross examine, deep fry, double check, drop kick, drop ship, dry clean, dungeon master, fine tune,
    hitch hike, house hunt, hula hoop, ice fish, ice skate, jump start, kick box, kick start, out trade,
    pepper spray, pre select, press gang, rear end, roller skate, rubber stamp, spoon feed, spray paint,
    square dance, stiff arm, stir fry, super charge, super coil, tag team, tap dance, under go,
    under predict, under utilize""".split(",")
)


class SenseForms(NamedTuple):
    """The forms of one sense of a verb. It is told from its gloss, so that a user's own glosses work too."""

    forms: PastForms
    cues: str  # A pattern for whole words that show this sense.
    unless: str  # The same for words that show another sense, whatever the cues.

    def applies_to(self, gloss: str) -> bool:
        return _has_words(self.cues, gloss) and not _has_words(self.unless, gloss)


def _has_words(pattern: str, text: str) -> bool:
    return bool(re.search(rf"\b(?:{pattern})(?:s|es|ing)?\b", text, re.IGNORECASE))


BY_GLOSS = {
    "bear": SenseForms(
        PastForms("bore", "born"),
        cues="birth|childbirth|offspring|child|children",
        unless="carry|support|endure|tolerate",
    ),
    "bid": SenseForms(
        PastForms("bade", "bidden"),
        cues="say|wish|tell|greet|command|farewell|goodbye",
        unless="price|auction|money|pay|buy|card|bridge|trick",
    ),
    "cost": SenseForms(
        PastForms("costed", "costed"),
        cues="(?:estimat|calculat)(?:e|ing|ion)",
        unless="have|require",
    ),
    "fly": SenseForms(
        PastForms("flied", "flied"),
        cues="fly ball|baseball",
        unless="travel|transport|pilot|plane|airplane|aircraft",
    ),
    "hang": SenseForms(
        PastForms("hanged", "hanged"),
        cues="by (?:the|his|her|their|one's) neck|execut(?:e|ed|ing|ion)|kill(?:ed)?|to death|death by"
        "|death penalty|gallows|noose|lynch|suicide",
        unless="kill(?:ing)? time|turn|phone|computer|program",
    ),
    "lie": SenseForms(
        PastForms("lied", "lied"),
        cues=r"false\w*|untru\w+|deceiv\w+|decept\w+|dishonest\w*|not true|fib|fibbing|tell|mislead",
        unless="horizontal|flat|reclin(?:e|ing)|situated|located",
    ),
    "ring": SenseForms(
        PastForms("ringed", "ringed"),
        cues="surround(?:ed)?|(?:en)?circl(?:e|ed|ing)|enclos(?:e|ed|ing)|ring (?:on|around)",
        unless="sound|bell|doorbell|call|phone|telephone",
    ),
    "shine": SenseForms(
        PastForms("shined", "shined"),
        cues="polish|buff|(?:make|making|rub).* shiny",
        unless="emit|glow|reflect",
    ),
    "spit": SenseForms(
        PastForms("spitted", "spitted"),
        cues="skewer|impal(?:e|ing)",
        unless="saliva|mouth",
    ),
    "weave": SenseForms(
        PastForms("weaved", "weaved"),
        cues="zig-?zag(?:ging)?|swerv(?:e|ing)|side to side|in and out",
        unless="thread|yarn|strand|cloth|fabric|loom|basket|interlac(?:e|ing)",
    ),
    "wind": SenseForms(
        PastForms("winded", "winded"),
        cues="breath|breathe|breathless",
        unless="coil|twist|wrap",
    ),
}
