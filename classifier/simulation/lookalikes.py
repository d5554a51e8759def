"""Simulates confusing skies: bubbles that look like cloud, and dark bands that are not bubbles."""

from dataclasses import replace

import numpy as np

from classifier.common.arrays import Array
from classifier.simulation.airglow import AirglowNight
from classifier.simulation.camera import SimulatedCamera
from classifier.simulation.depletions import BubbleTrain
from classifier.simulation.textures import Texture, any_direction, log_uniform, sigmoid
from classifier.simulation.weather import cloud_deck
from classifier.sky.lens import layer_position_km


def hard_night(rng: np.random.Generator, size_px: int) -> AirglowNight:
    night = AirglowNight.random(rng, size_px)
    position = night.camera.position
    if night.bubbles and rng.random() < 0.65:
        _break_into_plumes(night.bubbles, rng)
    if rng.random() < (0.2 if night.bubbles else 0.55):
        night.quiet_glow = night.quiet_glow * brightening(position, rng)
    if not night.bubbles and rng.random() < 0.2:
        night.heavens.moonlight = log_uniform(rng, 0.3, 4)
    if night.heavens.moonlight:
        night.flat_field = night.flat_field * ghosts(position, rng)
    return night


def wave_train(camera: SimulatedCamera, rng: np.random.Generator) -> Array:
    """Return a factor that ripples the airglow with gravity waves, or a travelling disturbance."""
    height_km, length_km, amplitude = 96, log_uniform(rng, 18, 140), log_uniform(rng, 0.015, 0.1)
    amplitude = min(amplitude, 4 / length_km)  # long, deep waves could not be told from bubbles
    if rng.random() < 0.25:
        height_km, length_km, amplitude = 250, rng.uniform(100, 350), rng.uniform(0.01, 0.035)
    place_km = layer_position_km(camera.zenith_rad, camera.azimuth_rad, height_km)
    reach = Texture.random(rng, 5 * length_km, 3).at(place_km)
    bend_rad = rng.uniform(0.2, 1) * Texture.random(rng, 4 * length_km, 3).at(place_km)
    source_km = log_uniform(rng, 200, 5000) * any_direction(rng)
    crests = np.sin(2 * np.pi * np.abs(place_km - source_km) / length_km + bend_rad)
    resolved = sigmoid((8 * length_km - np.abs(place_km)) / length_km)
    return np.asarray(1 + amplitude * crests * sigmoid(2 * reach + rng.uniform(0, 3)) * resolved)


def cirrus(camera: SimulatedCamera, rng: np.random.Generator) -> Array:
    """Return the opacity, from 0 to 1, of cloud that the wind has drawn into fibrous streaks."""
    deck = cloud_deck(camera, rng.uniform(0.1, 0.45))
    bent = deck + rng.uniform(0.01, 0.1) * Texture.random(rng, 1, 2.2).at(deck) * any_direction(rng)
    size, elongation = log_uniform(rng, 0.1, 0.5), log_uniform(rng, 2.5, 10)
    streaks = Texture.random(rng, size, rng.uniform(1.2, 1.7), elongation).at(bent)
    tufts = Texture.random(rng, log_uniform(rng, 0.15, 0.8), 1.5, rng.uniform(1, 2)).at(deck)
    thickness = streaks + rng.uniform(0.4, 0.9) * tufts + rng.uniform(-0.6, 1)
    return sigmoid(thickness / rng.uniform(0.4, 1.2))


class Thicket(BubbleTrain):
    """Bubbles that have branched into many soft fronds, which swell, fade and run together."""

    def __init__(self, rng: np.random.Generator, depth: float) -> None:
        super().__init__(rng, depth, -1, rng.uniform(60, 180))
        self.depth, self.trunks = depth, rng.uniform(0, 1)
        self.fronds = Texture.random(rng, log_uniform(rng, 90, 380), rng.uniform(2.1, 3))
        self.squeeze, self.softness = rng.uniform(0.12, 0.4), rng.uniform(0.2, 0.55)
        self.crowding, self.patchiness = rng.uniform(-0.8, 0.1), rng.uniform(0, 1.3)

    def missing_share(self, layer_km: Array, hours: float) -> Array:
        place_km = layer_km - 3.6 * self.drift_m_s * hours
        x_km = place_km.real - self.tilt * place_km.imag + self.twist_km * self.twists.at(place_km)
        patches = self.patchiness * self.twists.at(0.3 * x_km + 0.1j * place_km.imag + 500)
        fronds = self.fronds.at(x_km + 1j * self.squeeze * place_km.imag) + self.crowding + patches
        near = sigmoid((900 - np.abs(layer_km)) / 120)
        own = self.depth * sigmoid(fronds / self.softness) * near
        trunks = super().missing_share(layer_km, hours) * self.trunks if self.trunks > 0.5 else 0
        return np.asarray(1 - (1 - own) * (1 - trunks), np.float32)


def roughened(train: BubbleTrain, rng: np.random.Generator) -> BubbleTrain:
    """Make most bubbles less regular. Real ones often have as much texture as cloud."""
    if (kind := rng.random()) < 0.25:
        train = Thicket(rng, log_uniform(rng, 0.2, 0.75))
    elif kind < 0.55:
        _break_into_plumes(train, rng)
    if rng.random() < 0.5:
        train.clumps = Texture.random(rng, rng.uniform(70, 170), rng.uniform(1.9, 2.6))
    return train


def _break_into_plumes(train: BubbleTrain, rng: np.random.Generator) -> None:
    """Replace the bubbles with broad bodies that end overhead in a fan of short fingers."""
    model, train.depletions = train.depletions[0], []
    model = replace(model, depth=rng.uniform(0.15, 0.55), wall_sharpness=rng.uniform(1.8, 3))
    for x_km in np.arange(rng.uniform(200, 700), -2600, -rng.uniform(350, 700)):
        tip_km, spread_km = rng.uniform(-50, 350), rng.uniform(90, 220)
        body = replace(model, x_km=x_km, half_width_km=spread_km, tip_km=tip_km - 80)
        train.depletions.append(replace(body, depth=model.depth * rng.uniform(0.3, 0.8)))
        for side in np.linspace(-1, 1, rng.integers(3, 7)):
            finger = replace(
                model,
                x_km=x_km + spread_km * side + rng.normal(0, 15),
                half_width_km=rng.uniform(16, 45),
                depth=model.depth * rng.uniform(0.6, 1.2),
                tip_km=tip_km + rng.normal(0, 130),
                tilt=model.tilt + side * rng.uniform(0, 0.3),
                meander_km=rng.exponential(12),
                phase_rad=rng.uniform(0, 2 * np.pi),
            )
            train.depletions.append(finger)


def brightening(position: Array, rng: np.random.Generator) -> Array:
    """Return a factor that brightens one side of the sky, beyond a fairly sharp line.

    By contrast, the sky just before the line looks like a dark band.
    """
    turned = position * any_direction(rng)
    across = turned.real + rng.normal(0, 0.2) * turned.imag**2 - rng.uniform(0, 0.55)
    softness = rng.uniform(0.03, 0.12)
    ramp = np.logaddexp(0, across / softness) * softness * rng.uniform(0, 2.5)
    step = rng.uniform(0, 0.3) * sigmoid(across / softness)
    swell = rng.uniform(0, 0.04) * np.exp(-(((across + rng.uniform(0.25, 0.55)) / 0.13) ** 2))
    return np.asarray(1 + ramp + step + swell)


def ghosts(position: Array, rng: np.random.Generator) -> Array:
    """Return a factor that adds discs and arcs of moonlight, reflected in the lens and dome."""
    light = np.ones(position.shape)
    for _ in range(rng.integers(1, 6)):
        from_ring = np.abs(position - rng.uniform(0, 0.6) * any_direction(rng)) - log_uniform(
            rng, 0.05, 0.9
        )
        shape = (
            np.exp(-((from_ring / rng.uniform(0.015, 0.06)) ** 2))
            if rng.random() < 0.7
            else sigmoid(-from_ring / 0.015)
        )
        light += (
            rng.uniform(0.02, 0.15) * shape * sigmoid((position * any_direction(rng)).real / 0.25)
        )
    return light
