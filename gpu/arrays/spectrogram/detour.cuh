// The way from long frames to rows. Too few of them fit in a block for it to write whole sectors of
// a row, and writing parts of sectors is slow. So blocks put their spectra in a ring that stays in
// the GPU's cache, and each then turns a share of an earlier batch of frames into rows.
//
// The grid has a block of a batch for each x, a slot of the ring for each y, and a lap for each z.
// A block waits only for blocks before it, which a GPU starts first; CUB's scans rely on that too.
#ifndef COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_DETOUR_CUH
#define COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_DETOUR_CUH

#include "gpu/cuda.cuh"
#include "gpu/formula.h"

enum {
  CP_LINE = 32, ///< Floats in a cache line
  CP_SECTOR = 8,
  CP_BATCH_FRAMES = 64,
  /// A slot is made of panels, which hold a line of the spectrum of each frame.
  CP_PANEL = CP_BATCH_FRAMES * CP_LINE,
  /// A row's run starts on a sector, so it takes its first frames from the batch before.
  CP_TURN_FRAMES = CP_SECTOR + CP_BATCH_FRAMES,
  /// The floats of a panel in shared memory: a padded line for each frame, and one for the bins.
  CP_TURN_PANEL = CP_TURN_FRAMES * (CP_LINE + 1) + CP_LINE,
};

/// A thread makes a list of levels at once, and stores it in packs. A spectrum is a run of every
/// list's first pack, then one of their second packs, and so on. Each run starts on a line.
typedef struct {
  int n_lists, list_length;
  int run;      ///< In floats
  int n_panels; ///< Of a slot. 0 if the detour is not taken
  int lag;      ///< In batches, from making one to turning it
  float* ring;
  const int* bins;    ///< Of a spectrum's entries, or -1
  unsigned* n_passed; ///< For each slot, a line apart: its blocks that are done with the ring
} CpDetour;

CP_FORMULA constexpr int cp_pack_length(int list_length) {
  return list_length % 4 == 0 ? 4 : 2 - list_length % 2;
}

CpDetour cp_detour_plan(int n_lists, int list_length, int n_processors);

/// Of device memory.
size_t cp_detour_bytes(const CpDetour* detour);

/// What each of a batch's blocks needs.
int cp_detour_shared_bytes(const CpDetour* detour, int batch_blocks);

/// `bins` has the bin of each level, or -1, list after list.
cudaError_t cp_detour_open(CpDetour* detour, const int* bins);
void cp_detour_close(const CpDetour* detour);

/// Readies a copy of the detour for a launch on `stream`, and gives that launch's grid.
cudaError_t cp_detour_start(CpDetour* detour, size_t n_frames, int batch_blocks,
                            cudaStream_t stream, dim3* grid);

#endif
