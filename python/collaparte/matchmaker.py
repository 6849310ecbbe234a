"""Collaparte as one of the followers of Matchmaker 0.3, which must be installed.

>>> from collaparte.matchmaker import Matchmaker
>>> contest = Matchmaker("score.musicxml", "performance.wav")
>>> beats = list(contest.run())
>>> contest.run_evaluation("annotations.txt")
"""

from time import perf_counter
from typing import Any, Unpack

import matchmaker
import numpy as np
from matchmaker.base import OnlineAlignment
from matchmaker.features.processor import DummyProcessor
from matchmaker.utils.misc import set_latency_stats

from .following import Follower, Options, Rows
from .score import Score

STREAM_SETTINGS = {"audio": {"frame_rate": 100}, "midi": {"polling_period": 0.01}}  # Our own hop
SYMBOLIC_METHODS = {"audio": "skf", "midi": "pthmm"}  # For these, no score audio is rendered


class CollaparteFollower(OnlineAlignment):
    """Follows partitura's note array in a stream with a DummyProcessor, and answers in its beats.

    `rate` and `hop_length` are those of an audio stream; leave them out for MIDI. The path's times
    say how much had been heard. An audio stream's own are two hops earlier.
    """

    def __init__(
        self,
        notes: Any,
        queue: Any = None,
        rate: int = 48000,
        hop_length: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        quarters, firsts = np.unique(notes["onset_quarter"].astype(float), return_index=True)
        super().__init__(notes, notes["onset_beat"][firsts], queue)
        self._quarters = quarters - min(quarters[0], 0)
        listed = {name: notes[name] for name in ("duration_quarter", "pitch")}
        listed["onset_quarter"] = notes["onset_quarter"].astype(float) - min(quarters[0], 0)
        self._follower = Follower(Score.from_notes(listed), rate, **options)
        self._rate, self._hop_length, self._n_heard = rate, hop_length, 0
        self._quarter = 0.0
        self.latency_stats = {
            "total_latency": 0,
            "total_frames": 0,
            "max_latency": 0,
            "min_latency": np.inf,
        }

    def __call__(self, observation: Any, perf_time: float) -> float:
        if self._hop_length:
            # A frame ends with its new hop. The stream drops its first, which the second holds too.
            observation = observation[-self._hop_length :] if self._n_heard else observation
            self._n_heard += len(observation)
            perf_time = self._n_heard / self._rate
        else:
            perf_time = max([perf_time, *(seconds for _, seconds in observation)])
        return float(super().__call__(observation, perf_time))

    def step(self, features: Any) -> None:
        began_s = perf_counter()
        rows = self._follower.hear(features) if self._hop_length else self._play(features)
        if len(placed := rows["quarter"][~np.isnan(rows["quarter"])]):
            self._quarter = placed[-1]
            self.current_index = max(np.searchsorted(self._quarters, self._quarter, "right") - 1, 0)
        spent_s, count = perf_counter() - began_s, len(self._alignment_path) + 1
        self.latency_stats = set_latency_stats(spent_s, self.latency_stats, count)

    def _play(self, frame: Any) -> Rows:
        messages = [[seconds, *message.bytes()] for message, seconds in frame]
        return self._follower.play(
            [row for row in messages if len(row) == 4], self.current_perf_time
        )

    def get_current_position(self) -> float:
        return float(np.interp(self._quarter, self._quarters, self.score_positions))

    def is_still_following(self) -> bool:
        """Until the stream ends, since a player may go back from the last note."""
        return True


class Matchmaker(matchmaker.Matchmaker):
    """Takes the arguments of Matchmaker's own class, but for the method and its settings."""

    def __init__(
        self,
        score_file: Any,
        performance_file: Any = None,
        input_type: str = "audio",
        **others: Any,
    ) -> None:
        method, settings = SYMBOLIC_METHODS[input_type], STREAM_SETTINGS[input_type]
        super().__init__(
            score_file, performance_file, input_type, method, kwargs=settings, **others
        )
        self.method = "collaparte"

    def _build_processor(self, method: str, processor_type: str) -> Any:
        return DummyProcessor()

    def _build_score_follower(self, method: str) -> CollaparteFollower:
        audio = (self.sample_rate, self.hop_length) if self.input_type == "audio" else ()
        return CollaparteFollower(
            self.reference_features, self.stream.queue, *audio, tempo=self.tempo
        )
