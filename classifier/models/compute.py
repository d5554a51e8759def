"""Running networks on whatever this machine has."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import timm
import torch
from torch import nn

from classifier.common.arrays import Array


@cache
def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def describe() -> str:
    if device().type == "cuda":
        return torch.cuda.get_device_name()
    return f"CPU, {torch.get_num_threads()} thread(s)"


def architecture(name: str) -> str:
    """For a name from a model file: timm would fetch `hf-hub:...` from elsewhere."""
    if ":" in name or not timm.is_model(name):
        raise ValueError(f"{name} is not one of timm's own architectures")
    return name


def place(network: nn.Module) -> None:
    network.to(device(), memory_format=torch.channels_last)  # type: ignore[call-overload]


def to_device(images: Array) -> torch.Tensor:
    """(N, C, H, W), as floats or as bytes that stand for 0-1."""
    tensor = torch.tensor(np.ascontiguousarray(images), device=device())
    tensor = tensor / 255 if tensor.dtype == torch.uint8 else tensor.float()
    return tensor.contiguous(memory_format=torch.channels_last)


def product(left: Array, right: Array) -> Array:
    """`left @ right`, on the GPU if there is one."""
    if device().type != "cuda":
        return np.asarray(left @ right)
    one, other = (torch.tensor(np.ascontiguousarray(a), device=device()) for a in (left, right))
    return (one @ other).cpu().numpy()


def weights_of(network: nn.Module) -> dict[str, Array]:
    """For a model file. Kernels are halved in size; normalization keeps its full range."""
    return {
        name: (tensor.half() if tensor.ndim > 1 else tensor).cpu().contiguous().numpy()
        for name, tensor in network.state_dict().items()
    }


def load_weights(network: nn.Module, weights: Mapping[str, Array]) -> None:
    network.load_state_dict({name: torch.tensor(weights[name]) for name in network.state_dict()})
    place(network)
