"""The lines of files, folders and standard input, compressed or not, in bounded memory."""

import io
import logging
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

from stimgen.errors import StimgenError
from stimgen.resources import PathLike
from stimgen.tables.compression import DAMAGE, decompressed
from stimgen.tables.files import is_lock_file
from stimgen.tables.manifest import command_behind

log = logging.getLogger(__name__)

STANDARD_INPUT = Path("-")
MAX_LINE_LENGTH = 2_000_000
ENDLESS_LINE_LENGTH = 50 * MAX_LINE_LENGTH  # Past this, it is not worth reading on to the line's end.

# A manifest, or what an unfinished run keeps beside its output.
_SIDE_FILE = re.compile(
    r"\.(csv|tsv|xlsx|jsonl)\.(manifest\.json|[0-9a-f]{10}\.(partial|hits(-\w+)?))$", re.I
)


def corpus_files(sources: Iterable[PathLike], output: Path | None = None) -> list[Path]:
    """Each file once, in order. A folder gives all that it holds, but for hidden files and stimgen's own."""
    files: dict[Path, Path] = {}
    for source in (Path(each).expanduser() for each in sources):
        if source != STANDARD_INPUT and not source.exists():
            raise StimgenError(f"{source} does not exist.")
        inside = [path for path in sorted(source.rglob("*")) if _is_corpus_file(path, source)]
        if source.is_dir() and not inside:
            raise StimgenError(f"The folder {source} holds no files.")
        for path in inside or [source]:
            files.setdefault(path.resolve(), path)
    if not files:
        raise StimgenError("Give a corpus: files, folders, or - for standard input.")
    if output and output.resolve() in files:
        raise StimgenError(
            f"The output, {output}, is also an input: a file of the corpus. Choose another name."
        )
    return list(files.values())


def _is_corpus_file(path: Path, folder: Path) -> bool:
    is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    if not path.is_file() or is_hidden or is_lock_file(path) or _SIDE_FILE.search(path.name):
        return False
    return command_behind(path, unchanged=True) != "corpus-extract"


def read_lines(path: Path, tally: Counter[str]) -> Iterator[tuple[int, str]]:
    """With their numbers. Bytes that are not UTF-8 come as surrogates, for the reader to count."""
    with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as raw:
        text = io.TextIOWrapper(decompressed(raw), "utf-8-sig", "surrogateescape")
        number = 0
        try:
            while line := text.readline(MAX_LINE_LENGTH + 1):
                number += 1
                if len(line.removesuffix("\n")) > MAX_LINE_LENGTH:
                    _skip_rest(text, f"{path}, line {number}")
                    tally[f"skipped: lines of over {MAX_LINE_LENGTH:,} characters"] += 1
                    line = "\n"
                yield number, line
        except DAMAGE as error:
            log.warning("%s is cut off or damaged (%s). Its first %d lines are used.", path, error, number)
            tally["skipped: ends of damaged files"] += 1


def _skip_rest(text: io.TextIOBase, place: str) -> None:
    for _ in range(ENDLESS_LINE_LENGTH // MAX_LINE_LENGTH):
        if not (rest := text.readline(MAX_LINE_LENGTH)) or rest.endswith("\n"):
            return
    raise StimgenError(f"{place} is too long: the limit is {MAX_LINE_LENGTH:,} characters.")
