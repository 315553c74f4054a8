"""Keeps a run's three threads busy at once, for ThreadSanitizer to watch."""

import unittest

import numpy as np
from stopping import StoppingTest
from support import AS_GIVEN, Result


class Threads(StoppingTest):
    def test_frames_are_stepped_and_written_while_the_preview_is_drawn(self):
        # Under the sanitizer, so many frames outlast the pause before the first picture.
        settings = ["time.frames=1000", "time.end=2", "solver.method=euler", "output.preview=true"]
        self.succeed(*self.command(AS_GIVEN, *settings))
        result = Result(self.out)
        self.assertEqual(len(result.times), 1001)
        np.testing.assert_array_equal(result.history["max"], result.temperature.max(axis=1))
        for name in ("preview.png", "history.svg"):
            self.assertTrue((self.out / name).exists(), name)


if __name__ == "__main__":
    unittest.main()
