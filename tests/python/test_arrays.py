"""The array tools, against the program and against their definitions."""

import numpy as np
from common import Case, program
from numpy.testing import assert_allclose, assert_equal

from collaparte import ArgumentError, FormatError, LimitError, clean, haar, spectrogram, stats

NOISE = np.random.default_rng(1).normal(size=(96, 130))


def blob(y, x, width=2.0):
    rows, columns = np.indices((64, 80))
    return np.exp(-((rows - y) ** 2 + (columns - x) ** 2) / (2 * width**2))


class Tools(Case):
    def saved(self, name, array):
        np.save(self.folder / f"{name}.npy", array)
        return self.folder / f"{name}.npy"

    def test_spectrogram(self):
        out, times = self.folder / "out.npy", self.folder / "times.npy"
        flags = ("--rate=8000", "--segment=101", "--window=kaiser", "--parameter=8")
        for signal in (NOISE.ravel(), NOISE.ravel() * 1e-25, NOISE.ravel() + 1e9):
            program("spectrogram", self.saved("in", signal), out, *flags, f"--times={times}")
            result = spectrogram(signal, 8000, segment=101, window=("kaiser", 8))
            assert_allclose(result.levels, np.load(out), 1e-3, np.load(out).max() * 1e-6)
            assert_allclose(result.times, np.load(times), 1e-6)
            assert_allclose(result.frequencies, np.fft.rfftfreq(101, 1 / 8000))
        self.assertRaises(ArgumentError, spectrogram, NOISE)
        self.assertRaisesRegex(ArgumentError, "flattop", spectrogram, NOISE[0], window="flat")
        self.assertRaisesRegex(ArgumentError, "overlap", spectrogram, NOISE[0], overlap=999)
        self.assertRaisesRegex(ArgumentError, "needs a", spectrogram, NOISE[0], window="kaiser")
        self.assertRaisesRegex(ArgumentError, "takes no", spectrogram, NOISE[0], window=("hann", 1))

    def test_a_spectrogram_beyond_float64(self):
        self.assertRaisesRegex(LimitError, "decibels", spectrogram, NOISE[0] * 2.0**600)
        loud, plain = (spectrogram(NOISE[0] * gain, decibels=True) for gain in (2.0**600, 1))
        assert_allclose(loud.levels - plain.levels, 1200 * 10 * np.log10(2), 0, 0.01)

    def test_stats(self):
        for values in (NOISE, NOISE.T[::2], NOISE.astype(">f4"), (9 * NOISE).astype(np.int8)):
            plain = values.astype(float)
            wanted = (plain.mean(), plain.std(), plain.size, plain.min(), plain.max())
            assert_allclose(stats(values), wanted)
        assert_allclose(stats(NOISE, batches=True).sd, NOISE.std(axis=1))
        kept = np.abs(NOISE - NOISE.mean()) <= 2 * NOISE.std()
        self.assertEqual(stats(NOISE, sigma=2, rounds=1).n_kept, kept.sum())
        self.assertEqual(stats(np.ma.array(NOISE, mask=~kept)).n_kept, kept.sum())
        self.assertEqual(stats(NOISE, sigma=2, rounds=0).n_kept, NOISE.size)
        self.assertRaises(ArgumentError, stats, [])

    def test_haar(self):
        assert_equal(haar([[1, 2], [3, 5]]), [[5.5, -1.5], [-2.5, 0.5]])
        program("haar", self.saved("in", NOISE.T), self.folder / "out.npy", "--steps=2")
        assert_equal(haar(NOISE.T, 2), np.load(self.folder / "out.npy"))
        assert_allclose(haar(haar(NOISE[0]), inverse=True), NOISE[0], atol=1e-5)

    def test_clean(self):
        psf, dirty = blob(32, 40), 3 * blob(20, 50) + blob(40, 25)
        result = clean(dirty, psf, scales=[0], threshold=1e-3)
        self.assertEqual((result.end, result.scales), ("threshold", [0]))
        assert_allclose(result.model[[20, 40], [50, 25]], [3, 1], atol=0.01)
        assert_allclose(result.beam[:2], 2 * 2.355, 0.01)
        program("clean", self.saved("dirty", dirty), self.saved("psf", psf), self.folder / "out")
        assert_allclose(
            clean(dirty, psf).restored, np.load(self.folder / "out-restored.npy"), atol=1e-5
        )
        self.assertRaisesRegex(FormatError, "no room", clean, dirty, psf, mask=dirty > 9)
        self.assertRaisesRegex(ArgumentError, "shape", clean, dirty, psf, mask=dirty.T)
        self.assertRaisesRegex(ArgumentError, "scales", clean, dirty, psf, scales=range(13))
