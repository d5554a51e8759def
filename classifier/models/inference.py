"""Running a trained network as quickly as this machine allows."""

import copy
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

import numpy as np
import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from classifier.common.arrays import Array
from classifier.models import compute

BATCH_FRAMES = {"cpu": 32, "cuda": 256}
STACK_FRAMES = {"cpu": 128, "cuda": 256}
STACK_BYTES = 64 << 20


@cache
def reduced_type() -> torch.dtype:
    """float32 on a processor without bfloat16, where imitating it is slower."""
    if compute.device().type == "cuda":
        return torch.float16
    native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return torch.bfloat16 if native else torch.float32


class Runner:
    """A copy of a network, for inference alone. It answers in float32 whatever it works in."""

    def __init__(self, network: nn.Module, dtype: torch.dtype = torch.float32) -> None:
        self.network, self.dtype = _folded(network).to(dtype), dtype
        compute.place(self.network)
        self.batch_frames = BATCH_FRAMES[compute.device().type]

    def __call__(self, images: Array) -> Array:
        while True:
            try:
                parts = np.split(images, range(self.batch_frames, len(images), self.batch_frames))
                return np.concatenate([self._run(part) for part in parts])
            except torch.OutOfMemoryError:
                if self.batch_frames == 1:
                    raise
                self.batch_frames = max(1, min(self.batch_frames, len(images)) // 2)

    @torch.inference_mode()
    def _run(self, images: Array) -> Array:
        answers: torch.Tensor = self.network(compute.to_device(images).to(self.dtype))
        return answers.float().cpu().numpy()


def _folded(network: nn.Module) -> nn.Module:
    """Each normalization is worked into the convolution that is listed just before it."""
    folded = copy.deepcopy(network).eval().requires_grad_(False)
    for parent in list(folded.modules()):
        for (first, layer), (second, norm) in pairwise(list(parent.named_children())):
            if isinstance(layer, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(parent, first, fuse_conv_bn_eval(layer, norm))
                setattr(parent, second, getattr(norm, "act", nn.Identity()))
    return folded


def stacked(frames: Iterable[Array], overlap: bool) -> Iterator[Array]:
    """In stacks. With `overlap`, the next is decoded while the caller works on this one."""
    source, most = iter(frames), STACK_FRAMES[compute.device().type]

    def take() -> list[Array]:
        stack: list[Array] = []
        for frame in source:
            stack.append(frame)
            if len(stack) == most or len(stack) * frame.nbytes >= STACK_BYTES:
                break
        return stack

    if not overlap:
        yield from map(np.stack, iter(take, []))
        return
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(take)
        while stack := coming.result():
            coming = reader.submit(take)
            yield np.stack(stack)
