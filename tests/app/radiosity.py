"""The net-radiation method, with exact or integrated view factors and no rays."""

import numpy as np
from radiating import SIGMA


def graded(cells):
    """Nodes on [0, 1], which crowd towards both ends."""
    once = (1 - np.cos(np.linspace(0, np.pi, cells + 1))) / 2
    return (once + (1 - np.cos(np.pi * once)) / 2) / 2


def between_cells(primitive):
    """Areas times view factors, from a primitive at the nodes of two grids of rectangles."""
    for axis in range(4):
        primitive = np.diff(primitive, axis=axis)
    return np.abs(primitive).reshape(primitive.shape[0] * primitive.shape[1], -1) / (2 * np.pi)


def parallel(nodes, gap):
    """Two equal grids, straight across a gap. Ehlert and Smith, J. Thermophysics 7, 1993."""
    x, y, u, v = np.meshgrid(nodes, nodes, nodes, nodes, indexing="ij", sparse=True)
    a, b = x - u, y - v
    p, q = np.hypot(a, gap), np.hypot(b, gap)
    primitive = b * p * np.arctan(b / p) + a * q * np.arctan(a / q)
    return between_cells(primitive - gap**2 / 2 * np.log(a**2 + b**2 + gap**2))


def perpendicular(nodes):
    """Two equal grids on one edge, which is where the first index of each is 0."""
    x, y, z, v = np.meshgrid(nodes, nodes, nodes, nodes, indexing="ij", sparse=True)
    b, p = y - v, np.hypot(x, z)
    squares = np.maximum(p**2 + b**2, 1e-300)
    return between_cells(b * p * np.arctan2(b, p) - (p**2 - b**2) / 4 * np.log(squares))


def irradiation(links, areas, emissivity, black, sky=0):
    """`links` are areas times view factors, and what they leave of a view is the sky."""
    views = links / areas[:, None]
    direct = views @ (emissivity * black) + (1 - views.sum(axis=1)) * sky
    return np.linalg.solve(np.eye(len(areas)) - views * (1 - emissivity), direct)


def watts_into_squares(links, nodes, emissivities, temperatures):
    """Into each of two unit squares that `links` join, under a sky at 0 K."""
    areas = np.tile(np.outer(np.diff(nodes), np.diff(nodes)).ravel(), 2)
    emissivity, black = np.repeat(
        [emissivities, SIGMA * np.power(temperatures, 4.0)], len(links), 1
    )
    both = np.block([[0 * links, links], [links.T, 0 * links]])
    net = areas * emissivity * (irradiation(both, areas, emissivity, black) - black)
    return net.reshape(2, -1).sum(axis=1)


def between_rings(inner, outer, length, rings):
    """For coaxial tubes in even rings: from the inner to the outer, and the outer to itself."""
    angles, weights = np.polynomial.legendre.leggauss(200)
    heights = np.linspace(0, length, rings + 1)
    rise = (heights[:, None] - heights)[..., None]

    def around(first, last, squared, cosines):
        angle = first + (last - first) * (angles + 1) / 2
        apart = np.sqrt(squared(angle))
        # Twice integrated along the axis, 1 / (apart^2 + z^2)^2 is this, but for a constant.
        primitive = rise * np.arctan(rise / apart) / (2 * apart**3) * cosines(angle)
        return -np.diff(np.diff(primitive @ weights, axis=0), axis=1) * (last - first) * 2

    tangent = np.arccos(inner / outer)
    across = around(
        0,
        tangent,
        lambda a: inner**2 + outer**2 - 2 * inner * outer * np.cos(a),
        lambda a: (outer * np.cos(a) - inner) * (outer - inner * np.cos(a)),
    )
    itself = around(
        0,
        2 * tangent,
        lambda a: 2 * outer**2 * (1 - np.cos(a)),
        lambda a: (outer * (1 - np.cos(a))) ** 2,
    )
    return inner * outer * across, outer**2 * itself


def heat_shield(radii, length, sheet, rings=150):
    """The kelvins along a pipe of hot gas and the shield around it, as in the test's config."""
    across, itself = between_rings(*radii, length, rings)
    links = np.block([[0 * across, across], [across.T, itself]])
    step = length / rings
    areas = np.repeat(2 * np.pi * np.array(radii) * step, rings)
    emissivity, film, outside = np.repeat([[0.8, 0.3], [10, 20], [0, 0.3]], rings, 1)
    gas = np.repeat([80, 0], rings)
    room, sky = 313.15, SIGMA * 313.15**4
    difference = np.diff(np.eye(rings), axis=0)
    conduction = np.kron(np.eye(2), sheet / step**2 * difference.T @ difference)
    views = links / areas[:, None]
    returned = np.linalg.solve(np.eye(2 * rings) - views * (1 - emissivity), views * emissivity)
    losing = np.diag(emissivity + outside) - emissivity[:, None] * returned
    kelvin = np.full(2 * rings, 700.0)
    for _ in range(20):
        gain = gas * (973.15 - kelvin) + film * (room - kelvin) - conduction @ kelvin
        gain -= losing @ (SIGMA * kelvin**4 - sky)
        kelvin += np.linalg.solve(
            np.diag(gas + film) + conduction + losing * 4 * SIGMA * kelvin**3, gain
        )
    return kelvin.reshape(2, rings)
