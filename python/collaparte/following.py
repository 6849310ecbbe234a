"""A host of the engine: arrays of samples or notes in, arrays of positions out."""

from collections.abc import Sequence
from os import PathLike, fsencode
from threading import Lock
from typing import Any, NotRequired, TypeAlias, TypedDict, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import (
    ERRORS,
    ArgumentError,
    call,
    choice,
    cleanup_of,
    copy_of,
    dtype_of,
    ffi,
    lib,
    make,
    parse_device,
    real_array,
    sized,
    text,
)
from .score import PERFORMANCE_COLUMNS, FilePath, Score, Table, read_notes

Column: TypeAlias = NDArray[np.float64]
Scores: TypeAlias = Score | Sequence[Score]

MAX_SILENCE_S = 24 * 3600  # More is surely the time of another clock
SPARE_ROWS = 256  # Short blocks' rows are slices of shared arrays, which is quicker than new ones
STATE = np.dtype((np.str_, lib.CP_STATE_LETTERS))
FLOAT32, FLOATS = np.dtype(np.float32), ffi.typeof("float[]")


class Rows(TypedDict):
    """The columns of the program's CSV, a row for each hop. An empty cell is NaN."""

    seconds: Column  # How much has been heard
    quarter: Column
    bar: Column  # The printed number
    beat: Column  # From 1
    bpm: Column  # Quarters a minute
    confidence: Column  # The probability that `quarter` is within 300 ms of the player
    state: NDArray[np.str_]  # waiting, following, paused, searching or finished
    clock: Column  # The smooth position that MIDI clock would have
    frame: NotRequired[Column]  # Only for a ReMAS parameter file
    piece: NotRequired[Column]  # Only for a list of scores: an index into it


class Options(TypedDict, total=False):
    """The program's options of the same names, and its `--from` as `start`. None is the default."""

    follow: str | int | Sequence[str | int]  # The player's parts, by name or by number from 1
    start: str | int  # A bar, beat or mark, as for Score.find()
    tempo: float  # Quarters a minute
    tuning: float  # Of A, in Hz
    transpose: int  # The semitones that the player sounds above the score
    smoothness: float  # From 0, a tight clock, to 1, a calm one
    offset: float  # The milliseconds by which the clock is early
    method: str  # lattice or remas
    beta: float  # The divergence of remas
    device: str  # auto, cpu, gpu or gpu:N


class Follower:
    """Follows a player as the sound or the notes come, in blocks of any length.

    Each call returns the rows of the hops that it completed, which together are those of `replay`.
    With several scores, it follows whichever is played. Calls from several threads take turns.
    """

    def __init__(
        self, score: Scores, rate: float = lib.CP_PLAYED_NOTES_RATE, **options: Unpack[Options]
    ) -> None:
        self._open(score, rate, options, seconds=0, aligns=False)

    def hear(self, samples: ArrayLike) -> Rows:
        """Takes the next samples: mono, or frames by channels. Integers are scaled to ±1."""
        array = real_array(samples, "samples", 1, 2)
        n_channels = array.shape[1] if array.ndim == 2 else 1
        if not 1 <= n_channels <= lib.CP_STREAM_MAX_CHANNELS:
            raise ArgumentError(f"samples are frames by channels; transpose these {array.shape}")
        step = self._block_frames  # So that a long recording is never copied whole
        blocks = (array,) if len(array) <= step else np.split(array, range(step, len(array), step))
        with self._lock:
            first = self._make_room(len(array))
            for block in blocks:
                if block.dtype is not FLOAT32 or not block.flags.c_contiguous:
                    block = _as_floats(block)
                frames = ffi.from_buffer(FLOATS, block)
                self._count(lib.cp_stream_hear(self._stream, frames, len(block), n_channels))
            return self._rows(first)

    def play(self, messages: ArrayLike, until: float) -> Rows:
        """Takes the MIDI messages that came up to `until`, in seconds from the follower's start.

        They are rows of seconds, status byte and two data bytes, in order; there may be none.
        """
        rows = real_array(messages, "messages")
        if rows.size and rows.shape[1:] != (4,):
            raise ArgumentError("messages are rows of seconds, status byte and two data bytes")
        seconds, midi = rows.reshape(-1, 4)[:, 0], rows.reshape(-1, 4)[:, 1:]
        if not ((midi >= (0x80, 0, 0)) & (midi <= (0xFF, 0x7F, 0x7F))).all():
            raise ArgumentError("a status byte is from 128 to 255, and a data byte from 0 to 127")
        if not (np.diff([0, *seconds, until]) >= 0).all():
            raise ArgumentError("the messages' times must be in order, from 0 up to `until`")
        if until > self._stream.frame / self._rate + MAX_SILENCE_S:
            raise ArgumentError(f"{until} s is over a day ahead; time counts from 0")
        packed = np.zeros(len(midi), dtype_of("CpMidiMessage"))
        packed["midi"], packed["n_midi"] = midi, 3
        with self._lock:
            # A message that comes late counts as played now.
            now = self._stream.frame
            packed["frame"] = np.maximum(np.rint(seconds * np.float64(self._rate)), now)
            return self._play(packed, max(round(until * self._rate), now))

    def locate(self, place: str | int, piece: int = 0) -> None:
        """Expects the player's next note at a bar, beat or mark of one of the scores."""
        piece = range(len(self._scores))[piece]
        command = {"kind": lib.CP_COMMAND_LOCATE, "quarter": self._scores[piece].find(place)}
        with self._lock:
            lib.cp_engine_command(self._engine, ffi.new("CpCommand*", {**command, "piece": piece}))
            lib.cp_stream_play(self._stream, ffi.NULL, 0, 0)  # So that its queue never fills

    @property
    def device(self) -> str:
        """The one in use: "cpu", or such as "gpu:0"."""
        device = lib.cp_follower_device(lib.cp_engine_follower(self._engine))
        return f"gpu:{device.index}" if device.kind == lib.CP_DEVICE_GPU else "cpu"

    def __reduce__(self) -> Any:
        raise TypeError("a Follower cannot be pickled or copied; its score and its rows can")

    def _open(
        self, score: Scores, rate: float, options: Options, seconds: float, aligns: bool
    ) -> None:
        """`seconds` is the length of the performance, or 0 if that is not known."""
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(
                f"there is no option {min(unknown)!r}, only {', '.join(Options.__annotations__)}"
            )
        options = cast(Options, {name: it for name, it in options.items() if it is not None})
        if not (lib.CP_MIN_SAMPLE_RATE <= rate <= lib.CP_MAX_SAMPLE_RATE and rate == int(rate)):
            limits = f"{lib.CP_MIN_SAMPLE_RATE} to {lib.CP_MAX_SAMPLE_RATE} Hz"
            raise ArgumentError(f"the sample rate must be a whole number from {limits}, not {rate}")
        if not abs(offset := options.get("offset", 0)) <= lib.CP_MAX_OFFSET_MS:
            raise ArgumentError(
                f"an offset of {offset} ms is past the limit of {lib.CP_MAX_OFFSET_MS}"
            )
        self._lock, self._cleanup, self._rate = Lock(), cleanup_of(self), int(rate)
        self._block_frames = self._rate * lib.CP_REPLAY_BATCH_HOPS // lib.CP_HOPS_PER_S
        self._add_repertoire(score, options.get("follow", ()))
        self._engine = make(
            "CpEngine*",
            lib.cp_engine_new_on_cheapest,
            self._repertoire,
            self._engine_options(options, aligns),
            lib.cp_cheapest_device(self._repertoire, seconds, self._rate),
        )
        self._cleanup.callback(lib.cp_engine_free, self._engine)
        lib.cp_engine_set_latencies(self._engine, sized("CpLatencies", input_s=offset / 1000))

        follower = lib.cp_engine_follower(self._engine)
        self._least_hop_frames: int = lib.cp_follower_hop_frames(follower) - 1
        kinds = lib.CP_EVENT_INTERRUPTION if aligns else lib.CP_EVENT_HOP  # The former never come
        wanted = sized(
            "CpSubscriptionOptions", kinds=kinds, capacity=self._most_rows(self._block_frames)
        )
        hops = make("CpSubscription*", lib.cp_engine_subscribe, self._engine, wanted)
        self._mono = ffi.from_buffer(FLOATS, np.empty(self._block_frames, FLOAT32))
        self._stream = ffi.new(
            "CpStream*", (self._repertoire, self._rate, self._engine, hops, self._mono)
        )
        self._n_rows = self._capacity = 0
        if aligns:
            self._aligner = make("CpAligner*", lib.cp_aligner_new, follower, ffi.NULL)
            self._cleanup.callback(lib.cp_aligner_free, self._aligner)
        elif "start" in options:
            self.locate(options["start"])

    def _add_repertoire(self, score: Scores, parts: str | int | Sequence[str | int]) -> None:
        self._scores = scores = list(score) if isinstance(score, Sequence) else [score]
        if not scores or not all(isinstance(each, Score) for each in scores):
            raise TypeError("the score must be a collaparte.Score, or a list of them")
        absent = {"frame": not scores[0]._c.remas, "piece": isinstance(score, Score)}
        self._names = [name for name in Rows.__annotations__ if not absent.get(name)]

        pointers = ffi.new("CpScore*[]", [each._c for each in scores])
        self._repertoire = ffi.new("CpRepertoire*", {"scores": pointers, "count": len(scores)})
        self._cleanup.callback(lambda: (scores, pointers))  # They must outlive the engine
        self._cleanup.callback(lib.cp_repertoire_unfollow, self._repertoire)
        parts = [parts] if isinstance(parts, str) or not isinstance(parts, Sequence) else parts
        names = [ffi.new("char[]", str(part).encode()) for part in parts]
        call(lib.cp_repertoire_follow, self._repertoire, names, len(names))

    def _engine_options(self, options: Options, aligns: bool) -> Any:
        first = self._scores[0]
        method = lib.cp_default_method(self._repertoire)
        if "method" in options:
            method = choice("CP_METHOD_", "CpMethod", options["method"])
        if "beta" in options and method != lib.CP_METHOD_REMAS:
            raise ArgumentError('beta needs method="remas"')
        device = parse_device(options.get("device", "auto"))
        follower = {
            "sample_rate": self._rate,
            "device": parse_device("cpu") if aligns else device,
            "tuning_hz": options.get("tuning", 0),
            "transpose": options.get("transpose", 0),
            "bpm": options.get("tempo", 0),
            "from_quarter": first.find(options["start"]) if "start" in options else 0,
            "method": method,
            "beta": options.get("beta", lib.cp_default_beta),
        }
        return sized(
            "CpEngineOptions",
            max_frames=self._block_frames,
            work=lib.CP_WORK_OFFLINE,
            smoothness=options.get("smoothness", lib.cp_default_smoothness),
            is_unheard=aligns,
            follower=follower,
        )

    def _play(self, messages: NDArray[Any], end_frame: int) -> Rows:
        now = self._stream.frame
        starts = range(now, max(end_frame, now + 1), self._block_frames)
        cuts = np.searchsorted(messages["frame"], np.array(starts[1:], np.uint64))
        first = self._make_room(end_frame - now)
        for start, due in zip(starts, np.split(messages, cuts), strict=True):
            due["frame"] -= start
            played = ffi.from_buffer("CpMidiMessage[]", due)
            n_frames = min(self._block_frames, end_frame - start)
            self._count(lib.cp_stream_play(self._stream, played, len(due), n_frames))
        return self._rows(first)

    def _hindsight(self) -> Rows:
        first = self._make_room(self._stream.frame)
        self._count(lib.cp_stream_align(self._stream, self._aligner))
        return self._rows(first)

    def _most_rows(self, n_frames: int) -> int:
        return n_frames // self._least_hop_frames + 1

    def _make_room(self, n_frames: int) -> int:
        """For the rows of so many more frames. Returns where they will start."""
        if self._n_rows + (n_more := self._most_rows(n_frames)) > self._capacity:
            self._n_rows, self._capacity = 0, n_more + SPARE_ROWS
            self._arrays = {
                name: np.zeros(self._capacity, STATE if name == "state" else float)
                for name in Rows.__annotations__
            }
            pointers = {
                name: ffi.cast("void*", it.ctypes.data) for name, it in self._arrays.items()
            }
            self._stream.rows = {"capacity": self._capacity, "count": 0, **pointers}
        return self._n_rows

    def _count(self, outcome: int) -> None:
        if outcome < 0:
            raise ERRORS[-outcome](text(self._stream.error.message))
        self._n_rows = outcome

    def _rows(self, first: int) -> Rows:
        arrays, new = self._arrays, slice(first, self._n_rows)
        return cast(Rows, {name: arrays[name][new] for name in self._names})


def _as_floats(samples: NDArray[Any]) -> NDArray[np.float32]:
    kind, n_bytes = samples.dtype.kind, samples.itemsize
    if kind != "f" and (kind == "b" or n_bytes > 4):
        raise ArgumentError(f"samples of {samples.dtype} have no full scale; give floats within ±1")
    block = np.ascontiguousarray(samples, np.float32)
    if kind != "f":
        block /= 2 ** (8 * n_bytes - 1)
        block -= kind == "u"
    return block


def _played(notes: Table | FilePath) -> tuple[NDArray[Any], int]:
    """The CpMidiMessages of a performance, and its length in frames."""
    if isinstance(notes, str | PathLike):
        take = Score(notes)
    else:
        listed = read_notes(notes, PERFORMANCE_COLUMNS)
        if listed["quarter"].min(initial=0) < 0:
            raise ArgumentError("a performance's onsets count from 0 s")
        take = Score._of_notes(listed, 60, (4, 4))  # So that a quarter is a second
    played = ffi.gc(ffi.new("CpPlayedNotes*"), lib.cp_played_notes_clear)
    call(lib.cp_played_notes_init, played, take._c)
    return copy_of(played.messages, played.count), played.n_frames


def _follow(score: Scores, heard: Any, rate: float | None, options: Options, aligns: bool) -> Rows:
    if isinstance(heard, str | PathLike) and (rate or not lib.cp_is_midi_take(fsencode(heard))):
        raise ArgumentError(
            f"{heard}: only a MIDI file goes by its path, and with no rate. Give audio as samples "
            "and their rate, such as from soundfile.read()"
        )
    follower = Follower.__new__(Follower)
    if rate is not None:
        samples = real_array(heard, "samples", 1, 2)
        follower._open(score, rate, options, len(samples) / max(rate, 1), aligns)
        rows = follower.hear(samples)
    elif isinstance(heard, np.ndarray) and not heard.dtype.names and heard.shape[1:] < (3,):
        raise ArgumentError("samples need their rate; notes have three or four columns")
    else:
        messages, n_frames = _played(heard)
        rate = lib.CP_PLAYED_NOTES_RATE
        follower._open(score, rate, options, n_frames / rate, aligns)
        rows = follower._play(messages, n_frames)
    return follower._hindsight() if aligns else rows


def replay(
    score: Scores, samples: Table | FilePath, rate: float | None = None, **options: Unpack[Options]
) -> Rows:
    """Follows a performance, knowing at each hop only what a live run would.

    With a `rate`, `samples` is audio, as for `Follower.hear`. Without one it is notes: the path of
    a MIDI file, or a table of `onset_sec`, `duration_sec`, `pitch` and, if wanted, `velocity`.
    """
    return _follow(score, samples, rate, options, aligns=False)


def align(
    score: Scores, samples: Table | FilePath, rate: float | None = None, **options: Unpack[Options]
) -> Rows:
    """The same as `replay`, in the light of the whole performance. It runs on the CPU."""
    return _follow(score, samples, rate, options, aligns=True)
