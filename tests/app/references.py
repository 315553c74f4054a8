"""Right answers, from closed forms and from dense linear algebra. Nothing here runs the program."""

import numpy as np
from numpy.polynomial import legendre

STEFAN_BOLTZMANN = 5.670374419e-8


def root(function, low, high):
    """By bisection, to rounding. The function may return an array: then so does this."""
    low_sign = np.sign(function(low))
    for _ in range(60):
        middle = (low + high) / 2
        is_low = np.sign(function(middle)) == low_sign
        low, high = np.where(is_low, middle, low), np.where(is_low, high, middle)
    return (low + high) / 2


def nafems_t3(x, t):
    """The sine series for a strip, about the straight line between its ends."""
    n = np.arange(1, 400)[:, None]
    rate, omega = 35 / (7200 * 440.5) * (n * np.pi / 0.1) ** 2, np.pi / 40
    lag = rate * (np.cos(omega * t) - np.exp(-rate * t)) + omega * np.sin(omega * t)
    modes = 2 * (-1.0) ** n / (n * np.pi) * omega * lag / (rate**2 + omega**2)
    return 100 * (np.sin(omega * t) * x / 0.1 + (modes * np.sin(n * np.pi * x / 0.1)).sum(axis=0))


def radiating_shell(times):
    def primitive(kelvin):
        return np.log((kelvin + 300) / (kelvin - 300)) + 2 * np.arctan(kelvin / 300)

    scale = 7850 * 460 * 0.001 / (4 * 0.8 * STEFAN_BOLTZMANN * 300**3)
    return root(lambda kelvin: scale * (primitive(kelvin) - primitive(1000)) - times, 301, 1001)


def fibre_tensor(along, across, direction):
    unit = np.array(direction) / np.linalg.norm(direction)
    return across * np.eye(3) + (along - across) * np.outer(unit, unit)


def gaussian(points, t, direction):
    covariance = (25 * np.eye(3) + 2 * t * fibre_tensor(4, 1, direction))[:2, :2]
    distances = np.sum(points[:, :2] @ np.linalg.inv(covariance) * points[:, :2], axis=1)
    return 100 * 25 / np.sqrt(np.linalg.det(covariance)) * np.exp(-distances / 2)


def recovery(times, diffusivity):
    """The mean over the spot of configs/photobleaching.toml, by Legendre series on its sphere."""
    # At a chord c from the pole, the cosine of the polar angle is 1 - c^2 / (2 R^2).
    cosines, weights = legendre.leggauss(100)
    bleached = 1 - 0.8 * np.exp(-2 * 5**2 * (1 - cosines) / 2**2)
    n = np.arange(40)
    start = (n + 0.5) * ((weights * bleached) @ legendre.legvander(cosines, n[-1]))
    series = start[:, None] * np.exp(-np.outer(n * (n + 1), times) * diffusivity / 5**2)
    rim = 1 - 2**2 / (2 * 5**2)
    return legendre.legval(1, legendre.legint(series, lbnd=rim)) / (1 - rim)


def weld():
    """The peak and t8/5 at the middle of the seam of configs/weld.toml, on its front.

    Finite volumes of enthalpy, by Euler's method. Lengths are in mm.
    """
    grid = np.arange(0.0, 4000)
    heats = np.interp(grid + 0.5, [20, 600, 735, 900], [450, 750, 1100, 650])
    enthalpies = 7850e-9 * (np.cumsum(heats) - heats + 2.7e5 * np.clip((grid - 1450) / 50, 0, 1))
    sizes, step = (0.5, 0.25, 0.2), 1e-3
    x, y = np.meshgrid(np.arange(0, 30.1, 0.5), np.arange(0, 12.1, 0.25), indexing="ij")
    enthalpy = np.full((*x.shape, 5), enthalpies[20])
    seam = []
    for t in step * (np.arange(8000) + 0.5):
        field = np.interp(enthalpy, enthalpies, grid)
        seam.append(field[30, 0, 0])
        for axis, size in enumerate(sizes):
            padded = np.pad(field, [(int(each == axis),) * 2 for each in range(3)], "reflect")
            enthalpy += step * 0.03 * np.diff(padded, 2, axis) / size**2
        torch = (t < 2) * 300 / (4 * np.pi) * np.exp(-((x - 5 - 10 * t) ** 2 + y**2) / 4)
        enthalpy[..., 0] += step * torch / (sizes[2] / 2)
        enthalpy[..., [0, -1]] -= step * 30e-6 * (field[..., [0, -1]] - 20) / (sizes[2] / 2)
    seam = np.array(seam)
    return seam.max(), step * np.ptp([np.nonzero(seam > level)[0][-1] for level in (800, 500)])


def second_difference(values, spacing):
    padded = np.concatenate([values[..., 1:2], values, values[..., -2:-1]], axis=-1)
    return np.diff(padded, 2) / spacing**2


def gradients(points, triangles, field):
    """In each triangle, with its area."""
    sides = np.roll(points[triangles], 1, axis=1) - np.roll(points[triangles], -1, axis=1)
    normals = np.cross(sides[:, 0], sides[:, 1])
    squares = np.sum(normals**2, axis=1)
    turned = np.einsum("tk,tkd->td", field[triangles], sides)
    return np.cross(normals, turned) / squares[:, None], np.sqrt(squares) / 2


def finite_elements(points, triangles, diffusivity):
    """Linear elements with lumped areas, as the matrix A of dT/dt = -A T.

    This is the program's own system where the mesh is Delaunay, so that it flips no edge.
    `diffusivity` is a number or a 3 x 3 tensor.
    """
    tensor = np.dot(diffusivity, np.eye(3))
    stiffness, areas = np.zeros((len(points), len(points))), np.zeros(len(points))
    for corners in triangles:
        sides = points[corners[1:]] - points[corners[0]]
        gradients = np.linalg.pinv(sides) @ [[-1, 1, 0], [-1, 0, 1]]
        area = np.linalg.norm(np.cross(*sides)) / 2
        stiffness[np.ix_(corners, corners)] += area * gradients.T @ tensor @ gradients
        areas[corners] += area / 3
    return stiffness / areas[:, None]


def exponential(matrix):
    """By scaling, a Taylor series and squaring."""
    squarings = int(np.log2(1 + np.linalg.norm(matrix, np.inf))) + 4
    small, total = matrix / 2**squarings, np.eye(len(matrix))
    for order in range(10, 0, -1):
        total = np.eye(len(matrix)) + small @ total / order
    return np.linalg.matrix_power(total, 2**squarings)


def driven(matrix, start, times, load=None, omega=1):
    """Solves dT/dt = -matrix T + Re(load exp(i omega t)), at even times from 0."""
    wave = np.zeros(len(start))
    if load is not None:
        wave = np.linalg.solve(matrix + 1j * omega * np.eye(len(start)), load)
    transients, advance = [start - wave.real], exponential(-times[1] * matrix)
    for _ in times[1:]:
        transients.append(advance @ transients[-1])
    return transients + np.outer(np.exp(1j * omega * times), wave).real


def runge_kutta(slope, start, times, steps):
    """The classical method, with this many steps between times. `slope(t, T)` gets as t the middle
    of the step, so it may depend on t only by jumps at the ends of steps."""
    frames = [start]
    for begin, span in zip(times, np.diff(times), strict=False):
        field, h = frames[-1], span / steps
        for t in begin + h * (np.arange(steps) + 0.5):
            a = slope(t, field)
            b = slope(t, field + h / 2 * a)
            c = slope(t, field + h / 2 * b)
            field = field + h / 6 * (a + 2 * b + 2 * c + slope(t, field + h * c))
        frames.append(field)
    return np.array(frames)
