"""Species, melts, controls and parameters in plans, results, pictures and resumed runs."""

import csv
import json
import signal
import subprocess
import unittest
from xml.etree import ElementTree

import h5py
import nibabel
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from stopping import StoppingTest
from support import ProgramTest, Result, diffusion
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

GEOMETRY = '[geometry]\nfile = "strip.off"\nunit = "m"\nrefine = false\n'

# The first decays into the second, which stays put. Both are named like other things in a result.
CHAIN = f"""temperature_unit = "C"
{GEOMETRY}
[parameters]
k = {{ value = 60, unit = "1/min" }}
[[species]]
name = "time_x"
diffusivity = 0.04
initial = "1 + cos(pi*x)"
rate = "-k*time_x"
[[species]]
name = "heat"
diffusivity = 0
rate = "k*(time_x - 2*heat)"
thresholds = [0.3, {{ back_to = 0.3 }}, 9]
[time]
end = 2
frames = 4
[output]
fields = ["heat.peak", "heat.peak_time"]
"""
WARM = ["material.diffusivity=0.01", "initial.temperature=20 + x"]
PROBE = 'probes=[{name="end", point=[0, 0.05, 0]}]'

# The strip's 40 cells slow the mode by (pi h)^2 / 12, and by up to thrice that at its corners,
# which is 1.5e-3 of a decay of 0.4 t. The tolerance in time adds 2e-4.
CHAIN_ERROR = 1e-3

# It warms at 1 K/s while the heater is on, and cools as fast while that is off.
THERMOSTAT = f"""{GEOMETRY}
[material]
diffusivity = 1
[initial]
temperature = 6
[[controls]]
name = "heater"
sensor = "mean"
on_below = 5
off_above = 8
[[conditions]]
type = "rate"
region = "all"
rate = "2*heater - 1"
[time]
end = 9
frames = 2
"""

# 10 K/s, and the latent heat takes 2 s more. It melts from 1 s to 4 s, and the flux turns at 3 s.
MELT = f"""temperature_unit = "C"
{GEOMETRY}
[material]
conductivity = 1
density = 1000
specific_heat = 1000
thickness = 0.001
latent_heat = {{ value = 2e4, solidus = 10, liquidus = 20 }}
[initial]
temperature = 0
[[conditions]]
type = "flux"
region = "all"
flux = {{ table = [[0, 1e4], [3, -1e4]], interpolation = "step" }}
[time]
end = 6
frames = 6
[output]
fields = ["peak_melt_fraction"]
thresholds = [{{ back_to = 5 }}]
"""


def chain(times, x, k=1):
    """Both species, as times by places."""
    t, mode, fall = np.reshape(times, (-1, 1)), np.cos(np.pi * np.asarray(x)), k + 0.04 * np.pi**2
    first = np.exp(-k * t) + mode * np.exp(-fall * t)
    second = k * mode * (np.exp(-fall * t) - np.exp(-2 * k * t)) / (2 * k - fall)
    return first, second + np.exp(-k * t) - np.exp(-2 * k * t)


class StripTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.x = self.write_plate("strip.off", 1, 0.1, 40, 4)[:, 0]

    def plan(self, config, *settings):
        self.write("case.toml", config)
        overrides = [word for setting in settings for word in ("--set", setting)]
        done = self.succeed("run", "case.toml", "--check", *overrides)
        return done.stdout + done.stderr

    def picture(self, name):
        with Image.open(self.folder / name) as image:
            return np.array(image.convert("RGB"), dtype=int)

    def plots(self):
        """The words in each plot of history.svg."""
        root = ElementTree.parse(self.folder / "out/history.svg").getroot()
        plots = root.findall("{*}g/{*}svg") or [root]
        self.assertEqual(sum(int(plot.get("height")) for plot in plots), int(root.get("height")))
        return [{text.text for text in plot.findall("{*}text")} for plot in plots]


class SpeciesPlans(StripTest):
    def test_species_alone_have_no_material(self):
        plan = self.plan(
            CHAIN, 'conditions=[{type="fixed", region="boundary", species="heat", value=1}]'
        )
        for line in (
            "constants k = 1\n",
            "species   time_x: diffusivity 0.04 m^2/s, diffusion length 0.2828 m\n",
            "species   heat: stays put\n",
            "condition 0: fixed for heat on boundary\n",
            "time      5 frames to 2 s\n",
        ):
            self.assertIn(line, plan)
        self.assertNotIn("material", plan)

    def test_a_first_species_that_stays_put_shows_no_diffusivity(self):
        self.assertNotIn("diffus", self.plan(CHAIN, "species.0.diffusivity=0"))

    def test_the_material_is_the_temperatures(self):
        plan = self.plan(CHAIN, *WARM, "species.0.diffusivity=1 + heat")
        self.assertIn("material  diffusivity 0.01 m^2/s\n", plan)
        self.assertIn("species   time_x: a diffusivity that varies\n", plan)

    def test_controls_and_melts(self):
        self.assertIn("on when mean falls to 5, and off when it rises to 8", self.plan(THERMOSTAT))
        self.assertIn("melting   all: at 10 to 20\n", self.plan(MELT))


class SpeciesResults(StripTest):
    def test_every_format_has_each_species(self):
        result = self.simulate(CHAIN, 'output.formats=["vtkhdf", "xdmf", "pvd"]')
        for name, exact in zip(("time_x", "heat"), chain(result.times, self.x), strict=True):
            assert_allclose(result.field(name), exact, rtol=0, atol=CHAIN_ERROR)
        fields = ["time_x", "heat", "heat.peak", "heat.peak_time", "heat.time_to:0.3"]
        fields += ["heat.time_back_to:0.3", "heat.time_to:9"]
        self.assertEqual(self.info("out")["fields"], fields)

        reader = vtkXMLPolyDataReader()
        reader.SetFileName(str(self.folder / "out/result_frames/frame_000004.vtp"))
        reader.Update()
        grid = ElementTree.parse(self.folder / "out/result.xdmf").findall("Domain/Grid/Grid")[-1]
        with h5py.File(self.folder / "out/result.vtkhdf") as file:
            for i, name in enumerate(fields):
                array, entry = reader.GetOutput().GetPointData().GetArray(i), grid[3 + i]
                self.assertEqual((array.GetName(), entry.get("Name")), (name, name))
                assert_array_equal(vtk_to_numpy(array), result.field(name)[-1])
                assert_array_equal(file[entry[0].text.split(":", 1)[1]], result.field(name)[-1])

    def test_the_summary_has_each_species_peak_and_thresholds(self):
        summary = self.simulate(CHAIN).summary
        self.assertFalse({"peak", "thresholds", "controls"} & summary.keys())
        self.assertEqual(summary["species"]["time_x"], {})
        peak, thresholds = (summary["species"]["heat"][key] for key in ("peak", "thresholds"))
        self.assertAlmostEqual(
            peak["value"], chain(np.arange(0, 2, 1e-3), 0)[1].max(), delta=CHAIN_ERROR
        )
        self.assertEqual(peak["point"][0], 0)
        for name in ("heat.time_to:0.3", "heat.time_back_to:0.3"):
            event = thresholds[name]
            found = chain(event["time"], event["point"][0])[1].item()
            self.assertAlmostEqual(found, event["value"], delta=CHAIN_ERROR)
        never = {"value": 9, "time": None, "vertex": None, "point": None}
        self.assertEqual(thresholds["heat.time_to:9"], never)

    def test_the_summary_has_a_controls_switches(self):
        for start, switches, seconds_on in ((6, [1, 4, 7], 5), (4, [4, 7], 6)):
            result = self.simulate(THERMOSTAT, f"initial.temperature={start}")
            heater = result.summary["controls"]["heater"]
            self.assertEqual(heater["starts_on"], start < 5)
            # A switch is found to 1e-5 of the gap, which takes 3 s, and later ones inherit that.
            assert_allclose(heater["switches"], switches, rtol=0, atol=2e-4)
            self.assertAlmostEqual(heater["share_on"], seconds_on / 9, delta=1e-4)

    def test_a_melt_has_its_fields_and_its_plot(self):
        result = self.simulate(MELT)
        share = np.array([0, 0, 1, 2, 1, 0, 0]) / 3
        assert_allclose(result.history["melt_fraction"], share, atol=1e-6)
        assert_allclose(result.field("peak_melt_fraction")[-1], 2 / 3, atol=1e-6)
        # The tolerance allows 0.02 K, at 10 K/s.
        self.assertAlmostEqual(
            result.summary["thresholds"]["time_back_to:5"]["time"], 5.5, delta=2e-3
        )
        heat, melt = self.plots()
        self.assertIn("Temperature (°C)", heat)
        self.assertIn("Melt fraction", melt)

    def test_a_run_replaces_its_own_result_but_no_other_history(self):
        self.simulate(CHAIN)
        self.simulate(CHAIN, "species.0.diffusivity=1")
        self.write("out/history.csv", "time,a.min,b.max,a.mean,a.energy\n")
        self.refuse(["run", "case.toml", "-o", "out"], "history.csv", "in the way")

    def test_a_run_starts_from_an_earlier_ones_species(self):
        first = self.simulate(CHAIN, output="first")
        starts = [f'species.{i}.initial={{array="{n}"}}' for i, n in enumerate(("time_x", "heat"))]
        later = self.simulate(CHAIN, "geometry.file=first/result.vtkhdf", *starts)
        assert_array_equal(later.arrays["input_heat"], first.field("heat")[-1])
        exact = chain(2 + later.times, self.x)[1]
        assert_allclose(later.field("heat"), exact, rtol=0, atol=CHAIN_ERROR)

    def test_samples_and_columns_are_of_the_first_species_by_default(self):
        result = self.simulate(CHAIN)
        self.write("points.csv", "x,y,z\n0.25,0.05,0\n")
        for options, name in (((), "time_x"), (("--field", "heat.peak"), "heat.peak")):
            self.succeed("sample", "out", "at.csv", "--points", "points.csv", *options)
            with (self.folder / "at.csv").open(newline="") as file:
                found = float(next(csv.DictReader(file))[name])
            self.assertAlmostEqual(found, result.field(name)[-1, 2 * 41 + 10])
            self.succeed("convert", "out", "all.func.gii", *options)
            columns = nibabel.load(self.folder / "all.func.gii").darrays
            self.assertEqual(columns[-1].meta["Name"], f"{name} at 2 s")
            assert_array_equal([each.data for each in columns], result.field(name).astype("f4"))
        self.refuse(["render", "out", "a.png", "--field", "temperature"], "time_x, heat")

    def test_a_species_in_a_solid_is_linear_between_its_cells(self):
        self.write_mask("cube.nrrd", np.pad(np.ones((6, 6, 6)), 1), np.eye(3), [0, 0, 0])
        geometry = 'geometry={file="cube.nrrd", unit="m", model="solid", refine=false}'
        result = self.simulate(CHAIN, geometry, "species.0.initial=x")
        with h5py.File(self.folder / "out/volume.vtkhdf") as file:
            second = file["VTKHDF/CellData/heat"][()].reshape(5, -1)
        # Diffusion keeps the amounts, and x is 3.5 on average. The tolerance is 1e-4 of 6.
        exact = 3.5 * (np.exp(-result.times) - np.exp(-2 * result.times))
        assert_allclose(second.mean(axis=1), exact, rtol=0, atol=6e-4)
        self.write("points.csv", "x,y,z\n3.3,3.2,3.9\n")
        self.succeed("sample", "out", "at.csv", "--points", "points.csv", "--time", "0")
        with (self.folder / "at.csv").open(newline="") as file:
            self.assertAlmostEqual(float(next(csv.DictReader(file))["time_x"]), 3.3, delta=1e-4)
        self.succeed("render", "out", "a.png", "--slice", "z", "--field", "heat", "--size", "99x99")


class SpeciesComparisons(StripTest):
    def compare(self, *options):
        return json.loads(self.succeed("compare", "a", "b", "--json", *options).stdout)

    def test_the_first_species_is_the_default(self):
        a = self.simulate(CHAIN, output="a")
        b = self.simulate(CHAIN, "parameters.k=2", output="b")
        report = self.compare("--output", "gap")
        self.assertEqual((report["field"], report["temperature_unit"]), ("time_x", None))
        self.assertEqual(report["max"], np.abs(a.field("time_x") - b.field("time_x")).max())
        self.succeed("render", "gap", "gap.png", "--size", "99x99")

    def test_only_the_temperature_has_degrees(self):
        self.simulate(CHAIN, *WARM, output="a")
        self.simulate(CHAIN, *WARM, "temperature_unit=K", output="b")
        self.assertAlmostEqual(self.compare()["max"], 273.15)
        for name in ("time_x", "heat.peak", "heat.time_to:0.3"):
            self.assertEqual(self.compare("--field", name)["max"], 0)

    def test_a_named_unit_is_that_of_the_first_species(self):
        config = CHAIN.replace('temperature_unit = "C"', "")
        self.simulate(config, "output.unit=mM", output="a")
        self.simulate(config, "output.unit=nM", output="b")
        self.refuse(["compare", "a", "b"], "mM", "nM")
        self.assertEqual(self.compare("--field", "heat")["max"], 0)


class SpeciesPictures(StripTest):
    def test_a_species_is_drawn_as_a_lone_field_of_its_name_is(self):
        # So briefly that both keep the field that they start with.
        plain = diffusion("strip.off", "1 + cos(pi*x)", 1e-9, 'unit = "m"\nrefine = false')
        self.simulate(plain, "output.name=time_x", output="plain")
        self.simulate(CHAIN, "time.end=1e-9", output="alone")
        self.simulate(CHAIN, "time.end=1e-9", *WARM, output="both")
        assert_allclose(*(self.picture(f"{f}/preview.png") for f in ("alone", "plain")), atol=2)
        for folder, *options in (["plain"], ["alone"], ["both", "--field", "time_x"]):
            self.succeed("render", folder, f"{folder}.png", "--size", "400x300", *options)
            assert_allclose(self.picture(f"{folder}.png"), self.picture("plain.png"), atol=2)

    def test_each_field_has_its_own_plot(self):
        self.simulate(CHAIN, "output.name=Donor")
        first, second = self.plots()
        self.assertLess({"Donor", "time_x.mean", "time_x.min", "time_x.max"}, first)
        self.assertLess({"heat", "heat.mean"}, second)
        self.assertNotIn("°", (self.folder / "out/history.svg").read_text())

        self.simulate(CHAIN, *WARM, PROBE)
        names = [{word for word in plot if "probe" in word or "°" in word} for plot in self.plots()]
        wanted = [{"Temperature (°C)", "probe:end"}, {"time_x.probe:end"}, {"heat.probe:end"}]
        self.assertEqual(names, wanted)


class ResumedModels(StoppingTest):
    """A thermostat melts a strip, in which a species reacts by the temperature."""

    MODEL = (
        "geometry.refine=false",
        "parameters={k=0.01, watts=40}",
        'material.specific_heat={table=[[0, 800], [100, 1100]], of="T"}',
        "material.latent_heat={value=2e4, solidus=30, liquidus=35}",
        'species=[{name="u", diffusivity=1e-5, initial="random(3)", rate="-k*T*u"},'
        '{name="v", diffusivity=0, rate="k*T*u", thresholds=[0.2]}]',
        'controls=[{name="on", sensor="mean:right", on_below=36, off_above=38}]',
        'conditions=[{type="power", region="right", power="watts*on"},'
        '{type="convection", region="all", h=400, ambient=20}]',
        'output.fields=["peak_melt_fraction", "u.peak"]',
        "output.thresholds=[{back_to=37}]",
    )

    def test_interruptions_change_no_bit(self):
        for method in ("rkc", "implicit"):
            settings = [*self.MODEL, f"solver.method={method}", "time.frames=20"]
            self.succeed(*self.command(*settings, output=method))
            unbroken = Result(self.folder / method)
            self.assertGreater(len(unbroken.summary["controls"]["on"]["switches"]), 4)
            command = [*self.command(*settings, output=f"{method}2"), "--resume"]
            for _ in range(3):
                run = self.start(command)
                next((line for line in run.stderr if "%" in line), None)
                try:
                    run.wait(unbroken.summary["seconds"]["step"] / 5)
                except subprocess.TimeoutExpired:
                    run.send_signal(signal.SIGINT)
                run.communicate()
                self.assertIn(run.returncode, (0, 130))
            self.succeed(*command)
            self.assert_same_answer(Result(self.folder / f"{method}2"), unbroken)

    def test_a_changed_model_is_refused(self):
        self.resume(*self.MODEL, "time.end=1")
        for setting in (
            "parameters.k=0.02",
            "species.1.rate=u",
            "controls.0.off_above=39",
            "material.latent_heat.solidus=31",
        ):
            command = [*self.command(*self.MODEL, "time.end=2", setting), "--resume"]
            self.refuse(command, setting.split("=")[0], "has changed")


class ExtendedModels(StripTest):
    def extend(self, end):
        self.succeed("run", "case.toml", "-o", "out", "--resume", "--set", f"time.end={end}")
        return Result(self.folder / "out")

    def test_species_alone(self):
        earlier = self.simulate(CHAIN, "time.end=1")
        result = self.extend(2)
        assert_array_equal(result.field("heat")[:5], earlier.field("heat"))
        exact = chain(result.times, self.x)[1]
        assert_allclose(result.field("heat"), exact, rtol=0, atol=CHAIN_ERROR)
        self.assertEqual(*(each.summary["species"]["heat"]["peak"] for each in (result, earlier)))

    def test_a_control_keeps_its_state_and_its_switches(self):
        self.simulate(THERMOSTAT, "time.end=3")
        heater = self.extend(9).summary["controls"]["heater"]
        # As in SpeciesResults.
        assert_allclose(heater["switches"], [1, 4, 7], rtol=0, atol=2e-4)
        self.assertAlmostEqual(heater["share_on"], 5 / 9, delta=1e-4)

    def test_a_melt_goes_on_from_its_middle(self):
        self.simulate(MELT, "time.end=2", "time.frames=6")
        result = self.extend(6)
        share = np.clip(2 - abs(result.times - 3), 0, None) / 3
        assert_allclose(result.history["melt_fraction"], share, atol=1e-6)


if __name__ == "__main__":
    unittest.main()
