"""Pictures of surfaces and results."""

from typing import Any

from . import _core
from ._arrays import PathLike, optional_path, plain
from ._calls import call

#: What a notebook shows of a surface or a result that ends a cell.
THUMBNAIL = (640, 480)


class Picture(bytes):
    """The bytes of a PNG. A notebook shows it."""

    def _repr_png_(self) -> bytes:
        return bytes(self)

    def __repr__(self) -> str:
        return f"<Picture: a PNG of {len(self)} bytes>"


def draw(result: _core.Result, path: PathLike | None, options: dict[str, Any]) -> Picture | None:
    options = plain(options)
    if isinstance(view := options.get("view"), list | tuple):
        options["view"] = ",".join(map(str, view))
    options["output"] = optional_path("path", path)
    data = call(
        lambda context: _core.render(result, options, context),
        options.get("backend"),
        options.get("threads"),
    )
    return Picture(data) if path is None else None
