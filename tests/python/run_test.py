"""Runs, sweeps and results, from configs that hold arrays."""

import csv
import io
import json
import pickle
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor

import h5py
import nibabel
import numpy as np
import PIL.Image
import surfheat as sh
from helpers import PackageTest, decay, ellipsoid, grid, mode, square

#: The error of 40 x 40 cells on a mode: (pi h)^2 / 12 inside, and up to thrice that at corners.
ELEMENTS = 3 * (np.pi / 40) ** 2 / 12
WALL = {"conductivity": 50, "density": 1000, "specific_heat": 1000, "thickness": 0.001}


def between_ends(surface, **sections):
    """A steady state, from 0 at x = 0 to 1 at x = 1."""
    x = surface.points[:, 0]
    return {
        "geometry": surface,
        "material": {"diffusivity": 1},
        "regions": {"left": x == 0, "right": x == 1},
        "conditions": [
            {"type": "fixed", "region": "left", "temperature": 0},
            {"type": "fixed", "region": "right", "temperature": 1},
        ],
        "time": {"steady": True},
    } | sections


class RunsTest(PackageTest):
    backend = "cpu"

    def simulate(self, config, **options):
        return sh.run(config, backend=self.backend, **options)

    def test_a_mode_decays_and_nothing_is_written(self):
        result = self.simulate(decay(square(40)))
        exact = np.outer(np.exp(-(np.pi**2) * result.times), mode(result.surface))
        self.assert_close(result["temperature"], exact, ELEMENTS)
        self.assert_close(result.history["max"], exact.max(axis=1), ELEMENTS)
        self.assertEqual((result.summary["backend"], result.path), (self.backend, None))
        self.assertTrue(np.shares_memory(result["temperature"], result["temperature"]))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_memory_a_folder_and_the_command_give_the_same(self):
        square(6).write("square.vtp")
        (self.folder / "case.toml").write_text(
            '[geometry]\nfile = "square.vtp"\n[material]\ndiffusivity = 1\n[initial]\n'
            'temperature = "cos(pi*x)"\n[time]\nend = 9\nframes = 4\n'
        )
        self.command("run", "case.toml", "--set", "time.end=0.1", "--backend", self.backend)
        with h5py.File("case/result.vtkhdf") as file:
            expected = file["VTKHDF/PointData/temperature"][()].reshape(5, -1)
        self.assertGreater(expected.shape[1], 49)  # It was refined.
        changes = {"time.end": 0.1}
        in_memory = self.simulate("case.toml", set=changes)
        in_memory.save("saved")
        for result in [
            in_memory,
            self.simulate(self.folder / "case.toml", set=changes, output="out"),
            self.simulate(sh.Result.read("case").summary["config"]),
            *map(sh.Result.read, ("case", "saved/result.xdmf")),
        ]:
            np.testing.assert_array_equal(result["temperature"], expected)
            np.testing.assert_array_equal(result.history["max"], expected.max(axis=1))
            np.testing.assert_array_equal(result.field(time=0.05), expected[2])
            self.assertEqual(result.summary["input_vertices"], 49)

    def test_vertices_that_an_array_marks_are_fixed_where_they_are(self):
        surface = square(20)
        x = surface.points[:, 0]
        self.assert_close(self.simulate(between_ends(surface)).field()[: x.size], x, 1e-6)

    def test_threads_run_at_once(self):
        def last_field(cells):
            return self.simulate(decay(square(cells), time={"end": 0.002, "frames": 2})).field()

        sizes = [400, 60, 390, 200] * 2
        with ThreadPoolExecutor(4) as pool:
            for cells, field in zip(sizes, pool.map(last_field, sizes), strict=True):
                exact = np.exp(-(np.pi**2) * 0.002) * mode(square(cells))
                self.assert_close(field, exact, ELEMENTS)

    def test_each_run_on_one_surface_has_its_own_arrays(self):
        surface = square(20)
        x = surface.points[:, 0]
        for ratio in (3, 1, 9, 3):
            rates = np.where(x[surface.triangles].mean(axis=1) < 0.5, 1.0, ratio)
            field = self.simulate(between_ends(surface, material={"diffusivity": rates})).field()
            self.assert_close(field[: x.size][x == 0.5], ratio / (1 + ratio), 1e-6)


class Runs(RunsTest):
    def test_marked_vertices_are_held_as_they_are_when_the_mesh_is_refined(self):
        surface = sh.Surface(*grid(8, 2, 0.08, 0.02), "m")
        x = surface.points[:, 0]
        held = {"type": "fixed", "region": "base", "temperature": 1}
        air = {"type": "convection", "region": "all", "h": 500, "ambient": 0}
        config = {"geometry": surface, "material": WALL, "time": {"steady": True}}
        # A fin of m = 100/m, from an edge and from a strip.
        for edge in (0, 0.02):
            result = sh.run(config | {"regions": {"base": x <= edge}, "conditions": [held, air]})
            self.assertGreater(result.summary["vertices"], 2 * x.size)
            beyond = np.maximum(result.surface.points[:, 0], edge)
            exact = np.cosh(100 * (0.08 - beyond)) / np.cosh(100 * (0.08 - edge))
            self.assert_close(result.field(), exact, 0.01)  # solver.mesh_tolerance

    def test_a_smooth_array_is_no_excuse_for_a_coarse_mesh(self):
        from scipy.special import iv, kv

        surface = sh.Surface(*grid(8, 2, 0.08, 0.02), "m")
        x = surface.points[:, 0]
        slope, base, tip = 0.025, 0.003, 0.001
        held = {"name": "base", "type": "fixed", "region": "base", "temperature": 1}
        air = {"type": "convection", "region": "all", "h": 1000, "ambient": 0}
        result = sh.run(
            {
                "geometry": surface,
                "material": WALL | {"thickness": base - slope * x},
                "regions": {"base": x == 0},
                "conditions": [held, air],
                "time": {"steady": True},
            }
        )
        # A tapered fin, in Bessel functions.
        a, b = 2 * np.sqrt(1000 / 50 * np.array([base, tip])) / slope
        ratio = (iv(1, a) * kv(1, b) - kv(1, a) * iv(1, b)) / (
            iv(0, a) * kv(1, b) + kv(0, a) * iv(1, b)
        )
        exact = 0.02 * np.sqrt(1000 * 50 * base) * ratio
        self.assertAlmostEqual(result.history["power:base"][0] / exact, 1, delta=0.01)

    def test_marked_lines_are_edges(self):
        surface = square(10)
        x, y, _ = surface.points.T
        regions = {"side": x == 0, "middle": x == 0.5, "rim": x * y * (1 - x) * (1 - y) == 0}
        loads = [{"name": name, "type": "flux", "region": name, "flux": 1000} for name in regions]
        config = decay(surface, material=WALL, regions=regions, conditions=loads)
        history = sh.run(config, set={"time.end": 1e4}).history
        # 1,000 W/m^2 through a metre of a wall of 1 mm.
        self.assert_close([history[f"power:{name}"][-1] for name in regions], [1, 1, 4], 1e-12)

    def test_a_file_that_changes_between_runs_is_read_again(self):
        config = decay(square(8), initial={"temperature": {"file": "start.csv"}})
        for level in (1.0, 2.0):
            np.savetxt("start.csv", np.full(81, level))
            self.assert_close(sh.run(config).field(), level, 1e-12)

    def test_loads_tables_and_lists_as_arrays(self):
        surface = square(20)
        x = surface.points[:, 0]
        result = sh.run(
            {
                "temperature_unit": "C",
                "geometry": {"surface": surface, "refine": False},
                "material": WALL | {"thickness": {"value": np.full(x.size, 2), "unit": "mm"}},
                "initial": {"temperature": np.zeros(x.size, dtype=np.float32)},
                "conditions": [
                    {"type": "flux", "region": "all", "flux": 1000 * np.ones(800)},
                    {"type": "power", "region": "all", "power": {"table": np.eye(2)[::-1] * 10}},
                ],
                "probes": [{"name": "middle", "point": surface.points[220]}],
                "time": {"times": np.linspace(5, 10, 2)},
                "measured": {"column": "mean", "table": np.array([[10, 5.025 + 0.5]])},
            }
        )
        # 10 kJ and 50 J go into 2,000 J/K.
        self.assertAlmostEqual(result.history["probe:middle"][-1], 5.025, places=4)
        self.assertAlmostEqual(result.summary["misfit"], 0.5, places=4)

    def test_fibres_as_an_array(self):
        surface = square(30)
        for fibre, rate in (([1, 0, 0], 1), ([0, 1, 0], 0.25)):
            rates = {"along": 1, "across": 0.25, "direction": np.tile(fibre, (31 * 31, 1))}
            result = sh.run(decay(surface, material={"diffusivity": rates}))
            exact = np.exp(-(np.pi**2) * rate * 0.1) * mode(result.surface)
            self.assert_close(result.field(), exact, 5e-3)

    def test_images_give_the_geometry_values_and_regions(self):
        mask, centre = ellipsoid()
        labels = (mask * np.where(np.indices(mask.shape)[0] < 20, 1, 2)).astype(np.uint8)
        image = sh.Image(labels, spacing=(0.5, 0.8, 1))
        heights = sh.Image(np.indices(mask.shape)[2], spacing=(0.5, 0.8, 1))
        for geometry in ({"file": image, "labels": [1, 2]}, sh.Surface.from_mask(image, [1, 2])):
            result = sh.run(
                decay(
                    geometry,
                    material={"diffusivity": 1e-7},
                    initial={"temperature": heights},
                    regions={"half": {"image": image, "label": 1}},
                )
            )
            self.assert_close(result["temperature"][0], result.surface.points[:, 2], 0.05)
            share = result.summary["region_areas"]["half"] / result.summary["area"]
            self.assertAlmostEqual(share, 0.5, delta=0.01)
        self.assertAlmostEqual(result.history["mean"][0], centre[2], places=2)

    def test_resuming_goes_by_the_arrays_contents(self):
        surface = square(20)
        config = decay(surface, initial={"temperature": mode(surface)})
        sh.run(config, output="out")
        with self.refused("initial.temperature", "has changed"):
            sh.run(config, set={"initial.temperature": -mode(surface)}, output="out", resume=True)
        with self.refused("geometry.file", "has changed"):
            other = sh.Surface(2 * surface.points, surface.triangles, "m")
            sh.run(config | {"geometry": other}, output="out", resume=True)
        same = {"geometry": square(20), "time": {"end": 0.2, "frames": 8}}
        result = sh.run(config | same, output="out", resume=True)
        self.assert_close(result.history["time"], np.linspace(0, 0.2, 9), 1e-15)
        self.assert_close(result.field(), np.exp(-(np.pi**2) * 0.2) * mode(surface), 2e-3)

    def test_a_result_never_gives_a_later_runs_numbers(self):
        first = sh.run(decay(square(20)), output="out")
        sh.run(decay(square(20), material={"diffusivity": 2}), output="out")
        with self.refused("replaced by another run"):
            first["temperature"]
        with self.refused("overwrite=True"):
            sh.run(decay(square(20))).save("out")

    def test_faults_name_their_keys_in_pythons_words(self):
        surface = square(20)
        for changes, words in [
            ({"material.difusivity": 1}, "did you mean 'diffusivity'"),
            ({"material.diffusivity": np.ones(7)}, "7 rows"),
            ({"material.diffusivity": -np.ones(441)}, "material.diffusivity"),
            ({"initial.temperature": np.full(441, np.nan)}, "initial.temperature"),
            ({"initial.temperature": np.ones((441, 2))}, "table"),
            ({"initial.temperature": np.ones((3, 3, 3))}, "Image"),
            ({"initial.temperature": print}, "cannot hold"),
            ({"initial.temperature": surface}, "expected an array"),
            ({"regions.tip": np.arange(441)}, "not indices"),
            ({"time.end": float("inf")}, "time.end"),
            ({"time.end": np.ones(3)}, "set: time.end"),
            ({"geometry": sh.Surface(*grid(2, 2))}, "geometry.unit"),
        ]:
            with self.subTest(changes=list(changes)), self.refused(words):
                sh.run(decay(surface), set=changes)
        with self.refused("resume=True", "output="):
            sh.run(decay(surface), resume=True)
        with self.refused("a --check b.toml"):
            sh.run("a --check b.toml")


class RunsOnGpu(RunsTest):
    backend = "cuda"

    def setUp(self):
        super().setUp()
        self.require_gpu()


class Sweeps(PackageTest):
    def setUp(self):
        super().setUp()
        self.rates = np.array([0.5, 1, 2])
        self.config = decay(square(40), sweep={"material.diffusivity": self.rates})

    def test_the_table_has_each_cases_decay_in_memory_and_in_its_file(self):
        tables = [sh.sweep(self.config, keep_results=True), sh.sweep(self.config, output="study")]
        tables.append(sh.sweep(self.config, output="study", resume=True))
        with (self.folder / "study/sweep.csv").open() as file:
            rows = list(csv.DictReader(file))
        for table in tables:
            self.assertEqual(list(table), list(rows[0]))
            np.testing.assert_array_equal(table["material.diffusivity"], self.rates)
            np.testing.assert_array_equal(table["max"], [float(row["max"]) for row in rows])
            self.assert_close(table["max"], np.exp(-(np.pi**2) * 0.1 * self.rates), ELEMENTS)
            self.assertEqual(table.result("diffusivity=2").field().max(), table["max"][2])

    def test_surfaces_and_arrays_can_be_swept(self):
        ones = np.ones(441)
        lists = {"initial.temperature": [ones, 2 * ones], "geometry.file": [square(20), square(3)]}
        with self.assertWarnsRegex(sh.SurfheatWarning, "441 rows"):
            table = sh.sweep(decay(square(20), sweep=lists))
        self.assertEqual(table["status"].tolist(), ["complete", "failed"] * 2)
        self.assert_close(table["mean"], [1, np.nan, 2, np.nan], 1e-12)
        with self.refused("keep_results"):
            table.result(0)
        self.assertEqual(list(self.folder.iterdir()), [])


class Analysis(PackageTest):
    def setUp(self):
        super().setUp()
        self.surface = square(20, space="lps")
        self.result = sh.run(between_ends(self.surface), set={"output.fields": ["heat_flux"]})

    def test_samples_at_points_and_on_an_image(self):
        points = np.random.default_rng(0).random((5, 3)) * [1, 1, 0.01]
        self.assert_close(self.result.sample(points), points[:, 0], 1e-6)
        self.assert_close(self.result.sample(points, field="heat_flux"), [[-1, 0, 0]] * 5, 1e-5)
        affine = np.diag([-100.0, -200, 500, 1])  # In RAS millimetres.
        voxels = self.result.sample(like=nibabel.Nifti1Image(np.zeros((11, 6, 3)), affine))
        self.assert_close(voxels[:, 3, 0], np.linspace(0, 1, 11), 1e-6)
        self.assertTrue(np.isnan(voxels[:, :, 1:]).all())

    def test_comparing_and_describing(self):
        config = between_ends(square(30, space="lps"))
        sh.run(config, set={"conditions.1.temperature": 2}, output="twice")
        report = sh.compare(self.result, "twice")
        self.assertAlmostEqual(report["max"], 1, places=5)
        self.assertAlmostEqual(report["rms"], 3**-0.5, places=3)
        self.assertEqual(sh.info("twice"), json.loads(self.command("info", "twice", "--json")))
        self.assertAlmostEqual(sh.info(self.surface)["area"], 1)
        self.assertEqual(sh.info(self.result)["fields"], ["temperature", "heat_flux"])

    def test_exports(self):
        x = self.surface.points[:, 0]
        self.assert_close(self.result.to_pyvista().active_scalars, x, 1e-6)
        self.result.write("field.func.gii")
        self.assert_close(nibabel.load("field.func.gii").agg_data(), x, 1e-6)
        self.result.write("frame.vtp")
        self.assert_close(sh.Surface.read("frame.vtp").point_data["temperature"], x, 1e-6)

    def test_pictures_are_bright_where_the_field_is_high(self):
        look = {"view": "+z", "size": (400, 300), "colormap": "grey", "background": "transparent"}
        self.result.render("frame.png", **look)
        drawn = self.surface.render(values=self.surface.points[:, 0], **look)
        for file in ("frame.png", io.BytesIO(drawn._repr_png_())):
            row = np.asarray(PIL.Image.open(file))[150].astype(int)
            start = np.argmax(row[:, 3] == 255)
            self.assertGreater(row[start + 150, 0], row[start + 10, 0] + 100)
        for shown in (self.surface, self.result):
            self.assertEqual(PIL.Image.open(io.BytesIO(shown._repr_png_())).size, (640, 480))


class Solids(unittest.TestCase):
    def test_the_inside_survives_saving_and_pickling(self):
        corners = [(0, 0, 0), (9, 0, 0), (0, 9, 0), (0, 0, 9)]
        faces = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
        result = sh.run(
            {
                "geometry": sh.Surface(corners, faces, unit="mm"),
                "material": {"conductivity": 1, "density": 1000, "specific_heat": 1000},
                "initial": {"temperature": 1},
                "conditions": [{"type": "heating", "region": "all", "heating": 2e6}],
                "time": {"end": 3, "frames": 1},
            }
        )
        with tempfile.TemporaryDirectory() as folder:
            result.save(folder)
            for each in (result, sh.Result.read(folder), pickle.loads(pickle.dumps(result))):
                self.assertAlmostEqual(each.cell_volumes.sum(), 9**3 / 6, places=5)
                self.assertEqual(each.cell_points.shape, (len(each.cell_volumes), 3))
                np.testing.assert_allclose(each.volume_field(), 7, rtol=1e-4)
                np.testing.assert_allclose(each.sample([[1, 2, 3]]), 7, rtol=1e-4)
                self.assertTrue(each.render(slice="z=1", size=(200, 200)).startswith(b"\x89PNG"))


class Radiation(PackageTest):
    def test_a_corner_in_the_sun_from_arrays(self):
        points = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [0, 1, 1]]
        corner = sh.Surface(points, [[0, 1, 2], [0, 2, 3], [0, 3, 5], [0, 5, 4]], unit="m")
        sun = {"flux": 800, "direction": np.array([0, 0, 1]), "absorptivity": 1}
        config = {
            "temperature_unit": "K",
            "geometry": corner,
            "material": WALL,
            "regions": {"floor": np.arange(4) < 2, "wall": np.arange(4) >= 2},
            "conditions": [
                {
                    "type": "radiation",
                    "region": "all",
                    "side": "front",
                    "emissivity": 1,
                    "ambient": 0,
                },
                {"name": "sun", "type": "sunlight", "region": "all", "side": "front"} | sun,
            ],
            "time": {"steady": True},
            "solver": {"mesh_tolerance": 0.04},
            "output": {"fields": ["absorbed_sunlight"]},
        }
        self.assertAlmostEqual(sh.view_factors(config)["floor"]["wall"], 0.2000438, delta=6e-4)
        result = sh.run(config)
        self.assertAlmostEqual(result.history["power:sun"][0], 800, delta=0.8)
        self.assertAlmostEqual(result["absorbed_sunlight"].max(), 800, delta=8)


if __name__ == "__main__":
    unittest.main()
