"""The caller's arrays and paths, as the library takes them."""

import os
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import BadInput
from ._gpu import is_on_gpu, on_host

Floats: TypeAlias = NDArray[np.float64]
PathLike: TypeAlias = str | os.PathLike[str]


def numbers(name: str, values: Any) -> NDArray[Any]:
    """As an array of real numbers of its own type. What is masked becomes NaN.

    One on a GPU is copied to the host.
    """
    try:
        array = np.asanyarray(on_host(values) if is_on_gpu(values) else values)
    except (TypeError, ValueError, RuntimeError) as cause:
        raise BadInput(f"{name}: expected an array of numbers: {cause}") from None
    if array.dtype.kind not in "biuf":
        shown = array.dtype if array.ndim else type(values).__name__
        raise BadInput(f"{name}: expected real numbers, not {shown}")
    if np.ma.is_masked(array):
        return np.ma.filled(array.astype(np.float64), np.nan)
    return np.asarray(array)


def floats(name: str, values: Any, dtype: type[np.floating[Any]] = np.float64) -> NDArray[Any]:
    """It is a copy only if the type or the order must change."""
    return np.require(numbers(name, values), dtype, ["C", "A"])


def whole_numbers(name: str, values: Any) -> NDArray[np.int64]:
    array = numbers(name, values)
    if array.dtype.kind == "b" or (
        array.dtype.kind == "f" and not np.all((array == np.floor(array)) & (abs(array) < 2**53))
    ):
        raise BadInput(f"{name}: expected whole numbers")
    return np.require(array, np.int64, ["C", "A"])


def name_of(what: str, value: Any) -> str:
    """Text that UTF-8 can hold."""
    if not isinstance(value, str) or any("\ud800" <= letter <= "\udfff" for letter in value):
        raise BadInput(f"{what}: expected a name, not {value!r:.80}")
    return value


def is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def path_of(name: str, value: Any) -> Path:
    """With "~" expanded, as a shell would have done."""
    try:
        text = os.fsdecode(os.fsencode(value)) if is_path(value) else ""
    except UnicodeError:
        text = ""
    if not text or "\0" in text:
        raise BadInput(f"{name}: expected a path, not {value!r:.80}")
    return Path(os.path.expanduser(text))  # noqa: PTH111 - Path's raises for an unknown user.


def optional_path(name: str, value: Any) -> Path | None:
    return None if value is None else path_of(name, value)


def plain(options: dict[str, Any]) -> dict[str, Any]:
    """With Python's own numbers and lists in place of NumPy's."""
    return {
        name: value.tolist() if isinstance(value, np.generic | np.ndarray) else value
        for name, value in options.items()
    }
