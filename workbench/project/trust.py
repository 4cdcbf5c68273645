"""What a workbench.toml may ask for, given that anyone may have written it."""

import os
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.project.config import NAME
from workbench.settings.setting import Setting
from workbench.settings.sources import FunctionName, Untrusted, is_api
from workbench.settings.syntax import to_text

VARIABLE = "WORKBENCH_TRUST"


def trusted(setting: Setting, root: Path, endpoint: str | None) -> Setting:
    """The setting, if the user has agreed to each function and endpoint's model that it names.

    `root` is the project's folder, and `endpoint` the URL that the user typed, if any.
    """
    for key, value in setting.values.items():
        if not isinstance(value, Untrusted):
            continue
        is_function = isinstance(value.value, FunctionName)
        if not (_is_trusted(root) or (not is_function and (endpoint or _endpoint_is_local()))):
            change = to_text({key: value})
            effect = "run code" if is_function else "send your documents to a server"
            raise WorkbenchError(
                f"{NAME} sets {change}, which would {effect}, and a project's file may not do "
                f"that by itself. To allow it, add {change} to the setting where you name it, "
                f"as in --setting, or set {VARIABLE}={root.resolve()}"
            )
        setting = setting.changed({key: value.value})
    return setting


def check_can_be_own(setting: Setting, root: Path) -> None:
    """Refuse to save as the project's own a setting that would keep it from opening again."""
    needs_trust = isinstance(setting.fuse, FunctionName) or (
        is_api(setting.embedder) and not _endpoint_is_local()
    )
    if needs_trust and not _is_trusted(root):
        raise WorkbenchError(
            f"a function or an endpoint's model is not taken from {NAME} unasked, so every command "
            f"would stop at it. Save the setting under a name, or set {VARIABLE}={root.resolve()}"
        )


def _is_trusted(root: Path) -> bool:
    folders = (Path(text) for text in os.environ.get(VARIABLE, "").split(os.pathsep))
    # A relative path would trust whichever project the user happens to be in.
    return any(folder.is_absolute() and folder.resolve() == root.resolve() for folder in folders)


def _endpoint_is_local() -> bool:
    """Whether the user's environment names a server on this machine, so that no text leaves it."""
    from workbench.remote.endpoint import EXAMPLE, KEY_VARIABLE, URL_VARIABLE
    from workbench.remote.origin import Origin

    url = os.environ.get(URL_VARIABLE, "").strip()
    if not url:
        return False
    return Origin.of(url, URL_VARIABLE, example=EXAMPLE, variables=KEY_VARIABLE).is_loopback
