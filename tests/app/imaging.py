"""Two labelled boxes, and the means to see where surfheat finds them in an image."""

import numpy as np
from numpy.testing import assert_allclose
from support import ProgramTest, enclosed

# Indexed [i, j, k].
LABELS = np.zeros((7, 6, 5), "i2")
LABELS[1:3, 1:4, 1:3] = 3
LABELS[4:6, 3:5, 2:4] = 7


class ImageReadingTest(ProgramTest):
    def put(self, name, content):
        (self.folder / name).write_bytes(content)
        return name

    def refuse_bytes(self, name, content, *words):
        self.refuse(("info", self.put(name, content)), name, *words)

    def counts(self, name):
        """The voxels of each label and name."""
        return {(row["label"], row["name"]): row["voxels"] for row in self.info(name)["labels"]}

    def centre_of(self, name, *options):
        """The centroid of the chosen voxels' surface, in LPS."""
        self.succeed("convert", name, "seen.obj", "--no-smooth", *options)
        rows = [line.split() for line in (self.folder / "seen.obj").read_text().splitlines()]
        points = np.array([row[1:4] for row in rows if row[0] == "v"], float)
        faces = [[word.split("/")[0] for word in row[1:]] for row in rows if row[0] == "f"]
        return enclosed(points, np.array(faces, int) - 1)[1]

    def assert_image(self, name, axes, origin, unit):
        """It holds LABELS. `axes` has rows for i, j and k. Headers keep about six digits."""
        info = self.info(name)
        self.assertEqual((tuple(info["size"]), info["unit"]), (LABELS.shape, unit))
        self.assertEqual([(r["label"], r["voxels"]) for r in info["labels"]], [(3, 12), (7, 8)])
        assert_allclose(np.c_[info["spacing"]] * info["axes"], axes, atol=1e-5)
        centre = origin + np.argwhere(LABELS == 7).mean(axis=0) @ axes
        assert_allclose(self.centre_of(name, "--label", 7), centre, atol=1e-4)
