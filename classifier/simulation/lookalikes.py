"""Simulates confusing skies: bubbles that look like cloud, and dark bands that are not bubbles."""

from dataclasses import replace

import numpy as np

from classifier.common.arrays import Array
from classifier.simulation.airglow import AirglowNight
from classifier.simulation.depletions import BubbleTrain
from classifier.simulation.textures import any_direction, log_uniform, sigmoid


def hard_night(rng: np.random.Generator, size_px: int) -> AirglowNight:
    night = AirglowNight.random(rng, size_px)
    position = night.camera.position
    if night.bubbles and rng.random() < 0.65:
        _break_into_plumes(night.bubbles, rng)
    if rng.random() < (0.2 if night.bubbles else 0.55):
        night.quiet_glow = night.quiet_glow * _brightening(position, rng)
    if not night.bubbles and rng.random() < 0.2:
        night.heavens.moonlight = log_uniform(rng, 0.3, 4)
    if night.heavens.moonlight:
        night.flat_field = night.flat_field * _ghosts(position, rng)
    return night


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


def _brightening(position: Array, rng: np.random.Generator) -> Array:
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


def _ghosts(position: Array, rng: np.random.Generator) -> Array:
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
