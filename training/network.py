"""The pitch network of gpu/pitch_net/, in PyTorch, and the file of weights that it reads."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, relu

import layout as L

OUTPUTS = L.CLASSES + 1  # The last is the note's tuning in semitones
FEATURES = sum(1 + len(lags) for lags in L.LAGS)


def window(length: int, fall: int) -> Tensor:
    rise = length - fall
    turns = torch.cat([(torch.arange(rise) + 0.5) / rise, 1 + (torch.arange(fall) + 0.5) / fall])
    shape = torch.sin(turns * torch.pi / 2) ** 2
    return pad(shape / shape.sum(), (L.FFT - length, 0))


def triangles() -> Tensor:
    pitch = L.LOWEST_PITCH + (torch.arange(L.BANDS) - L.TAPS // 2) / 2
    centre = 440 * 2 ** ((pitch - 69) / 12) * L.FFT / L.RATE
    width = (centre * (2 ** (1 / 24) - 1)).clamp(min=1)
    return relu(1 - (torch.arange(L.FFT // 2 + 1)[:, None] - centre).abs() / width)


def features(audio: Tensor, louder_before: Tensor) -> Tensor:
    """[batch, hop, feature, band]. Hop 0 ends with the first FFT's last sample."""
    frames = audio.unfold(1, L.FFT, L.HOP)
    spectra = [torch.fft.rfft(frames * window(*shape)).abs().square() for shape in L.WINDOWS]
    levels = [(power @ triangles() + 1e-14).log() for power in spectra]
    fall = L.PEAK_DECAY * torch.arange(frames.shape[1])
    loudest = levels[1].amax(2)
    loudest[:, 0] += louder_before
    floor = ((loudest + fall).cummax(1).values - fall - L.RANGE).clamp(min=-28)[..., None]
    found = []
    for level, lags in zip(levels, L.LAGS, strict=True):
        now = relu(level - floor)
        found.append(now / 8)
        for lag in lags:
            earlier = torch.cat([level[:, :1].expand(-1, lag, -1), level[:, :-lag]], 1)
            found.append((now - relu(earlier - floor)) / 2)
    return torch.stack(found, 2)


class Memory(nn.Module):
    """A GRU. cuDNN is quick over time but slow at the gradients of weights when there are this
    many sequences, so it gets a frozen copy, and those gradients come through its input."""

    def __init__(self) -> None:
        super().__init__()
        self.input_gate = nn.Linear(L.HIDDEN, 3 * L.HIDDEN)
        self.memory_gate = nn.Linear(L.HIDDEN, 3 * L.HIDDEN)
        self.frozen = nn.GRU(3 * L.HIDDEN, L.HIDDEN).requires_grad_(False)
        nn.init.eye_(self.frozen.weight_ih_l0)
        nn.init.zeros_(self.frozen.bias_ih_l0)

    def forward(self, notes: Tensor) -> Tensor:
        gates = self.input_gate(notes)
        with torch.no_grad():
            self.frozen.weight_hh_l0.copy_(self.memory_gate.weight)
            self.frozen.bias_hh_l0.copy_(self.memory_gate.bias)
            before = pad(self.frozen(gates)[0][:-1], (0, 0, 0, 0, 1, 0))
        own = self.memory_gate(before)
        with torch.no_grad():
            reset = (gates[..., : L.HIDDEN] + own[..., : L.HIDDEN]).sigmoid()
            slope = pad(reset, (2 * L.HIDDEN, 0), value=1)
        states: Tensor = self.frozen(torch.addcmul(gates, slope, own - own.detach()))[0]
        return states


class PitchNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.cues = nn.Conv1d(FEATURES, L.CUES, L.TAPS, stride=2)
        self.partials = nn.Parameter(torch.randn(len(L.PARTIALS), L.CUES, L.HIDDEN) * 0.08)
        self.context = nn.Linear(L.CUES, L.HIDDEN)
        self.memory = Memory()
        self.outputs = nn.Linear(L.HIDDEN, OUTPUTS)
        self.outputs.bias.data[L.HELD : L.CLASSES] = torch.tensor([3.0, 6.0])
        # Biases vary smoothly with pitch, so that rare pitches learn from their neighbours.
        self.cue_knots = nn.Parameter(torch.zeros(1, L.CUES, 8))
        self.pitch_knots = nn.Parameter(torch.zeros(1, L.HIDDEN, 8))
        partial_at = torch.arange(L.PITCHES) + torch.tensor(L.PARTIALS)[:, None]
        self.places = (partial_at[..., None] == torch.arange(L.SEMITONES)).float()

    def biases(self) -> tuple[Tensor, Tensor]:
        cues = nn.functional.interpolate(self.cue_knots, L.SEMITONES, mode="linear")
        pitches = nn.functional.interpolate(self.pitch_knots, L.PITCHES, mode="linear")
        return cues[0].T, pitches[0].T

    def forward(self, heard: Tensor) -> Tensor:
        """From features to [hop, batch, pitch, output]."""
        batch, hops = heard.shape[:2]
        cue_bias, pitch_bias = self.biases()
        cues = relu(self.cues(heard.transpose(0, 1).flatten(0, 1)).transpose(1, 2) + cue_bias)
        stack = torch.einsum("kps,kch->scph", self.places, self.partials)
        notes = (cues.flatten(1) @ stack.flatten(2).flatten(0, 1)).view(-1, L.PITCHES, L.HIDDEN)
        notes = relu(notes + pitch_bias + self.context(cues.mean(1))[:, None])
        states = self.memory(notes.view(hops, -1, L.HIDDEN))
        outputs: Tensor = self.outputs(states).view(hops, batch, L.PITCHES, OUTPUTS)
        return outputs

    def export(self, path: Path) -> None:
        """Writes CpNetWeights: little-endian float32, [input][output], 16 outputs to a row."""

        def lanes(values: Tensor) -> Tensor:
            return pad(values, (0, -values.shape[-1] % 16))

        weights = self.state_dict()
        cue_bias, pitch_bias = self.biases()
        parts = [
            weights["cues.weight"].permute(2, 1, 0),
            cue_bias + weights["cues.bias"],
            self.partials,
            weights["context.weight"].T / L.SEMITONES,
            pitch_bias + weights["context.bias"],
            weights["memory.input_gate.weight"].T,
            weights["memory.input_gate.bias"],
            weights["memory.memory_gate.weight"].T,
            weights["memory.memory_gate.bias"],
            weights["outputs.weight"].T,
            weights["outputs.bias"],
        ]
        flat = torch.cat([lanes(part).flatten() for part in parts])
        path.write_bytes(flat.detach().cpu().numpy().astype("<f4").tobytes())
