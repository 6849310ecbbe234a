// Rough forecasts of what replays take, for choosing a device and sharing out memory.
#ifndef COLLAPARTE_IO_COST_H
#define COLLAPARTE_IO_COST_H

#include "collaparte/device.h"
#include "collaparte/repertoire.h"

enum {
  CP_REPLAY_BATCH_HOPS = 1000 ///< Enough to keep a GPU busy, in a few megabytes
};

typedef struct {
  double audio_s;
  double cpu_s;        ///< On one core
  double gpu_thread_s; ///< With a GPU, in the thread that feeds it
  double gpu_shared_s; ///< Of those, what other replays must wait for
  size_t bytes;        ///< In host and device memory together
} CpCost;

/// Replays that run together. All zero is none.
typedef struct {
  double audio_s, cpu_s, gpu_thread_s, gpu_shared_s; ///< The sums
  double longest_cpu_s, longest_gpu_s;
} CpWorkload;

CpCost cp_cost_of_replay(const CpRepertoire* repertoire, double audio_s, int sample_rate);

/// The bytes that an aligner adds to a replay.
size_t cp_cost_of_hindsight(CpCost replay);

void cp_workload_add(CpWorkload* workload, CpCost cost);

/// CP_DEVICE_GPU if that would clearly be done first, and otherwise CP_DEVICE_CPU. It does not look
/// for a GPU.
CpDeviceKind cp_workload_device(const CpWorkload* workload, size_t n_cores);

/// The same for one replay alone. For an `audio_s` of 0, which is an unknown length, it is
/// CP_DEVICE_AUTO.
CpDeviceKind cp_cheapest_device(const CpRepertoire* repertoire, double audio_s, int sample_rate);

#endif
