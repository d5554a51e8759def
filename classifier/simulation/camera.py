"""A simulated imager: its lens, its horizon, its sensor and their flaws."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from classifier.common.arrays import Array
from classifier.simulation.textures import Texture, any_direction, log_uniform, sigmoid
from classifier.sky.disc import Disc
from classifier.sky.lens import Lens, unit_vectors

FULL_SCALE_COUNTS = 65535


def random_lens(rng: np.random.Generator, size_px: int) -> Lens:
    x_px, y_px = (size_px * rng.normal(0.5, 0.015, 2)).tolist()
    return Lens(
        Disc(x_px, y_px, size_px * rng.uniform(0.43, 0.52)),
        half_angle_deg=rng.uniform(72, 92),
        north_deg=rng.uniform(0, 360),
        mirrored=bool(rng.random() < 0.5),
    )


class SimulatedCamera:
    """Turns the sky's radiance, about 1 on a dark night, into 16-bit counts."""

    def __init__(self, rng: np.random.Generator, size_px: int, lens: Lens | None = None) -> None:
        self.size_px = size_px
        self.lens = lens or random_lens(rng, size_px)
        y_px, x_px = np.mgrid[:size_px, :size_px].astype(np.float32) + 0.5
        zenith_rad, azimuth_rad = self.lens.directions(x_px, y_px)
        self.zenith_rad = np.minimum(zenith_rad, np.radians(89)).astype(np.float32)
        self.azimuth_rad = azimuth_rad.astype(np.float32)
        self.rays = unit_vectors(self.zenith_rad, self.azimuth_rad)
        disc = self.lens.disc
        # Each pixel's position from the disc's centre, as a complex number. The rim is at 1.
        self.position = ((x_px - disc.x_px) + 1j * (y_px - disc.y_px)) / disc.radius_px
        self.response = (self._optics(rng) * self._open_sky(rng)).astype(np.float32)
        self.blur_px = log_uniform(rng, 0.35, 1.2) * max(1, size_px / 256)
        self.noise_share = log_uniform(rng, 0.002, 0.03)
        self.gain_counts = log_uniform(rng, 1500, 16000)
        self.bias_counts = rng.uniform(200, 3000)
        self.stray_light_share = rng.uniform(0, 0.1)
        self.caption = self._caption(rng) if rng.random() < 0.3 else None

    def expose(self, radiance: Array, rng: np.random.Generator) -> Array:
        light = ndimage.gaussian_filter(radiance * self.response, self.blur_px)
        light += self.stray_light_share * light.mean()
        noise = rng.standard_normal(light.shape, dtype=np.float32)
        light += noise * self.noise_share * np.sqrt(np.maximum(light, 0) + 0.2)
        counts = light * self.gain_counts + self.bias_counts
        if self.caption is not None:
            counts += self.caption * (np.percentile(counts, 99) - counts)
        return np.asarray(np.clip(counts, 0, FULL_SCALE_COUNTS), dtype=np.uint16)

    def _optics(self, rng: np.random.Generator) -> Array:
        radius = np.abs(self.position)
        off_axis = np.abs(self.position - rng.uniform(0, 0.15) * any_direction(rng))
        vignetting = np.exp(-rng.uniform(0, 1.1) * off_axis ** rng.uniform(2, 5))
        rim = sigmoid((1 - radius) / log_uniform(rng, 0.004, 0.035))
        # An interference filter's passband moves with the angle, which leaves rings.
        rings = 1 + rng.exponential(0.012) * np.cos(radius * rng.uniform(5, 14) + rng.uniform(0, 7))
        dirt = 1 + rng.exponential(0.004) * Texture.random(rng, 0.2, 1.8).at(self.position)
        for _ in range(rng.poisson(0.7)):
            speck = np.abs(self.position - rng.random() * any_direction(rng))
            dirt *= 1 - rng.uniform(0.02, 0.2) * np.exp(-((speck / rng.uniform(0.015, 0.06)) ** 2))
        for _ in range(rng.poisson(0.5)):  # wires, and scratches on the dome
            turned = self.position * any_direction(rng)
            line = turned.imag - rng.uniform(-0.6, 0.6) - rng.normal(0, 0.4) * turned.real**2
            reach = sigmoid((turned.real - rng.uniform(-0.6, 0.6)) / 0.1)
            dirt *= 1 - log_uniform(rng, 0.02, 0.3) * reach * np.exp(-((line / 0.012) ** 2))
        if rng.random() < 0.25:  # the edge of a reflection inside the dome
            from_edge = np.abs(self.position - rng.uniform(0.3, 2) * any_direction(rng))
            dirt *= 1 + rng.normal(0, 0.015) * sigmoid((from_edge - rng.uniform(0.6, 2)) / 0.02)
        return np.asarray(vignetting * rim * rings * dirt)

    def _open_sky(self, rng: np.random.Generator) -> Array:
        """Return a mask that is 1 for sky, and near 0 for trees, buildings and masts."""
        radius = np.abs(self.position)
        bearing = self.position / (radius + 1e-6)
        woods = np.maximum(Texture.random(rng, 0.4, 1.6).at(bearing) + rng.uniform(-1, 0.6), 0)
        leaves = Texture.random(rng, 0.1, 1.0).at(self.position)
        skyline = 1.02 - rng.exponential(0.05) * woods * (1 + 0.3 * leaves)
        blocked = sigmoid((radius - np.maximum(skyline, 0.65)) / 0.008)
        for _ in range(rng.poisson(0.6)):
            turned = self.position * any_direction(rng)
            half_width = log_uniform(rng, 0.004, 0.2)
            top = rng.uniform(0.45 if half_width < 0.012 else 0.76, 0.92)
            blocked = np.maximum(blocked, (np.abs(turned.imag) < half_width) & (turned.real > top))
        return np.asarray(1 - rng.uniform(0.6, 0.98) * blocked)

    def _caption(self, rng: np.random.Generator) -> Array:
        """Draw burnt-in text: a caption in a corner, and sometimes compass letters on the sky."""
        size_px = self.size_px
        page = Image.new("L", (size_px, size_px))
        draw, font = ImageDraw.Draw(page), ImageFont.load_default(size_px * rng.uniform(0.04, 0.08))
        draw.text((2, size_px - 2), "SIMULATED", fill=255, font=font, anchor="ld")
        if rng.random() < 0.3:
            for quarter, letter in enumerate("NESW"):
                zenith_rad = np.radians([0.8 * self.lens.half_angle_deg])
                x_px, y_px = self.lens.pixels(zenith_rad, np.array([quarter * np.pi / 2]))
                draw.text((x_px[0], y_px[0]), letter, fill=200, font=font, anchor="mm")
        return np.asarray(page, dtype=np.float32) / 255
