"""A config, as a file or as a dict that may hold arrays, surfaces and images."""

import json
import math
import os
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._arrays import PathLike, floats, is_path, name_of, path_of
from ._errors import BadInput
from ._images import as_image
from ._result import Result
from ._surface import Surface

Config: TypeAlias = PathLike | Mapping[str, Any]
Overrides: TypeAlias = Mapping[str, Any] | None

_DEEPEST = 32


class _Encoder:
    """Turns settings into JSON, and sets aside what the library takes as it is."""

    def __init__(self) -> None:
        self.data: list[Any] = []

    def text_of(self, key: str, value: Any) -> str:
        return json.dumps(self._plain(key, value, 0))

    def _plain(self, key: str, value: Any, depth: int) -> Any:
        if depth > _DEEPEST:
            raise BadInput(f"{key:.80}: it is nested more than {_DEEPEST} deep")
        if key == "geometry":
            value = _geometry_table(value)
        if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.ndim == 0):
            value = value.item()
        if isinstance(value, Mapping):
            prefix = f"{key}." if key else ""
            return {
                str(name): self._plain(f"{prefix}{name}", item, depth + 1)
                for name, item in value.items()
            }
        if isinstance(value, list | tuple | range):
            return [self._plain(f"{key}.{i}", item, depth + 1) for i, item in enumerate(value)]
        if isinstance(value, float) and not math.isfinite(value):
            raise BadInput(f"{key}: expected a finite number, not {value}")
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, os.PathLike):
            return str(path_of(key, value))
        self.data.append(_held(key, value))
        return {"$data": len(self.data) - 1}


def _geometry_table(geometry: Any) -> Any:
    if not isinstance(geometry, Mapping):
        return {"file": geometry}
    if "surface" in geometry and "file" not in geometry:
        return {"file" if name == "surface" else name: item for name, item in geometry.items()}
    return geometry


def _held(key: str, value: Any) -> Any:
    if isinstance(value, Surface):
        return value._mesh
    if isinstance(value, Result):
        return value.surface_at()._mesh
    if image := as_image(value):
        return image._load()
    if not hasattr(value, "__array__"):
        raise BadInput(f"{key}: a config cannot hold a {type(value).__name__}")
    array = floats(key, value)
    if array.ndim == 3:
        raise BadInput(
            f"{key}: an array does not tell where its voxels lie; give Image(array, spacing=...)"
        )
    if array.ndim not in (1, 2) or array.size == 0:
        raise BadInput(f"{key}: expected one or two dimensions, not the shape {array.shape}")
    return array


def case_of(config: Config, overrides: Overrides) -> _core.Case:
    if isinstance(config, Mapping):
        encoder = _Encoder()
        case = _core.Case.from_json(encoder.text_of("", config), encoder.data)
    elif isinstance(config, str) and "\n" in config:
        raise BadInput("config: expected a path or a dict; tomllib.loads makes a dict of TOML text")
    elif is_path(config):
        case = _core.Case.from_file(path_of("config", config))
    else:
        raise BadInput(f"config: expected a path or a dict, not {type(config).__name__}")
    if overrides is not None and not isinstance(overrides, Mapping):
        raise BadInput('set: expected a dict, such as {"time.end": 60}')
    for key, value in (overrides or {}).items():
        if value is None:
            raise BadInput(f"set: {key}: expected a value; to leave the key out, replace its table")
        encoder = _Encoder()
        case = case.with_json(name_of("set", key), encoder.text_of(key, value), encoder.data)
    return case
