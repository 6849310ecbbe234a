#include "io/cost.h"

#include "base/gpu_start.h"

#include <math.h>

// The time that a second of audio takes, as measured with an H100 and the default method.
static const double CPU_S = 3.5e-3;
static const double CPU_S_PER_NOTE = 1e-7; // Searching the scores
static const double GPU_THREAD_S = 0.8e-3; // In each thread that feeds it
static const double GPU_SHARED_S = 0.1e-3; // When it has all the threads that it can use
// An accompanist's notes feed back into the follower, so the GPU is then waited for at every hop.
// It is not counted on to overlap such hops.
static const double GPU_HOP_BY_HOP_S = 4.7e-3;

// Upper bounds for both methods.
enum {
  FIXED_BYTES = 8 << 20,
  BYTES_PER_NOTE = 1 << 10,
  BYTES_PER_WRITTEN_S = 8 << 10, // Of a ReMAS parameter file, which has no notes
  BYTES_PER_ALIGNED_S = 32 << 10,
  MAX_HOP_MS = 13,
};

CpCost cp_cost_of_replay(const CpRepertoire* repertoire, double audio_s, int sample_rate) {
  size_t n_notes = 0;
  size_t bytes =
      FIXED_BYTES + sizeof(float) * (size_t)sample_rate * CP_REPLAY_BATCH_HOPS * MAX_HOP_MS / 1000;
  for (size_t i = 0; i < repertoire->count; ++i) {
    const CpScore* const score = repertoire->scores[i];
    n_notes += score->n_notes;
    if (score->remas) {
      bytes += (size_t)cp_score_seconds(score, score->end_quarter) * BYTES_PER_WRITTEN_S;
    }
  }
  const bool is_batched = !repertoire->followed;
  return (CpCost){.audio_s = audio_s,
                  .cpu_s = audio_s * (CPU_S + (double)n_notes * CPU_S_PER_NOTE),
                  .gpu_thread_s = audio_s * (is_batched ? GPU_THREAD_S : GPU_HOP_BY_HOP_S),
                  .gpu_shared_s = audio_s * (is_batched ? GPU_SHARED_S : GPU_HOP_BY_HOP_S),
                  .bytes = bytes + n_notes * BYTES_PER_NOTE};
}

size_t cp_cost_of_hindsight(CpCost replay) {
  return replay.bytes / 2 + (size_t)replay.audio_s * BYTES_PER_ALIGNED_S;
}

void cp_workload_add(CpWorkload* workload, CpCost cost) {
  workload->audio_s += cost.audio_s;
  workload->cpu_s += cost.cpu_s;
  workload->gpu_thread_s += cost.gpu_thread_s;
  workload->gpu_shared_s += cost.gpu_shared_s;
  workload->longest_cpu_s = fmax(workload->longest_cpu_s, cost.cpu_s);
  workload->longest_gpu_s = fmax(workload->longest_gpu_s, cost.gpu_thread_s);
}

CpDeviceKind cp_workload_device(const CpWorkload* workload, size_t n_cores) {
  const double cpu_s = fmax(workload->longest_cpu_s, workload->cpu_s / (double)n_cores);
  const double thread_s = fmax(workload->longest_gpu_s, workload->gpu_thread_s / (double)n_cores);
  const double gpu_s = fmax(thread_s, workload->gpu_shared_s);
  return CP_GPU_START_S + gpu_s < cpu_s ? CP_DEVICE_GPU : CP_DEVICE_CPU;
}

CpDeviceKind cp_cheapest_device(const CpRepertoire* repertoire, double audio_s, int sample_rate) {
  CpWorkload workload = {0};
  cp_workload_add(&workload, cp_cost_of_replay(repertoire, audio_s, sample_rate));
  return audio_s > 0 ? cp_workload_device(&workload, 1) : CP_DEVICE_AUTO;
}
