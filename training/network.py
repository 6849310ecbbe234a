"""The pitch network of gpu/pitch_net/, in PyTorch, and the file of weights that both read."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, linear, pad, relu

import gru
import layout as L

# CpNetHeader: "CPNW", the format's version, and the sizes
HEADER = (
    b"CPNW"
    + np.array(
        [2, len(L.WINDOWS), L.FEATURES, L.TAPS, L.SEMITONES, L.PITCHES, L.KNOTS, L.CUES, L.PLACES]
        + [L.SCENES, L.HIDDEN, L.MESSAGE, L.SOURCES, L.VERDICT, L.OUTPUTS],
        "<u4",
    ).tobytes()
)


def matrix(*shape: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(shape) * shape[-2] ** -0.5)


def zeros(*shape: int) -> nn.Parameter:
    return nn.Parameter(torch.zeros(shape))


def spread(knots: Tensor, count: int) -> Tensor:
    """Biases vary smoothly with pitch, so that rare pitches learn from their neighbours."""
    return interpolate(knots.T[None], count, mode="linear", align_corners=True)[0].T


def cue_places() -> Tensor:
    """[cell, place, semitone]: how much of each semitone's cues a cell finds in each place."""
    semitone = torch.arange(L.SEMITONES)
    partials = (torch.arange(L.PITCHES)[:, None] + torch.tensor(L.PARTIALS))[..., None] == semitone
    regions = (torch.arange(L.PLACES)[:, None] == semitone // L.REGION) / L.REGION
    pitches = torch.cat([partials, regions.mean(0).expand(L.PITCHES, 1, -1)], 1)
    return torch.cat([pitches, regions.expand(L.SCENES, -1, -1)])


def message_places() -> Tensor:
    """[pitch, source, sender]. The senders are the cells, then the strongest of the pitches."""
    at = torch.arange(L.PITCHES)[:, None] + torch.tensor(L.NEIGHBOURS)
    shared = torch.arange(L.PITCHES, L.CELLS + 1).expand(L.PITCHES, -1)
    senders = torch.cat([torch.where(at < L.PITCHES, at, -1), shared], 1)
    return (senders[..., None] == torch.arange(L.CELLS + 1)).float()


class PitchNet(nn.Module):
    """The parameters are CpNetWeights' fields, in its order. Matrices are [input, output]."""

    def __init__(self) -> None:
        super().__init__()
        kinds = 1 + L.SCENES  # Of cell: the pitches share the first
        self.cue = matrix(L.TAPS * L.FEATURES, L.CUES)
        self.cue_knots = zeros(L.KNOTS, L.CUES)
        self.note = matrix(kinds, L.PLACES * L.CUES, L.HIDDEN)
        self.note_knots = zeros(L.KNOTS + L.SCENES, L.HIDDEN)
        self.input_gate = matrix(kinds, L.HIDDEN, 3 * L.HIDDEN)
        self.input_gate_bias = zeros(kinds, 3 * L.HIDDEN)
        self.memory_gate = matrix(kinds, L.HIDDEN, 3 * L.HIDDEN)
        self.memory_gate_bias = zeros(kinds, 3 * L.HIDDEN)
        self.message = matrix(kinds, L.HIDDEN, L.MESSAGE)
        self.verdict = matrix(L.HIDDEN + L.SOURCES * L.MESSAGE, L.VERDICT)
        self.verdict_bias = zeros(L.VERDICT)
        self.output = matrix(L.VERDICT, L.OUTPUTS)
        self.output_bias = zeros(L.OUTPUTS)
        self.output_bias.data[L.HELD : L.CLASSES] = torch.tensor([3.0, 6.0])
        # Some units start with a long memory.
        self.input_gate_bias.data[:, L.HIDDEN : 2 * L.HIDDEN] = torch.linspace(-1, 3, L.HIDDEN)
        self.kind = torch.eye(kinds)[(torch.arange(L.CELLS) - L.PITCHES + 1).clamp(min=0)]
        self.cue_places, self.message_places = cue_places(), message_places()

    def of_cells(self, weights: Tensor) -> Tensor:
        return (self.kind @ weights.flatten(1)).view(L.CELLS, *weights.shape[1:])

    def forward(self, heard: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """From features and [cell, crop, unit] to [hop, crop, pitch, output] and the next memory.

        Gathering from other pitches is a product with a mostly empty matrix, which is quicker.
        Sizes are padded to multiples of 8 for the tensor cores.
        """
        hops, crops = heard.shape[:2]
        input_gate, input_gate_bias, memory_gate, memory_gate_bias, message, note = map(
            self.of_cells,
            (self.input_gate, self.input_gate_bias, self.memory_gate, self.memory_gate_bias)
            + (self.message, self.note.unflatten(1, (L.PLACES, L.CUES))),
        )
        note = torch.einsum("upq,upch->uhqc", self.cue_places, note).flatten(2).flatten(0, 1)
        pitch_knots, scene_bias = self.note_knots.split([L.KNOTS, L.SCENES])
        note_bias = torch.cat([spread(pitch_knots, L.PITCHES), scene_bias])
        own, told = (
            self.verdict[: L.HIDDEN],
            self.verdict[L.HIDDEN :].view(L.SOURCES, L.MESSAGE, -1),
        )
        told = torch.einsum("psu,smv->pvum", self.message_places, told).flatten(2).flatten(0, 1)
        early, late = input_gate_bias.split(2 * L.HIDDEN, 1)
        gate_bias = torch.cat([memory_gate_bias + pad(early, (0, L.HIDDEN)), late], 1)
        with torch.autocast("cuda", torch.bfloat16, heard.is_cuda):
            bands = pad(heard.bfloat16() if heard.is_cuda else heard, (0, 0, 0, 1)).flatten(2)
            taps = bands.unfold(2, L.TAPS * L.FEATURES + 4, 2 * L.FEATURES).contiguous()
            cues = taps @ pad(self.cue, (0, 4, 0, 4))
            cues = cues[..., : L.CUES] + spread(self.cue_knots, L.SEMITONES).to(cues.dtype)
            notes = relu(linear(relu(cues).view(hops * crops, -1), note, note_bias.flatten()))
            notes = notes.view(-1, L.CELLS, L.HIDDEN).transpose(0, 1)
            states = gru.run(
                (notes @ input_gate).unflatten(1, (hops, crops)), memory_gate, gate_bias, memory
            )
            both = torch.cat([own.expand(L.CELLS, -1, -1), pad(message, (0, 4))], 2)
            own_sums, messages, _ = (states.flatten(1, 2) @ both).split(
                [L.VERDICT, L.MESSAGE, 4], 2
            )
            messages = relu(messages)
            messages = torch.cat([messages, messages[: L.PITCHES].max(0, keepdim=True).values])
            messages = pad(messages.transpose(0, 1).flatten(1), (0, 4))
            sums = linear(messages, pad(told, (0, 4)), self.verdict_bias.repeat(L.PITCHES))
            sums = sums.view(-1, L.PITCHES, L.VERDICT) + own_sums[: L.PITCHES].transpose(0, 1)
            outputs = (relu(sums) @ pad(self.output, (0, 4)))[..., : L.OUTPUTS]
        return outputs.unflatten(0, (hops, crops)) + self.output_bias, states[
            :, -1
        ].detach().clone()

    def save(self, path: Path) -> None:
        values = nn.utils.parameters_to_vector(self.parameters()).detach().cpu().numpy()
        path.write_bytes(HEADER + values.astype("<f4").tobytes())

    def load(self, path: Path) -> None:
        data = path.read_bytes()
        size = len(HEADER) + 4 * sum(part.numel() for part in self.parameters())
        if not data.startswith(HEADER) or len(data) != size:
            raise ValueError(f"{path} does not have the version and sizes of layout.py")
        values = torch.tensor(np.frombuffer(data, "<f4", offset=len(HEADER)))
        nn.utils.vector_to_parameters(values, self.parameters())
