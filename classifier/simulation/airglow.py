"""Simulates whole nights of 630 nm airglow, and records what is really in each frame."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from classifier.common.arrays import Array
from classifier.simulation.camera import SimulatedCamera
from classifier.simulation.depletions import BubbleTrain
from classifier.simulation.heavens import Heavens
from classifier.simulation.textures import Texture, any_direction, log_uniform, sigmoid
from classifier.simulation.weather import Weather
from classifier.sky.lens import layer_position_km, van_rhijn

LAYER_HEIGHT_KM = 250.0
NIGHT_HOURS = 8.0
# A frame's label is judged inside this share of the radius. Further out, nobody could tell.
JUDGED_RADIUS = 0.72
# A frame is labelled empty only if it has no trace of a bubble out to this share of the radius.
TRACE_RADIUS = 0.85


@dataclass(frozen=True)
class AirglowFrame:
    pixels: Array
    depletion: Array  # the share of airglow missing at each pixel, where cloud does not hide it
    depth: float  # the share of the light that is missing in the darkest 3% of the judged sky
    has_trace: bool
    cloud_cover: float
    clutter: float  # how much the bubble-free sky varies, as a share of its brightness

    @property
    def in_bubble(self) -> Array:
        return self.depletion > max(0.4 * self.depth, 0.025)

    @property
    def label(self) -> str:
        """The true label, or `unsure` for a borderline frame that a careful person would skip."""
        if self.cloud_cover < 0.3 and self.depth >= 0.07 + 2 * self.clutter + self.cloud_cover:
            return "event"
        if self.cloud_cover > 0.4 and self.depth < 0.08:
            return "cloudy"
        return "empty" if self.cloud_cover < 0.08 and not self.has_trace else "unsure"


class AirglowNight:
    """One camera's night of airglow. Times are in hours since dusk."""

    def __init__(
        self,
        rng: np.random.Generator,
        camera: SimulatedCamera,
        bubbles: BubbleTrain | None,
        cloud_cover: tuple[float, ...] = (0.0,),
        moonlight: float = 0.0,
        starlight: float = 1.0,
    ) -> None:
        """Set up the night. `cloud_cover` lists the cover at evenly spaced times, dusk to dawn."""
        self.rng, self.camera, self.bubbles, self.cloud_cover = rng, camera, bubbles, cloud_cover
        self.heavens = Heavens(rng, camera, rng.uniform(-30, 30), starlight, moonlight)
        self.weather = Weather(rng, camera)
        # Fainter billows than this could not be told from the mottling of a clear sky.
        self.weather.billow_contrast = max(self.weather.billow_contrast, rng.uniform(0.03, 0.09))
        self.mottling = rng.uniform(0, 0.035) * (rng.random() < 0.6)
        blotches = Texture.random(rng, rng.uniform(0.25, 0.7), rng.uniform(1.8, 2.6))
        self.flat_field = 1 + self.mottling * blotches.at(camera.position)
        self.layer_km = layer_position_km(camera.zenith_rad, camera.azimuth_rad, LAYER_HEIGHT_KM)
        self.layer_km = self.layer_km.astype(np.complex64)
        self.judged = np.abs(camera.position) < JUDGED_RADIUS
        slope_per_km = rng.exponential(3e-4) * any_direction(rng)
        # The equatorial anomaly has two crests, and the trough between them is not a bubble.
        north_km = (self.layer_km * np.exp(1j * rng.normal(0, 0.3))).imag - rng.normal(0, 250)
        crest = sum(
            rng.exponential(0.5)
            * sigmoid((side * north_km - rng.uniform(150, 800)) / rng.uniform(40, 160))
            for side in (-1, 1)
        )
        haze = rng.exponential(0.5) * np.exp(
            -(((np.abs(camera.position) - 0.95) / rng.uniform(0.1, 0.3)) ** 2)
        )
        self.quiet_glow = (
            van_rhijn(camera.zenith_rad, LAYER_HEIGHT_KM) ** rng.uniform(0.4, 1.1)
            * np.exp(np.clip((self.layer_km * slope_per_km).real, -1, 1))
            * (1 + crest + haze)
        )
        self.patches = Texture.random(
            rng, rng.uniform(250, 700), rng.uniform(2.2, 3), rng.uniform(1, 3)
        )
        self.patchiness = log_uniform(rng, 0.003, 0.04)
        self.wave_number_per_km = 2 * np.pi / log_uniform(rng, 40, 700) * any_direction(rng)
        self.wave_amplitude = log_uniform(rng, 0.005, 0.03) * (rng.random() < 0.3)
        # The layer is tens of kilometres thick, and moves during an exposure.
        self.smear_px = rng.uniform(0.002, 0.013) * camera.size_px
        self.twilight = log_uniform(rng, 1, 10)

    @classmethod
    def random(cls, rng: np.random.Generator, camera: SimulatedCamera | int) -> "AirglowNight":
        """Make a random night. `camera` is a camera, or the size in pixels of a new random one."""
        has_bubbles = rng.random() < 0.5
        bubbles = BubbleTrain(
            rng, log_uniform(rng, 0.12, 0.9), rng.uniform(-1, 1), rng.uniform(60, 180)
        )
        cover = rng.choice([0, 0.15, 1], p=[0.8, 0.14, 0.06] if has_bubbles else [0.6, 0.06, 0.34])
        return cls(
            rng,
            SimulatedCamera(rng, camera) if isinstance(camera, int) else camera,
            bubbles if has_bubbles else None,
            cloud_cover=tuple(np.minimum(cover * rng.uniform(0.35, 1.2, 4), 1)),
            moonlight=log_uniform(rng, 0.1, 3) * (rng.random() < (0.04 if has_bubbles else 0.15)),
            starlight=log_uniform(rng, 0.4, 3 if has_bubbles else 16),
        )

    def frame(self, hours: float) -> AirglowFrame:
        depletion = np.zeros_like(self.camera.zenith_rad)
        if self.bubbles:
            depletion = self.bubbles.missing_share(self.layer_km, hours)
            depletion = ndimage.gaussian_filter(depletion, self.smear_px)
        airglow = self._airglow(hours)
        twilight = (
            self.twilight * np.exp(-min(hours, NIGHT_HOURS - hours) / 0.2) * self.weather.dusk
        )
        sky = airglow * (1 - depletion) + self.heavens.radiance(hours) + twilight
        steps_hours = np.linspace(0, NIGHT_HOURS, len(self.cloud_cover))
        cloud = self.weather.cloud(hours, float(np.interp(hours, steps_hours, self.cloud_cover)))
        lighting = self.heavens.moon_glare(hours, haze=0.7)
        radiance = self.weather.seen_from_ground(sky, cloud, hours, lighting)
        visible = depletion * (1 - cloud) * airglow / (radiance + airglow * depletion * (1 - cloud))
        return AirglowFrame(
            pixels=self.camera.expose(radiance * self.flat_field, self.rng),
            depletion=visible,
            depth=float(np.percentile(visible[self.judged], 97)),
            has_trace=bool(
                np.mean(visible[np.abs(self.camera.position) < TRACE_RADIUS] > 0.02) > 0.005
            ),
            cloud_cover=float(cloud[self.judged].mean()),
            clutter=math.hypot(
                self.mottling, self.patchiness, self.wave_amplitude, self.camera.noise_share / 2
            ),
        )

    def _airglow(self, hours: float) -> Array:
        patches = self.patches.at(self.layer_km + 120 * hours)
        phase_rad = (self.layer_km * self.wave_number_per_km).real + 9 * hours + 0.5 * patches
        ripple = self.patchiness * patches + self.wave_amplitude * np.sin(phase_rad)
        return np.asarray(self.quiet_glow * (1 + ripple) * (0.6 + 0.5 * np.exp(-hours / 4)))
