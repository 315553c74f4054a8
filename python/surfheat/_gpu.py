"""Arrays that lie on a GPU, such as CuPy's and PyTorch's. They cross by DLPack."""

import sys
from typing import Any, TypeVar

from ._errors import BadInput

# DLPack's numbers for CUDA's memory, and for the stream that the library works in.
_CUDA = 2
_DEFAULT_STREAM = 1

_Array = TypeVar("_Array")


def is_on_gpu(values: Any) -> bool:
    return hasattr(values, "__dlpack_device__") and values.__dlpack_device__()[0] == _CUDA


def _library_of(values: Any) -> Any:
    if hasattr(values, "__array_namespace__"):
        return values.__array_namespace__()
    owners = (sys.modules.get(kind.__module__.partition(".")[0]) for kind in type(values).__mro__)
    return next(owner for owner in owners if hasattr(owner, "from_dlpack"))


def _detached(values: Any) -> Any:
    return values.detach() if hasattr(values, "detach") else values


def on_host(values: Any) -> Any:
    """What NumPy can read."""
    values = _detached(values)
    if hasattr(values, "cpu"):
        return values.cpu()
    return values.get() if hasattr(values, "get") else values


def _type_name(name: str, values: Any) -> str:
    kind = str(values.dtype).rpartition(".")[2]
    if not kind.startswith(("bool", "int", "uint", "float", "bfloat")):
        raise BadInput(f"{name}: expected real numbers, not {kind}")
    return kind


def _exported(name: str, values: Any) -> Any:
    if (card := values.__dlpack_device__()[1]) != 0:
        raise BadInput(
            f"{name}: it lies on GPU {card}, and surfheat takes GPU 0; "
            "choose the card with CUDA_VISIBLE_DEVICES"
        )
    # The owner then has that stream wait for its own work.
    return values.__dlpack__(stream=_DEFAULT_STREAM)


def _as_type(values: Any, kind: str) -> Any:
    library = _library_of(values)
    return library.asarray(values, dtype=getattr(library, kind))


def exported_voxels(values: Any) -> Any:
    """With three dimensions, in any order."""
    values = _detached(values).reshape(values.shape[:3])
    kind = _type_name("voxels", values)
    is_odd_float = "float" in kind and kind not in ("float32", "float64")
    if is_odd_float or kind == "bool":
        values = _as_type(values, "float32" if is_odd_float else "uint8")
    return _exported("voxels", values)


def exported_floats(name: str, values: Any, *, keeps_single: bool = False) -> Any:
    """In float64, with the last index fastest."""
    values = _detached(values)
    if _type_name(name, values) != "float32" or not keeps_single:
        values = _as_type(values, "float64")
    if hasattr(values, "contiguous"):
        values = values.contiguous()
    elif hasattr(_library_of(values), "ascontiguousarray"):
        values = _library_of(values).ascontiguousarray(values)
    return _exported(name, values)


def like(model: Any, returned: _Array) -> _Array:
    """What the library has returned on the GPU, as the same kind of array as `model`."""
    converted: _Array = _library_of(model).from_dlpack(returned)
    return converted
