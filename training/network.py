"""The network of casemill.scrub.detect.network in PyTorch, and its export to whole numbers."""

import numpy as np
import torch
from torch import Tensor, nn

from casemill.scrub.detect import network as shipped
from casemill.scrub.detect.tokens import FIRST_WORD, Array

WIDTH = 64
OUTPUTS = 3
"""The tagger's labels, and places, companies and products: naming those teaches it what a person is not."""
_LARGEST_ENTRY = 127 / shipped.ACTIVATION_SCALE


class Network(nn.Module):
    def __init__(self, pretrained: Array) -> None:
        super().__init__()
        self.pretrained = torch.from_numpy(pretrained).float()
        self.projection = nn.Linear(pretrained.shape[1], WIDTH, bias=False)
        self.own = nn.Parameter(torch.randn(FIRST_WORD + len(pretrained), WIDTH) * 0.02)
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in shipped.DILATIONS)
        self.head = nn.Linear(WIDTH, OUTPUTS)

    def vectors(self, ids: Tensor) -> Tensor:
        """`ids` are sorted, so words come last."""
        projected = self.projection(self.pretrained[ids[ids >= FIRST_WORD] - FIRST_WORD]) * 0.3
        padded = nn.functional.pad(projected, (0, 0, len(ids) - len(projected), 0))
        return (self.own.index_select(0, ids) + padded).clamp(-_LARGEST_ENTRY, _LARGEST_ENTRY)

    def forward(self, features: Tensor, places: Tensor, phrases: Tensor, rows: Tensor) -> Tensor:
        used = torch.zeros(len(self.own), dtype=torch.bool)
        used[features] = used[phrases] = True
        vectors, slot = self.vectors(used.nonzero()[:, 0]), used.cumsum(0) - 1
        state = nn.functional.embedding_bag(slot[features], vectors, mode="sum")
        state = state.index_add(0, places, vectors.index_select(0, slot[phrases]))
        state = state.clamp(-shipped.LARGEST_INPUT, shipped.LARGEST_INPUT)
        if self.training:
            state = state * ((torch.rand(state.shape) > 0.1) / 0.9)
        for reach, layer in zip(shipped.DILATIONS, self.layers, strict=True):
            left, right = (state.roll(by, 0) * (rows.roll(by) == rows)[:, None] for by in (reach, -reach))
            state = state + nn.functional.hardtanh(layer(torch.cat([left, state, right], 1)), 0, shipped.LARGEST_STEP)
        return self.head(state)

    def export(self) -> dict[str, Array]:
        def whole(values: Tensor, scale: int, dtype: type) -> Array:
            return (values * scale).round().detach().numpy().astype(dtype)

        both, labels = shipped.WEIGHT_SCALE * shipped.ACTIVATION_SCALE, len(shipped.LABELS)
        arrays = {
            # Every fourth value is precise enough, and the file is a third smaller.
            "vectors": whole(
                self.vectors(torch.arange(len(self.own))).clamp(-1.9, 1.9), shipped.ACTIVATION_SCALE // 4, np.int8
            )
            * 4,
            "weights": whole(
                torch.stack([layer.weight.T.reshape(3, WIDTH, WIDTH) for layer in self.layers]),
                shipped.WEIGHT_SCALE,
                np.int16,
            ),
            "biases": whole(torch.stack([layer.bias for layer in self.layers]), both, np.int32),
            "head": whole(self.head.weight.T[:, :labels], shipped.WEIGHT_SCALE, np.int16),
            "head_bias": whole(self.head.bias[:labels], both, np.int32),
        }
        _check_exact(arrays)
        return arrays


def _check_exact(arrays: dict[str, Array]) -> None:
    """No sum may pass the largest whole number that float32 holds exactly."""
    gains = [*np.abs(arrays["weights"]).sum(axis=(1, 2)), np.abs(arrays["head"]).sum(axis=0)]
    for depth, (gain, bias) in enumerate(zip(gains, [*arrays["biases"], arrays["head_bias"]], strict=True)):
        largest_state = (shipped.LARGEST_INPUT + depth * shipped.LARGEST_STEP) * shipped.ACTIVATION_SCALE
        if (gain * largest_state + np.abs(bias)).max() >= 2**24:
            raise ValueError(f"The weights of layer {depth} are too large for exact sums. Raise the weight decay.")
