"""`surfheat compare --picture`, which Pillow reads."""

import unittest

import numpy as np
from compare_test import CompareTest
from PIL import Image


def longest_covered_run(pixels):
    """The longest stretch of a row that is not white, less its blended ends."""
    whites = np.flatnonzero(np.all(pixels == 255, axis=1))
    gap = np.diff(whites).argmax()
    return pixels[whites[gap] + 3 : whites[gap + 1] - 2]


class ComparePicture(CompareTest):
    def test_the_picture_shows_each_result_and_their_difference(self):
        self.run_plate("a", "x")
        self.run_plate("b", "2 - x", cells=(5, 3))
        self.compare("--time", 0, "--output", "d", "--picture", "d/abd.png", "--view", "+z")
        with Image.open(self.folder / "d/abd.png") as image:
            middle_row = np.array(image.convert("RGB"), dtype=int)[image.height // 2]
        a, b, difference = (longest_covered_run(panel) for panel in np.split(middle_row, 3))
        # One scale for both, so they mirror each other, to a pixel's step along the colour map.
        self.assertLess(np.abs(a - b[::-1]).max(), 12)
        plasma_ends = [(13, 8, 135), (240, 249, 33)]
        self.assertLess(np.abs(a[[0, -1]] - plasma_ends).max(), 12)
        red_less_blue = difference[:, 0] - difference[:, 2]
        self.assertLess(red_less_blue[0], -100)
        self.assertLess(abs(red_less_blue[len(difference) // 2]), 5)
        self.assertGreater(red_less_blue[-1], 100)
        self.assertIn("from -2 to 2", self.succeed("render", "d", "d.png").stderr)

    def test_refusals(self):
        self.run_plate("a", "1")
        self.run_plate("b", "0")
        self.refuse(("compare", "a", "b", "--picture", "p.jpg"), ".png")
        self.refuse(("compare", "a", "b", "--picture", "none/p.png"), "cannot be written")
        self.refuse(("compare", "a", "b", "--picture", "p.png", "--view", "up?"), "--view")


if __name__ == "__main__":
    unittest.main()
