"""Times the Python package beside LaPy with CHOLMOD, from arrays to arrays.

The mesh is a wavy sphere of radius 100, in the sizes of FreeSurfer's fsaverage5 and fsaverage.
LaPy calls CHOLMOD through cholespy. Where this script factors LaPy's matrices itself, it takes
scikit-sparse's supernodal CHOLMOD.
Every time includes making the mesh's object and all set-up, and is the best of several.
"""

import argparse
import math
import os
import time
from collections.abc import Callable
from typing import Any

# CHOLMOD asks OpenMP for four threads, which on two cores only get in the way of OpenBLAS's.
os.environ["OMP_THREAD_LIMIT"] = "1"

import lapy
import numpy as np
import surfheat as sh
from numpy.typing import NDArray
from sksparse.cholmod import cholesky
from threadpoolctl import threadpool_limits

Reals = NDArray[np.float64]
Indices = NDArray[np.int64]

#: Of the span: what a run takes by default. `diffuse` itself is within 1e-10.
TOLERANCE = 1e-4


def wavy_sphere(levels: int) -> tuple[Reals, Indices]:
    from scipy.spatial import ConvexHull

    golden = (1 + 5**0.5) / 2
    corners = [(0, a, b * golden) for a in (-1, 1) for b in (-1, 1)]
    points = np.array([np.roll(corner, shift) for corner in corners for shift in range(3)])
    triangles = ConvexHull(points).simplices.astype(np.int64)
    is_inward = np.linalg.det(points[triangles]) < 0
    triangles[is_inward] = triangles[is_inward, ::-1]
    for _ in range(levels):
        sides = np.sort(np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2), axis=2)
        edges, side_edge = np.unique(sides.reshape(-1, 2), axis=0, return_inverse=True)
        (a, b, c), (ab, bc, ca) = triangles.T, (side_edge.reshape(-1, 3) + len(points)).T
        quarters = [(a, ab, ca), (b, bc, ab), (c, ca, bc), (ab, bc, ca)]
        triangles = np.concatenate([np.stack(quarter, axis=1) for quarter in quarters])
        points = np.concatenate([points, points[edges].mean(axis=1)])
        points /= np.linalg.norm(points, axis=1, keepdims=True)
    x, y, z = points.T
    return points * (100 + 5 * np.sin(5 * x) * np.sin(4 * y + 3 * z))[:, None], triangles


def best_time(job: Callable[[], Any], repeats: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def lapy_time(job: Callable[[], Any], repeats: int) -> float:
    """With whichever count of BLAS threads suits it."""
    times = []
    for threads in {1, len(os.sched_getaffinity(0))}:
        with threadpool_limits(threads):
            times.append(best_time(job, repeats))
    return min(times)


def lapy_solver(points: Reals, triangles: Indices) -> Any:
    return lapy.Solver(lapy.TriaMesh(points, triangles), lump=True, use_cholmod=True)


def lapy_diffusion(points: Reals, triangles: Indices, start: Reals, end: float, steps: int) -> Any:
    """One factorisation serves both stages of the L-stable SDIRK of second order.

    No steps means LaPy's own way: a single backward Euler step.
    """
    solver = lapy_solver(points, triangles)
    mass, share = solver.mass, 1 - 0.5**0.5
    solve = cholesky(mass + (share * end / steps if steps else end) * solver.stiffness)
    field = start if steps else solve(mass @ start)
    for _ in range(steps):
        stage = solve(mass @ field)
        field = solve(mass @ (field + (1 - share) / share * (stage - field)))
    return field


def fewest_steps(points: Reals, triangles: Indices, start: Reals, end: float) -> tuple[int, float]:
    """Those that are within the tolerance of LaPy's own limit, and one Euler step's error."""
    limit = lapy_diffusion(points, triangles, start, end, 96)

    def error(steps: int) -> float:
        found = lapy_diffusion(points, triangles, start, end, steps)
        return float(abs(found - limit).max() / np.ptp(start))

    # The error falls as the square of the steps.
    return max(1, math.ceil(6 * math.sqrt(error(6) / TOLERANCE))), error(0)


def report(job: str, ours: float, theirs: float, remark: str) -> None:
    print(f"  {job:<22}{1e3 * ours:8.1f} ms {1e3 * theirs:8.1f} ms {theirs / ours:6.1f}x  {remark}")


def time_diffusion(points: Reals, triangles: Indices, fwhm: float, options: Any) -> None:
    end = fwhm**2 / (16 * math.log(2))
    start = np.sign(np.sin(points[:, 0] / 9) * np.sin(points[:, 2] / 13) + 0.1)

    def diffuse(surface: sh.Surface) -> Reals:
        return surface.diffuse(start, 1, end, backend=options.backend)

    kept = sh.Surface(points, triangles)
    steps, euler_error = fewest_steps(points, triangles, start, end)
    gap = abs(diffuse(kept) - lapy_diffusion(points, triangles, start, end, steps)).max() / 2
    first = best_time(lambda: diffuse(sh.Surface(points, triangles)), 3 * options.repeats)
    again = best_time(lambda: diffuse(kept), 3 * options.repeats)
    stepped, euler = (
        lapy_time(lambda n=n: lapy_diffusion(points, triangles, start, end, n), options.repeats)  # type: ignore[misc]
        for n in (steps, 0)
    )
    report(f"diffuse, FWHM {fwhm:g}", first, stepped, f"{steps} steps; they differ by {gap:.0e}")
    report("", first, euler, f"one Euler step, off by {euler_error:.0e}")
    print(f"  {'  a second call':<22}{1e3 * again:8.1f} ms")


def time_laplace(points: Reals, triangles: Indices, options: Any) -> None:
    low, high = points[:, 2] < -80, points[:, 2] > 80

    def ours() -> Reals:
        config = {
            "geometry": {"file": sh.Surface(points, triangles, "mm"), "refine": False},
            "material": {"diffusivity": 1},
            "regions": {"low": low, "high": high},
            "conditions": [
                {"type": "fixed", "region": "low", "temperature": 0},
                {"type": "fixed", "region": "high", "temperature": 1},
            ],
            "time": {"steady": True},
        }
        return sh.run(config, backend=options.backend).field()

    def theirs() -> Any:
        fixed = np.flatnonzero(low | high)
        return lapy_solver(points, triangles).poisson(0.0, (fixed, high[fixed].astype(float)))

    def by_scikit_sparse() -> Any:
        stiffness, free = lapy_solver(points, triangles).stiffness, ~(low | high)
        return cholesky(stiffness[free][:, free])(-(stiffness @ high.astype(float))[free])

    remark = f"they differ by {abs(ours() - theirs()).max():.0e}"
    ours_time = best_time(ours, 3 * options.repeats)
    report("Laplace", ours_time, lapy_time(theirs, options.repeats), remark)
    report("", ours_time, lapy_time(by_scikit_sparse, options.repeats), "with scikit-sparse")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--levels", type=int, nargs="+", default=[5, 7], help="of subdivision")
    parser.add_argument("--fwhm", type=float, nargs="+", default=[10, 50])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--backend", default="cpu")
    options = parser.parse_args()
    for levels in options.levels:
        points, triangles = wavy_sphere(levels)
        print(f"{f'{len(points)} vertices':<27}surfheat        LaPy")
        for fwhm in options.fwhm:
            time_diffusion(points, triangles, fwhm, options)
        time_laplace(points, triangles, options)


if __name__ == "__main__":
    main()
