"""What pip installed beside the package."""

from pathlib import Path


def dropin(name: str) -> Path | None:
    """A file or folder in the environment's lib/samebits, if it is there."""
    places = (folder / "lib" / "samebits" / name for folder in Path(__file__).resolve().parents)
    return next((place for place in places if place.exists()), None)
