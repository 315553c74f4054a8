"""Compares what a viewer read with the run's history.csv."""

import csv
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def require(condition: bool, failure: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {failure}")


@dataclass(frozen=True)
class Row:
    time: float
    low: float
    high: float
    mean: float


def read_history(folder: Path) -> list[Row]:
    with (folder / "history.csv").open(newline="", encoding="utf-8") as file:
        rows = [
            Row(*(float(row[key]) for key in ("time", "min", "max", "mean")))
            for row in csv.DictReader(file)
        ]
    require(bool(rows), "history.csv has no rows")
    return rows


def check_times(label: str, times: Sequence[float], history: Sequence[Row]) -> None:
    expected = [row.time for row in history]
    require(list(times) == expected, f"{label} has times {times}, not {expected}")


def check_frame(
    label: str, temperature: NDArray[np.float64], area: NDArray[np.float64], row: Row
) -> None:
    """Vertices that no triangle uses hold NaN, and do not count."""
    label = f"{label} at {row.time} s"
    used = ~np.isnan(temperature)
    found = (float(temperature[used].min()), float(temperature[used].max()))
    expected = (row.low, row.high)
    require(found == expected, f"{label} has the range {found}, not {expected}")
    mean = float(np.average(temperature[used], weights=area[used]))
    # The two sums differ only in their order: at worst by one rounding a vertex.
    rounding = len(area) * sys.float_info.epsilon * max(abs(row.low), abs(row.high))
    require(abs(mean - row.mean) <= rounding, f"{label} has the mean {mean}, not {row.mean}")
