"""Small lexicons in the real formats."""

from pathlib import Path


def write_propbank(folder, verbs):
    """`verbs` has each verb's glosses. A gloss may end in "@" and a VerbNet class."""
    Path(folder).mkdir()
    for verb, glosses in verbs.items():
        rolesets = "".join(
            f'<roleset id="{verb}.{number:02}" name="{gloss}">'
            f'<aliases><alias pos="v">{verb}</alias></aliases>'
            '<roles><role n="0" descr="agent"/><role n="1" descr="patient"/></roles><lexlinks>'
            + f'<lexlink resource="VerbNet" class="{link}"/>' * bool(link)
            + "</lexlinks></roleset>"
            for number, (gloss, _, link) in enumerate((text.partition("@") for text in glosses), 1)
        )
        Path(folder, f"{verb}.xml").write_text(f"<frameset><predicate>{rolesets}</predicate></frameset>")
    return str(folder)


def verb_class(name, members, syntax, subclasses="", tag="VNCLASS"):
    listed = "".join(f'<MEMBER name="{verb}"/>' for verb in members.split())
    return (
        f'<{tag} ID="{name}"><MEMBERS>{listed}</MEMBERS>'
        f"<FRAMES><FRAME><SYNTAX>{syntax}</SYNTAX></FRAME></FRAMES>"
        f"<SUBCLASSES>{subclasses}</SUBCLASSES></{tag}>"
    )
