// The benchmarks. Each makes its data, measures, checks what it measured, and only then prints.
// One whose check fails says why instead, and returns false.
#ifndef COLLAPARTE_BENCH_SPEED_ROWS_H
#define COLLAPARTE_BENCH_SPEED_ROWS_H

#include "collaparte/device.h"

#include <stdbool.h>

CP_BEGIN_DECLS

typedef struct {
  CpDevice device; ///< Never CP_DEVICE_AUTO
  bool small;      ///< Shrinks the work, so that the figures mean nothing
} CpBench;

/// Only in CUDA builds. Prints nothing for the CPU.
bool cp_bench_limits(const CpBench* bench);

bool cp_bench_remas_150(const CpBench* bench);
bool cp_bench_remas_1800(const CpBench* bench);
bool cp_bench_remas_7200(const CpBench* bench);
bool cp_bench_follow(const CpBench* bench);
bool cp_bench_follow_paced(const CpBench* bench);
bool cp_bench_repertoire(const CpBench* bench);
bool cp_bench_replay(const CpBench* bench);

bool cp_bench_spectrogram(const CpBench* bench);
bool cp_bench_stats(const CpBench* bench);
bool cp_bench_haar(const CpBench* bench);
bool cp_bench_clean(const CpBench* bench);

CP_END_DECLS

#endif
