// The Haar pyramid in CUDA: a launch for each pass.
#include "gpu/arrays/haar/back_ends.h"
#include "gpu/arrays/haar/kernels.cuh"
#include "gpu/staging.cuh"

#include <stdlib.h>

// A wide tile splits fewer sectors of memory with its neighbours when rows are not aligned.
using LargeTile = Tile<512, 16, 4>;
// A small array is done sooner by more blocks with less to do.
using SmallTile = Tile<64, 64, 6>;

constexpr size_t MAX_SMALL_TILES = 600;

struct CpHaarGpu {
  CpHaarPyramid pyramid;
  int index;
  bool can_overlap; ///< Whether the kernels were built to wait for the pass before them
  CpCudaStage scratch, in, out;
};

template <typename T> static size_t count_tiles(uint32_t width, uint32_t height) {
  return (size_t)howmany(width, T::width) * howmany(height, T::height);
}

static bool takes_small_tiles(uint32_t width, uint32_t height) {
  return count_tiles<SmallTile>(width, height) <=
         MAX(count_tiles<LargeTile>(width, height), MAX_SMALL_TILES);
}

static int depth(uint32_t width, uint32_t height) {
  return takes_small_tiles(width, height) ? SmallTile::depth : LargeTile::depth;
}

/// A pass that `overlaps` may start before the one ahead of it has ended.
template <typename T>
static cudaError_t launch(const CpHaarPass& pass, bool inverse, bool overlaps,
                          cudaStream_t stream) {
  cudaLaunchAttribute overlap = {};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const unsigned n_blocks = count_tiles<T>(pass.width, pass.height);
  const cudaLaunchConfig_t config = {n_blocks, THREADS, 0, stream, &overlap, overlaps};
  return cudaLaunchKernelEx(&config, inverse ? transform<T, true> : transform<T, false>, pass,
                            howmany(pass.width, T::width));
}

static cudaError_t queue_passes(const CpHaarGpu* gpu, const float* in, float* out,
                                cudaStream_t stream) {
  CpHaarPass passes[CP_HAAR_MAX_PASSES];
  const bool inverse = gpu->pyramid.inverse;
  const int count =
      cp_haar_passes(&gpu->pyramid, depth, in, out, (float*)gpu->scratch.memory, passes);
  if (count == 0) { // A single sample
    return cudaMemcpyAsync(out, in, sizeof *in, cudaMemcpyDefault, stream);
  }
  for (int i = 0; i < count; ++i) {
    // The first waits for all of the caller's earlier work, so the others may read `in` at once.
    const CpHaarPass& pass = passes[inverse ? count - 1 - i : i];
    const auto launch_pass =
        takes_small_tiles(pass.width, pass.height) ? launch<SmallTile> : launch<LargeTile>;
    CP_CUDA_TRY(launch_pass(pass, inverse, gpu->can_overlap && i > 0, stream));
  }
  return cudaSuccess;
}

static size_t scratch_bytes(const CpHaarGpu* gpu) {
  return cp_haar_scratch_floats(&gpu->pyramid, depth) * sizeof(float);
}

static CpStatus status_of(cudaError_t result, const CpHaarGpu* gpu, CpError* error) {
  const size_t array_bytes = cp_haar_samples(&gpu->pyramid) * sizeof(float);
  return cp_cuda_job_status(result, gpu->index, 2 * array_bytes + scratch_bytes(gpu), error);
}

static cudaError_t prepare(CpHaarGpu* gpu) {
  CP_CUDA_TRY(cudaSetDevice(gpu->index));
  CP_CUDA_TRY(cp_cuda_is_hopper_code(transform<LargeTile, false>, &gpu->can_overlap));
  return cp_cuda_stage_reserve(&gpu->scratch, scratch_bytes(gpu));
}

static CpStatus open_gpu(const CpHaarPyramid* pyramid, int index, CpHaarGpu** gpu, CpError* error) {
  *gpu = (CpHaarGpu*)calloc(1, sizeof **gpu);
  if (!*gpu) {
    return CP_OUT_OF_MEMORY(error);
  }
  (*gpu)->pyramid = *pyramid;
  (*gpu)->index = index;
  return status_of(prepare(*gpu), *gpu, error);
}

static cudaError_t stage_and_run(CpHaarGpu* gpu, const float* in, float* out, cudaStream_t stream) {
  const size_t count = cp_haar_samples(&gpu->pyramid);
  const float* device_in = nullptr;
  float* device_out = nullptr;
  CP_CUDA_TRY(cudaSetDevice(gpu->index));
  CP_CUDA_TRY(cp_cuda_stage_output(&gpu->out, out, count, &device_out));
  CP_CUDA_TRY(cp_cuda_stage_input(&gpu->in, in, count, stream, &device_in));
  CP_CUDA_TRY(queue_passes(gpu, device_in, device_out, stream));
  return cp_cuda_stage_return(out, device_out, count, stream);
}

static CpStatus run(CpHaarGpu* gpu, const float* in, float* out, void* stream, CpError* error) {
  return status_of(stage_and_run(gpu, in, out, (cudaStream_t)stream), gpu, error);
}

static void close_gpu(CpHaarGpu* gpu) {
  cudaSetDevice(gpu->index);
  cp_cuda_stage_clear(&gpu->scratch);
  cp_cuda_stage_clear(&gpu->in);
  cp_cuda_stage_clear(&gpu->out);
  free(gpu);
}

extern "C" CP_API const CpCudaHaar cp_cuda_haar = {open_gpu, run, close_gpu};
