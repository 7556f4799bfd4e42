"""Opening compressed data."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable
from functools import partial
from typing import IO, Any

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# What reading a damaged or cut-off file raises.
DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError)

# By their first bytes, since standard input has no name. Pushshift's dumps need the long window.
_OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": partial(zstd.open, options={zstd.DecompressionParameter.window_log_max: 31}),
}


def decompressed(raw: IO[bytes]) -> Any:
    """A binary stream of the data, which need not be compressed."""
    buffered = io.BufferedReader(raw)  # type: ignore[type-var]
    first_bytes = buffered.peek(6)
    for magic, opener in _OPENERS.items():
        if first_bytes.startswith(magic):
            return opener(buffered)
    return buffered
