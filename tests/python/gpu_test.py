"""Arrays of CuPy and PyTorch, which stay on the GPU."""

import importlib
import unittest

import numpy as np
import surfheat as sh
from helpers import PackageTest, square


class GpuArraysTest(PackageTest):
    def library(self, name):
        self.require_gpu()
        try:
            return importlib.import_module(name)
        except ImportError:
            self.skipTest(f"{name} is not installed")

    def assert_on_gpu_and_close(self, found, expected, tolerance):
        self.assertIs(type(found), type(self.send(np.zeros(1))))
        self.assertEqual(found.__dlpack_device__()[0], 2)
        self.assertEqual(self.fetch(found).dtype, expected.dtype)
        self.assert_close(self.fetch(found), expected, tolerance)

    def test_a_mode_decays_at_its_rate(self):
        surface = square(60)
        start = np.cos(np.pi * surface.points[:, 0])
        frames = surface.diffuse(self.send(start), 0.5, [0.2, 0.1])
        exact = np.exp(-0.5 * np.pi**2 * np.array([[0.2], [0.1]])) * start
        self.assert_on_gpu_and_close(frames, exact, 3 * (np.pi / 60) ** 2 / 12)

    def test_columns_of_any_type_and_order_are_smoothed_as_on_the_host(self):
        surface = square(30)
        columns = np.random.default_rng(1).normal(size=(37, len(surface.points))).T * 100
        with_holes = columns.copy()
        with_holes[100:300, 3] = np.nan
        for given in (columns, with_holes, with_holes.astype("f4"), columns.astype("i4")[:, ::2]):
            expected = surface.smooth(given, 0.1, backend="cpu")
            for backend in (None, "cpu"):
                on_gpu = self.send(given.T).T
                found = surface.smooth(on_gpu, 0.1, backend=backend)
                self.assert_on_gpu_and_close(found, expected, 1e-3)
                np.testing.assert_array_equal(self.fetch(on_gpu), given)

    def test_a_varying_diffusivity_may_lie_there_too(self):
        surface = square(12)
        start, rates = surface.points[:, 0], 1 + surface.points[:, 1]
        found = surface.diffuse(self.send(start), self.send(rates), 0.05)
        self.assert_on_gpu_and_close(found, surface.diffuse(start, rates, 0.05), 1e-7)

    def test_a_mask_gives_the_hosts_surface_to_the_bit(self):
        x, y, z = np.mgrid[-20:21, -15:16, -12:13]
        labels = (x**2 + y**2 + 2 * z**2 < 180) * (1 + (x > 3))
        for given in (labels, labels > 0, labels.astype("u1"), labels.astype("f2")):
            options = {"spacing": (1, 1.5, 2), "labels": [1] if given.dtype == bool else [1, 2]}
            expected = sh.Surface.from_mask(given, **options)
            for on_gpu in (self.send(given), self.send(given.T).swapaxes(0, 2)):
                found = sh.Surface.from_mask(on_gpu, **options)
                np.testing.assert_array_equal(found.points, expected.points)
                np.testing.assert_array_equal(found.triangles, expected.triangles)

    def test_a_run_takes_a_mask_there(self):
        x, y, z = np.mgrid[-12:13, -12:13, -12:13]
        ball = sh.Image(self.send(x**2 + y**2 + z**2 < 100), spacing=(1, 1, 1), origin=(-12,) * 3)
        config = {"geometry": {"file": ball}, "material": {"diffusivity": 1e-6}}
        result = sh.run(config | {"initial": {"temperature": "z"}, "time": {"end": 50}})
        self.assert_close(result.field(), result.surface.points[:, 2] * np.exp(-1), 0.1)

    def test_what_is_not_real_or_of_that_shape_is_refused(self):
        with self.refused("values", "complex"):
            square(2).diffuse(self.send(np.zeros(9, complex)), 1, 1)
        with self.refused("columns", "(9,)"):
            square(2).smooth(self.send(np.zeros(8)), 0.5)


class CupyArrays(GpuArraysTest):
    def setUp(self):
        super().setUp()
        cupy = self.library("cupy")
        self.send = lambda array: cupy.asarray(np.ascontiguousarray(array))
        self.fetch = cupy.asnumpy


class TorchArrays(GpuArraysTest):
    def setUp(self):
        super().setUp()
        self.torch = self.library("torch")
        self.send = lambda array: self.torch.tensor(np.ascontiguousarray(array), device="cuda")
        self.fetch = lambda tensor: tensor.cpu().numpy()

    def test_work_in_another_stream_is_waited_for(self):
        surface = square(20)
        surface.smooth(self.send(surface.points), 0.1)
        with self.torch.cuda.stream(self.torch.cuda.Stream()):
            values = self.torch.zeros(len(surface.points), dtype=self.torch.float64, device="cuda")
            self.torch.cuda._sleep(400_000_000)
            values += 3
            found = surface.smooth(values.requires_grad_(), 0.1)
        self.assert_close(self.fetch(found), 3, 0)


del GpuArraysTest

if __name__ == "__main__":
    unittest.main()
