// Arrays and timing on whichever device is measured. A failure ends the program.
#ifndef COLLAPARTE_BENCH_SPEED_DEVICE_H
#define COLLAPARTE_BENCH_SPEED_DEVICE_H

#include "bench/speed/rows.h"

CP_BEGIN_DECLS

/// Memory on the bench's device, which for the CPU is the host's. It is not zeroed.
void* cp_device_allocate(const CpBench* bench, size_t bytes);
void cp_device_free(const CpBench* bench, void* memory);

/// Copies within or between host and device, and waits for the copy.
void cp_device_copy(const CpBench* bench, void* to, const void* from, size_t bytes);

/// Does the work, or on a GPU queues it on `stream`.
typedef void CpWork(void* context, void* stream);

/// The median time of `n_runs` runs, after one to warm up. On a GPU each lies between two events,
/// and all are queued before any is waited for.
double cp_device_time_ms(const CpBench* bench, CpWork* work, void* context, size_t n_runs);

CP_END_DECLS

#endif
