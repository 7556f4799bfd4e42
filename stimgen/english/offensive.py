"""Slurs and obscenities that WordNet lacks, does not mark, or marks only in a minor sense."""

import re

_WORDS = frozenset(
    """anus arse ass asshole bastard bimbo bitch blowjob bollock boner boob booby bugger bullshit
    chink clit clitoris cock coolie coon crap cripple cum cunt dago darky dick dickhead dike dildo
    douche dyke eskimo fag faggot fanny fart fuck fucker fucking gimp gook gringo gypsy harlot homo
    honky hooker idiot imbecile jap jerk kike kraut lunatic mammy midget mongoloid moron
    motherfucker mulatto nance negro nigga nigger pecker peeing penis piss pissing poof poop porn
    porno prick pussy queer redneck redskin retard savage screwing scrotum shit shite sissy skank
    slut spastic spic spook squaw testicle tit titty tosser tranny turd twat vagina wank wanker
    wench wetback whitey whore wog wop yid""".split()
)
_IN_ANY_WORD = re.compile("fuck|shit(?!ake)|^cunt|^nigg[ae]r?s?$|bitch|asshole|cocksuck|whore|^slut|^wank")


def is_offensive(word: str) -> bool:
    stems = {word, word.removesuffix("s"), re.sub("ies$", "y", word)}
    return not _WORDS.isdisjoint(stems) or bool(_IN_ANY_WORD.search(word))
