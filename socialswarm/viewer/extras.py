"""The optional packages that parts of the viewer need."""

from importlib.util import find_spec

EXTRAS = {"notebook": ("ipywidgets",), "view": ("solara", "solara_assets", "altair")}


def require(extra: str, feature: str) -> None:
    """Say how to install an extra, if it is missing."""
    for package in EXTRAS[extra]:
        if find_spec(package) is None:
            raise ModuleNotFoundError(
                f'{feature} needs {package}. In the project\'s folder: pip install ".[{extra}]"',
                name=package,
            )
