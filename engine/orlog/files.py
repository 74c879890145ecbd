"""Where orlog's own files are, and how a path is shown."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A clone keeps these folders beside engine/; a wheel carries them inside the package.
_ROOT = _PACKAGE.parents[1] if _PACKAGE.parent.name == "engine" else _PACKAGE

PROLOG = _ROOT / "prolog"
GRAMMARS = _ROOT / "grammars"


def cache_folder() -> Path:
    """Return the user's cache folder for orlog, creating it if need be."""
    from platformdirs import user_cache_path

    return user_cache_path("orlog", ensure_exists=True)


def same_file(one: Path, other: Path) -> bool:
    """Tell whether two paths, which need not exist yet, lead to one file."""
    both = one.exists() and other.exists()
    return one.samefile(other) if both else one.resolve() == other.resolve()


def shown_path(file: str) -> str:
    """Return a path as short as it can be from here."""
    path = Path(file)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else file
