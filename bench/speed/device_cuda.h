// The GPU's side of device.h.
#ifndef COLLAPARTE_BENCH_SPEED_DEVICE_CUDA_H
#define COLLAPARTE_BENCH_SPEED_DEVICE_CUDA_H

#include "bench/speed/device.h"

CP_BEGIN_DECLS

void cp_card_select(int index);
void* cp_card_allocate(size_t bytes);
void cp_card_free(void* memory);
void cp_card_copy(void* to, const void* from, size_t bytes);
void cp_card_time(CpWork* work, void* context, size_t n_runs, double* times_ms);

CP_END_DECLS

#ifdef __CUDACC__
/// Ends the program on an error.
void cp_card_require(cudaError_t result);
#endif

#endif
