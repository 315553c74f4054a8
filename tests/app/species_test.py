"""Species against closed forms, and against matrix exponentials and Runge-Kutta in NumPy."""

import unittest

import numpy as np
from models import ModelTest, species
from references import exponential, finite_elements, runge_kutta, second_difference

METHODS = ("solver.method=rkc", "solver.method=implicit")
# The default tolerance in time, of a span of 1.
TOLERANCE = 1e-4
STEEL = {"conductivity": 50, "density": 8000, "specific_heat": 500, "thickness": 1e-3}


class Reactions(ModelTest):
    """The cases of the literature, by default, to the 1% of the mesh's tolerance."""

    def test_nagumos_front_keeps_its_speed(self):
        front = species("u", 1, "1/(1 + exp((x - 15)/sqrt(2)))", "u*(1 - u)*(u - 0.25)")
        result = self.solve(geometry=self.strip(60, 60), species=[front], time={"end": 60})
        amount = result.history["u.energy"]
        self.assertAlmostEqual((amount[-1] - amount[0]) / 60 / 0.353553, 1, delta=0.01)

    def test_fishers_front_keeps_its_shape_also_as_two_species(self):
        shape = "(1 + exp((x - 25)/sqrt(6)))^-2"
        alone = [species("u", 1, shape, "u*(1 - u)")]
        paired = [species("u", 1, shape, "u*v"), species("v", 1, f"1 - {shape}", "-u*v")]
        for fields in (alone, paired):
            result = self.solve(geometry=self.strip(80, 80), species=fields, time={"end": 10})
            exact = (1 + np.exp((result.points[:, 0] - 25 - 20.41241) / 6**0.5)) ** -2
            self.assert_near(result.field("u")[-1], exact, 0.01)

    def test_turings_mode_grows_and_the_next_decays(self):
        for harmonic, rate in (("x*y", 1.124784), ("x*y*z", -1.186828)):
            fields = [
                species("u", 1, f"1 + 1e-5*{harmonic}", "20*(0.1 - u + u^2*v)"),
                species("v", 10, 0.9, "20*(0.9 - u^2*v)"),
            ]
            result = self.solve(geometry=self.ball(5), species=fields, time={"end": 2, "frames": 2})
            x, y, z = result.points.T
            mode = x * y * (z if "z" in harmonic else 1) * result.arrays["vertex_area"]
            heights = (result.field("u") - 1) @ mode
            self.assertAlmostEqual(np.log(heights[2] / heights[1]) / rate, 1, delta=0.01)

    def test_a_steady_gradient_is_a_hyperbolic_cosine(self):
        fields = [species("m", 1, 0, "-9*m - 50*m + 5*b"), species("b", 0, 0, "50*m - 5*b")]
        result = self.solve(
            geometry=self.strip(1, width=0.1),
            species=fields,
            regions={"source": {"boundary": "x < 1e-9"}},
            conditions=[{"type": "fixed", "region": "source", "species": "m", "value": 1}],
            time={"steady": True},
        )
        exact = np.cosh(3 * (1 - result.points[:, 0])) / np.cosh(3)
        self.assert_near(result.field("m")[0], exact, 0.01)
        self.assert_near(result.field("b")[0], 10 * exact, 0.1)
        self.assertAlmostEqual(result.history["m.power:0"][0] / (0.3 * np.tanh(3)), 1, delta=0.01)


class Kinetics(ModelTest):
    """The error in time, on a mesh that the reference shares."""

    def test_binding_on_a_sphere_is_its_matrix_exponential_however_fast(self):
        geometry = self.ball(2, refine=False)
        for speed, methods in ((3, METHODS), (1e6, ("solver.method=auto",))):
            for bound in (0, 0.2):
                fields = [
                    species("f", 1, "1 + z + x*y", "k*(b/2 - f)"),
                    species("b", bound, 0, "k*(f - b/2)"),
                ]
                for method in methods:
                    with self.subTest(speed=speed, bound=bound, method=method):
                        result = self.solve(
                            method,
                            geometry=geometry,
                            parameters={"k": speed},
                            species=fields,
                            time={"end": 1, "frames": 4},
                        )
                        self.check_binding(result, speed, bound)

    def check_binding(self, result, speed, bound):
        area = result.arrays["vertex_area"]
        operator = -finite_elements(result.points, result.triangles, 1)
        rates = np.kron(np.diag([1, bound]), operator)
        rates += speed * np.kron([[-1, 0.5], [1, -0.5]], np.eye(len(area)))
        step = exponential(rates / 4)
        found = np.c_[result.field("f"), result.field("b")]
        exact = found[0]
        for frame in found[1:]:
            exact = step @ exact
            self.assert_near(frame, exact, TOLERANCE * np.ptp(result.field("f")))
        amount = found @ np.r_[area, area]
        # A fast rate's own rounding is magnified by its speed.
        self.assert_near(amount / amount[0], 1, 1e-13 * speed)
        self.assertLess(result.summary["steps"], 400)

    def test_robertsons_kinetics_reach_the_published_values(self):
        fields = [
            species("a", 1e-3, 1, "-0.04*a + 1e4*b*c"),
            species("b", 0, 0, "0.04*a - 1e4*b*c - 3e7*b^2"),
            species("c", 1, 0, "3e7*b^2"),
        ]
        time = {"times": [40, 4e4]}
        history = self.solve(geometry=self.strip(1, 4), species=fields, time=time).history
        # Hindmarsh's, in the manual of LSODE. Each has the tolerance of its own span.
        self.assert_near(history["a.mean"][1:], [0.7158271, 0.03898338], TOLERANCE)
        self.assert_near(history["b.mean"][1:], [9.185535e-6, 1.621768e-7], 3.7e-5 * TOLERANCE)
        self.assert_near(sum(history[f"{name}.mean"] for name in "abc"), 1, 1e-9)

    def test_a_chain_of_sixteen_is_poissons_distribution_in_any_unit(self):
        fields = [species("s0", 1, 1e-9, "-s0")]
        fields += [species(f"s{i}", i % 2, 0, f"s{i - 1} - s{i}") for i in range(1, 16)]
        result = self.solve(geometry=self.strip(1, 2), species=fields, time={"end": 20})
        exact = 1e-9 * np.exp(-result.times)
        for i in range(16):
            self.assert_near(result.history[f"s{i}.mean"], exact, TOLERANCE * exact.max())
            exact = exact * result.times / (i + 1)

    def test_an_oscillator_keeps_its_phase(self):
        fields = [species("u", 0, 1, "1 - 4*u + u^2*v"), species("v", 1, 1, "3*u - u^2*v")]

        def slope(_, state):
            u, v = state
            return np.array([1 - 4 * u + u * u * v, 3 * u - u * u * v])

        for method in METHODS:
            result = self.solve(method, geometry=self.strip(1), species=fields, time={"end": 30})
            exact = runge_kutta(slope, np.ones(2), result.times, 200)[:, 0]
            self.assert_near(result.history["u.mean"], exact, TOLERANCE * np.ptp(exact))

    def test_a_front_into_empty_ground_keeps_its_pace(self):
        fields = [species("i", 1, "x < 2.1", "i*(s - 0.2)"), species("s", 0, 1, "-i*s")]

        def slope(_, state):
            i, s = state
            return np.array([second_difference(i, 0.5) + i * (s - 0.2), -i * s])

        for method, end in zip(METHODS, (40, 12), strict=True):
            time = {"end": end, "frames": 4}
            result = self.solve(
                method, geometry=self.tube(2.5 * end, 5 * end), species=fields, time=time
            )
            found = np.stack([result.field(name)[:, ::3] for name in "is"], axis=1)
            self.assert_near(found, runge_kutta(slope, found[0], result.times, 1000), TOLERANCE)

    def test_a_gate_switches_at_its_own_time_at_each_place_within_long_steps(self):
        # v goes up and down again, and passes 0.5 only where x > 0.5.
        wave = [species("v", 0, 0, "x*cos(t)"), species("open", 0, 0, "0.5 < v ? 1 : 0")]
        decay = species("g", 0, 1, "-(v >= 0.5)*g")
        for fields in ([*wave, decay], [decay, *wave]):
            time = {"end": 3, "frames": 1}
            result = self.solve(geometry=self.tube(1.01, 200), species=fields, time=time)
            x = result.points[:, 0]
            duration = np.pi - 2 * np.arcsin(np.minimum(0.5 / np.maximum(x, 0.1), 1))
            # Where v only just gets there, its own error moves the times far.
            clear = np.abs(x - 0.5) > 0.05
            self.assert_near(result.field("open")[-1, clear], duration[clear], 2.1 * TOLERANCE)
            self.assert_near(result.field("g")[-1, clear], np.exp(-duration[clear]), TOLERANCE)
            self.assertLess(result.summary["steps"], 400)
            self.assertLess(result.summary["energy_balance_error"], 1e-12)

    def test_a_jump_that_two_rates_share_conserves_their_sum(self):
        for diffusivity in (0, 1e-3):
            fields = [
                species("a", diffusivity, "x", "-(b < 0.2 ? 1 : 2)*a"),
                species("b", 0, 0, "(b < 0.2 ? 1 : 2)*a"),
            ]
            history = self.solve(
                geometry=self.tube(1, 10), species=fields, time={"end": 0.5}
            ).history
            self.assert_near(history["a.mean"] + history["b.mean"], 0.5, 1e-12)

    def test_a_rate_that_ends_at_a_level_leaves_the_species_there(self):
        fields = [species("c", 0, "x/2", "(c < 1)*(2 - c)"), species("u", 1, 1)]
        result = self.solve(geometry=self.tube(1, 20), species=fields, time={"end": 100})
        self.assert_near(result.field("c")[-1], 1, TOLERANCE)
        self.assertLess(result.summary["steps"], 1000)

    def test_a_root_of_a_trace_is_no_fault(self):
        fields = [species("u", 1, "exp(-x^2)", "-u^1.5"), species("v", 0, 0, "u*sqrt(u)")]
        history = self.solve(geometry=self.tube(60, 240), species=fields, time={"end": 5}).history
        self.assert_near((history["u.mean"] + history["v.mean"]) / history["u.mean"][0], 1, 1e-12)

    def test_amounts_are_conserved_across_outlines_fibres_and_varying_rates(self):
        fibres = {"along": 1, "across": 0.1, "direction": ["-y", "x", 0.3]}
        slow = [{"region": "cap", "diffusivity": 0.01, "initial": 2}]
        fields = [
            species("a", fibres, "1 + x", "-(1 + exp(z))*a*b"),
            species("b", "0.2*(1 + a)", 1, "-exp(z)*a*b", regions=slow),
            species("c", 0, 0, "exp(z)*a*b"),
            species("d", 0.5, 0, "a*b"),
        ]
        for method in METHODS:
            history = self.solve(
                method,
                geometry=self.ball(3, refine=False),
                regions={"cap": {"where": "z + 0.3*x > 0.4"}},
                species=fields,
                time={"end": 1, "frames": 2},
            ).history
            for names in ("acd", "bc"):
                amount = sum(history[f"{name}.energy"] for name in names)
                self.assert_near(amount / amount[0], 1, 1e-12)
            self.assertGreater(history["c.energy"][-1], 1)


class Coupling(ModelTest):
    def test_a_reaction_heats_the_wall_that_speeds_it(self):
        heating = {"type": "heating", "region": "all", "heating": "4e8*rate"}
        for heat in (500, {"table": [[300, 500], [400, 700]], "of": "T"}):
            for method in METHODS:
                result = self.solve(
                    method,
                    temperature_unit="K",
                    geometry=self.strip(1),
                    parameters={"rate": "1e4*exp(-4000/T)*(1 - cure)"},
                    material=STEEL | {"specific_heat": heat},
                    initial={"temperature": 300},
                    species=[species("cure", 0, 0, "rate")],
                    conditions=[heating],
                    time={"end": 40, "frames": 8},
                )

                def temperature(cure, is_constant=heat == 500):
                    joules = 5e4 * cure
                    return 300 + (joules / 500 if is_constant else np.sqrt(250**2 + joules) - 250)

                exact = runge_kutta(
                    lambda _, cure: 1e4 * np.exp(-4000 / temperature(cure)) * (1 - cure),
                    np.zeros(1),
                    result.times,
                    500,
                )[:, 0]
                self.assert_near(result.history["cure.mean"], exact, TOLERANCE)
                self.assert_near(result.history["mean"], temperature(exact), 100 * TOLERANCE)

    def test_a_diffusivity_follows_the_temperature(self):
        result = self.solve(
            geometry=self.strip(1, width=0.1),
            material={"diffusivity": 1},
            initial={"temperature": 1},
            species=[species("c", "0.01*T^2", "cos(pi*x)")],
            conditions=[{"type": "rate", "region": "all", "rate": 1}],
            time={"end": 2},
        )
        exact = np.cos(np.pi * result.points[:, 0]) * np.exp(-(np.pi**2) * 0.01 * 26 / 3)
        self.assert_near(result.field("c")[-1], exact, 0.02)

    def test_a_solid_takes_up_what_binds_in_it(self):
        fields = [species("f", 1, 0, "-4*f"), species("b", 0, 0, "4*f"), species("w", 2, 1)]
        bath = {"type": "fixed", "region": "all", "species": "f", "value": 1}
        for count in (2, 3):
            result = self.solve(
                geometry=self.ball(4, model="solid"),
                species=fields[:count],
                conditions=[bath],
                probes=[{"name": "centre", "point": [0, 0, 0]}],
                time={"steady": False, "times": [1.5]},
            )
            history = result.history
            # Thiele's modulus is 2.
            self.assertAlmostEqual(history["f.probe:centre"][-1], 2 / np.sinh(2), delta=0.01)
            uptake = 4 * np.pi * (2 / np.tanh(2) - 1)
            self.assertAlmostEqual(history["f.power:0"][-1] / uptake, 1, delta=0.01)
            held = history["f.energy"] + history["b.energy"]
            self.assertAlmostEqual(np.ptp(held) / result.summary["energy_in"]["0"], 1, delta=1e-9)

    def test_a_spot_that_stays_put_keeps_its_value_and_its_amount(self):
        spot = [{"region": "spot", "initial": 1}]
        history = self.solve(
            geometry=self.strip(1),
            regions={"spot": {"sphere": {"center": [0.4, 0.5, 0], "radius": 0.1}}},
            species=[species("b", 0, regions=spot)],
            time={"end": 1, "frames": 1},
        ).history
        self.assert_near(history["b.mean:spot"], 1, 1e-12)
        self.assert_near(history["b.energy"] / (0.01 * np.pi), 1, 0.01)

    def test_each_field_has_its_own_thresholds_and_peak(self):
        fields = [
            species("a", 0, 1, "-a", thresholds=[{"below": 0.5}]),
            species("b", 1, 0, "1e-6*a - b", thresholds=[{"back_to": 2e-6 * np.exp(-2)}]),
        ]
        output = {"fields": ["b.peak", "b.peak_time"]}
        time = {"end": 5, "frames": 1}
        result = self.solve(geometry=self.strip(1), species=fields, time=time, output=output)
        back = next(name for name in result.arrays if name.startswith("b.time_back_to:"))
        # Peaks are right to ten tolerances, and times to that over the slope.
        self.assert_near(result.field("a.time_down_to:0.5")[-1], np.log(2), 2e-3)
        self.assert_near(result.field("b.peak")[-1], 1e-6 / np.e, 4e-10)
        self.assert_near(result.field(back)[-1], 2, 3e-3)


class SpeciesRefusals(ModelTest):
    def test_each_names_its_key_and_cause(self):
        good = {"geometry": self.strip(1), "species": [species("u", 1)], "time": {"end": 1}}
        held = {"type": "fixed", "region": "all"}
        nowhere = {"regions": {"far": {"where": "x > 5"}}}
        for change, *words in (
            ({"species": [species("u", 1, rate="T")]}, "species.0.rate", "'T' makes no sense"),
            ({"species": [species("u", 1, rate="u*w")]}, "species.0.rate", "unknown name 'w'"),
            ({"species": [species("u", 1, initial="u")]}, "species.0.initial", "a species"),
            ({"species": [species("u", -1)]}, "species.0.diffusivity", "0 or more"),
            ({"species": [species("u", 1, -1, "log(u)")]}, "species.0.rate", "where u = -1"),
            ({"species": [species("x", 1)]}, "species.0.name", "choose another"),
            ({"species": [species("Ca2+", 1)]}, "species.0.name", "letters"),
            ({"species": [species("u", 1)] * 2}, "species.1.name", "already"),
            ({"species": [species(f"u{i}", 1) for i in range(17)]}, "16 species"),
            ({"conditions": [held | {"value": 1}]}, "conditions.0.species", "no temperature"),
            ({"conditions": [held | {"species": "v", "value": 1}]}, "conditions.0.species", '"u"'),
            ({"conditions": [held | {"species": "u", "temperature": 1}]}, "its keys are", "value"),
            (
                nowhere | {"conditions": [held | {"species": "u", "value": 1, "region": "far"}]},
                "far",
            ),
            ({"solver": {"precision": "float32"}}, "solver.precision", "species"),
            ({"solver": {"method": "chebyshev"}}, "solver.method", "species"),
            ({"output": {"fields": ["temperature"]}}, "output.fields", "u.peak"),
        ):
            with self.subTest(change=change):
                self.refuse_config(good | change, *words)


if __name__ == "__main__":
    unittest.main()
