"""Loading a sentence-transformers model, from the Hugging Face hub or a folder, as data only."""

import atexit
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module, metadata
from pathlib import Path
from threading import Lock
from typing import Any, Literal

import numpy as np

from workbench.arrays import Bools
from workbench.errors import WorkbenchError
from workbench.files import replacing
from workbench.models.cached import Batching, model_folder
from workbench.models.vetting import check_model_files

ReportStatus = Callable[[str], None]

INSTALL = "pip install 'relevance-workbench[models]'"
BATCHING = Batching(texts=512, characters=24_000, longest=1_500)

_SECONDS_TO_FINISH = 30
# Earlier releases import whatever code a model's folder names.
_FIRST_SAFE_RELEASE = 6
_ORGANIZATIONS = {"SentenceTransformer": "sentence-transformers", "CrossEncoder": "cross-encoder"}


class LocalModel:
    """A model that runs on this machine. Nothing is imported or loaded until it is first used."""

    def __init__(
        self, name: str, kind: Literal["SentenceTransformer", "CrossEncoder"], status: ReportStatus
    ) -> None:
        """`status` is told when loading starts, which may include a download."""
        self.name = name
        self._status = status
        self._kind = kind
        self._lock = Lock()
        self._loaded: Any = None
        self._repository = name if "/" in name else f"{_ORGANIZATIONS[kind]}/{name}"
        # The library takes a folder of that name before the hub, so such a one must be checked.
        folders = filter(os.path.isdir, (name, self._repository))
        self._path = next((Path(folder).resolve() for folder in folders), None)
        if self._path:
            self.folder = model_folder(kind, str(self._path), _stamp(self._path))
        elif name.startswith(".") or Path(name).is_absolute() or name.count("/") > 1:
            raise WorkbenchError("there is no such folder. Name a model, or its folder.", name)
        else:
            self.folder = model_folder(kind, self._repository)

    @contextmanager
    def using(self) -> Iterator[Any]:
        """The loaded model, for one thread at a time, since a tokenizer cannot be shared."""
        with self._lock:
            if self._loaded is None:
                # An exit would end this thread inside torch, and that aborts the process.
                atexit.unregister(self._lock.acquire)
                atexit.register(self._lock.acquire, timeout=_SECONDS_TO_FINISH)
                self._status(f"Loading {self.name}…")
                self._loaded = self._load()
            yield self._loaded

    def _load(self) -> Any:
        model_class = getattr(_library(self.name), self._kind)
        try:
            if self._path:
                check_model_files(self._path, self.name)
                return model_class(str(self._path), local_files_only=True)
            return self._load_from_hub(model_class)
        except WorkbenchError:
            raise
        except Exception as error:  # the libraries have no common class of error
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            raise WorkbenchError(
                f"the model {self.name} cannot be loaded: {cause.rstrip('.')}. "
                "Name a model on the Hugging Face hub, or its folder."
            ) from error

    def _load_from_hub(self, model_class: Any) -> Any:
        """Load the revision that filled the cache, so that two revisions are never mixed."""
        pin = self.folder / "revision"
        revision = pin.read_text() if pin.exists() else None
        if revision:
            with suppress(OSError):  # the hub's own cache may have been cleared
                return model_class(self._repository, revision=revision, local_files_only=True)
        download = import_module("huggingface_hub").snapshot_download
        files = Path(download(self._repository, revision=revision, allow_patterns="*.json"))
        check_model_files(files, self.name)
        model = model_class(self._repository, revision=files.name)
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(pin) as file:
            file.write(files.name.encode())
        return model


def batch_size(model: Any) -> int:
    """A processor is fastest on a batch that fits its cache, and a graphics card on a large one."""
    return 8 if model.device.type == "cpu" else 32


def saved_as(model: Any) -> str:
    """The class that the model was trained as, such as BertModel, where it has one."""
    config = getattr(model.transformers_model, "config", None)
    return " ".join(getattr(config, "architectures", None) or ())


def too_long(model: Any, *columns: Sequence[str]) -> Bools:
    """For each text, or each pair of texts, whether it has more tokens than the model reads."""
    limit = model.max_seq_length
    flags = np.zeros(len(columns[0]), bool)
    if not limit or not callable(model.tokenizer):
        return flags
    # A token takes a character at the least, so short texts need no counting.
    lengths = [sum(map(len, texts)) for texts in zip(*columns, strict=True)]
    places = [place for place, length in enumerate(lengths) if length > limit / 2]
    if places:
        chosen = [[column[place] for place in places] for column in columns]
        tokens = model.tokenizer(*chosen, truncation=True, max_length=limit + 1)["input_ids"]
        flags[places] = [len(ids) > limit for ids in tokens]
    return flags


def _library(name: str) -> Any:
    try:
        release = int(metadata.version("sentence-transformers").partition(".")[0])
        if release < _FIRST_SAFE_RELEASE:
            raise ImportError(f"sentence-transformers {release} is too old")
        library = import_module("sentence_transformers")
    except ImportError as error:
        raise WorkbenchError(
            f"the model {name} needs sentence-transformers {_FIRST_SAFE_RELEASE} or later. "
            f"Install it with: {INSTALL}"
        ) from error
    # Their bars and remarks would be drawn over the app's screen.
    transformers = import_module("transformers.utils.logging")
    transformers.disable_progress_bar()
    transformers.set_verbosity_error()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    return library


def _stamp(folder: Path) -> list[tuple[str, int, int]]:
    """What changes when a model is saved to this folder again."""
    files = (path for pattern in ("[!.]*", "[!.]*/[!.]*") for path in folder.glob(pattern))
    stats = ((str(path), path.stat()) for path in files if path.is_file())
    return sorted((name, stat.st_size, stat.st_mtime_ns) for name, stat in stats)
