"""PropBank's frame files: downloaded once, indexed once."""

import json
import logging
import os
import zipfile
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from stimgen.errors import StimgenError
from stimgen.lexicon.examples import roleset_examples
from stimgen.lexicon.frame_evidence import frame_uses
from stimgen.lexicon.sense import Example, Sense, Use, split_verb
from stimgen.progress import track
from stimgen.resources import cache_folder, digest, exclusive, write_json
from stimgen.version import __version__

log = logging.getLogger(__name__)

URL = "https://github.com/propbank/propbank-frames/archive/refs/tags/v3.4.0.zip"
VARIABLE = "STIMGEN_PROPBANK"
INDEX_FORMAT = 4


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
                example_count=entry["example_count"],
                examples=tuple(Example(*example) for example in entry["examples"]),
            )
            for entry in self._index.get(verb, [])
        ]


def installed_source() -> Path | None:
    """The folder or zip that PropBank would be read from, without downloading it."""
    if named := os.environ.get(VARIABLE):
        if not Path(named).expanduser().exists():
            raise StimgenError(f"{VARIABLE} names {named}, which does not exist.")
        return Path(named).expanduser().resolve()
    return _archive() if _archive().exists() else None


def load_propbank() -> PropBank:
    source = installed_source() or _download()
    files = _frame_files(source) if source.is_dir() else [source]
    stamps = [(file.name, status.st_size, status.st_mtime_ns) for file in files for status in [file.stat()]]
    key = digest([INDEX_FORMAT, __version__, str(source), stamps])[:16]
    return _load(source, cache_folder("propbank", f"index-{key}.json"))


@cache
def _load(source: Path, index_file: Path) -> PropBank:
    try:
        return PropBank(source, json.loads(index_file.read_bytes()))
    except (OSError, ValueError):
        pass
    try:
        index = _build_index(source)
    except StimgenError as error:
        if source != _archive():
            raise
        source.unlink()
        raise StimgenError(f"{error} It was removed; `stimgen data fetch propbank` gets it again.") from None
    write_json(index_file, index, indent=None)
    return PropBank(source, index)


def _archive() -> Path:
    return cache_folder("propbank", "propbank-frames-3.4.0.zip")


def _download() -> Path:
    import pooch

    def download(url: str, target: str, _: object) -> None:
        pooch.HTTPDownloader(progressbar=True, timeout=30)(url, target, None)
        # GitHub builds archives on demand, with no promised hash or length, so check what arrived.
        if not zipfile.is_zipfile(target):
            raise OSError("the download was cut off")

    archive = _archive()
    pooch.get_logger().setLevel(logging.WARNING)
    with exclusive(archive.parent):
        log.info("Downloading PropBank 3.4.0, once.")
        try:
            pooch.retrieve(URL, None, fname=archive.name, path=archive.parent, downloader=download)
        except OSError as error:
            reason = "no connection" if type(error).__name__ == "ConnectionError" else str(error)
            raise StimgenError(
                f"Could not download PropBank ({reason}). Try `stimgen data fetch propbank` again, "
                f"or get {URL} yourself and set {VARIABLE} to its path. "
                "With --gloss, any verb works without PropBank."
            ) from None
    return archive


def _frame_files(folder: Path) -> list[Path]:
    for pattern in ("frames/*.xml", "*/frames/*.xml", "*.xml"):
        if files := sorted(folder.glob(pattern)):
            return files
    return []


def _documents(source: Path) -> Iterator[bytes]:
    label = "Indexing PropBank, once"
    if source.is_dir():
        yield from (file.read_bytes() for file in track(_frame_files(source), label, "file"))
        return
    try:
        with zipfile.ZipFile(source) as archive:
            names = sorted(
                name for name in archive.namelist() if name.endswith(".xml") and "__MACOSX" not in name
            )
            yield from (archive.read(name) for name in track(names, label, "file"))
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise StimgenError(f"{source} is cut off, or is not a zip of PropBank's frames.") from None


def _build_index(source: Path) -> dict[str, list[dict[str, Any]]]:
    index: dict[str, list[dict[str, Any]]] = {}
    malformed = 0
    for document in _documents(source):
        try:
            rolesets = ElementTree.fromstring(document).iter("roleset")
        except ElementTree.ParseError:
            malformed += 1
            continue
        for roleset in rolesets:
            for verb, entry in _entries(roleset):
                index.setdefault(verb, []).append(entry)
    if malformed:
        log.warning("Skipped %d malformed frame files in %s.", malformed, source)
    if not index:
        raise StimgenError(f"{source} holds no PropBank frame files.")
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
    # The examples use the roleset's own verb, and show the frames of its other spellings too.
    if not aliases:
        return
    main = own if own in aliases else aliases[0]
    uses = frame_uses(roleset, *main, roles)
    entry = {
        "id": sense_id,
        "gloss": " ".join(roleset.get("name", "").split()).strip(" ,;"),
        "roles": roles,
        "uses": uses,
        "example_count": len(roleset.findall("example")),
        "examples": roleset_examples(roleset, main[0]),
    }
    for verb, particle in dict(sorted(aliases, key=own.__eq__)).items():
        yield verb, entry | {"particle": particle}
