"""The baseline of the benchmark's cavity: cavity_peer.py HALVINGS FOLDER.

A steel sphere is heated around one pole, radiates inward, and loses heat to the air outside. This
writes cavity.off and run.toml for surfheat, solves the same with CalculiX on one layer of wedges,
and leaves that time and error in peer.json, with the true temperature of each vertex.
"""

import itertools
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

SIGMA = 5.670374419e-8
RADIUS = 0.2  # m
THICKNESS = 1e-3  # m
CONDUCTIVITY = 50  # W/(m K)
EMISSIVITY = 0.6
FILM = 15  # W/(m^2 K)
AIR = 300  # K
PEAK_FLUX = 2e4  # W/m^2
FOCUS = 4


def flux_at(height: Floats) -> Floats:
    return PEAK_FLUX * np.exp(FOCUS * (height - 1))


def icosphere(halvings: int) -> tuple[Floats, Indices]:
    """Of radius 1, wound outward."""
    golden = (1 + 5**0.5) / 2
    points = np.array(
        [np.roll([0, a, b * golden], k) for k in range(3) for a in (1, -1) for b in (1, -1)]
    )
    points /= np.linalg.norm(points[0])
    is_edge = points @ points.T > 0.4
    triangles = np.array(
        [
            (a, b, c)
            for a, b, c in itertools.permutations(range(12), 3)
            if a < min(b, c)
            and is_edge[a, b] & is_edge[b, c] & is_edge[c, a]
            and np.linalg.det(points[[a, b, c]]) > 0
        ]
    )
    for _ in range(halvings):
        sides = np.sort(np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=-1)).reshape(
            -1, 2
        )
        edges, places = np.unique(sides, axis=0, return_inverse=True)
        (a, b, c), (ab, bc, ca) = triangles.T, places.reshape(-1, 3).T + len(points)
        middles = points[edges].sum(axis=1)
        points = np.r_[points, middles / np.linalg.norm(middles, axis=1)[:, None]]
        triangles = np.r_[np.c_[a, ab, ca], np.c_[ab, b, bc], np.c_[ca, bc, c], np.c_[ab, bc, ca]]
    return points, triangles


def true_temperatures(heights: Floats, bands: int = 1000) -> Floats:
    """All faces of a sphere have one irradiation: the mean of what black ones would emit."""
    edges = np.linspace(-1, 1, bands + 1)
    middles = (edges[1:] + edges[:-1]) / 2
    difference = np.diff(np.eye(bands), axis=0) * bands / 2
    conduction = (
        CONDUCTIVITY * THICKNESS / RADIUS**2 * (difference.T * (1 - edges[1:-1] ** 2)) @ difference
    )
    exchange = EMISSIVITY * SIGMA * (np.eye(bands) - 1 / bands)
    kelvin = np.full(bands, 600.0)
    for _ in range(12):
        gain = flux_at(middles) + FILM * (AIR - kelvin) - conduction @ kelvin - exchange @ kelvin**4
        kelvin += np.linalg.solve(
            FILM * np.eye(bands) + conduction + exchange * 4 * kelvin**3, gain
        )
    return np.asarray(np.polynomial.Legendre.fit(middles, kelvin, 30)(heights))


def write_for_surfheat(points: Floats, triangles: Indices, folder: Path) -> None:
    lines = ["OFF", f"{len(points)} {len(triangles)} 0"]
    lines += [f"{x!r} {y!r} {z!r}" for x, y, z in (RADIUS * points).tolist()]
    (folder / "cavity.off").write_text(
        "\n".join(lines + [f"3 {a} {b} {c}" for a, b, c in triangles]) + "\n"
    )
    (folder / "run.toml").write_text(f"""temperature_unit = "K"
geometry = {{ file = "cavity.off", unit = "m" }}
material.conductivity = {CONDUCTIVITY}
material.density = 7800
material.specific_heat = 500
material.thickness = {THICKNESS}
conditions = [
  {{ type = "flux", region = "all", flux = "{PEAK_FLUX}*exp({FOCUS}*(z/{RADIUS} - 1))" }},
  {{ type = "convection", region = "all", h = {FILM}, ambient = {AIR} }},
  {{ type = "radiation", region = "all", side = "back", emissivity = {EMISSIVITY}, ambient = 0 }},
]
time.steady = true
output.preview = false
""")


def write_for_calculix(points: Floats, triangles: Indices, folder: Path) -> None:
    count = len(points)
    nodes = np.r_[(RADIUS - THICKNESS / 2) * points, (RADIUS + THICKNESS / 2) * points]
    # Each face of the wall has its own area, and the model has the mid-surface's.
    outer, inner = (1 + THICKNESS / 2 / RADIUS) ** 2, (1 - THICKNESS / 2 / RADIUS) ** 2
    centroids = points[triangles].mean(axis=1)
    fluxes = flux_at(centroids[:, 2] / np.linalg.norm(centroids, axis=1)) / outer
    lines = ["*NODE, NSET=NALL"]
    lines += [f"{i}, {x:.9e}, {y:.9e}, {z:.9e}" for i, (x, y, z) in enumerate(nodes, 1)]
    lines += ["*ELEMENT, TYPE=C3D6, ELSET=EALL"]
    lines += [", ".join(map(str, [i, *t + 1, *t + 1 + count])) for i, t in enumerate(triangles, 1)]
    lines += [
        f"*MATERIAL, NAME=STEEL\n*CONDUCTIVITY\n{CONDUCTIVITY}",
        "*SOLID SECTION, ELSET=EALL, MATERIAL=STEEL",
        f"*PHYSICAL CONSTANTS, ABSOLUTE ZERO=0, STEFAN BOLTZMANN={SIGMA}",
        "*INITIAL CONDITIONS, TYPE=TEMPERATURE\nNALL, 500",
        "*STEP\n*HEAT TRANSFER, STEADY STATE\n1, 1",
        f"*FILM\nEALL, F2, {AIR}, {FILM / outer:.9e}",
        # A negative sink scales each face's view factors to a sum of 1, as in a closed cavity.
        f"*RADIATE\nEALL, R1CR, -{AIR}, {EMISSIVITY / inner:.9e}\n*DFLUX",
    ]
    lines += [f"{i}, S2, {flux:.9e}" for i, flux in enumerate(fluxes, 1)]
    (folder / "cavity.inp").write_text(
        "\n".join([*lines, "*NODE PRINT, NSET=NALL\nNT\n*END STEP\n"])
    )


def main(halvings: int, folder: Path) -> None:
    points, triangles = icosphere(halvings)
    write_for_surfheat(points, triangles, folder)
    write_for_calculix(points, triangles, folder)
    start = time.perf_counter()
    threads = str(len(os.sched_getaffinity(0)))
    subprocess.run(
        ["ccx", "cavity"], cwd=folder, env=os.environ | {"OMP_NUM_THREADS": threads}, check=True
    )
    seconds = time.perf_counter() - start
    rows = (folder / "cavity.dat").read_text().split("\n")
    found = np.array([row.split()[1] for row in rows if len(row.split()) == 2], float)
    exact = true_temperatures(points[:, 2])
    error = np.abs(found[-2 * len(points) :].reshape(2, -1).mean(axis=0) - exact).max()
    report = {
        "seconds": seconds,
        "error": error,
        "span": exact.max() - AIR,
        "exact": exact.tolist(),
    }
    (folder / "peer.json").write_text(json.dumps(report))


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
