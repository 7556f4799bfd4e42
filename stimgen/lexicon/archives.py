"""A lexicon's XML files: a folder or zip that a variable names, or else a download."""

import logging
import os
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from stimgen.errors import StimgenError
from stimgen.progress import track
from stimgen.resources import cache_folder, exclusive

log = logging.getLogger(__name__)


@dataclass
class Archive:
    title: str
    version: str
    url: str
    folder: str  # That of the XML files, in upstream's layout.
    advice: str = ""  # For a failed download.

    @property
    def name(self) -> str:
        return self.title.lower()

    @property
    def variable(self) -> str:
        return f"STIMGEN_{self.title.upper()}"

    def installed(self) -> Path | None:
        """The folder or zip that would be read, without downloading it."""
        if named := os.environ.get(self.variable):
            if not Path(named).expanduser().exists():
                raise StimgenError(f"{self.variable} names {named}, which does not exist.")
            return Path(named).expanduser().resolve()
        return self._cached if self._cached.exists() else None

    def source(self) -> Path:
        return self.installed() or self._download()

    def files(self, source: Path) -> list[Path]:
        if not source.is_dir():
            return [source]
        patterns = (f"{self.folder}/*.xml", f"*/{self.folder}/*.xml", "*.xml")
        for pattern in patterns:
            if found := sorted(source.glob(pattern)):
                return found
        return []

    def documents(self, source: Path, root_tag: str) -> Iterator[ElementTree.Element]:
        malformed = found = 0
        for data in self._contents(source):
            try:
                root = ElementTree.fromstring(data)
            except ElementTree.ParseError:
                malformed += 1
                continue
            if root.tag == root_tag:
                found += 1
                yield root
        if malformed:
            log.warning("Skipped %d malformed files in %s.", malformed, source)
        if not found:
            raise self._unusable(source, f"holds no {self.title} files")

    @property
    def _cached(self) -> Path:
        return cache_folder(self.name, f"{self.name}-{self.version}.zip")

    def _contents(self, source: Path) -> Iterator[bytes]:
        label = f"Reading {self.title}"
        if source.is_dir():
            yield from (file.read_bytes() for file in track(self.files(source), label, "file"))
            return
        try:
            with zipfile.ZipFile(source) as archive:
                names = sorted(
                    name for name in archive.namelist() if name.endswith(".xml") and "__MACOSX" not in name
                )
                own = [name for name in names if f"/{self.folder}/" in f"/{name}"]  # Not other versions'.
                yield from (archive.read(name) for name in track(own or names, label, "file"))
        except (zipfile.BadZipFile, zlib.error, EOFError):
            raise self._unusable(source, f"is cut off, or is not a zip of {self.title}") from None

    def _unusable(self, source: Path, problem: str) -> StimgenError:
        if source != self._cached:
            return StimgenError(f"{source} {problem}.")
        source.unlink()
        return StimgenError(
            f"{source} {problem}. It was removed; `stimgen data fetch {self.name}` gets it again."
        )

    def _download(self) -> Path:
        import pooch

        def download(url: str, target: str, _: object) -> None:
            pooch.HTTPDownloader(progressbar=True, timeout=30)(url, target, None)
            # GitHub builds archives on demand, with no promised hash or length, so check what arrived.
            if not zipfile.is_zipfile(target):
                raise OSError("the download was cut off")

        archive = self._cached
        pooch.get_logger().setLevel(logging.WARNING)
        with exclusive(archive.parent):
            log.info("Downloading %s %s, once.", self.title, self.version)
            try:
                pooch.retrieve(self.url, None, fname=archive.name, path=archive.parent, downloader=download)
            except OSError as error:
                reason = "no connection" if type(error).__name__ == "ConnectionError" else str(error)
                raise StimgenError(
                    f"Could not download {self.title} ({reason}). Try `stimgen data fetch {self.name}` "
                    f"again, or get {self.url} yourself and set {self.variable} to its path.{self.advice}"
                ) from None
        return archive
