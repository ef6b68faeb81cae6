"""Rows of text as a table, for a terminal or a notebook."""

from collections.abc import Sequence
from typing import Any

import numpy as np

WIDEST_CELL = 64


def cell(value: Any, width: int = WIDEST_CELL) -> str:
    is_row = isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in "biuf"
    if is_row and np.isin(value[: width + 1], (0, 1)).all():
        return clipped("".join(map(str, value[: width + 1].astype(int).tolist())), width)
    return clipped(f"{value:.7g}" if isinstance(value, float) else str(value), width)


def clipped(text: str, width: int = 400) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."


def aligned(table: list[list[str]]) -> str:
    """Columns that read in a terminal and render as Markdown."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    rows = [table[0], ["-" * width for width in widths], *table[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def html(rows: Sequence[Sequence[str]], caption: str = "") -> str:
    from html import escape

    lines = (
        "".join(f"<{tag}>{escape(text)}</{tag}>" for text in row)
        for tag, row in zip(["th"] + ["td"] * len(rows), rows, strict=False)
    )
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f"<table><caption>{escape(caption)}</caption>{body}</table>"
