// The evidence of a hop, worked out by one block of the lattice's kernel.
#ifndef COLLAPARTE_GPU_LATTICE_EVIDENCE_CUDA_CUH
#define COLLAPARTE_GPU_LATTICE_EVIDENCE_CUDA_CUH

#include "gpu/cuda.cuh"
#include "gpu/lattice/evidence.h"

/// In shared memory, and all zero at first.
typedef struct {
  CpEvidence evidence;
  float chances[CP_EVIDENCE_COLUMNS][CP_PADDED_PITCHES];
  float detunings[CP_PADDED_PITCHES];
  CpColumnScale scales[CP_EVIDENCE_COLUMNS];
  int is_exact;
} CpCudaEvidence;

/// A warp to a column.
static __device__ void cp_cuda_scale_column(CpCudaEvidence* self, int column, bool is_exact,
                                            const CpPlayerModel* player) {
  const float* const chances = &self->chances[column][CP_PITCH_PAD];
  float total = 0;
  for (int pitch = threadIdx.x % CP_WARP; pitch < CP_NET_PITCHES; pitch += CP_WARP) {
    total += chances[pitch];
  }
  const CpColumnScale scale =
      cp_column_scale(column, cp_warp_sum(total, CP_WARP), is_exact, player);
  float power = 0;
  float energy = 0;
  for (int pitch = threadIdx.x % CP_WARP; pitch < CP_NET_PITCHES; pitch += CP_WARP) {
    energy += cp_evidence_energy(cp_pitch_evidence(scale, chances[pitch]));
    power += chances[pitch] * chances[pitch];
  }
  energy = cp_warp_sum(energy, CP_WARP);
  power = cp_warp_sum(power, CP_WARP);
  if (threadIdx.x == CP_CLEAR_CLASS * CP_WARP) {
    self->evidence.attack_power = power;
  }
  if (threadIdx.x % CP_WARP == 0) {
    self->scales[column] = scale;
    self->evidence.energies[column] = energy;
  }
}

static __device__ void cp_cuda_weigh_point(CpCudaEvidence* self, int point, float spread) {
  float chances[CP_EVIDENCE_COLUMNS] = {};
  float distances = 0;
  for (int tap = 0; tap < CP_GRID_TAPS; ++tap) {
    const int pitch = point / CP_SEMITONE_STEPS + tap;
    const float distance = cp_tap_distance(point % CP_SEMITONE_STEPS, tap, self->detunings[pitch]);
    const float likeness = cp_likeness(distance, spread);
    for (int column = 0; column < CP_EVIDENCE_COLUMNS; ++column) {
      chances[column] += likeness * self->chances[column][pitch];
    }
    distances += likeness * self->chances[CP_SOUNDING][pitch] * distance;
  }
  self->evidence.attacks[point] = chances[CP_CLEAR_CLASS];
  self->evidence.sharpness[point] = cp_sharpness(distances, chances[CP_SOUNDING]);
  for (int column = 0; column < CP_EVIDENCE_COLUMNS; ++column) {
    self->evidence.of[point][column] = cp_pitch_evidence(self->scales[column], chances[column]);
  }
}

/// The whole block calls this. It has a thread for each point of the grid.
static __device__ void cp_cuda_weigh_evidence(CpCudaEvidence* self, const CpPitchEvidence* pitches,
                                              const CpPlayerModel* player) {
  if (threadIdx.x < CP_NET_PITCHES) {
    float own[CP_EVIDENCE_COLUMNS];
    cp_pitch_chances(pitches, threadIdx.x, own);
    for (int column = 0; column < CP_EVIDENCE_COLUMNS; ++column) {
      self->chances[column][CP_PITCH_PAD + threadIdx.x] = own[column];
    }
    self->detunings[CP_PITCH_PAD + threadIdx.x] = pitches->outputs[CP_NET_TUNING][threadIdx.x];
  } else if (threadIdx.x == CP_NET_PITCHES) {
    self->evidence.music = pitches->music;
    self->is_exact = pitches->is_exact;
  }
  __syncthreads();
  if (threadIdx.x / CP_WARP < CP_EVIDENCE_COLUMNS) {
    cp_cuda_scale_column(self, threadIdx.x / CP_WARP, self->is_exact, player);
  }
  __syncthreads();
  if (threadIdx.x < CP_GRID_POINTS) {
    cp_cuda_weigh_point(self, threadIdx.x, player->spread);
  }
  __syncthreads();
}

#endif
