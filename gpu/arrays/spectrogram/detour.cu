#include "gpu/arrays/spectrogram/detour.cuh"

#include "gpu/staging.cuh"

#include <sys/param.h>

enum {
  // For each processor. With less, blocks wait for each other; more pushes the ring out of the
  // cache.
  LAG_BYTES = 55000,
};

static int slot_bytes(const CpDetour* detour) {
  return detour->n_panels * CP_PANEL * sizeof(float);
}

/// The blocks that a block waits for have both made the batch that it turns, and turned the one
/// that it overwrites.
static int count_slots(const CpDetour* detour) {
  return 2 * detour->lag + 1;
}

static size_t counter_bytes(const CpDetour* detour) {
  return count_slots(detour) * CP_LINE * sizeof(unsigned);
}

CpDetour cp_detour_plan(int n_lists, int list_length, int n_processors) {
  const int pack = cp_pack_length(list_length);
  CpDetour detour = {n_lists, list_length, roundup(n_lists * pack, CP_LINE), 0, 0, NULL,
                     NULL,    NULL};
  detour.n_panels = list_length / pack * detour.run / CP_LINE;
  detour.lag = max((int)lround((double)LAG_BYTES * n_processors / slot_bytes(&detour)), 1);
  return detour;
}

size_t cp_detour_bytes(const CpDetour* detour) {
  return count_slots(detour) * slot_bytes(detour);
}

int cp_detour_shared_bytes(const CpDetour* detour, int batch_blocks) {
  return howmany(detour->n_panels, batch_blocks) * CP_TURN_PANEL * sizeof(float);
}

cudaError_t cp_detour_open(CpDetour* detour, const int* bins) {
  const int pack = cp_pack_length(detour->list_length);
  const int length = detour->n_panels * CP_LINE;
  CP_CUDA_TRY(cp_cuda_new_table(&detour->bins, length, [&](int* table) {
    for (int i = 0; i < length; ++i) {
      const int list = i % detour->run / pack;
      const int k = i / detour->run * pack + i % pack;
      table[i] = list < detour->n_lists ? bins[list * detour->list_length + k] : -1;
    }
  }));
  CP_CUDA_TRY(cudaMalloc(&detour->n_passed, counter_bytes(detour)));
  return cudaMalloc(&detour->ring, cp_detour_bytes(detour));
}

void cp_detour_close(const CpDetour* detour) {
  cudaFree(detour->ring);
  cudaFree(detour->n_passed);
  cudaFree((void*)detour->bins);
}

cudaError_t cp_detour_start(CpDetour* detour, size_t n_frames, int batch_blocks,
                            cudaStream_t stream, dim3* grid) {
  const size_t n_batches = howmany(n_frames + CP_SECTOR - 1, CP_BATCH_FRAMES);
  detour->lag = min((size_t)detour->lag, n_batches);
  const int n_slots = count_slots(detour);
  *grid = dim3(batch_blocks, n_slots, howmany(n_batches + detour->lag, n_slots));
  return cudaMemsetAsync(detour->n_passed, 0, counter_bytes(detour), stream);
}
