#!/usr/bin/env python3
"""Writes ring.msh, icosphere.msh and ../vesicle.nrrd again. The tests ask it for other sizes."""

import gzip
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
Cells = NDArray[np.int64]


def write_gmsh(file: Path, points: Points, groups: dict[str, Cells]) -> None:
    """Format 2.2. A group's rows are edges or triangles."""
    names, elements = [], list[str]()
    for tag, (name, cells) in enumerate(groups.items(), 1):
        dimension = cells.shape[1] - 1  # Gmsh's numbers for a line and a triangle are the same.
        names.append(f'{dimension} {tag} "{name}"')
        for cell in cells + 1:
            corners = " ".join(map(str, cell))
            elements.append(f"{len(elements) + 1} {dimension} 2 {tag} {tag} {corners}")
    nodes = [f"{i} {x!r} {y!r} {z!r}" for i, (x, y, z) in enumerate(points.tolist(), 1)]
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat"]
    for section, rows in {"PhysicalNames": names, "Nodes": nodes, "Elements": elements}.items():
        lines += [f"${section}", str(len(rows)), *rows, f"$End{section}"]
    file.write_text("\n".join(lines) + "\n")


def triangles_of(grid: Cells) -> Cells:
    """Two for each cell of a table of vertex numbers."""
    a, b, c, d = (
        part.ravel() for part in (grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1])
    )
    return np.concatenate([np.c_[a, b, c], np.c_[a, c, d]])


def write_annulus(file: Path, rings: int) -> None:
    """Radii 0.1 and 0.5, with the edge groups "inner" and "outer"."""
    around = 6 * rings
    angle, radius = np.meshgrid(
        2 * np.pi * np.arange(around) / around, np.linspace(0.1, 0.5, rings + 1)
    )
    points = np.c_[
        (radius * np.cos(angle)).ravel(), (radius * np.sin(angle)).ravel(), np.zeros(angle.size)
    ]
    grid = np.arange(angle.size).reshape(angle.shape)
    grid = np.c_[grid, grid[:, 0]]
    inner, outer = (np.c_[ring[:-1], ring[1:]] for ring in (grid[0], grid[-1]))
    write_gmsh(file, points, {"inner": inner, "outer": outer, "wall": triangles_of(grid.T)})


def write_sheet(file: Path, cells: int) -> None:
    """The square from -40 to 40 in x and y, with this many cells a side."""
    ticks = np.linspace(-40, 40, cells + 1)
    x, y = np.meshgrid(ticks, ticks)
    points = np.c_[x.ravel(), y.ravel(), np.zeros(x.size)]
    write_gmsh(file, points, {"sheet": triangles_of(np.arange(x.size).reshape(x.shape))})


def icosahedron() -> tuple[Points, Cells]:
    golden = (1 + np.sqrt(5)) / 2
    points = np.array(
        [np.roll([0, a, b * golden], k) for k in range(3) for a in (-1, 1) for b in (-1, 1)]
    )
    is_near = np.linalg.norm(points[:, None] - points, axis=2) < 2.1
    faces = np.array(
        [face for face in combinations(range(12), 3) if is_near[np.ix_(face, face)].all()]
    )
    is_inward = np.linalg.det(points[faces]) < 0
    faces[is_inward] = faces[is_inward, ::-1]
    return points / np.hypot(1, golden), faces


def write_sphere(file: Path, halvings: int) -> None:
    """Radius 1: an icosahedron whose edges are halved this many times."""
    points, faces = icosahedron()
    for _ in range(halvings):
        sides = np.sort(np.c_[faces.ravel(), np.roll(faces, -1, axis=1).ravel()], axis=1)
        edges, edge_of_side = np.unique(sides, axis=0, return_inverse=True)
        (a, b, c), (ab, bc, ca) = faces.T, len(points) + edge_of_side.reshape(-1, 3).T
        faces = np.c_[a, ab, ca, b, bc, ab, c, ca, bc, ab, bc, ca].reshape(-1, 3)
        middles = points[edges].sum(axis=1)
        points = np.concatenate([points, middles / np.linalg.norm(middles, axis=1, keepdims=True)])
    write_gmsh(file, points, {"shell": faces})


def write_vesicle(file: Path) -> None:
    """A mask of a ball of radius 5 um around the origin, with a confocal stack's voxels."""
    x, z = 0.2 * np.arange(-27.5, 28), 0.3 * np.arange(-18.5, 19)
    is_inside = z[:, None, None] ** 2 + x[:, None] ** 2 + x**2 <= 5**2
    header = (
        f"NRRD0004\ntype: uint8\ndimension: 3\nsizes: {len(x)} {len(x)} {len(z)}\nencoding: gzip\n"
        'space: left-posterior-superior\nspace units: "um" "um" "um"\n'
        "space directions: (0.2,0,0) (0,0.2,0) (0,0,0.3)\n"
        f"space origin: ({x[0]:g},{x[0]:g},{z[0]:g})\n\n"
    )
    file.write_bytes(header.encode() + gzip.compress(is_inside.astype(np.uint8).tobytes(), mtime=0))


def write_all(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    write_annulus(folder / "ring.msh", 16)
    write_sphere(folder / "icosphere.msh", 3)
    write_vesicle(folder.parent / "vesicle.nrrd")


if __name__ == "__main__":
    write_all(Path(__file__).resolve().parent)
