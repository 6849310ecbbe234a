#!/usr/bin/env python3
"""Races `collaparte clean` against the same algorithm in NumPy and SciPy, from files to files.

The sky and the array are synthetic. It fails if the two disagree, or if an image does not add up.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage
from scipy.signal import fftconvolve

Image = NDArray[np.float32]

SCALES = (0, 4, 8, 16)
GAIN = 0.1
BIAS = 0.6


def convolve(image: Image, kernel: Image) -> Image:
    """The kernel's origin is its centre."""
    top, left = (side // 2 for side in kernel.shape)
    full = fftconvolve(image, kernel)
    return np.asarray(full[top : top + image.shape[0], left : left + image.shape[1]], np.float32)


def shape(radius: int) -> Image:
    y, x = np.mgrid[1 - max(radius, 1) : max(radius, 1), 1 - max(radius, 1) : max(radius, 1)]
    squared = np.minimum((x * x + y * y) / max(radius, 1) ** 2, 1)
    inner, outer = squared - 0.75**2, squared - 1
    spheroidal = np.where(
        inner < 0,
        np.polyval([0.2312756, -0.5335581, 0.627866, -0.3644705, 0.08203343], inner)
        / np.polyval([0.2078043, 0.8212018, 1], inner),
        np.polyval([0.06412774, -0.1201436, 0.1021332, -0.03697768, 0.004028559], outer)
        / np.polyval([0.2918724, 0.9599102, 1], outer),
    )
    taper = (1 - squared) * spheroidal
    return np.asarray(taper / taper.sum(), np.float32)


def fitted_beam(psf: Image) -> Image:
    centre = len(psf) // 2
    core = psf[centre - 24 : centre + 25, centre - 24 : centre + 25]
    labels = ndimage.label(core > 0.35)[0]
    lobe = labels == labels[24, 24]
    y, x = np.mgrid[-24:25, -24:25]
    terms = np.stack([x * x, x * y, y * y], -1)
    level = core[lobe]
    fit = np.linalg.lstsq(terms[lobe] * level[:, None], -np.log(level) * level, rcond=None)[0]
    return np.asarray(np.exp(-terms @ fit), np.float32)


def script(folder: Path, iterations: int) -> None:
    """For a square image, and a PSF twice its size with a peak of 1 at the centre."""
    dirty, psf = np.load(folder / "dirty.npy"), np.load(folder / "psf.npy")
    side = len(dirty)
    shapes = [shape(radius) for radius in SCALES]
    reaches = [len(stamp) // 2 for stamp in shapes]
    planes = [convolve(dirty, stamp) for stamp in shapes]
    cross = {}
    for s, stamp in enumerate(shapes):
        once = convolve(psf, stamp)
        for t in range(s + 1):
            cross[s, t] = cross[t, s] = convolve(once, shapes[t]) if t else once
    responses = [float(cross[s, s][side, side]) for s in range(len(SCALES))]
    model = np.zeros_like(dirty)
    for _ in range(iterations):
        offers = []
        for s, reach in enumerate(reaches):
            inside = np.abs(planes[s][reach : side - reach, reach : side - reach])
            y, x = (place + reach for place in divmod(int(inside.argmax()), len(inside)))
            bias = 1 - BIAS * SCALES[s] / SCALES[-1]
            offers.append((bias * planes[s][y, x] ** 2 / responses[s], s, y, x))
        _, s, y, x = max(offers)
        flux, reach = GAIN * float(planes[s][y, x]) / responses[s], reaches[s]
        model[y - reach : y + reach + 1, x - reach : x + reach + 1] += flux * shapes[s]
        for t, plane in enumerate(planes):
            plane -= flux * cross[s, t][side - y : 2 * side - y, side - x : 2 * side - x]
    np.save(folder / "they-model.npy", model)
    np.save(folder / "they-residual.npy", planes[0])
    np.save(folder / "they-restored.npy", convolve(model, fitted_beam(psf)) + planes[0])


def observe(folder: Path, side: int) -> None:
    """Points and blobs, seen with noise by a 27-dish array over eight hours."""
    random = np.random.default_rng(1)
    dishes = random.normal(0, 0.04, 27) + 1j * random.normal(0, 0.04, 27)
    baselines = np.subtract.outer(dishes, dishes)[~np.eye(27, dtype=bool)]
    tracks = np.outer(baselines, np.exp(1j * np.linspace(-1, 1, 400))).ravel() * 2 * side
    coverage = np.zeros((2 * side, 2 * side), np.float32)
    np.add.at(coverage, (np.rint(tracks.imag).astype(int), np.rint(tracks.real).astype(int)), 1)
    psf = fft.fftshift(fft.irfft2(coverage[:, : side + 1], coverage.shape))
    psf /= psf.max()
    sky = np.zeros((side, side), np.float32)
    for width in 5, 3, 0:
        points = np.zeros_like(sky)
        y, x = random.integers(side // 8, side - side // 8, (2, 4))
        points[y, x] = random.uniform(1, 3, 4) * (1 + width**2)
        sky += ndimage.gaussian_filter(points, width)
    noise = random.normal(0, 0.01, sky.shape).astype(np.float32)
    np.save(folder / "dirty.npy", convolve(sky, psf) + noise)
    np.save(folder / "psf.npy", psf)
    np.save(folder / "sky.npy", sky)


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def require_close(found: Image, expected: Image, limit: float, what: str) -> None:
    error = float(np.linalg.norm(found - expected) / np.linalg.norm(expected))
    if not error < limit:
        sys.exit(f"{what}: the relative error is {error:.2g}")


def race(program: Path, side: int, iterations: int, folder: Path) -> None:
    observe(folder, side)
    command = [str(program), "clean", *(str(folder / name) for name in ("dirty.npy", "psf.npy"))]
    fixed = ["--scales", ",".join(map(str, SCALES)), "--iterations", str(iterations), "--sigma=0"]
    ours = seconds([*command, str(folder / "we"), *fixed])
    theirs = seconds([sys.executable, __file__, "--script", str(folder), str(iterations)])
    seconds([*command, str(folder / "usual")])
    images = {path.stem: np.load(path) for path in folder.glob("*.npy")}
    for name in "model", "restored":  # Rounding may swap components of nearly equal scores
        require_close(images[f"we-{name}"], images[f"they-{name}"], 0.02, name)
    seen = convolve(images["we-model"], images["psf"]) + images["we-residual"]
    require_close(seen, images["dirty"], 1e-5, "model * PSF + residual")
    found = images["usual-model"].sum() / images["sky"].sum()
    print(f"{side:5} {iterations:10} {ours:9.3f} {theirs:10.2f} {theirs / ours:6.1f} {found:13.1%}")


def main() -> None:
    if sys.argv[1:2] == ["--script"]:
        with fft.set_workers(-1):
            script(Path(sys.argv[2]), int(sys.argv[3]))
        return
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built collaparte")
    parser.add_argument("--sides", type=int, nargs="+", default=[128, 1024])
    parser.add_argument("--iterations", type=int, default=200)
    options = parser.parse_args()
    print(" side iterations   ours, s  script, s  ratio  default flux")
    for side in options.sides:
        with tempfile.TemporaryDirectory() as folder:
            race(options.program.resolve(), side, options.iterations, Path(folder))


if __name__ == "__main__":
    main()
