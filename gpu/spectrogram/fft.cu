// The in-kernel FFT's passes and tables.
#include "gpu/spectrogram/fft.cuh"
#include "gpu/staging.cuh"

enum {
  MAX_SIZE = 1 << 16, // No shared memory holds more, and the search stays short
};

/// A pass costs about the same at any radix, plus a share for each DFT.
static float cost_of(int radix) {
  return 1 + 2.F / radix;
}

/// Finds the cheapest radices for the passes from `pass` on. Returns their cost, or infinity.
static float factorise(int length, int pass, int* radices) {
  if (length == 1 || pass == CP_FFT_MAX_PASSES) {
    return length == 1 && pass > 1 ? 0 : INFINITY;
  }
  float least = INFINITY;
  for (int radix = 2; radix <= CP_FFT_MAX_RADIX; ++radix) {
    int tried[CP_FFT_MAX_PASSES] = {};
    tried[pass] = radix;
    const float share = pass ? 1 : (radix / 2 + 1.F) / radix; // Of the parts, which is kept
    const float cost = length % radix
                           ? INFINITY
                           : share * (cost_of(radix) + factorise(length / radix, pass + 1, tried));
    if (cost < least) {
      least = cost;
      memcpy(radices + pass, tried + pass, (CP_FFT_MAX_PASSES - pass) * sizeof(int));
    }
  }
  return least;
}

bool cp_fft_factorise(int size, int radices[CP_FFT_MAX_PASSES]) {
  return size <= MAX_SIZE && factorise(size, 0, radices) < INFINITY;
}

CpFft cp_fft_plan(const int radices[CP_FFT_MAX_PASSES], int n_parts, int n_slices) {
  CpFft fft = {1, 0, n_slices, n_parts, {}};
  while (fft.n_passes < CP_FFT_MAX_PASSES && radices[fft.n_passes]) {
    fft.size *= radices[fft.n_passes++];
  }
  const int n_kept = fft.size / radices[0] * n_parts;
  for (int i = 0, length = fft.size; i < fft.n_passes; length /= radices[i++]) {
    fft.passes[i] = {radices[i], length / radices[i], (i ? n_kept : fft.size) / radices[i], NULL,
                     NULL};
  }
  return fft;
}

/// Bins take their digits from the first pass up, and places theirs from the first pass down.
static CpFftDft describe_dft(const CpFft* fft, int pass, int slice, int number) {
  const CpFftPass* const passes = fft->passes;
  const int n_parts = fft->n_parts;
  const int column = number % passes[pass].stride;
  const int own_part = number / passes[pass].stride % n_parts;
  const int part = slice * (n_parts - 1) + own_part;
  int digits = number / passes[pass].stride / n_parts;
  CpFftDft dft = {own_part * cp_fft_part_pitch(passes[0].stride) + column,
                  pass == fft->n_passes - 1 ? part + digits * passes[0].radix
                                            : cp_fft_slot(0, column, passes[pass].radix),
                  2 * part % passes[0].radix != 0};
  for (int earlier = 1; earlier < pass; digits /= passes[earlier++].radix) {
    dft.place += digits % passes[earlier].radix * passes[earlier].stride;
  }
  return dft;
}

int cp_fft_bin(const CpFft* fft, int number, int k) {
  const CpFftPass& pass = fft->passes[fft->n_passes - 1];
  const CpFftDft dft =
      describe_dft(fft, fft->n_passes - 1, number / pass.n_dfts, number % pass.n_dfts);
  const int bin = dft.index + k * (fft->size / pass.radix);
  return 2 * bin <= fft->size ? bin : dft.has_twin ? fft->size - bin : -1;
}

static cudaError_t make_tables(CpFft* fft, int index) {
  CpFftPass* const pass = &fft->passes[index];
  const int length = pass->radix * pass->stride;
  CP_CUDA_TRY(cp_cuda_new_table(
      &pass->twiddles, cp_fft_table_length(pass->radix, pass->stride), [&](float2* table) {
        for (int i = 0; i < length; ++i) {
          const int k = i / pass->stride;
          const int column = i % pass->stride;
          table[cp_fft_slot(k, column, pass->radix)] = cp_twiddle(k * column, length);
        }
      }));
  const int n_dfts = fft->n_slices * pass->n_dfts;
  return index == 0 ? cudaSuccess : cp_cuda_new_table(&pass->dfts, n_dfts, [&](CpFftDft* table) {
    for (int i = 0; i < n_dfts; ++i) {
      table[i] = describe_dft(fft, index, i / pass->n_dfts, i % pass->n_dfts);
    }
  });
}

cudaError_t cp_fft_open(CpFft* fft) {
  for (int i = 0; i < fft->n_passes; ++i) {
    CP_CUDA_TRY(make_tables(fft, i));
  }
  return cudaSuccess;
}

void cp_fft_close(const CpFft* fft) {
  for (const CpFftPass& pass : fft->passes) {
    cudaFree((void*)pass.twiddles);
    cudaFree((void*)pass.dfts);
  }
}
