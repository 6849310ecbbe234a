// Clocks, threads and figures, for every row.
#ifndef COLLAPARTE_BENCH_SPEED_MEASURE_H
#define COLLAPARTE_BENCH_SPEED_MEASURE_H

#include "base/monotonic.h"
#include "collaparte/status.h"

#include <stddef.h>

CP_BEGIN_DECLS

/// Sorts the values, and gives the least that `share` of them do not exceed.
double cp_quantile(double* values, size_t count, double share);

/// Prints a row. Its name is given as to printf().
__attribute__((format(printf, 2, 3))) void cp_print_row(double value, const char* name, ...);

typedef void CpJob(void* context, size_t index);

/// Runs a job for each index below `n_jobs`, and waits for all. 0 threads means one for each core.
void cp_run_jobs(CpJob* job, void* context, size_t n_jobs, size_t n_threads);

CP_END_DECLS

#endif
