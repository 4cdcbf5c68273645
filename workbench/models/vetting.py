"""Refusing a model whose files ask for more than to be read.

A project's file may name a model, so a model deserves no more trust than a cloned project. The
libraries refuse its Python files, but they pass on the loader options that its JSON files give,
and some of those unpickle objects, fetch compiled kernels or redirect a download.
"""

import json
from pathlib import Path

from workbench.errors import WorkbenchError

_OPTION_TABLES = {
    "model_args",
    "model_kwargs",
    "tokenizer_args",
    "processor_kwargs",
    "config_args",
    "config_kwargs",
}
_HARMLESS_OPTIONS = {
    "add_pooling_layer",
    "do_lower_case",
    "dtype",
    "model_max_length",
    "padding_side",
    "torch_dtype",
    "truncation_side",
    "use_fast",
}
_ACTIVATIONS = {"activation_fn", "activation_function", "sbert_ce_default_activation_function"}
_OTHER_MODELS = {"tokenizer_name_or_path", "base_model_name_or_path"}


def check_model_files(folder: Path, name: str) -> None:
    """Raise unless loading the model in `folder` reads nothing but its weights and settings."""

    def check(table: dict[str, object]) -> dict[str, object]:
        for key, value in table.items():
            if _is_unsafe(key, value):
                raise WorkbenchError(
                    f"the model {name} is refused, because its {path.name} sets {key} to "
                    f"{value!r:.80}, which could run code. If you trust it, load it in a function "
                    "of your own, and name that as FILE.py:FUNCTION."
                )
        return table

    for path in _json_files(folder):
        json.loads(path.read_bytes(), object_hook=check)


def _json_files(folder: Path) -> list[Path]:
    """The settings of the model and its modules, also behind symbolic links."""
    modules = folder / "modules.json"
    if not modules.is_file():
        return list(folder.glob("*config*.json"))
    paths = [modules]
    for module in [{"path": ""}, *json.loads(modules.read_bytes())]:
        for pattern in ("*config*.json", "*/*config*.json"):
            paths += (folder / module["path"]).glob(pattern)
    return list(dict.fromkeys(paths))


def _is_unsafe(key: str, value: object) -> bool:
    if key in _OPTION_TABLES and isinstance(value, dict):
        return not value.keys() <= _HARMLESS_OPTIONS
    if key in _ACTIVATIONS and isinstance(value, str):
        return "." in value and not value.startswith("torch.nn.modules.")
    if key.endswith(("_implementation", "_implementation_internal")):
        return "/" in str(value)  # the name of a kernel on the hub
    return key in _OTHER_MODELS and bool(value)
