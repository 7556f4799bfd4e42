"""The lines of files, folders and standard input, compressed or not, in bounded memory."""

import bz2
import gzip
import io
import logging
import lzma
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from stimgen.errors import StimgenError
from stimgen.resources import PathLike

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

log = logging.getLogger(__name__)

STANDARD_INPUT = Path("-")
MAX_LINE_LENGTH = 2_000_000
ENDLESS_LINE_LENGTH = 50 * MAX_LINE_LENGTH  # Past this, it is not worth reading on to the line's end.

# By their first bytes, since standard input has no name. Pushshift's dumps need the long window.
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": partial(zstd.open, options={zstd.DecompressionParameter.window_log_max: 31}),
}


def corpus_files(sources: Iterable[PathLike], output: Path | None = None) -> list[Path]:
    """Each file once, in order. A folder gives all that it holds, but for hidden files and the output's."""
    files: dict[Path, Path] = {}
    for source in (Path(each).expanduser() for each in sources):
        if source != STANDARD_INPUT and not source.exists():
            raise StimgenError(f"{source} does not exist.")
        inside = [
            path
            for path in sorted(source.rglob("*"))
            if path.is_file()
            and not any(part.startswith(".") for part in path.relative_to(source).parts)
            and not (output and str(path.resolve()).startswith(str(output.resolve())))
        ]
        if source.is_dir() and not inside:
            raise StimgenError(f"The folder {source} holds no files.")
        for path in inside or [source]:
            files.setdefault(path.resolve(), path)
    if not files:
        raise StimgenError("Give a corpus: files, folders, or - for standard input.")
    return list(files.values())


def read_lines(path: Path, tally: Counter[str]) -> Iterator[tuple[int, str]]:
    """With their numbers. Bytes that are not UTF-8 come as surrogates, for the reader to count."""
    with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as raw:
        buffered = io.BufferedReader(raw)  # type: ignore[type-var]
        first_bytes = buffered.peek(6)
        opener = next((each for magic, each in _DECOMPRESSORS.items() if first_bytes.startswith(magic)), None)
        text = io.TextIOWrapper(opener(buffered) if opener else buffered, "utf-8-sig", "surrogateescape")
        number = 0
        try:
            while line := text.readline(MAX_LINE_LENGTH + 1):
                number += 1
                if len(line.removesuffix("\n")) > MAX_LINE_LENGTH:
                    _skip_rest(text, f"{path}, line {number}")
                    tally[f"skipped: lines of over {MAX_LINE_LENGTH:,} characters"] += 1
                    line = "\n"
                yield number, line
        except (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
            log.warning("%s is cut off or damaged (%s). Its first %d lines are used.", path, error, number)
            tally["skipped: ends of damaged files"] += 1


def _skip_rest(text: io.TextIOBase, place: str) -> None:
    for _ in range(ENDLESS_LINE_LENGTH // MAX_LINE_LENGTH):
        if not (rest := text.readline(MAX_LINE_LENGTH)) or rest.endswith("\n"):
            return
    raise StimgenError(f"{place} is too long: the limit is {MAX_LINE_LENGTH:,} characters.")
