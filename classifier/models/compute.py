"""Running networks on whatever this machine has."""

import ctypes
import platform
from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np
import timm
import torch
from torch import nn

from classifier.common.arrays import Array

BATCH_FRAMES = 16
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # from glibc's malloc.h


@cache
def device() -> torch.device:
    if platform.libc_ver()[0] == "glibc":
        # By default every large tensor is mapped and faulted in afresh, at half the speed.
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, 1 << 29)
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


def infer(network: nn.Module, images: Array) -> Array:
    network.eval()
    with torch.inference_mode():
        return np.concatenate([network(to_device(b)).cpu().numpy() for b in batches(images)])


def batches(images: Array) -> Iterator[Array]:
    return (images[start : start + BATCH_FRAMES] for start in range(0, len(images), BATCH_FRAMES))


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
