// The in-kernel FFT's passes and tables.
#include "gpu/arrays/spectrogram/fft.cuh"
#include "gpu/staging.cuh"

/// Fitted to timings. A pass costs about the same at any radix, plus a share for each DFT. The
/// largest first radices spill registers, and large factors take more arithmetic on complex points.
static float cost_of(int radix, bool is_first) {
  return is_first ? 3.F / radix + max(radix - CP_FFT_MAX_RADIX, 0) / 80.F
                  : 1 + 1.F / radix + cp_least_factor(radix) / 100.F;
}

/// Finds the cheapest radices for the passes from `pass` on, rising after the first. Returns their
/// cost, or infinity.
static float factorise(int length, int pass, int* radices) {
  if (length == 1 || pass == CP_FFT_MAX_PASSES) {
    return length == 1 && pass > 1 ? 0 : INFINITY;
  }
  float least = INFINITY;
  const int largest = pass ? CP_FFT_MAX_RADIX : CP_FFT_MAX_FIRST;
  for (int radix = pass > 1 ? radices[pass - 1] : 2; radix <= largest; ++radix) {
    if (length % radix) {
      continue;
    }
    int tried[CP_FFT_MAX_PASSES] = {};
    tried[pass] = radix;
    const float share = pass ? 1 : (float)cp_fft_parts(radix, 1) / radix; // Of the parts
    const float cost =
        cost_of(radix, pass == 0) + share * factorise(length / radix, pass + 1, tried);
    if (cost < least) {
      least = cost;
      memcpy(radices + pass, tried + pass, (CP_FFT_MAX_PASSES - pass) * sizeof(int));
    }
  }
  return least;
}

bool cp_fft_factorise(int size, int radices[CP_FFT_MAX_PASSES]) {
  return factorise(size, 0, radices) < INFINITY;
}

float cp_fft_factorise_part(int length, int radices[CP_FFT_MAX_PASSES]) {
  return factorise(length, 1, radices);
}

CpFft cp_fft_plan(const int radices[CP_FFT_MAX_PASSES], int n_slices) {
  CpFft fft = {1, 0, n_slices, cp_fft_parts(radices[0], n_slices), {}};
  while (fft.n_passes < CP_FFT_MAX_PASSES && radices[fft.n_passes]) {
    fft.size *= radices[fft.n_passes++];
  }
  const int n_kept = fft.size / radices[0] * fft.n_parts;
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

static std::vector<CpFftDft> list_dfts(const CpFft* fft, int pass) {
  std::vector<CpFftDft> dfts;
  for (int slice = 0; slice < fft->n_slices; ++slice) {
    for (int number = 0; number < fft->passes[pass].n_dfts; ++number) {
      dfts.push_back(describe_dft(fft, pass, slice, number));
    }
  }
  return dfts;
}

std::vector<int> cp_fft_list_bins(const CpFft* fft) {
  const int radix = fft->passes[fft->n_passes - 1].radix;
  std::vector<int> bins;
  for (const CpFftDft dft : list_dfts(fft, fft->n_passes - 1)) {
    for (int bin = dft.index; bin < fft->size; bin += fft->size / radix) {
      const int mirror = dft.has_twin ? fft->size - bin : -1;
      bins.push_back(2 * bin <= fft->size ? bin : mirror);
    }
  }
  return bins;
}

int cp_fft_place(const CpFft* fft, int n) {
  int place = 0;
  for (int pass = 1; pass < fft->n_passes; n /= fft->passes[pass++].radix) {
    place += n % fft->passes[pass].radix * fft->passes[pass].stride;
  }
  return place;
}

static cudaError_t make_tables(CpFft* fft, int index) {
  CpFftPass* const pass = &fft->passes[index];
  const int length = pass->radix * pass->stride;
  CP_CUDA_TRY(cp_cuda_new_table(
      &pass->twiddles, cp_fft_table_length(pass->radix, pass->stride), [&](float2* table) {
        for (int k = 1; k < pass->radix; k *= 2) { // No others are read
          for (int column = 0; column < pass->stride; ++column) {
            table[cp_fft_slot(k, column, pass->radix)] = cp_twiddle(k * column, length);
          }
        }
      }));
  return index == 0 ? cudaSuccess : cp_cuda_copy_table(&pass->dfts, list_dfts(fft, index));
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
