"""Problems on a rectangle whose answers are known in closed form, drawn at random."""

import json
from dataclasses import dataclass, field

import numpy as np
from support import plate

CONDUCTIVITY = 20.0
CAPACITY = 4e6
THICKNESS = 1e-3
SHEET = CONDUCTIVITY * THICKNESS


@dataclass
class Drawn:
    """Lengths are in metres. `field(x, y, t)` is exact, and so are the steady `powers`."""

    width: float
    height: float
    settings: str
    field: object
    powers: dict = field(default_factory=dict)

    def config(self, file):
        return f"""[geometry]
file = "{file}"
unit = "m"
[material]
conductivity = {CONDUCTIVITY}
density = 8000
specific_heat = {CAPACITY / 8000}
thickness = {THICKNESS}
{self.settings}"""


def rough_plate(random, width, height, cells):
    """With its inner vertices moved at random, and cells of any shape up to 1 by 3."""
    columns, rows = cells, max(1, round(cells * height / width * random.uniform(0.6, 1.7)))
    points, triangles = plate(width, height, columns, rows)
    inner = (points[:, :2] > 0).all(axis=1) & (points[:, :2] < [width, height]).all(axis=1)
    points[inner, :2] += random.uniform(-0.25, 0.25, (inner.sum(), 2)) * [
        width / columns,
        height / rows,
    ]
    return points, triangles


def condition(name, kind, region, **values):
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())
    return f'[[conditions]]\nname = "{name}"\ntype = "{kind}"\nregion = "{region}"\n{lines}'


def fin(random, width, height):
    m = random.uniform(0.7, 10) / width
    return Drawn(
        width,
        height,
        '[regions]\nroot = { boundary = "x < 1e-9" }\n'
        + condition("root", "fixed", "root", temperature=1)
        + condition("air", "convection", "all", h=m * m * SHEET, ambient=0)
        + "[time]\nsteady = true\n",
        lambda x, _y, _t: np.cosh(m * (width - x)) / np.cosh(m * width),
        {"root": SHEET * m * height * np.tanh(m * width)},
    )


def series(random, width, height):
    """Two materials, whose border follows no edge."""
    border, ratio = random.uniform(0.15, 0.85) * width, 10 ** random.uniform(-2, 2)
    length = border + (width - border) / ratio
    return Drawn(
        width,
        height,
        f'[[material.regions]]\nregion = "other"\nconductivity = {ratio * CONDUCTIVITY}\n'
        f'[regions]\nother = {{ where = "x > {border}" }}\nleft = {{ boundary = "x < 1e-9" }}\n'
        f'right = {{ boundary = "x > {width - 1e-9}" }}\n'
        + condition("hot", "fixed", "left", temperature=1)
        + condition("cold", "fixed", "right", temperature=0)
        + "[time]\nsteady = true\n",
        lambda x, _y, _t: 1 - np.where(x < border, x, border + (x - border) / ratio) / length,
        {"hot": SHEET * height / length},
    )


def ring(random, width, height):
    """Between a fixed disc and all that lies outside a wider one."""
    outer = random.uniform(0.3, 0.45) * min(width, height)
    inner = outer * 10 ** random.uniform(-1.5, -0.3)
    a, b = width / 2 + 0.04 * outer, height / 2 - 0.07 * outer
    return Drawn(
        width,
        height,
        f"[regions]\ncore = {{ sphere = {{ center = [{a}, {b}, 0], radius = {inner} }} }}\n"
        f'rest = {{ where = "(x - {a})^2 + (y - {b})^2 > {outer**2}" }}\n'
        + condition("hot", "fixed", "core", temperature=1)
        + condition("cold", "fixed", "rest", temperature=0)
        + "[time]\nsteady = true\n",
        lambda x, y, _t: (
            np.log(outer / np.clip(np.hypot(x - a, y - b), inner, outer)) / np.log(outer / inner)
        ),
        {"hot": 2 * np.pi * SHEET / np.log(outer / inner)},
    )


def draw_spot(random, width, height):
    """A disc, a square or a Gaussian: as a region, if it is one; as a formula; and its cosine
    series on the insulated plate, with the wave numbers."""
    size = min(width, height) * 10 ** random.uniform(-1.7, -0.95)
    a, b = random.uniform(0.35, 0.65, 2) * [width, height]
    p = np.pi / width * np.arange(int(12 * width / size))[:, None]
    q = np.pi / height * np.arange(int(12 * height / size))[None, :]
    squared = f"(x - {a})^2 + (y - {b})^2"
    shape = random.integers(3)
    if shape == 0:
        # 2 J1(z) / z, as the mean of cos(z u) under the half circle, on a grid of z.
        z = np.linspace(0, 60, 6001)
        angle = (np.arange(128) + 0.5) * np.pi / 128
        table = 2 * np.mean(np.cos(z[:, None] * np.cos(angle)) * np.sin(angle) ** 2, axis=1)
        region = f"sphere = {{ center = [{a}, {b}, 0], radius = {size} }}"
        formula = f"{squared} < {size**2}"
        transform = np.pi * size**2 * np.interp(size * np.hypot(p, q), z, table)
    elif shape == 1:
        region = (
            f"box = {{ min = [{a - size}, {b - size}, -1], max = [{a + size}, {b + size}, 1] }}"
        )
        formula = f"abs(x - {a}) < {size} && abs(y - {b}) < {size}"
        transform = 4 * size**2 * np.sinc(p * size / np.pi) * np.sinc(q * size / np.pi)
    else:
        region, formula = None, f"exp(-({squared})/{size**2})"
        transform = np.pi * size**2 * np.exp(-(p * p + q * q) * size**2 / 4)
    norm = np.where(p > 0, 2, 1) * np.where(q > 0, 2, 1) / (width * height)
    return region, formula, norm * transform * np.cos(p * a) * np.cos(q * b), p, q


def summed(terms, p, q, x, y):
    return np.sum((np.cos(np.outer(x, p)) @ terms) * np.cos(np.outer(y, q)), axis=1)


def heated(random, width, height):
    """By a spot, and cooled all over: steady, or switched on at the start."""
    region, formula, terms, p, q = draw_spot(random, width, height)
    loss = (random.uniform(1, 8) / width) ** 2
    rates = CONDUCTIVITY / CAPACITY * (p * p + q * q + loss)
    end = None if random.random() < 0.5 else 10 ** random.uniform(-2, 0) / rates[0, 0]
    as_region = region is not None and random.random() < 0.5
    load = (
        f"[regions]\nspot = {{ {region} }}\n" + condition("spot", "flux", "spot", flux=1e4)
        if as_region
        else condition("spot", "flux", "all", flux=f"1e4*({formula})")
    )
    steady = 1e4 * terms / (CAPACITY * THICKNESS * rates)
    return Drawn(
        width,
        height,
        load
        + condition("air", "convection", "all", h=loss * SHEET, ambient=0)
        + "[initial]\ntemperature = 0\n"
        + (f"[time]\nend = {end}\nframes = 2\n" if end else "[time]\nsteady = true\n"),
        lambda x, y, t: summed(steady * (-np.expm1(-rates * t) if end else 1), p, q, x, y),
    )


def cooling(random, width, height):
    """From a warm spot."""
    region, formula, terms, p, q = draw_spot(random, width, height)
    rates = CONDUCTIVITY / CAPACITY * (p * p + q * q)
    end = 10 ** random.uniform(-2.5, -1) / rates[1, 1]
    initial = (
        f'[initial]\ntemperature = 0\n[[initial.regions]]\nregion = "spot"\ntemperature = 1\n'
        f"[regions]\nspot = {{ {region} }}\n"
        if region is not None and random.random() < 0.5
        else f'[initial]\ntemperature = "{formula}"\n'
    )
    return Drawn(
        width,
        height,
        initial + f"[time]\nend = {end}\nframes = 2\n",
        lambda x, y, t: summed(terms * np.exp(-rates * t), p, q, x, y),
    )


KINDS = (fin, series, ring, heated, heated, cooling)


def true_error(drawn, result, random):
    """Over the vertices and the middles of the edges, near the hottest point and anywhere."""
    edges = np.r_[result.triangles[:, :2], result.triangles[:, 1:], result.triangles[:, ::2]]
    pairs = np.r_[np.repeat(np.arange(len(result.points)), 2).reshape(-1, 2), edges]
    hottest = np.argsort(-result.temperature[-1][pairs].mean(axis=1))[:1500]
    pairs = pairs[np.union1d(hottest, random.permutation(len(pairs))[:3000])]
    x, y = result.points[pairs].mean(axis=1)[:, :2].T
    span = max(result.temperature.max(), 0) - min(result.temperature.min(), 0)
    frames = range(1, len(result.times)) or [0]
    errors = [
        np.max(
            np.abs(result.temperature[i][pairs].mean(axis=1) - drawn.field(x, y, result.times[i]))
        )
        / span
        for i in frames
    ]
    errors += [
        abs(result.history[f"power:{name}"][-1] / watts - 1) for name, watts in drawn.powers.items()
    ]
    return max(errors)
