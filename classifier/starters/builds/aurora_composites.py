"""Skies that are put together from one camera's stars, optics and noise, and another's aurora.

Every class goes through the same steps, so that nothing but the sky tells them apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import ndimage

from classifier.aurora.task import AURORA
from classifier.common.arrays import Array
from classifier.simulation.aurora import BASE_HEIGHT_KM, AuroraNight, Conditions
from classifier.simulation.lookalikes import cirrus, ghosts, wave_train
from classifier.simulation.overlays import sky_camera
from classifier.simulation.textures import any_direction, log_uniform
from classifier.sky.contrast import to_grey
from classifier.starters.builds.real_cameras import ARC, CLEAR, CLOUDY, DISCRETE, MOON
from classifier.starters.builds.real_skies import CANVAS_PX, DISC, NY_ALESUND, RealSky

IN_SKY = DISC.inner(0.88).mask(CANVAS_PX, CANVAS_PX)
GREEN, RED, SODIUM, TWILIGHT = np.array(
    [[0.65, 1.75, 0.6], [1.7, 0.6, 0.7], [1.45, 1, 0.55], [0.6, 0.95, 1.45]], np.float32
)


@dataclass(frozen=True)
class Sources:
    clear: list[RealSky]
    cloudy: list[RealSky]
    aurora: list[RealSky]

    @classmethod
    def of(cls, skies: Sequence[RealSky]) -> "Sources":
        def stands_out(sky: RealSky) -> bool:
            dim, bright = np.percentile(sky.starless[IN_SKY], [15, 99])
            return bool(bright > 2 * dim)

        # The colour movie's bar and the figures' compasses would come along with their aurora.
        plain = [sky for sky in skies if sky.camera != "Colour movie"]
        return cls(
            [sky for sky in skies if sky.classes == CLEAR],
            [sky for sky in skies if sky.classes == CLOUDY],
            [sky for sky in plain if sky.classes <= AURORA.event_classes and stands_out(sky)],
        )


@dataclass
class Composite:
    """A sky that is being put together. `folds` are those of the real frames in it."""

    rng: np.random.Generator
    sources: Sources
    folds: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        rng = self.rng
        self.camera = sky_camera(DISC, CANVAS_PX, rng)
        self.night = AuroraNight(rng, self.camera, log_uniform(rng, 0.6, 12))
        if rng.random() < 0.7:
            sky = self._drawn(self.sources.clear, from_ny_alesund=0.12)
            light, usual = sky.light, np.percentile(sky.starless[IN_SKY], 30)
            self.optics = np.clip(ndimage.gaussian_filter(sky.starless, 0.7) / usual, 0, 1)
        else:
            self.optics = self.camera.response
            stars = self.night.heavens.radiance(0) + self.night.weather.towns
            light = (self.night.dark_sky + stars) * self.optics
        self.in_colour = light.ndim == 3 or rng.random() < 0.25
        self.light = light if light.ndim == 3 else light[..., None] * self._tint(1, 0.2)

    def made(self) -> tuple[Array, frozenset[str]]:
        """Return the pixels of a random sky, and the classes that it may be given."""
        kinds = {
            self._real_aurora: 0.23,
            self._aurora_in_a_bright_sky: 0.05,
            self._arcs: 0.18,
            self._folded_curtains: 0.04,
            self._clear: 0.17,
            self._real_cloud: 0.08,
            self._cloud: 0.08,
            self._cirrus: 0.09,
            self._moon: 0.08,
        }
        classes = [*kinds][self.rng.choice(len(kinds), p=[*kinds.values()])]()
        return self._exposed(), classes

    def _aurora_in_a_bright_sky(self) -> frozenset[str]:
        """Under the Moon or in twilight, little but its colour shows an aurora."""
        self.in_colour, rng = True, self.rng
        glow = 1 + rng.uniform(0, 2) * self.night.weather.dusk
        glow = glow + rng.uniform(0, 0.4) * cirrus(self.camera, rng)
        self._add(6 * glow, self._cloud_tint())
        self._real_aurora(brightness=log_uniform(rng, 1.2, 6))
        return AURORA.event_classes

    def _real_aurora(self, brightness: float = 0) -> frozenset[str]:
        """Push it towards a horizon or away from one, as a camera elsewhere would see it."""
        rng, sky = self.rng, self._drawn(self.sources.aurora, from_ny_alesund=0.65)
        own = ndimage.median_filter(to_grey(sky.light), 3)
        own = np.maximum(own - np.percentile(own[IN_SKY], 12), 0)
        push = rng.uniform(0, 0.55) * any_direction(rng)
        for share in (1, 0):
            place = self.camera.position / np.maximum(np.abs(self.camera.position), 1)
            source = 0.92 * (place - share * push) / (1 - share * push.conjugate() * place)
            where = CANVAS_PX / 2 + DISC.radius_px * np.stack([source.imag, source.real]) - 0.5
            moved = ndimage.map_coordinates(own, where, order=1)
            if np.percentile(moved[IN_SKY], 98) > 0.6 * np.percentile(own[IN_SKY], 98):
                break
        self._add_aurora(moved ** rng.uniform(0.9, 1.6), brightness)
        return sky.classes if sky.classes == ARC else AURORA.event_classes

    def _arcs(self) -> frozenset[str]:
        rng, night = self.rng, self.night
        night.loftiness = rng.uniform(1.5, 2.2) if rng.random() < 0.25 else 1
        count = rng.choice([1, 2, 3, 4], p=[0.45, 0.25, 0.2, 0.1])
        # As shares of the radius. Near the rim, an arc is easily taken for twilight.
        places = (
            rng.uniform(0.72, 0.9, count)
            if rng.random() < 0.25
            else rng.uniform(-0.85, 0.85, count)
        )
        zenith_rad = np.radians(places * self.camera.lens.half_angle_deg)
        night.arcs_north_km = BASE_HEIGHT_KM * night.loftiness * np.tan(zenith_rad)
        night.arc_width_km = log_uniform(rng, 3, 22) * night.loftiness**2
        arcs = night.aurora(0, Conditions(1, rng.uniform(0, 0.16)))
        glow = night.aurora(0, Conditions(diffuse=rng.uniform(0, 0.6) * (rng.random() < 0.6)))
        self._add_aurora(arcs / np.percentile(arcs[IN_SKY], 99) + glow)
        return ARC

    def _folded_curtains(self) -> frozenset[str]:
        folded = Conditions(5, self.rng.uniform(0.75, 1), self.rng.uniform(0, 0.5))
        self._add_aurora(self.night.aurora(0, folded))
        return DISCRETE

    def _add_aurora(self, aurora: Array, brightness: float = 0) -> None:
        """By default it is bright enough that twilight does not hide it."""
        rng = self.rng
        dim, bright = np.percentile(to_grey(self.light)[IN_SKY], [20, 98])
        brightness = brightness or max(log_uniform(rng, 0.9, 14), 2 * (bright - dim))
        aurora = aurora / np.percentile((aurora * self.optics)[IN_SKY], 99) * brightness
        self._add(aurora, self._tint(GREEN if rng.random() < 0.9 else RED, 0.14))

    def _clear(self) -> frozenset[str]:
        rng, weather = self.rng, self.night.weather
        if (kind := rng.random()) < 0.3:
            self._add(log_uniform(rng, 1, 30) * weather.dusk, self._tint(TWILIGHT, 0.2))
        elif kind < 0.5:
            self._add(log_uniform(rng, 1, 8) * weather.towns, self._tint(SODIUM, 0.15))
        elif kind < 0.7:
            self.light = self.light * wave_train(self.camera, rng)[..., None]
        return CLEAR

    def _real_cloud(self) -> frozenset[str]:
        sky = self._drawn(self.sources.cloudy, from_ny_alesund=0.15)
        cloud = np.rot90(np.maximum(to_grey(sky.light), 0), int(self.rng.integers(4)))
        self.light = 0.1 * self.rng.random() * self.light
        self._add(cloud ** self.rng.uniform(0.7, 1.8), self._cloud_tint())
        return CLOUDY

    def _cloud(self) -> frozenset[str]:
        weather, cover = self.night.weather, self.rng.uniform(0.15, 1.3)
        opacity = weather.thickest * weather.cloud(0, cover)
        self.light = self.light * (1 - opacity[..., None])
        lit = weather.seen_from_ground(np.ones_like(opacity), np.ones_like(opacity), 0)
        self._add(lit * opacity * log_uniform(self.rng, 0.7, 3), self._cloud_tint())
        return CLOUDY if cover > 0.6 else CLOUDY | CLEAR

    def _cirrus(self) -> frozenset[str]:
        opacity = cirrus(self.camera, self.rng)
        self.light = self.light * (1 - self.rng.uniform(0.2, 0.8) * opacity[..., None])
        self._add(opacity * log_uniform(self.rng, 0.3, 1.6), self._cloud_tint())
        return CLOUDY | CLEAR

    def _moon(self) -> frozenset[str]:
        rng, heavens = self.rng, self.night.heavens
        heavens.moonlight = log_uniform(rng, 1.5, 15)
        glare = heavens.moon_glare(0, haze=rng.uniform(0, 0.7))
        if rng.random() < 0.5:
            glare = glare * (1 + rng.uniform(0, 1) * cirrus(self.camera, rng))
        if rng.random() < 0.3:  # a full sensor spills along its columns, and the lens adds ghosts
            column = np.unravel_index(glare.argmax(), glare.shape)[1]
            glare[:, column : column + rng.integers(1, 4)] = glare.max()
            glare = glare * ghosts(self.camera.position, rng) ** 4
        self._add(
            np.minimum(glare, log_uniform(rng, 8, 60) * np.median(glare)), self._tint(1, 0.12)
        )
        return MOON

    def _drawn(self, skies: list[RealSky], from_ny_alesund: float) -> RealSky:
        from_there = self.rng.random() < from_ny_alesund
        own = [sky for sky in skies if (sky.camera == NY_ALESUND) == from_there]
        sky = own[self.rng.integers(len(own))]
        self.folds.add(sky.fold)
        return sky

    def _add(self, radiance: Array, tint: Array) -> None:
        self.light = self.light + (radiance * self.optics)[..., None] * tint

    def _tint(self, colour: Array | float, spread: float) -> Array:
        tint = colour * np.exp(self.rng.normal(0, spread, 3))
        return np.asarray(tint / tint.mean(), np.float32)

    def _cloud_tint(self) -> Array:
        return self._tint((SODIUM, TWILIGHT, 1.0, 1.0)[self.rng.integers(4)], 0.08)

    def _exposed(self) -> Array:
        rng = self.rng
        light = self.light * self._tint(1, 0.1) if self.in_colour else self.light.mean(2)
        low, high = np.percentile(to_grey(light)[IN_SKY], [5, 99])
        noise = log_uniform(rng, 0.003, 0.2) * (high - low)
        light = light + noise * rng.standard_normal(light.shape, np.float32)
        light = np.clip(light / high, 0, log_uniform(rng, 0.8, 4))
        light **= rng.uniform(0.45, 1) if self.in_colour or rng.random() < 0.3 else 1
        if not self.in_colour and rng.random() < 0.06:  # a figure's red or green colour map
            light = light[..., None] * (np.eye(3)[rng.integers(2)] + rng.uniform(0, 0.15))
        return np.asarray(light, np.float32)
