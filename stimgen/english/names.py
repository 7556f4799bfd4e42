"""First names and place names that the lexicon has as common nouns too, such as *Bill* and *Turkey*."""

NAMES = frozenset(
    """amazon angelica anna art aurora autumn basil bath belle ben bill billy bob bobby brad brandy brook
    buck bud buffalo candy canton carol chad champagne charity chase chuck clay cliff cole colt cork
    crystal daisy dale daphne dawn dean derby derrick dick dirk dolly duke earl erica eve faith fanny
    fern flora gene georgette gilbert glen grace grant guinea guy hank heath heather henry herb holly
    homer hope hull hunter iris ivy jack jade jasmine jasper jay jean jersey jimmy john joy kelvin ken
    kit kitty lance laurel lily manila marc marge maria marina mark mat mavis max maxwell melody merle
    mike miles molly murphy myrtle nan nick norm olive opal pat patience patty pearl peg penny poppy
    prudence ray reading reed rick robin rod rose rosemary ruby sally sherry sierra sonny summer tammy
    teddy timothy toby tom trinity troy turkey van veronica victor viola violet wales wally warren
    will willow""".split()
)
