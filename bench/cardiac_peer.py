"""The baseline of the benchmark's cardiac row: cardiac_peer.py DEVICE MILLISECONDS FOLDER.

It reads the float64 files `points` (mm), `triangles` (corners and fibre) and `start` (v, then h).
It writes TorchCor's `activation` times, those at twice the step, and in peer.json its time. That
is the time of its own loop of steps, with its kernels compiled and its matrices assembled.
"""

import importlib.util
import json
import sys
import time
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch

ALONG, ACROSS = 0.3, 0.075  # mm^2/ms
LEVEL = 0.5
# These are the step, in ms, and the solver's settings of TorchCor's own example.
STEP = 0.01
SOLVER = {"a_tol": 1e-5, "r_tol": 1e-5, "max_iter": 100}
SNAPSHOT = 0.2  # ms. Activation times are interpolated between snapshots.


def import_torchcor() -> tuple[Any, Any]:
    """Its monodomain module and its model, without what draws, reads ECGs or loads slowly."""
    for name in "torchcor.core.visualize", "torchcor.signalanalysis.signalanalysis.ecg_QS":
        sys.modules[name] = mock.MagicMock(__all__=[])
    ionic = importlib.util.find_spec("torchcor.ionic")
    assert ionic is not None
    sys.modules[ionic.name] = importlib.util.module_from_spec(ionic)
    monodomain = importlib.import_module("torchcor.simulator.monodomain")
    # Its log of the card's use is no part of the work.
    for name in dir(monodomain):
        if name.startswith("nvml"):
            setattr(monodomain, name, mock.MagicMock())
    return monodomain, importlib.import_module("torchcor.ionic.MitchellSchaeffer").MitchellSchaeffer


def assemble_matrices(self: Any, sigma: Any) -> tuple[Any, Any]:
    """TorchCor's element matrices, summed without its slow Python lists. This is not timed."""
    mass, stiffness = self.construct_local_matrices(sigma)
    rows, columns = torch.broadcast_tensors(self.triangles[:, :, None], self.triangles[:, None, :])
    places = torch.stack([rows.flatten(), columns.flatten()])
    return (
        torch.sparse_coo_tensor(places, stiffness.flatten()).coalesce(),
        torch.sparse_coo_tensor(places, mass.flatten()).coalesce(),
    )


def prepare(device: Any, step: float, folder: Path) -> Any:
    """A simulator with lumped mass, as surfheat's is, and its matrices."""
    monodomain, model_type = import_torchcor()
    model = model_type(dt=step, device=device)
    simulator = monodomain.Monodomain([model], T=1, dt=step, device=device, mass_lumping=True)

    points = np.fromfile(folder / "points").reshape(-1, 3)
    corners, fibres = np.hsplit(np.fromfile(folder / "triangles").reshape(-1, 6), 2)
    elements, regions = monodomain.Elems(), np.zeros(len(corners), dtype=int)
    elements.Tr = monodomain.Element(corners.astype(int), np.arange(len(corners)), regions)
    mesh = points, elements, regions, fibres.copy()
    with mock.patch.object(monodomain.MeshReader, "read", return_value=mesh):
        simulator.load_mesh(folder)
    capacity = simulator.Chi * simulator.Cm
    simulator.add_conductivity(None, il=ALONG * capacity, it=ACROSS * capacity)
    with mock.patch.object(monodomain.Matrices3DSurface, "assemble_matrices", assemble_matrices):
        simulator.assemble()
    simulator.assemble = lambda: None

    start = torch.from_numpy(np.fromfile(folder / "start").reshape(2, -1)).to(device)

    def initialize(_: int) -> Any:
        model.h = start[1].clone()
        return start[0]

    model.initialize = initialize
    return simulator


def solve(simulator: Any, steps: int, folder: Path) -> tuple[Any, float]:
    """The snapshots, and the seconds that they took."""
    simulator.nt = steps
    # It rounds the steps between snapshots down.
    interval = SNAPSHOT + simulator.dt / 2
    begin = time.perf_counter()
    snapshots = simulator.solve(
        **SOLVER, snapshot_interval=interval, verbose=False, result_path=folder
    )
    snapshots[-1, 0].item()
    return snapshots, time.perf_counter() - begin


def activation(simulator: Any, snapshots: Any, end: float) -> Any:
    times = simulator.compute_activation_map(snapshots, SNAPSHOT, LEVEL, interpolate=True)
    times[snapshots[0] > LEVEL] = 0
    return times.double().nan_to_num(end).cpu().numpy()


def main(device: Any, end: float, folder: Path) -> None:
    steps = round(end / STEP)
    coarse = prepare(device, 2 * STEP, folder)
    # This run is not timed, so its model need not be compiled.
    del coarse.ionic_models[0].differentiate
    snapshots, _ = solve(coarse, steps // 2, folder)
    activation(coarse, snapshots, end).tofile(folder / "coarse_activation")
    del snapshots

    simulator = prepare(device, STEP, folder)
    solve(simulator, 10, folder)
    snapshots, seconds = solve(simulator, steps, folder)
    activation(simulator, snapshots, end).tofile(folder / "activation")
    (folder / "peer.json").write_text(json.dumps({"seconds": seconds, "steps": steps}))


if __name__ == "__main__":
    main(torch.device(sys.argv[1]), float(sys.argv[2]), Path(sys.argv[3]))
