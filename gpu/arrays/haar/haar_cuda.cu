// The Haar pyramid in CUDA: a launch for each pass.
#include "gpu/arrays/haar/back_ends.h"
#include "gpu/arrays/haar/kernels.cuh"
#include "gpu/staging.cuh"

#include <stdlib.h>

// A wide tile splits fewer sectors of memory with its neighbours when rows are not aligned.
using LargeTile = FixedTile<512, 16, 4, 3>;
// A small array is done sooner by more blocks with less to do.
using SmallTile = FixedTile<64, 64, 6, 3>;
// A thin array would leave much of those empty.
using ThinTile = FittedTile<1024, 4, 4>;
using LineTile = FixedTile<4096, 1, MAX_DEPTH, 4>;

enum {
  MAX_SMALL_TILES = 600,
  MIN_GATHERED_SAMPLES = 1 << 22, ///< Fewer stay in the cache until their sectors are whole
};

/// An array that fills less of its large tiles gets fitted ones.
constexpr double MIN_FILL = 0.85;

struct CpHaarGpu {
  CpHaarPyramid pyramid;
  int index;
  bool can_overlap; ///< Whether the kernels were built to wait for the pass before them
  CpCudaStage scratch, aside, in, out;
};

/// Calls `use` with the kind of tile that suits an array.
template <typename Use> static auto with_tile(uint32_t width, uint32_t height, Use use) {
  if (height == 1 && width > SmallTile::width) {
    return use(LineTile{});
  }
  if (count_tiles(SmallTile{}, width, height) <= MAX_SMALL_TILES) {
    return use(SmallTile{});
  }
  const double room =
      (double)count_tiles(LargeTile{}, width, height) * LargeTile::width * LargeTile::height;
  return (double)width * height >= MIN_FILL * room ? use(LargeTile{})
                                                   : use(ThinTile(width, height));
}

static int depth(uint32_t width, uint32_t height) {
  return with_tile(width, height, [](auto tile) { return decltype(tile)::depth; });
}

/// A kernel that `overlaps` may start before the one ahead of it has ended.
template <typename Kernel, typename... Arguments>
static cudaError_t launch_kernel(Kernel kernel, uint32_t n_blocks, dim3 threads, bool overlaps,
                                 cudaStream_t stream, Arguments... arguments) {
  cudaLaunchAttribute overlap = {};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config = {n_blocks, threads, 0, stream, &overlap, overlaps};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

static cudaError_t launch(const CpHaarPass& pass, const Bands& bands, bool inverse, bool overlaps,
                          cudaStream_t stream) {
  return with_tile(pass.width, pass.height, [&](auto tile) {
    using T = decltype(tile);
    const uint32_t columns = howmany(pass.width, tile.width);
    return launch_kernel(inverse ? transform<T, true> : transform<T, false>,
                         columns * howmany(pass.height, tile.height), THREADS, overlaps, stream,
                         pass, bands, tile, columns);
  });
}

/// The top half of the coefficients, if they are to be gathered.
static size_t aside_bytes(const CpHaarPyramid& pyramid) {
  const bool gathers = !pyramid.inverse && pyramid.steps > 1 &&
                       pyramid.width <= MAX_GATHERED_WIDTH &&
                       cp_haar_samples(&pyramid) >= MIN_GATHERED_SAMPLES;
  return gathers ? sizeof(float) * pyramid.width * cp_haar_side(pyramid.height, 1) : 0;
}

/// The forward transform by way of `aside`, where the later passes make a pyramid of their own.
static cudaError_t queue_and_gather(const CpHaarGpu* gpu, CpHaarPass* passes, int count,
                                    cudaStream_t stream) {
  const CpHaarPass first = passes[0];
  float* corner = nullptr;
  const Bands bands = bands_aside(first, (float*)gpu->aside.memory, &corner);
  const uint32_t pitch = cp_haar_side(first.width, first.steps);
  passes[count - 1].coarse = corner, passes[count - 1].coarse_pitch = pitch;
  CP_CUDA_TRY(launch(passes[0], bands, false, false, stream));
  // The second pass waits for all of the first, so the gathering may overlap it and the others.
  for (int i = 1; i < count; ++i) {
    passes[i].coefficients = corner, passes[i].pitch = pitch;
    CP_CUDA_TRY(
        launch(passes[i], bands_in_place(passes[i]), false, gpu->can_overlap && i > 1, stream));
  }
  const uint32_t rows = max(THREADS / first.width / GATHER_GRAIN, 1U) * GATHER_GRAIN;
  return launch_kernel(
      gather<ThinTile::depth>, howmany(cp_haar_side(first.height, 1), GATHER_ROUNDS * rows),
      dim3(first.width, rows), gpu->can_overlap && count > 1, stream, first, bands, corner);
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
  if (gpu->aside.memory) {
    return queue_and_gather(gpu, passes, count, stream);
  }
  for (int i = 0; i < count; ++i) {
    // The first waits for all of the caller's earlier work, so the others may read `in` at once.
    const CpHaarPass& pass = passes[inverse ? count - 1 - i : i];
    CP_CUDA_TRY(launch(pass, bands_in_place(pass), inverse, gpu->can_overlap && i > 0, stream));
  }
  return cudaSuccess;
}

static size_t scratch_bytes(const CpHaarGpu* gpu) {
  return cp_haar_scratch_floats(&gpu->pyramid, depth) * sizeof(float);
}

static CpStatus status_of(cudaError_t result, const CpHaarGpu* gpu, CpError* error) {
  const size_t array_bytes = cp_haar_samples(&gpu->pyramid) * sizeof(float);
  return cp_cuda_job_status(
      result, gpu->index, 2 * array_bytes + scratch_bytes(gpu) + aside_bytes(gpu->pyramid), error);
}

static cudaError_t prepare(CpHaarGpu* gpu) {
  CP_CUDA_TRY(cudaSetDevice(gpu->index));
  CP_CUDA_TRY(cp_cuda_is_hopper_code(transform<LargeTile, false>, &gpu->can_overlap));
  CP_CUDA_TRY(cp_cuda_stage_reserve(&gpu->aside, aside_bytes(gpu->pyramid)));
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
  cp_cuda_stage_clear(&gpu->aside);
  cp_cuda_stage_clear(&gpu->in);
  cp_cuda_stage_clear(&gpu->out);
  free(gpu);
}

extern "C" CP_API const CpCudaHaar cp_cuda_haar = {open_gpu, run, close_gpu};
