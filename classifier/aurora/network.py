"""The aurora network: a CNN, and a pre-norm transformer that reads its feature map as tokens."""

from dataclasses import dataclass

import timm
import torch
from timm.models.vision_transformer import Block
from torch import nn

from classifier.aurora.task import AURORA


@dataclass(frozen=True)
class Preset:
    """The architecture and input size of a network."""

    backbone: str  # a timm name, with the tag of its ImageNet weights
    size_px: int
    sky_radius: float  # the share of the disc's radius that is kept
    input_mean: float
    input_deviation: float
    map_px: int  # the side of the backbone's feature map at that size
    blocks: int
    width: int = 192  # the paper gives neither this nor the heads
    heads: int = 4
    colour: bool = False  # whether it takes red, green and blue, and not only grey

    @property
    def planes(self) -> int:
        return 3 if self.colour else 1


COMPACT = Preset(
    "mobilenetv3_large_100.ra_in1k", 128, 0.92, 0.45, 0.25, map_px=4, blocks=2, colour=True
)
PAPER = Preset("inception_resnet_v2.tf_in1k", 299, 0.85, 0.5, 0.5, map_px=8, blocks=16)


# A model file may name only these backbones, because `Runner.optimized` relies on the order of
# their layers.
BACKBONES = ("mobilenetv3_large_100", "inception_resnet_v2", "test_efficientnet")


class Backbone(nn.Module):
    """Turns prepared frames (N, 1 or 3, size, size) into feature maps (N, channels, side, side)."""

    def __init__(self, preset: Preset, pretrained: bool) -> None:
        super().__init__()
        self.preset = preset
        self.cnn = timm.create_model(
            preset.backbone,
            pretrained,
            in_chans=preset.planes,
            features_only=True,
            out_indices=(-1,),
        )
        self.channels: int = self.cnn.feature_info.channels()[-1]  # type: ignore[operator, union-attr]

    def forward(self, prepared: torch.Tensor) -> torch.Tensor:
        maps: torch.Tensor = self.cnn(
            (prepared - self.preset.input_mean) / self.preset.input_deviation
        )[-1]
        return maps


class TransformerHead(nn.Module):
    """Turns feature maps into logits (N, 6)."""

    def __init__(self, preset: Preset, channels: int) -> None:
        super().__init__()
        width = preset.width
        self.embed = nn.Sequential(
            nn.LayerNorm(channels), nn.Dropout(0.2), nn.Linear(channels, width)
        )
        self.class_token = nn.Parameter(torch.zeros(1, 1, width))
        self.positions = nn.Parameter(0.02 * torch.randn(1, preset.map_px**2, width))
        # Blocks start close to doing nothing, and the class token at the mean of the others.
        # That is a linear probe, which a few hundred labels are enough for.
        blocks = (
            Block(width, preset.heads, 2, qkv_bias=True, init_values=0.1)
            for _ in range(preset.blocks)
        )
        self.blocks = nn.Sequential(*blocks)
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, len(AURORA.classes)))

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.head(self.class_state(self.tokens(maps)))
        return logits

    def tokens(self, maps: torch.Tensor) -> torch.Tensor:
        """Return one token for each cell of the feature maps: (N, cells, width)."""
        tokens: torch.Tensor = self.embed(maps.flatten(2).transpose(1, 2)) + self.positions
        return tokens

    def class_state(self, tokens: torch.Tensor) -> torch.Tensor:
        """Return the class token (N, width) as it is after the last block."""
        class_token = self.class_token + tokens.mean(1, keepdim=True)
        state: torch.Tensor = self.blocks(torch.cat([class_token, tokens], 1))[:, 0]
        return state


class CnnTransformer(nn.Module):
    def __init__(self, preset: Preset, pretrained: bool = False) -> None:
        super().__init__()
        self.backbone = Backbone(preset, pretrained)
        self.reader = TransformerHead(preset, self.backbone.channels)

    def forward(self, prepared: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.reader(self.backbone(prepared))
        return logits
