// The entry point of the CUDA module.
#include "gpu/module.h"

#include "gpu/cuda.cuh"
#include "gpu/remas/warper_cuda.cuh"
#include "gpu/tracker/tracker_cuda.cuh"

static int gpu_count(CpError* why) {
  int count = 0;
  const cudaError_t result = cudaGetDeviceCount(&count);
  if (result == cudaErrorInsufficientDriver) {
    cp_explain(why, "there is no NVIDIA driver for CUDA %d", CUDART_VERSION / 1000);
  } else if (result != cudaSuccess) {
    cp_explain(why, "%s", cudaGetErrorString(result));
  }
  return result == cudaSuccess ? count : 0;
}

static CpStatus gpu_info(int index, CpGpuInfo* info, CpError* error) {
  cudaDeviceProp properties;
  const cudaError_t result = cudaGetDeviceProperties(&properties, index);
  if (result == cudaSuccess) {
    snprintf(info->name, sizeof info->name, "%s", properties.name);
    info->memory_bytes = properties.totalGlobalMem;
    info->major = properties.major;
    info->minor = properties.minor;
  }
  return cp_cuda_status(result, index, error);
}

extern "C" CP_API const CpModule cp_cuda_module = {gpu_count, gpu_info, cp_cuda_tracker_new,
                                                   cp_cuda_warper_new};
