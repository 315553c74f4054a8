"""The package among Python's own ways: signals, threads, pickles, warnings and notebooks."""

import base64
import contextlib
import inspect
import json
import logging
import multiprocessing
import os
import pickle
import pty
import signal
import subprocess
import sys
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import surfheat as sh
from helpers import PackageTest, decay, ellipsoid, grid, mode, script, square

#: A run of hours, in Python's own words.
ENDLESS = "decay(square(60), time={'end': 1e5, 'frames': 10, 'max_step': 1e-4})"


def last_maximum(surface, diffusivity):
    return sh.run(decay(surface, material={"diffusivity": diffusivity})).history["max"][-1]


class Interruptions(PackageTest):
    def interrupt(self, call):
        """Sends SIGINT once the call is under way. The interpreter must be fit to go on."""
        code = f"""
            import threading, time
            big = square(300)
            timer = threading.Timer(0.5, lambda: print("ready", flush=True))
            timer.start()
            try:
                {call}
            except KeyboardInterrupt:
                timer.join()
                print(threading.active_count(), big.diffuse(np.ones(301**2), 1, 1e-5).max())
        """
        with subprocess.Popen(script(code), stdout=subprocess.PIPE, text=True) as child:
            try:
                # The timer's thread could not print this if the call held the GIL.
                self.assertEqual(child.stdout.readline(), "ready\n")
                child.send_signal(signal.SIGINT)
                self.assertEqual(child.communicate(timeout=120)[0], "1 1.0\n")
            finally:
                child.kill()

    def test_each_kind_of_work_stops(self):
        for call in [
            f"sh.run({ENDLESS})",
            f"sh.sweep({ENDLESS} | {{'sweep': {{'material.diffusivity': [1, 2]}}}})",
            "big.diffuse(mode(big), 1, 10.0 * np.arange(1, 200))",
            "big.smooth(np.tile(mode(big)[:, None], 200), fwhm=1.2)",
        ]:
            with self.subTest(call=call):
                self.interrupt(call)

    def test_a_run_into_a_folder_can_be_resumed(self):
        config = decay(square(60), time={"end": 2, "frames": 10, "max_step": 1e-4})

        def stop_soon(done, _total):
            if done > 0:
                raise KeyboardInterrupt

        with self.assertRaises(KeyboardInterrupt):
            sh.run(config, output="out", progress=stop_soon)
        summary = json.loads((self.folder / "out/summary.json").read_text())
        self.assertEqual(summary["status"], "interrupted")
        resumed = sh.run(config, output="out", resume=True)
        np.testing.assert_array_equal(resumed["temperature"], sh.run(config)["temperature"])


class Parallelism(PackageTest):
    def setUp(self):
        super().setUp()
        self.surface = square(70)
        self.rates = [0.5, 1, 2, 3]
        self.expected = [last_maximum(self.surface, rate) for rate in self.rates]
        self.assert_close(self.expected, np.exp(-(np.pi**2) * 0.1 * np.array(self.rates)), 1e-3)

    def test_threads_share_a_surface(self):
        def work(i):
            spread = self.surface.diffuse(mode(self.surface), self.rates[i % 4], 0.1, threads=i + 1)
            return last_maximum(self.surface, self.rates[i % 4]), spread.max()

        with ThreadPoolExecutor(4) as pool:
            runs, spreads = zip(*pool.map(work, range(8)), strict=True)
        self.assertEqual(list(runs), self.expected * 2)
        self.assert_close(spreads, runs, 1e-3)

    def test_joblib_dask_and_a_fork(self):
        import dask
        import joblib

        jobs = [(self.surface, rate) for rate in self.rates]
        found = joblib.Parallel(2)(joblib.delayed(last_maximum)(*job) for job in jobs)
        self.assertEqual(found, self.expected)
        runs = [dask.delayed(sh.run)(decay(s, material={"diffusivity": d})) for s, d in jobs]
        results = dask.compute(*runs, scheduler="processes", num_workers=2)
        self.assertEqual([result.field().max() for result in results], self.expected)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            self.assertEqual(pool.starmap_async(last_maximum, jobs).get(120), self.expected)


class Pickles(PackageTest):
    def test_a_copy_is_the_same_input_to_a_run(self):
        organ = sh.Surface.from_mask(ellipsoid()[0], spacing=(1, 1, 1))
        organ = organ.with_data({"x": organ.points[:, 0]})
        config = decay(
            organ, material={"diffusivity": 1e-6}, initial={"temperature": {"array": "x"}}
        )
        first = sh.run(config, output="out")
        copy = pickle.loads(pickle.dumps(config))
        self.assertEqual((copy["geometry"].unit, copy["geometry"].space), ("mm", "lps"))
        self.assertEqual(sh.run(copy, output="out", resume=True).summary, first.summary)
        for result in (first, sh.run(copy)):
            again = pickle.loads(pickle.dumps(result))
            np.testing.assert_array_equal(again["temperature"], first["temperature"])
            np.testing.assert_array_equal(again.history["mean"], first.history["mean"])

    def test_sweeps_and_errors_too(self):
        config = decay(square(30), sweep={"material.diffusivity": [1, 2]})
        table = pickle.loads(pickle.dumps(sh.sweep(config, keep_results=True)))
        self.assertEqual(table.result(1).field().max(), table["max"][1])
        self.assertIsInstance(pickle.loads(pickle.dumps(sh.BadInput("x"))), sh.BadInput)

    def test_damage_is_refused(self):
        restore, (data,) = square(3).__reduce__()
        for damaged in (b"", data[:3], data[:-9], data[:50] + b"\xff" + data[51:]):
            with self.refused("corrupt"):
                restore(damaged)


class Messages(PackageTest):
    def test_warnings_point_at_the_caller_and_notes_are_logged(self):
        config = decay(square(2))
        with self.assertWarnsRegex(sh.SurfheatWarning, "too coarse") as caught:
            sh.run(config, set={"geometry.refine": False})
        self.assertEqual(caught.filename, __file__)
        with self.assertLogs("surfheat", logging.INFO) as logged:
            sh.run(config)
        self.assertIn("refined the mesh", "".join(logged.output))

    def test_a_bar_shows_on_a_terminal_and_not_in_a_pipe(self):
        code = f"""
            import os, signal, threading
            threading.Timer(2, os.kill, (os.getpid(), signal.SIGINT)).start()
            with contextlib.suppress(KeyboardInterrupt):
                sh.run({ENDLESS})
        """
        screen, terminal = pty.openpty()
        subprocess.run(script(code), stderr=terminal, check=True, timeout=120)
        self.assertRegex(os.read(screen, 4096).decode(), r"\r\[ +\] +0% .* of 1e\+05 s")
        os.close(screen)
        os.close(terminal)
        self.assertEqual(subprocess.run(script(code), capture_output=True, check=True).stderr, b"")

    def test_everything_public_is_documented_and_typed(self):
        owners = [getattr(sh, name) for name in sh.__all__ if callable(getattr(sh, name))]
        members = [
            getattr(owner, name) for owner in owners for name in vars(owner) if name[0] != "_"
        ]
        for each in owners + members:
            self.assertTrue(inspect.getdoc(each), each)
        folder = os.listdir(os.path.dirname(sh.__file__))  # noqa: PTH120, PTH208
        self.assertLess({"py.typed", "_core.pyi"}, set(folder))


class Notebook(PackageTest):
    def test_a_kernel_shows_the_progress_and_the_picture(self):
        from jupyter_client.manager import KernelManager

        manager = KernelManager(transport="ipc", ip=str(self.folder / "kernel"))
        manager.kernel_spec.argv[0] = sys.executable
        manager.start_kernel()
        self.addCleanup(manager.shutdown_kernel, now=True)
        client = manager.client()
        client.start_channels()
        self.addCleanup(client.stop_channels)
        client.wait_for_ready(120)
        shown = []
        cell = script("sh.run(decay(square(30)), progress=True)")[-1]
        client.execute_interactive(cell, output_hook=shown.append, timeout=120)
        data = [message["content"].get("data", {}) for message in shown]
        self.assertTrue(any("100%" in each.get("text/plain", "") for each in data), shown)
        (picture,) = (each["image/png"] for each in data if "image/png" in each)
        self.assertEqual(base64.b64decode(picture)[1:4], b"PNG")


class AnyInput(PackageTest):
    """Seeded: each call gets one or two arguments that make no sense. A crash ends the test."""

    def odd_values(self):
        return [
            *(None, True, -1, 0, 2**70, 1e-320, 1e300, np.nan, np.inf, 1j, "", "x", "\0", "\ud800"),
            *(b"x", [], [[]], [None], [1, [2]], {}, {"a": 1}, {"$data": 9}, object(), range(3)),
            *(np.zeros(shape) for shape in [(), 0, 3, 25, 32, (0, 3), (25, 0), (25, 3), (2, 2, 2)]),
            *(np.full(25, value) for value in (np.nan, np.inf, -1e308, "a")),
            *(square(1), sh.Image(np.ones((1, 1, 1)))),
        ]

    def try_oddly(self, function, arguments, tries):
        random, odd = np.random.default_rng(1), self.odd_values()
        refusals = 0
        for _ in range(tries):
            changed = dict(arguments)
            for name in random.choice(list(arguments), random.integers(1, 3)):
                changed[str(name)] = odd[random.integers(len(odd))]
            with warnings.catch_warnings(), contextlib.suppress(RuntimeError):
                warnings.simplefilter("ignore")
                try:
                    function(**changed)
                except sh.BadInput:
                    refusals += 1
        self.assertGreater(refusals, tries / 4)

    def test_surfaces(self):
        points, triangles = grid(4, 4)
        surface = square(4)
        given = {"points": points, "triangles": triangles, "unit": "m", "point_data": None}
        self.try_oddly(sh.Surface, given, 300)
        given = {"mask": np.ones((3, 3, 3)), "labels": 1, "spacing": (1, 1, 1), "threshold": None}
        self.try_oddly(sh.Surface.from_mask, given | {"unit": "um", "smooth": True}, 300)
        given = {"values": mode(surface), "diffusivity": 1, "times": [1], "backend": None}
        self.try_oddly(surface.diffuse, given | {"threads": None}, 300)
        given = {"columns": mode(surface), "fwhm": 1, "sigma": None, "roi": None}
        self.try_oddly(surface.smooth, given, 300)
        self.try_oddly(surface.remesh, {"max_edge": None, "max_triangles": None}, 100)

    def test_runs_and_results(self):
        config = decay(square(4)) | {"solver": {"mesh_tolerance": 0.2}}
        keys = ["geometry", "geometry.file", "material", "material.diffusivity", "regions.a"]
        keys += [
            "initial.temperature",
            "time.times",
            "time.frames",
            "conditions",
            "probes",
            "sweep",
        ]
        given = dict.fromkeys(keys, ...)

        def run(**changes):
            return sh.run(config, set={key: new for key, new in changes.items() if new is not ...})

        self.try_oddly(run, given, 600)
        result = run()
        given = dict.fromkeys(["field", "time", "frame", "view", "range", "title", "background"])
        self.try_oddly(result.render, given | {"size": (64, 64)}, 200)
        given = dict.fromkeys(["like", "field", "time", "band", "space"])
        self.try_oddly(result.sample, given | {"points": np.zeros((2, 3))}, 200)
        self.try_oddly(result.field, {"name": "temperature", "time": None, "frame": None}, 200)


if __name__ == "__main__":
    unittest.main()
