"""Heat flow on triangle meshes, on the GPU or the CPU.

A `Surface` comes from arrays, a mesh file or a mask, and can diffuse and smooth values on itself.
`run` simulates a config, which is a TOML file or a dict, and gives a `Result`.

Bad input raises `BadInput`. Warnings go through `warnings`, and notes to the logger "surfheat".
Every call that takes time releases the GIL and stops on Ctrl-C. Most take these keywords:

backend
    "auto", "cuda" or "cpu". By default a config decides, and else it is "auto".
threads
    How many CPU threads to use. By default, the cores that the process may use.
progress
    Whether to show a bar, or a function of (done, total). By default a call that takes more than
    half a second shows one in a terminal or a notebook.
"""

from . import _core
from ._commands import (
    Fit,
    Sweep,
    check,
    compare,
    convert,
    fit,
    info,
    init,
    phantom,
    run,
    smooth,
    sweep,
    view_factors,
)
from ._errors import BadInput, SurfheatWarning
from ._images import Image
from ._pictures import Picture
from ._result import Result
from ._surface import Group, Surface

__version__: str = _core.version
#: Whether this build can use a GPU, if the machine has one.
has_cuda: bool = _core.has_cuda

__all__ = [
    "BadInput",
    "Fit",
    "Group",
    "Image",
    "Picture",
    "Result",
    "Surface",
    "SurfheatWarning",
    "Sweep",
    "check",
    "compare",
    "convert",
    "fit",
    "has_cuda",
    "info",
    "init",
    "phantom",
    "run",
    "smooth",
    "sweep",
    "view_factors",
]

# Pickles and tracebacks then hold the public names, which stay.
for _name in __all__:
    if callable(globals()[_name]):
        globals()[_name].__module__ = __name__
