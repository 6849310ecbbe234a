// The benchmarks. Each makes its data, measures, checks what it measured, and only then prints.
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
void cp_bench_limits(const CpBench* bench);

void cp_bench_follow(const CpBench* bench);
void cp_bench_follow_paced(const CpBench* bench);
void cp_bench_repertoire(const CpBench* bench);
void cp_bench_replay(const CpBench* bench);

CP_END_DECLS

#endif
