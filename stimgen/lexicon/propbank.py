"""PropBank's frame files: downloaded once, indexed once."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from stimgen.lexicon.archives import Archive
from stimgen.lexicon.frame_evidence import frame_uses, verbnet_classes
from stimgen.lexicon.roleset_examples import roleset_examples
from stimgen.lexicon.sense import Example, Sense, Use, split_verb
from stimgen.resources import cache_folder, digest, write_json
from stimgen.version import __version__

PROPBANK = Archive(
    "PropBank",
    "3.4.0",
    "https://github.com/propbank/propbank-frames/archive/refs/tags/v3.4.0.zip",
    "frames",
    " With --gloss, any verb works without PropBank.",
)
INDEX_FORMAT = 6


class PropBank:
    def __init__(self, source: Path, index: dict[str, list[dict[str, Any]]]) -> None:
        self.source = source
        self._index = index

    @property
    def verbs(self) -> list[str]:
        return list(self._index)

    def senses(self, verb: str) -> list[Sense]:
        """The senses of a lemma, those of its particle verbs included."""
        return [
            Sense(
                verb,
                entry["id"],
                entry["gloss"],
                entry["particle"],
                propbank_gloss=entry["gloss"],
                roles=entry["roles"],
                uses=tuple(Use(*use) for use in entry["uses"]),
                classes=tuple(entry["classes"]),
                example_count=entry["example_count"],
                examples=tuple(Example(*example) for example in entry["examples"]),
            )
            for entry in self._index.get(verb, [])
        ]


def load_propbank() -> PropBank:
    source = PROPBANK.source()
    stamps = [_stamp(file) for file in PROPBANK.files(source)]
    key = digest([INDEX_FORMAT, __version__, str(source), stamps])[:16]
    return _load(source, cache_folder("propbank", f"index-{key}.json"))


def _stamp(file: Path) -> tuple[str, int, int]:
    """Changes when the file does."""
    status = file.stat()
    return file.name, status.st_size, status.st_mtime_ns


@cache
def _load(source: Path, index_file: Path) -> PropBank:
    try:
        return PropBank(source, json.loads(index_file.read_bytes()))
    except (OSError, ValueError):
        index = _build_index(source)
        write_json(index_file, index, indent=None)
        return PropBank(source, index)


def _build_index(source: Path) -> dict[str, list[dict[str, Any]]]:
    index: dict[str, list[dict[str, Any]]] = {}
    for document in PROPBANK.documents(source, "frameset"):
        for roleset in document.iter("roleset"):
            for verb, entry in _entries(roleset):
                index.setdefault(verb, []).append(entry)
    for entries in index.values():
        entries.sort(key=lambda entry: (entry["particle"], entry["id"]))
    return index


def _entries(roleset: ElementTree.Element) -> Iterator[tuple[str, dict[str, Any]]]:
    """One entry for each verb that expresses the roleset; none if only nouns and adjectives do."""
    sense_id = roleset.get("id", "")
    roles = {
        f"ARG{role.get('n')}": role.get("descr", "").strip()
        for role in roleset.iter("role")
        if role.get("n", "").isdigit()
    }
    aliases = [split_verb(alias.text or "") for alias in roleset.iter("alias") if alias.get("pos") == "v"]
    own = split_verb(sense_id.rpartition(".")[0])
    if not aliases:
        return
    # The examples use the roleset's own verb, and show the frames of its other spellings too.
    main_verb, main_particle = own if own in aliases else aliases[0]
    entry = {
        "id": sense_id,
        "gloss": " ".join(roleset.get("name", "").split()).strip(" ,;"),
        "roles": roles,
        "uses": frame_uses(roleset, main_verb, main_particle, roles),
        "classes": verbnet_classes(roleset),
        "example_count": len(roleset.findall("example")),
        "examples": roleset_examples(roleset, main_verb),
    }
    particles = dict(aliases)
    if own in aliases:  # If a verb is listed with several particles, the id's own wins.
        particles[main_verb] = main_particle
    for verb, particle in particles.items():
        yield verb, entry | {"particle": particle}
