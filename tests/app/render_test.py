"""`surfheat render`, read back with Pillow."""

import unittest

import numpy as np
from PIL import Image, ImageSequence
from support import ProgramTest, diffusion

SIZE = ("--size", "480x300")
GREEN = ("--background", "#00ff00")  # No colour map comes near it.


def boxes(picture):
    """The pixels inside the plate, and those down the colour bar from low to high."""
    covered = np.any(picture[..., :3] != (0, 255, 0), axis=2)

    def run_around(line, inside):
        gaps = np.flatnonzero(~line)
        return slice(gaps[gaps < inside][-1] + 1, gaps[gaps > inside][0])

    row, column = picture.shape[0] // 2, picture.shape[1] // 3
    rows, columns = run_around(covered[:, column], row), run_around(covered[row], column)
    bar_column = columns.stop + np.argmax(covered[row, columns.stop :]) + 4
    bar = picture[run_around(covered[:, bar_column], row), bar_column]
    return picture[rows, columns][1:-1, 1:-1], bar[1:-1][::-1]


def shares(picture):
    """Each of the plate's pixels as a reader would look it up in the bar, from 0 to 1."""
    plate, bar = boxes(picture)
    colours, places = np.unique(plate.reshape(-1, plate.shape[2]), axis=0, return_inverse=True)
    nearest = np.abs(colours[:, None] - bar).sum(axis=2).argmin(axis=1)
    return (nearest[places].reshape(plate.shape[:2]) + 0.5) / len(bar)


def centres(count):
    """Of the pixels that `boxes` keeps, as shares of the plate's side."""
    return (np.arange(count) + 1.5) / (count + 2)


class RenderTest(ProgramTest):
    def run_plate(self, initial, *settings):
        self.write_plate("plate.off", 2, 1, 20, 10)
        return self.simulate(diffusion("plate.off", initial, 0.4), *settings)

    def render(self, *options, name="a.png"):
        self.messages = self.succeed("render", "out", name, *options).stderr
        with Image.open(self.folder / name) as image:
            return np.array(image, dtype=int)


class Pictures(RenderTest):
    def test_a_pixel_gives_back_its_value(self):
        self.run_plate("x + 2 * y")
        for name in ("inferno", "viridis_r", "coolwarm", "grey"):
            found = 4 * shares(self.render(*SIZE, *GREEN, "--frame", 0, "--colormap", name))
            x, y = 2 * centres(found.shape[1]), 1 - centres(found.shape[0])
            # The bar has about 220 rows, and the plate's edges are known to a pixel.
            np.testing.assert_allclose(found, x + 2 * y[:, None], atol=0.05, err_msg=name)

    def test_a_range_and_a_view_are_kept(self):
        self.run_plate("x")
        options = ("--time", 0, "--range", "-2,6", "--view", "-z")
        found = 8 * shares(self.render(*SIZE, *GREEN, *options)) - 2
        np.testing.assert_allclose(found[20], 2 - 2 * centres(found.shape[1]), atol=0.08)

    def test_a_vector_shows_its_length(self):
        result = self.run_plate("x^2 - 2 * y", 'output.fields=["temperature", "heat_flux"]')
        lengths = np.linalg.norm(result.arrays["heat_flux"].reshape(5, -1, 3)[0], axis=1)
        self.render(*SIZE, "--frame", 0, "--field", "heat_flux")
        self.assertIn(f"from {lengths.min():g} to {lengths.max():g}", self.messages)

    def test_any_range_fills_the_bar(self):
        for initial in ("1e30 * x", "1e-30 * x", "310 + 1e-7 * x"):
            self.run_plate(initial)
            found = shares(self.render(*SIZE, *GREEN, "--frame", 0))
            np.testing.assert_allclose(found[20], centres(found.shape[1]), atol=0.015)

    def test_a_constant_takes_the_middle_colour(self):
        self.run_plate("37")
        np.testing.assert_allclose(shares(self.render(*SIZE, *GREEN)), 0.5, atol=0.01)

    def test_a_field_without_values_is_grey(self):
        self.run_plate("x", "output.thresholds=[50]")
        plate, _ = boxes(self.render(*SIZE, *GREEN, "--field", "time_to:50"))
        self.assertEqual(np.ptp(plate), 0)
        self.assertIn("no value", self.messages)

    def test_sizes_backgrounds_and_formats(self):
        self.run_plate("x", 'output.formats=["vtkhdf", "pvd"]')
        last = self.render(*SIZE, "--threads", 1)
        self.assertEqual(last.shape, (300, 480, 3))
        np.testing.assert_array_equal(last[0, 0], 255)
        self.succeed("render", "out/result.pvd", "b.png", *SIZE, "--frame", -1, "--threads", 7)
        self.assertEqual((self.folder / "a.png").read_bytes(), (self.folder / "b.png").read_bytes())

        alpha = self.render("--size", "64x64", "--background", "transparent")[..., 3]
        self.assertEqual((alpha[0, 0], alpha[32, 20]), (0, 255))
        height, width, _ = self.render().shape
        self.assertEqual(width, 1600)
        self.assertLess(height, 800)


class PicturesOnGpu(RenderTest):
    def test_the_gpu_draws_what_the_cpu_draws(self):
        self.require_gpu()
        self.run_plate("x + 2 * y")
        options = (*SIZE, "--view", "30,40", "--backend")
        difference = self.render(*options, "cuda") - self.render(*options, "cpu")
        self.assertLessEqual(np.abs(difference).max(), 1)


class Films(RenderTest):
    def test_every_frame_is_drawn_over_one_range(self):
        self.run_plate("cos(pi * x / 2)")
        options = (*SIZE, *GREEN, "--view", "60,50")
        self.succeed("render", "out", "a.gif", *options, "--fps", 4)
        with Image.open(self.folder / "a.gif") as film:
            self.assertEqual(film.info["loop"], 0)
            frames = [
                (np.array(frame.convert("RGB"), dtype=int), frame.info["duration"])
                for frame in ImageSequence.Iterator(film)
            ]
        self.assertEqual([duration for _, duration in frames], [250, 250, 250, 250, 1000])
        for index, (frame, _) in enumerate(frames):
            still = self.render(*options, "--frame", index, "--range", "-1,1")
            errors = np.abs(frame - still).max(axis=2)
            # With 255 colours, only the few pixels along the outline are far from any.
            self.assertLess(np.quantile(errors, 0.99), 12)
            self.assertEqual(errors[np.all(still == (0, 255, 0), axis=2)].max(), 0)

    def test_a_steady_state_is_one_frame(self):
        self.write_plate("plate.off", 2, 1, 4, 2)
        config = diffusion("plate.off", "0", 1).replace("end = 1\nframes = 4", "steady = true")
        self.simulate(config + '[[conditions]]\ntype="fixed"\nregion="boundary"\ntemperature="x"')
        self.succeed("render", "out", "a.GIF", *SIZE)
        with Image.open(self.folder / "a.GIF") as film:
            self.assertEqual((film.format, film.n_frames, film.size), ("GIF", 1, (480, 300)))


class Refusals(RenderTest):
    def test_bad_input_is_named(self):
        self.run_plate("x")
        for options, words in [
            (["a.jpg"], ".png or .gif"),
            (["missing/a.png"], "missing"),
            (["a.png", "--time", 9], "no frame at 9 s"),
            (["a.png", "--frame", 5], "from 0 to 4"),
            (["a.png", "--frame", 1, "--time", 0], "only one"),
            (["a.png", "--field", "heat"], "temperature"),
            (["a.png", "--view", "sideways"], "anterior"),
            (["a.png", "--size", "10x10"], "--size"),
            (["a.png", "--range", "3,3"], "--range"),
            (["a.png", "--range", "0,inf"], "--range"),
            (["a.png", "--colormap", "jet"], "viridis"),
            (["a.png", "--background", "#12345g"], "--background"),
            (["a.png", "--fps", 5], ".gif"),
            (["a.gif", "--fps", 0], "--fps"),
            (["a.gif", "--background", "transparent"], "give a colour"),
        ]:
            with self.subTest(options):
                self.refuse(["render", "out", *options], words)
        self.refuse(["render", "plate.off", "a.png"], "plate.off")


if __name__ == "__main__":
    unittest.main()
