"""What the tests of `surfheat smooth` share. It needs numpy, but not nibabel."""

import gzip
import struct

import numpy as np
from support import ProgramTest, plate

MGH_HEADER_SIZE = 284


def time_of(fwhm):
    return fwhm**2 / (16 * np.log(2))


def icosphere(levels, radius):
    """An icosahedron with each triangle split in four, that many times."""
    golden = (1 + 5**0.5) / 2
    corners = [np.roll([0, a, b * golden], i) for a in (-1, 1) for b in (-1, 1) for i in range(3)]
    points = np.array(corners)
    near = np.isclose(np.linalg.norm(points[:, None] - points, axis=2), 2)
    triples = np.argwhere(near[:, :, None] & near[:, None, :] & near[None, :, :])
    is_first = triples[:, 0] == triples.min(axis=1)
    triangles = triples[is_first & (np.linalg.det(points[triples]) > 0)]
    for _ in range(levels):
        sides = np.sort(np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2), axis=2)
        edges, middles = np.unique(sides.reshape(-1, 2), axis=0, return_inverse=True)
        (a, b, c), (ab, bc, ca) = triangles.T, middles.reshape(-1, 3).T + len(points)
        parts = [(a, ab, ca), (b, bc, ab), (c, ca, bc), (ab, bc, ca)]
        triangles = np.concatenate([np.column_stack(part) for part in parts])
        points = np.concatenate([points, points[edges].mean(axis=1)])
        points *= radius / np.linalg.norm(points, axis=1, keepdims=True)
    return points, triangles


def mgh_bytes(values, shape=None):
    """Of float32, with a frame for each column."""
    sizes = shape or (len(values), 1, 1)
    header = struct.pack(">7i", 1, *sizes, values.shape[1], 3, 0).ljust(MGH_HEADER_SIZE, b"\0")
    return header + values.T.astype(">f4").tobytes()


def read_mgh(file):
    content = file.read_bytes()
    content = gzip.decompress(content) if file.suffix == ".mgz" else content
    *sizes, frames = struct.unpack_from(">4i", content, 4)
    values = np.frombuffer(content, ">f4", np.prod(sizes) * frames, MGH_HEADER_SIZE)
    return values.reshape(frames, -1).T.astype(np.float32)


class SmoothTest(ProgramTest):
    """`hills.off` is an uneven, open surface with edges of about 1, and `values` is noise on it."""

    options = ("--backend", "cpu")

    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(7)
        self.points, self.triangles = plate(19, 11, 19, 11)
        self.points[:, :2] += self.random.uniform(-0.3, 0.3, (len(self.points), 2))
        self.points[:, 2] = np.sin(self.points[:, 0] / 2) * np.cos(self.points[:, 1] / 3)
        self.points = self.points.astype(np.float32).astype(float)
        self.write_mesh("hills.off", self.points, self.triangles)
        self.values = self.noise(3)

    def noise(self, columns):
        return self.random.normal(size=(len(self.points), columns)).astype(np.float32)

    def save(self, name, values):
        values = np.reshape(values, (len(values), -1))
        if name.endswith(".mgh"):
            (self.folder / name).write_bytes(mgh_bytes(values))
        else:
            np.savetxt(self.folder / name, values, delimiter=",")

    def smooth(self, *arguments):
        self.messages = self.succeed("smooth", *arguments, *self.options).stderr

    def smoothed(self, values, *arguments, surface="hills.off", extension=".csv"):
        """Through CSV the work is in float64, and through MGH in float32."""
        self.save("in" + extension, values)
        self.smooth(surface, "in" + extension, "out" + extension, *(arguments or ("--fwhm", 4)))
        if extension == ".mgh":
            return read_mgh(self.folder / "out.mgh")
        return np.loadtxt(self.folder / "out.csv", delimiter=",", ndmin=2)
