"""From a model's name to a GGUF file: presets, local files, and the Hugging Face Hub."""

import json
import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stimgen.defaults import DEFAULT_MODEL, PRESETS
from stimgen.errors import StimgenError, did_you_mean
from stimgen.resources import PathLike, cache_folder, digest, exclusive, remembered_sha256, write_json

log = logging.getLogger(__name__)

RECORD = "model.json"  # Written last: a folder without it holds no model.
PREFERRED_QUANTIZATIONS = ("Q8_0", "Q5_K_M", "Q4_K_M")

_REPOSITORY = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?::(?P<choice>.+))?")
_SHARD = re.compile(r"-\d{5}-of-\d{5}\.gguf$")


@dataclass(frozen=True)
class ModelFile:
    name: str
    path: Path
    sha256: str
    repository: str | None = None
    revision: str | None = None


def find_model(name: PathLike = DEFAULT_MODEL) -> ModelFile:
    """Fetch and convert the model if need be. Once it is cached, the network is never used."""
    name, path = str(name), Path(name).expanduser()
    if path.is_file():
        return ModelFile(name, path.resolve(), remembered_sha256(path))
    hub_name = _REPOSITORY.fullmatch(PRESETS.get(name.lower(), name))
    if not hub_name or hub_name["repository"].lower().endswith(".gguf"):
        raise StimgenError(
            f"The model '{name}' is not a file, a Hugging Face repository (owner/name), "
            f"or a preset ({', '.join(PRESETS)}).{did_you_mean(name.lower(), PRESETS)}"
        )
    folder = _folder(hub_name[0])
    record = _intact_record(folder)
    if record is None:
        with exclusive(folder):
            record = _intact_record(folder) or _fetch(hub_name["repository"], hub_name["choice"], folder)
    file, sha256 = next(iter(record["files"].items()))
    return ModelFile(name, folder / file, sha256, record["repository"], record["revision"])


def cached_path(preset: str) -> Path | None:
    folder = _folder(PRESETS[preset])
    record = _intact_record(folder)
    return folder / next(iter(record["files"])) if record else None


def _folder(hub_name: str) -> Path:
    readable = re.sub(r"[^\w.-]", "-", hub_name.split("/")[1])[:40]
    return cache_folder("models", f"{readable}-{digest(hub_name.lower())[:8]}")


def _intact_record(folder: Path) -> dict[str, Any] | None:
    try:
        record: dict[str, Any] = json.loads((folder / RECORD).read_bytes())
        intact = all(remembered_sha256(folder / file) == sha256 for file, sha256 in record["files"].items())
    except (OSError, ValueError, KeyError):
        return None
    return record if intact else None


def _fetch(repository: str, choice: str | None, folder: Path) -> dict[str, Any]:
    from huggingface_hub import HfApi, hf_hub_download

    from stimgen.lm.convert import check_architecture, convert
    from stimgen.lm.llama import check_gguf

    if (folder / RECORD).exists():
        log.warning("The cached copy of %s is damaged, so it is fetched again.", repository)
        (folder / RECORD).unlink()
    for leftover in folder.glob("*.gguf"):
        leftover.unlink()
    downloads = folder / "download"  # Kept after a broken connection, so that the download can resume.
    with _hub_errors(repository):
        info = HfApi().model_info(repository, timeout=30)
    listed = [sibling.rfilename for sibling in info.siblings or []]

    def download(file: str) -> Path:
        with _hub_errors(repository):
            return Path(hf_hub_download(repository, file, revision=info.sha, local_dir=downloads))

    weights = [file for file in listed if re.fullmatch(r"model[\w-]*\.safetensors", file)]
    if choice or not weights or any(file.endswith(".gguf") for file in listed):
        files = choose_gguf(listed, choice, repository)
        log.info("Downloading %s from %s, once.", files[0], repository)
        paths = [path.replace(folder / path.name) for path in [download(file) for file in files]]
    else:
        config = download("config.json")
        with _discarding(downloads):
            check_architecture(config, repository)
        log.info("Downloading %s and converting it, once.", repository)
        for file in ("tokenizer.json", "tokenizer_config.json", *weights):
            download(file)
        paths = [folder / f"{repository.split('/')[1]}.Q8_0.gguf"]
        with _discarding(downloads):
            convert(downloads, paths[0])
    shutil.rmtree(downloads, ignore_errors=True)
    check_gguf(paths[0])
    files_kept = {path.name: remembered_sha256(path) for path in paths}
    record = {"format": 1, "repository": repository, "revision": info.sha, "files": files_kept}
    write_json(folder / RECORD, record)
    return record


def choose_gguf(listed: list[str], choice: str | None, repository: str) -> list[str]:
    """The file, or the shards, of one GGUF model among a repository's files."""
    models: dict[str, list[str]] = {}
    for file in sorted(listed):
        if file.endswith(".gguf") and "mmproj" not in file:
            models.setdefault(_SHARD.sub(".gguf", file), []).append(file)
    if not models:
        raise StimgenError(f"{repository} holds no GGUF file{'' if choice else ' and no safetensors'}.")
    if len(models) == 1 and not choice:
        return next(iter(models.values()))
    for wanted in [choice] if choice else PREFERRED_QUANTIZATIONS:
        pattern = rf"(?i)(^|[-./]){re.escape(wanted)}(\.gguf)?$"
        matches = [files for name, files in models.items() if re.search(pattern, name) or wanted in files]
        if len(matches) == 1:
            return matches[0]
    raise StimgenError(
        f"Name one file of {repository}, as in {repository}:FILE. It has: {', '.join(models)}."
    )


@contextmanager
def _discarding(downloads: Path) -> Iterator[None]:
    """Files that turn out to be unusable must not be taken up again by the next run."""
    try:
        yield
    except StimgenError as error:
        shutil.rmtree(downloads, ignore_errors=True)
        raise StimgenError(f"{error} The download was discarded.") from None


@contextmanager
def _hub_errors(repository: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub's client raises its own errors, its HTTP library's, and OSError.
        status = getattr(getattr(error, "response", None), "status_code", None)
        advice = (
            "Check the name; a gated model needs `hf auth login`."
            if status in (401, 403, 404)
            else "Check the connection and the free disk space, and run the command again."
        )
        reason = f"HTTP {status}" if status else str(error).strip().split("\n")[0]
        raise StimgenError(f"Could not download {repository} ({reason}). {advice}") from None
