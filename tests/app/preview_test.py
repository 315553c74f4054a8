"""The pictures that a run leaves: preview.png and history.svg."""

import resource
import signal
import subprocess
import time
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from support import AS_GIVEN, PROGRAM, ProgramTest, diffusion

# Until t = 1 the left of the plate is the cold side; by t = 4 the source has made it the hot one.
PLATE = diffusion("plate.off", "300 + x", 4, diffusivity=1e-3) + (
    '[[conditions]]\ntype = "rate"\nregion = "all"\nrate = "1 - x / 2"\n'
)


def read_picture(file: Path) -> NDArray[Any]:
    with Image.open(file) as image:
        return np.array(image.convert("RGB"), dtype=int)


def lightness_across(file: Path) -> NDArray[Any]:
    """Along the middle row, within the plate. The colour map grows lighter with the value."""
    picture = read_picture(file)
    row: NDArray[Any] = picture[len(picture) // 2] @ [0.3, 0.6, 0.1]
    return row[len(row) // 10 : len(row) * 6 // 10 : 20]


class Preview(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write_plate("plate.off", 2, 1, 30, 15)
        self.write("case.toml", PLATE)

    def test_it_shows_the_last_frame(self) -> None:
        for precision in ("float64", "float32"):
            self.simulate(PLATE, f"solver.precision={precision}")
            self.assertLess(np.diff(lightness_across(self.folder / "out/preview.png")).max(), 0)
            self.assertTrue(ElementTree.parse(self.folder / "out/history.svg").findall("{*}text"))

    def test_a_masks_fine_surface_looks_as_the_same_mesh_does(self) -> None:
        k, j, i = np.ogrid[-60:61, -60:61, -60:61]
        radius = np.sqrt(i**2 + j**2 + k**2)
        cup = (radius < 58) & (radius > 50) & (k < 40)
        self.write_mask("cup.nrrd", cup, np.diag([-1, 1, 1]), [0, 0, 0])
        config = diffusion("cup.nrrd", "x + z", 1e-8, geometry='unit = "mm"')
        self.assertGreater(len(self.simulate(config, "time.frames=1").triangles), 512 * 384 * 0.8)
        self.simulate(config, "time.frames=1", "geometry.file=out/result.vtkhdf", output="mesh")
        mask, mesh = (read_picture(self.folder / name / "preview.png") for name in ("out", "mesh"))
        np.testing.assert_allclose(mask, mesh, atol=1)

    def test_turning_it_off_removes_the_pictures_of_an_earlier_run(self) -> None:
        with_pictures = self.simulate(PLATE)
        without = self.simulate(PLATE, "output.preview=false")
        np.testing.assert_array_equal(with_pictures.temperature, without.temperature)
        self.assertEqual([*self.folder.rglob("*.png"), *self.folder.rglob("*.svg")], [])

    def test_the_users_own_pictures_are_not_replaced(self) -> None:
        for name in ("preview.png", "history.svg"):
            (self.folder / name[:-4]).mkdir()
            self.write(f"{name[:-4]}/{name}", "mine")
            self.refuse(["run", "case.toml", "-o", name[:-4]], name, "in the way")

    def test_with_it_off_the_users_own_pictures_are_left_alone(self) -> None:
        (self.folder / "out").mkdir()
        names = ("out/preview.png", "out/history.svg")
        for name in names:
            self.write(name, "mine")
        for _ in range(2):  # The second run clears away the first's result.
            self.simulate(PLATE, "output.preview=false")
            self.assertEqual([(self.folder / name).read_text() for name in names], ["mine"] * 2)

    def test_a_long_run_can_be_watched_and_interrupted(self) -> None:
        endless = ["--set", "solver.method=euler", "--set", "time.end=1e9"]
        picture = self.folder / "case/preview.png"
        with subprocess.Popen(
            [PROGRAM, "run", "case.toml", "-q", *endless], cwd=self.folder
        ) as run:
            for _ in range(1200):
                if picture.exists() or run.poll() is not None:
                    break
                time.sleep(0.05)
            seen_meanwhile = picture.exists()
            run.send_signal(signal.SIGINT)
        self.assertEqual(run.returncode, 130)
        self.assertTrue(seen_meanwhile)
        self.assertGreater(np.diff(lightness_across(picture)).min(), 0)
        self.assertTrue((self.folder / "case/history.svg").exists())

    def test_a_picture_that_cannot_be_written_is_only_a_warning(self) -> None:
        def limit_files() -> None:
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

        self.write_plate("plate.off", 2, 1, 2, 2)
        done = subprocess.run(
            [PROGRAM, "run", "case.toml", "--set", 'output.formats=["pvd"]', "--set", AS_GIVEN],
            cwd=self.folder,
            capture_output=True,
            text=True,
            preexec_fn=limit_files,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stderr.count("warning: gave up drawing preview.png"), 1)
        self.assertEqual(list(self.folder.rglob("*.png")), [])
        self.assertTrue((self.folder / "case/history.svg").exists())


class PreviewOnGpu(ProgramTest):
    def test_the_gpu_draws_what_the_cpu_draws(self) -> None:
        self.require_gpu()
        self.write_plate("plate.off", 2, 1, 30, 15)
        for backend in ("cpu", "cuda"):
            self.simulate(PLATE, f"solver.backend={backend}", output=backend)
            self.assertNotIn("gave up drawing", self.messages)
        cpu, gpu = (read_picture(self.folder / name / "preview.png") for name in ("cpu", "cuda"))
        # The fields differ within the solver's tolerance, which is far less than one level.
        np.testing.assert_allclose(gpu, cpu, atol=1)


if __name__ == "__main__":
    unittest.main()
