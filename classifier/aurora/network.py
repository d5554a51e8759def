"""A CNN whose feature map is read, as tokens, by a pre-norm transformer."""

from dataclasses import dataclass

import timm
import torch
from timm.models.vision_transformer import Block
from torch import nn

from classifier.tasks import AURORA


@dataclass(frozen=True)
class Preset:
    backbone: str  # a timm name, with the tag of its ImageNet weights
    size_px: int
    sky_radius: float  # the share of the disc's radius that is kept
    map_px: int  # the side of the backbone's feature map at that size
    width: int
    blocks: int
    heads: int


COMPACT = Preset(
    "mobilenetv3_large_100.ra_in1k",
    size_px=128,
    sky_radius=0.92,
    map_px=4,
    width=192,
    blocks=2,
    heads=4,
)


class CnnTransformer(nn.Module):
    """Prepared frames (N, 1, size, size) -> logits (N, 6)."""

    def __init__(self, preset: Preset, pretrained: bool = False) -> None:
        super().__init__()
        self.backbone = timm.create_model(
            preset.backbone,
            pretrained=pretrained,
            in_chans=1,
            features_only=True,
            out_indices=(-1,),
        )
        channels = self.backbone.feature_info.channels()[-1]  # type: ignore[operator, union-attr]
        self.embed = nn.Sequential(
            nn.LayerNorm(channels), nn.Dropout(0.2), nn.Linear(channels, preset.width)
        )
        self.class_token = nn.Parameter(torch.zeros(1, 1, preset.width))
        self.positions = nn.Parameter(0.02 * torch.randn(1, preset.map_px**2, preset.width))
        # Blocks start close to doing nothing, so a few hundred labels are enough to begin with.
        self.blocks = nn.Sequential(
            *(
                Block(preset.width, preset.heads, 2, qkv_bias=True, init_values=0.1)
                for _ in range(preset.blocks)
            )
        )
        self.head = nn.Sequential(
            nn.LayerNorm(preset.width), nn.Linear(preset.width, len(AURORA.classes))
        )

    def forward(self, prepared: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.head(self.read(self.feature_map(prepared)))
        return logits

    def feature_map(self, prepared: torch.Tensor) -> torch.Tensor:
        maps: torch.Tensor = self.backbone((prepared - 0.45) / 0.25)[-1]
        return maps

    def read(self, feature_map: torch.Tensor) -> torch.Tensor:
        """The class token after the last block, (N, width)."""
        tokens = self.embed(feature_map.flatten(2).transpose(1, 2)) + self.positions
        class_token = self.class_token + tokens.mean(1, keepdim=True)
        encoded: torch.Tensor = self.blocks(torch.cat([class_token, tokens], 1))
        return encoded[:, 0]
