"""Fails on an include that goes against the layout. Run it from the top of the checkout.

Usage: check_includes.py FILE...
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# What each layer stands on. It may include that, and all that that may. The first folder that
# matches a file is its layer.
LAYERS = {
    "core/": (),
    "kernels/": ("core/",),
    "mesh/": ("kernels/",),
    "sim/model/": ("mesh/",),
    "sim/": ("sim/model/",),
    "analysis/": ("sim/",),
    "io/": ("sim/model/",),
    "api/": ("analysis/", "io/"),
    "app/": ("api/",),
    "python/": ("api/",),
    "examples/": ("api/",),
    "bench/": ("api/",),
    "tests/": ("api/",),
}
# These see nothing of ours but the installed headers, and their own.
CLIENTS = ("core/include/", "api/include/", "python/", "examples/")


def layer_of(file: str) -> str | None:
    return next((folder for folder in LAYERS if file.startswith(folder)), None)


def layers_under(layer: str) -> list[str]:
    """With itself."""
    below = [each for next_one in LAYERS[layer] for each in layers_under(next_one)]
    return list(dict.fromkeys([layer, *below]))


@dataclass(frozen=True)
class Library:
    """One that must stay private to some folders, even by way of the project's own headers."""

    name: str
    header_pattern: str
    folders: tuple[str, ...]


LIBRARIES = (
    Library("ITK", r"itk|vnl|gdcm|NrrdIO|meta[A-Z]", ("mesh/", "io/", "tests/")),
    Library("VTK", r"vtk", ("mesh/", "io/", "bench/", "tests/")),
    Library("HDF5", r"hdf5|H5", ("io/", "tests/")),
    Library("CHOLMOD", r"cholmod|suitesparse/", ("bench/solves/",)),
    Library("Embree", r"embree3/", ("bench/radiation/",)),
    Library("FreeType", r"ft2build|freetype/", ("analysis/picture/",)),
    Library("MPI", r"mpi\.h", ("app/mpi/",)),
    Library("Python", r"nanobind/|Python\.h", ("python/",)),
    Library("TOML", r"toml", ("io/config/",)),
    Library(
        "CUDA",
        r"cuda|cub/|cublas|curand|cusolver|cusparse|cooperative_groups|nvrtc|thrust/",
        ("kernels/cuda/", "bench/", "tests/"),
    ),
)

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)[>"]')


@dataclass(frozen=True)
class Include:
    line: int
    header: str
    quoted: bool

    @property
    def is_public(self) -> bool:
        return self.header.startswith("surfheat/") and not self.quoted

    @property
    def is_ours(self) -> bool:
        return self.header.startswith(tuple(LAYERS)) and ".." not in self.header

    @property
    def layer(self) -> str | None:
        if self.is_public:
            return "core/" if Path("core/include", self.header).is_file() else "api/"
        return layer_of(self.header) if self.is_ours else None


@cache
def includes_of(file: str) -> list[Include]:
    lines = Path(file).read_text(encoding="utf-8").splitlines()
    # Only nvcc follows those that stand right under this test.
    return [
        Include(number, match[2], match[1] == '"')
        for number, line in enumerate(lines, start=1)
        if (match := INCLUDE.match(line)) and lines[number - 2] != "#ifdef __CUDACC__"
    ]


def outside_headers(include: Include, visited: set[str]) -> Iterator[str]:
    """The headers from outside the project that it brings in, directly or through ours."""
    if not include.is_ours:
        yield include.header
    elif include.header not in visited and Path(include.header).is_file():
        visited.add(include.header)
        for inner in includes_of(include.header):
            yield from outside_headers(inner, visited)


def faults_of(file: str, layer: str, include: Include) -> Iterator[str]:
    client = next((folder for folder in CLIENTS if file.startswith(folder)), None)
    if include.layer and include.layer not in layers_under(layer):
        yield f"{layer} may include only {', '.join(layers_under(layer))}"
    elif client and include.is_ours and not include.header.startswith(client):
        yield f"{client} may include only what is installed"
    if not include.is_ours and (include.quoted or ".." in include.header):
        yield "write our headers' paths from the top of the checkout, and others' in <>"
    headers = set(outside_headers(include, set()))
    for library in LIBRARIES:
        used = any(re.match(library.header_pattern, header) for header in headers)
        if used and not file.startswith(library.folders):
            yield f"it brings in {library.name}, which only {', '.join(library.folders)} may use"


def check(file: str) -> Iterator[str]:
    layer = layer_of(file)
    if layer is None:
        yield f"{file}: its folder has no rule in scripts/check_includes.py"
        return
    for include in includes_of(file):
        for fault in faults_of(file, layer, include):
            yield f"{file}:{include.line}: {include.header}: {fault}"


def main(files: list[str]) -> int:
    if not files:
        print(__doc__)
        return 2
    faults = [fault for file in files for fault in check(file)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
