"""Shapes and configs for the tests of solids. Lengths are in mm."""

import itertools

import numpy as np
from support import ProgramTest

# A rotation about no special axis.
TILT = np.linalg.qr(np.array([[3.0, 1, -1], [-1, 2.5, 1.3], [1.2, -0.7, 2.9]]))[0]
TILT *= np.linalg.det(TILT)
UPRIGHT = np.eye(3)

QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def box(low, high):
    corners = np.array([*itertools.product(*zip(low, high, strict=True))], float)
    return corners, np.array([half for a, b, c, d in QUADS for half in ((a, b, c), (a, c, d))])


def blocks(xs, ys, zs, is_filled):
    """The outside of those boxes of a grid whose centres `is_filled(x, y, z)`."""
    lines = [np.asarray(line, float) for line in (xs, ys, zs)]
    centres = np.meshgrid(*[(line[1:] + line[:-1]) / 2 for line in lines], indexing="ij")
    filled = np.pad(is_filled(*centres), 1)
    numbers = np.arange(np.prod([len(line) for line in lines])).reshape([*map(len, lines)])
    triangles = []
    for i, j, k in np.argwhere(filled):
        corners = numbers[i - 1 : i + 1, j - 1 : j + 1, k - 1 : k + 1].ravel()
        for side, (a, b, c, d) in enumerate(QUADS):
            beside = [i, j, k]
            beside[side // 2] += 2 * (side % 2) - 1
            if not filled[tuple(beside)]:
                triangles += [corners[[a, b, c]], corners[[a, c, d]]]
    return np.array([*itertools.product(*lines)]), np.array(triangles)


def sphere(radius, rings=40):
    """A cube's faces, blown up."""
    line = np.tan(np.linspace(-1, 1, rings // 2 + 1) * np.pi / 4)
    points, triangles = blocks(line, line, line, lambda x, *_: x == x)
    used, triangles = np.unique(triangles, return_inverse=True)
    points = points[used]
    return radius * points / np.linalg.norm(points, axis=1)[:, None], triangles.reshape(-1, 3)


def along(frame, axis):
    """A formula for a coordinate of a part that `frame` has turned."""
    return "({!r}*x + {!r}*y + {!r}*z)".format(*frame[:, axis].tolist())


def condition(name, kind, region="all", **values):
    lines = [f"{key} = {value!r}\n" for key, value in values.items()]
    head = f'[[conditions]]\nname = "{name}"\ntype = "{kind}"\nregion = "{region}"\n'
    return head + "".join(lines)


def probe(name, point):
    return f'[[probes]]\nname = "{name}"\npoint = {np.asarray(point, float).tolist()}\n'


def solid(file, *tables, time="steady = true", conductivity=1):
    """With a capacity of 1e6 J/(m^3 K), so that the diffusivity in mm^2/s is the conductivity."""
    return f"""temperature_unit = "C"
[geometry]
file = "{file}"
unit = "mm"
[time]
{time}
[material]
conductivity = {conductivity}
density = 1000
specific_heat = 1000
""" + "".join(tables)


def ends(length, frame=UPRIGHT):
    """A bar along x, held at 100 and 0."""
    x = along(frame, 0)
    return (
        f'[regions.hot]\nwhere = "{x} < 0.001"\n[regions.cold]\nwhere = "{x} > {length - 0.001}"\n'
        + condition("hot", "fixed", "hot", temperature=100)
        + condition("cold", "fixed", "cold", temperature=0)
    )


class SolidTest(ProgramTest):
    def write_bodies(self, name, frame=UPRIGHT, **bodies):
        """An OBJ with a group for each."""
        text, first = "", 1
        for group, (points, triangles) in bodies.items():
            text += "".join("v {!r} {!r} {!r}\n".format(*p) for p in (points @ frame.T).tolist())
            text += f"g {group}\n" + "".join("f {} {} {}\n".format(*t) for t in triangles + first)
            first += len(points)
        self.write(name, text)

    def write_ball(self, name, spacing, frame=UPRIGHT):
        """Of radius 10 about the origin. Label 2 is its upper half."""
        reach = [np.arange(-n, n + 1) * h for h in spacing for n in [int(11 / h)]]
        z, y, x = np.meshgrid(*reach[::-1], indexing="ij")
        labels = (x**2 + y**2 + z**2 <= 100) * (1 + (z > 0))
        origin = frame @ [line[0] for line in reach]
        self.write_mask(name, labels, (frame * spacing).T, origin)

    def assert_near(self, value, wanted, share):
        self.assertAlmostEqual(value, wanted, delta=abs(share * wanted))
