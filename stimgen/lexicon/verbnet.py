"""VerbNet's classes, and the members that each allows a direct object."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from stimgen.lexicon.archives import Archive

VERBNET = Archive(
    "VerbNet",
    "3.4",
    "https://github.com/cu-clear/verbnet/archive/ae8e9cfdc2c0d3414b748763612f1a0a34194cc1.zip",
    "verbnet3.4",
)


class VerbNet(NamedTuple):
    source: Path
    transitive_members: dict[str, list[str]]  # For each top class, such as hit-18.1, with its subclasses.
    transitive_classes: list[str]  # Subclasses too.


def load_verbnet() -> VerbNet:
    source = VERBNET.source()
    tops = {root.get("ID", ""): list(_transitive(root)) for root in VERBNET.documents(source, "VNCLASS")}
    members = {
        top: sorted({member.get("name", "") for node in nodes for member in node.findall("MEMBERS/MEMBER")})
        for top, nodes in tops.items()
    }
    return VerbNet(source, members, [node.get("ID", "") for nodes in tops.values() for node in nodes])


def _transitive(node: Element) -> Iterator[Element]:
    """The class and subclasses that have the frame NP V NP, as their own or from a parent."""
    if any(map(_is_transitive, node.findall("FRAMES/FRAME/SYNTAX"))):
        yield from (node, *node.findall(".//VNSUBCLASS"))
    else:
        for subclass in node.findall("SUBCLASSES/VNSUBCLASS"):
            yield from _transitive(subclass)


def _is_transitive(syntax: Element) -> bool:
    """VerbNet writes a clause as an NP with a syntactic restriction."""
    restrictions = {each.get("type") for each in syntax.iter("SYNRESTR") if each.get("Value") == "+"}
    return [part.tag for part in syntax] == ["NP", "VERB", "NP"] and restrictions <= {"plural"}
