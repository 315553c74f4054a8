"""Times a warm Python process from a mask, as an array, to the last field of its run.

The mask is that of `surfheat-bench frames`: a gyroid, and a ball whose decay checks the result.
"""

import argparse
import importlib
import statistics
import sys
import time
from typing import Any

import numpy as np
import surfheat as sh
from numpy.typing import NDArray

BALL_CENTRE = np.array([12.3, 12.2, 12.1])
BALL_RADIUS = 10
CLEARANCE = 4
DURATION = 100
WAVE = "sin((z - 12) / 10)"
NOISE = "sin(37 * x * y + 53 * y * z + 71 * z * x)"


def decay_mask(size: int, period: float) -> NDArray[np.uint8]:
    """Indexed by x, y and z, with x fastest, as from a file."""
    x, y = np.ogrid[:size, :size]
    phase = 2 * np.pi * (np.arange(size) + 0.5) / period
    sine, cosine = np.sin(phase), np.cos(phase)
    middle = (size - 1) / 2
    mask = np.empty((size,) * 3, np.uint8, order="F")
    for z in range(size):
        inside = sine[x] * cosine[y] + sine[y] * cosine[z] + sine[z] * cosine[x] > 0
        inside &= (x - middle) ** 2 + (y - middle) ** 2 + (z - middle) ** 2 <= size**2 / 4
        a, b, c = BALL_CENTRE
        from_ball = np.sqrt((x - a) ** 2 + (y - b) ** 2 + (z - c) ** 2) - BALL_RADIUS
        mask[:, :, z] = np.where(from_ball < CLEARANCE, from_ball <= 0, inside)
    return mask


def run(mask: Any, backend: str) -> sh.Result:
    config = {
        "geometry": {"file": sh.Image(mask, spacing=(1, 1, 1)), "refine": False},
        "material": {"diffusivity": {"value": 1, "unit": "mm^2/s"}},
        "initial": {"temperature": f"{WAVE} + {NOISE}"},
        "time": {"end": DURATION, "frames": 1},
    }
    return sh.run(config, backend=backend)


def rate_error(result: sh.Result) -> float:
    """On a sphere, the height above the centre is a mode, with the rate 2 / radius^2."""
    points = result.surface.points
    on_ball = np.linalg.norm(points - BALL_CENTRE, axis=1) < BALL_RADIUS + CLEARANCE / 2
    area = result.surface.point_data["vertex_area"][on_ball]
    height = points[on_ball, 2] - np.average(points[on_ball, 2], weights=area)
    first, last = (area * height @ result.field(frame=frame)[on_ball] for frame in (0, -1))
    return abs(float(np.log(first / last)) / DURATION * BALL_RADIUS**2 / 2 - 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=512)
    parser.add_argument("--period", type=float, default=140)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--backend", default="cuda")
    parser.add_argument("--library", default="numpy", help="whose array holds the mask")
    options = parser.parse_args()
    mask = importlib.import_module(options.library).asarray(
        decay_mask(options.size, options.period)
    )
    error = rate_error(run(mask, options.backend))
    times = []
    for _ in range(options.repeats):
        start = time.perf_counter()
        result = run(mask, options.backend)
        vertices = len(result.field())
        times.append(time.perf_counter() - start)
        phases = result.summary["seconds"]
        del result
    print(f"{vertices} vertices in {statistics.median(times):.3f} s; the target is 0.25")
    print("  " + ", ".join(f"{name} {seconds:.3f}" for name, seconds in phases.items()))
    print(f"  the ball's decay rate is off by {error:.2%}")
    return 0 if error < 0.01 else 1


if __name__ == "__main__":
    sys.exit(main())
