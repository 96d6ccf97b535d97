"""Rewrites the references for C and Python: `./dev reference`."""

from pathlib import Path

from c_reference import c_reference
from python_reference import python_reference

ROOT = Path(__file__).resolve().parents[2]


def pages() -> dict[Path, str]:
    folder = ROOT / "docs/reference"
    return {folder / "c.md": c_reference(ROOT), folder / "python.md": python_reference(ROOT)}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
        print("wrote", path.relative_to(ROOT))
