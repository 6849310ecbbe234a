"""The array tools. Each takes `device`: auto, cpu, gpu or gpu:N."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import (
    ArgumentError,
    LimitError,
    call,
    choice,
    dtype_of,
    ffi,
    floats,
    lib,
    make,
    parse_device,
    real_array,
)

BLOCK = 1 << 15  # Values that are made float64 at once


class Spectrogram(NamedTuple):
    """In the order of scipy.signal.spectrogram."""

    frequencies: NDArray[np.float64]
    times: NDArray[np.float64]  # Of the segments' middles
    levels: NDArray[np.floating[Any]]  # Frequencies by times


class Stats(NamedTuple):
    """Of the values that are finite and not clipped. With `batches`, each is an array."""

    mean: Any
    sd: Any  # The population's
    n_kept: Any
    min: Any
    max: Any


class Cleaned(NamedTuple):
    """What CLEAN made, and how it ended."""

    model: NDArray[np.float32]  # Flux per pixel
    residual: NDArray[np.float32]
    restored: NDArray[np.float32]  # Flux per beam
    beam: tuple[float, float, float]  # Major and minor widths in pixels, and the angle in radians
    scales: list[float]
    iterations: int
    end: str  # threshold, noise or iterations


@contextmanager
def _plan(kind: str, tool: str, options: Any, device: str, **fields: Any) -> Iterator[Any]:
    """A tool's plan, for its default `options` with the `fields` that are not None."""
    options.device = parse_device(device)
    for name, value in fields.items():
        if value is not None:
            setattr(options, name, value)
    plan = make(f"{kind}*", getattr(lib, f"cp_{tool}_new"), options)
    try:
        yield plan
    finally:
        getattr(lib, f"cp_{tool}_free")(plan)


def _float32(values: ArrayLike, name: str, *ranks: int) -> NDArray[np.float32]:
    return np.ascontiguousarray(real_array(values, name, *ranks), np.float32)


def _doubles(values: NDArray[Any]) -> Any:
    return ffi.from_buffer("double[]", np.require(values, np.float64, ("C", "A")))


def _fit_float32(signal: NDArray[Any], takes_offset: bool) -> tuple[NDArray[np.float32], Any]:
    """The scaled signal, and its CpSignalScale."""
    extent = ffi.new("CpSignalRange*")
    for first in range(0, len(signal), BLOCK):
        block = _doubles(signal[first : first + BLOCK])
        lib.cp_signal_range_widen(extent, block, len(block))
    scale = ffi.new("CpSignalScale*", lib.cp_signal_scale(extent, takes_offset))
    if not (scale.offset or scale.exponent):
        return np.ascontiguousarray(signal, np.float32), scale
    scaled = np.empty(len(signal), np.float32)
    lib.cp_signal_scale_samples(scale, _doubles(signal), len(signal), floats(scaled))
    return scaled, scale


def spectrogram(
    samples: ArrayLike,
    rate: float = 1,
    *,
    segment: int | None = None,
    overlap: int | None = None,
    fft: int | None = None,
    window: str | tuple[str, float] = "tukey",
    detrend: str = "constant",
    scaling: str = "density",
    decibels: bool = False,
    device: str = "auto",
) -> Spectrogram:
    """The power spectra of overlapping segments, with the defaults of scipy.signal.spectrogram.

    `segment`, `overlap` and `fft` are its nperseg, noverlap and nfft. A window with a parameter is
    such as ("kaiser", 8). `detrend` is constant, linear or none, and `scaling` is density, spectrum
    or power. Levels are float32, unless they need the range of float64.
    """
    name, parameter = (window, None) if isinstance(window, str) else window
    kind = choice("CP_WINDOW_", "CpWindow", name)
    example = f"parameter, as in ({name!r}, 8)" if parameter is None else "parameter"
    call(lib.cp_check_window_parameter, kind, parameter is not None, example.encode())
    signal, scale = _fit_float32(real_array(samples, "samples", 1), detrend != "none")
    if not (decibels or lib.cp_signal_scale_fits(scale, True)):
        raise LimitError("float64 cannot hold this signal's powers; give decibels=True")
    options = ffi.new("CpSpectrogramOptions*", lib.cp_spectrogram_defaults())
    with _plan(
        "CpSpectrogram",
        "spectrogram",
        options,
        device,
        rate_hz=rate,
        segment=min(options.segment, len(signal)) if segment is None else segment,
        overlap=overlap,
        fft_size=fft,
        window=kind,
        window_parameter=parameter,
        detrend=choice("CP_DETREND_", "CpDetrend", detrend),
        scaling=choice("CP_SCALING_", "CpScaling", scaling),
        decibels=bool(decibels),
        expected_samples=len(signal),
    ) as plan:
        n_bins, n_frames = (
            lib.cp_spectrogram_bins(plan),
            lib.cp_spectrogram_frames(plan, len(signal)),
        )
        levels: NDArray[Any] = np.empty((n_bins, n_frames), np.float32)
        call(lib.cp_spectrogram_run, plan, floats(signal), len(signal), floats(levels), ffi.NULL)
        top_hz = lib.cp_spectrogram_frequency_hz(plan, n_bins - 1)
        first_s, last_s = (lib.cp_spectrogram_time_s(plan, frame) for frame in (0, n_frames - 1))
    if scale.exponent:
        scaled, levels = floats(levels), np.empty(levels.shape)
        lib.cp_signal_unscale_levels(scale, bool(decibels), scaled, len(scaled), _doubles(levels))
    return Spectrogram(
        np.linspace(0, top_hz, n_bins), np.linspace(first_s, last_s, n_frames), levels
    )


def stats(
    values: ArrayLike,
    *,
    sigma: float | None = None,
    rounds: int | None = None,
    batches: bool = False,
    device: str = "auto",
) -> Stats:
    """The mean, deviation, count and range of an array, or with `batches` of each of its items.

    With `sigma`, each of up to `rounds` (5) keeps what is within so many deviations of the mean.
    """
    array = real_array(values, "values")
    is_single = array.dtype.kind == "f" and array.itemsize <= 4
    array = np.require(np.atleast_1d(array), np.float32 if is_single else np.float64, ("C", "A"))
    if not array.size:
        raise ArgumentError("there are no values")
    if rounds == 0:  # The library would take it for its default
        sigma = None
    results = np.empty(len(array) if batches else 1, dtype_of("CpStats"))
    with _plan(
        "CpStatsPlan",
        "stats",
        ffi.new("CpStatsOptions*"),
        device,
        type=lib.CP_FLOAT32 if is_single else lib.CP_FLOAT64,
        sigma=sigma,
        rounds=rounds,
        width=prod(array.shape[1:]) if batches else array.size,
        n_batches=len(results),
    ) as plan:
        out = ffi.from_buffer("CpStats[]", results)
        call(lib.cp_stats_run, plan, ffi.from_buffer(array), out, ffi.NULL, ffi.NULL)
    columns = [results[name].copy() for name in ("mean", "sd", "count", "min", "max")]
    return Stats(*(column if batches else column.item() for column in columns))


def haar(
    values: ArrayLike, steps: int | None = None, *, inverse: bool = False, device: str = "auto"
) -> NDArray[np.float32]:
    """The Haar pyramid of an image or a vector, in the same shape. All steps by default."""
    array = _float32(values, "values", 1, 2)
    height, width = np.atleast_2d(array).shape
    result = np.empty_like(array)
    options = ffi.new("CpHaarOptions*", {"width": width, "height": height})
    with _plan("CpHaar", "haar", options, device, steps=steps, inverse=bool(inverse)) as plan:
        call(lib.cp_haar_run, plan, floats(array), floats(result), ffi.NULL)
    return result


def clean(
    dirty: ArrayLike,
    psf: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    scales: Sequence[float] = (),
    bias: float | None = None,
    gain: float | None = None,
    patch: int | None = None,
    iterations: int | None = None,
    threshold: float | None = None,
    sigma: float | None = None,
    device: str = "auto",
) -> Cleaned:
    """Multi-scale CLEAN: finds a model such that dirty = model * psf + residual.

    The options are those of `collaparte clean`, and by default follow from the data. Components lie
    wholly where `mask` is true. A run that diverges, or finds no room, raises FormatError.
    """
    image, kernel = _float32(dirty, "the dirty image", 2), _float32(psf, "the PSF", 2)
    allowed = None if mask is None else _float32(mask, "the mask", 2)
    if allowed is not None and allowed.shape != image.shape:
        raise ArgumentError(f"the mask has the shape {allowed.shape}, and the image {image.shape}")
    model, residual, restored = (np.empty_like(image) for _ in range(3))
    arrays = (image, allowed, model, residual, restored)
    images = ffi.new(
        "CpCleanImages*", [ffi.NULL if each is None else floats(each) for each in arrays]
    )
    result = ffi.new("CpCleanResult*")
    options = ffi.new("CpCleanOptions*", lib.cp_clean_defaults())
    options.height, options.width = image.shape
    options.psf_height, options.psf_width = kernel.shape
    with _plan(
        "CpClean",
        "clean",
        options,
        device,
        psf=floats(kernel),
        scales=list(scales)[: lib.CP_CLEAN_MAX_SCALES],
        n_scales=len(scales),
        bias=bias,
        gain=gain,
        patch=patch,
        iterations=iterations,
        threshold=threshold,
        sigmas=sigma,
    ) as plan:
        call(lib.cp_clean_run, plan, images, ffi.NULL, result)
        info = lib.cp_clean_info(plan)
        beam, used = (
            (info.beam.major, info.beam.minor, info.beam.angle),
            list(info.scales)[: info.n_scales],
        )
    call(lib.cp_check_clean_end, result)
    end = ffi.typeof("CpCleanEnd").elements[result.end].removeprefix("CP_CLEAN_").lower()
    return Cleaned(model, residual, restored, beam, used, result.iterations, end)
