"""Finds the folders of data that ship with the product."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[2]


def shipped(folder: str) -> Path:
    """`data` and `knowledge_base` are inside the package in a wheel, and beside it in git."""
    inside = _PACKAGE / folder
    return inside if inside.is_dir() else _PACKAGE.parent / folder
