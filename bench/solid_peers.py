"""The baselines of the benchmark's row of solids: solid_peers.py JOB SIZE FOLDER.

It writes mask.nrrd and run.toml for surfheat, and in peer.json its own time and answer. The time
runs from the labels in the host's memory to the answer there, with CUDA and the kernels loaded.
"""

import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import cupy as cp
import numpy as np
from cupyx.scipy.ndimage import gaussian_filter

# By label: conductivity in W/(m K), capacity in J/(m^3 K), and perfusion in W/(m^3 K).
TISSUES = {1: (0.37, 3.76e6, 7e3), 2: (0.32, 2.5e6, 1e3), 3: (0.51, 3.8e6, 3.6e4)}
HEATING = 1e6  # W/m^3, at the middle of a Gaussian.
SPOT_WIDTH = 10  # mm
DURATION = 60  # s

STENCIL = r"""
extern "C" __global__ void step(const unsigned char* label, const double* tissue, const double* q,
                                const double* in, double* out, int n, double dt, double h2) {
  const long i = blockIdx.x * (long)blockDim.x + threadIdx.x;
  const int own = i < (long)n * n * n ? label[i] : 0;
  if (own == 0) return;
  const double k = tissue[3 * own], u = in[i];
  const long steps[6] = {1, -1, n, -n, (long)n * n, -(long)n * n};
  double flow = 0;
  for (const long s : steps) {
    const int other = label[i + s];
    if (other == own) flow += k * (in[i + s] - u);
    else if (other) flow += 2 * k * tissue[3 * other] / (k + tissue[3 * other]) * (in[i + s] - u);
  }
  out[i] = u + dt * (flow / h2 + q[i] - tissue[3 * own + 2] * u) / tissue[3 * own + 1];
}"""


def write_mask(file: Path, labels: Any, spacing: float) -> None:
    header = (
        "NRRD0004\ntype: uint8\ndimension: 3\nspace: left-posterior-superior\nencoding: raw\n"
        f"sizes: {len(labels)} {len(labels)} {len(labels)}\nspace origin: (0,0,0)\n"
        f"space directions: ({spacing},0,0) (0,{spacing},0) (0,0,{spacing})\n\n"
    )
    file.write_bytes(header.encode() + labels.tobytes())


def places(size: int) -> list[Any]:
    """z, y and x, in mm from the middle of an image of 256 mm."""
    line = cp.arange(size) * 256 / size - 128
    return [line[:, None, None], line[None, :, None], line[None, None, :]]


def heat_head(labels: Any, kernel: Any, steps: int) -> Any:
    size = len(labels)
    z, y, x = places(size)
    source = HEATING * cp.exp(-(x**2 + y**2 + (z - 90) ** 2) / SPOT_WIDTH**2)
    constants = cp.asarray(labels), cp.asarray([(0, 0, 0), *TISSUES.values()]), source
    rise, other = cp.zeros(labels.shape), cp.zeros(labels.shape)
    numbers = np.int32(size), DURATION / steps, (0.256 / size) ** 2
    for _ in range(steps):
        kernel((size**3 // 256 + 1,), (256,), (*constants, rise, other, *numbers))
        rise, other = other, rise
    return rise.get()


def head(size: int, folder: Path) -> dict[str, Any]:
    """Skin, skull and brain, insulated, with a spot of heating under the crown."""
    z, y, x = places(size)
    radius = cp.sqrt((x / 85) ** 2 + (y / 110) ** 2 + (z / 115) ** 2)
    labels = ((radius < 1).astype(cp.uint8) + (radius < 0.95) + (radius < 0.88)).get()
    write_mask(folder / "mask.nrrd", labels, 256 / size)
    tables = "".join(
        f'[regions.t{label}]\nimage = "mask.nrrd"\nlabel = {label}\n'
        f'[[material.regions]]\nregion = "t{label}"\nconductivity = {k}\n'
        f'specific_heat = {capacity / 1000}\n[[conditions]]\ntype = "perfusion"\n'
        f'region = "t{label}"\nperfusion = {perfusion}\nambient = 37\n'
        for label, (k, capacity, perfusion) in TISSUES.items()
    )
    (folder / "run.toml").write_text(f"""geometry = {{ file = "mask.nrrd", labels = [1, 2, 3] }}
initial.temperature = 37
time = {{ end = {DURATION}, frames = 1 }}
output.preview = false
[material]
conductivity = 0.5
density = 1000
specific_heat = 3800
{tables}[[conditions]]
type = "heating"
region = "all"
heating = "{HEATING}*exp(-((x - 128)^2 + (y - 128)^2 + (z - 218)^2)/{SPOT_WIDTH}^2)"
""")
    kernel = cp.RawKernel(STENCIL, "step")
    # Euler's error goes as one over the steps. Take the fewest within 1e-4, as surfheat's are.
    stable = math.ceil(DURATION * 6.5 * 0.51 / 2.5e6 / (0.256 / size) ** 2)
    coarse, fine = heat_head(labels, kernel, stable), heat_head(labels, kernel, 2 * stable)
    error = 2 * np.abs(coarse - fine).max() / fine.max()
    start = time.perf_counter()
    peak = heat_head(labels, kernel, max(stable, math.ceil(stable * error / 1e-4))).max()
    seconds = time.perf_counter() - start
    answer = {"column": "max", "answer": 37 + peak, "scale": peak, "tolerance": 0.01}
    return {"name": "CuPy, a fused stencil", "seconds": seconds} | answer


def medium(size: int, folder: Path) -> dict[str, Any]:
    """Smoothed noise, 40% solid, between two faces that are 1 K apart."""
    import taufactor

    noise = gaussian_filter(cp.random.default_rng(1).random((size,) * 3, dtype=cp.float32), 4)
    labels = (noise > cp.quantile(noise, 0.6)).astype(cp.uint8).get()
    write_mask(folder / "mask.nrrd", labels, 1)
    (folder / "run.toml").write_text(f"""time.steady = true
geometry = {{ file = "mask.nrrd", smooth = false, components = "largest" }}
material = {{ conductivity = 1, density = 1, specific_heat = 1 }}
regions = {{ hot = {{ where = "z < -0.4" }}, cold = {{ where = "z > {size - 0.6}" }} }}
conditions = [
  {{ name = "hot", type = "fixed", region = "hot", temperature = 1 }},
  {{ name = "cold", type = "fixed", region = "cold", temperature = 0 }},
]
output.preview = false
""")
    taufactor.Solver(np.ones((16,) * 3)).solve(verbose=False)
    start = time.perf_counter()
    solver = taufactor.Solver(labels)
    solver.solve(iter_limit=100_000, verbose=False, conv_crit=1e-3)
    seconds = time.perf_counter() - start
    watts = float(solver.D_eff[0]) * size * 1e-3
    answer = {"column": "power:hot", "answer": watts, "scale": watts, "tolerance": 0.01}
    return {"name": "TauFactor", "seconds": seconds} | answer


if __name__ == "__main__":
    job, voxels, place = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])
    report = {"head": head, "medium": medium}[job](voxels, place)
    (place / "peer.json").write_text(json.dumps(report))
