"""The pretrained models that training starts from."""

import json
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from stimgen.errors import StimgenError
from stimgen.models.embedding import load_tokenizer
from stimgen.models.hub import Repository, cached
from stimgen.resources import PathLike

log = logging.getLogger(__name__)

FILES = ("config.json", "model.safetensors", "tokenizer.json")


def find_pretrained(name: PathLike, model_type: str) -> tuple[Path, dict[str, Any]]:
    """A folder of the user's or a repository's copy in the cache, with a record of which it is."""
    folder, record = Path(name).expanduser(), {"folder": str(name)}
    if not folder.is_dir():
        if str(name).count("/") != 1 or str(name).startswith((".", "/", "~")):
            raise StimgenError(f"'{name}' is neither a folder nor a Hugging Face repository (OWNER/NAME).")
        # Under a name of its own, since the same repository may be cached as an embedder.
        folder, record = cached(f"{name}:pretrained", lambda target: _fetch(str(name), target))
    try:
        found = json.loads((folder / FILES[0]).read_bytes())["model_type"]
    except (OSError, ValueError, KeyError, TypeError):
        found = None
    if found != model_type or not all((folder / file).exists() for file in FILES):
        raise StimgenError(f"{name} is not a {model_type.upper()} model with the files {', '.join(FILES)}.")
    return folder, record


def token_counter(folder: Path) -> Callable[[str], int]:
    """A sentence's length in BART's tokens, with the leading space and without the start and end."""
    try:
        encode = load_tokenizer(folder / "tokenizer.json")
    except Exception as error:  # The library has no base class for its errors.
        raise StimgenError(f"The tokenizer in {folder} is damaged ({error}).") from None
    return lambda sentence: len(encode(f" {sentence}")) - 2


def _fetch(name: str, folder: Path) -> dict[str, Any]:
    repository = Repository(name, folder)
    if missing := [file for file in FILES if file not in repository.files]:
        raise StimgenError(f"{name} has no {missing[0]}.")
    log.info("Downloading %s, once.", name)
    wanted = list(FILES)
    if "tokenizer_config.json" in repository.files:  # It says whether letter case counts.
        wanted.append("tokenizer_config.json")
    return repository.keep([repository.download(file) for file in wanted])
