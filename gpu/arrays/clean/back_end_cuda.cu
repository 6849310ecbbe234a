// The CUDA back end: memory, convolution by cuFFT, and the calls that launch the loop.
#include "gpu/arrays/clean/back_end.h"
#include "gpu/arrays/clean/loop_cuda.cuh"
#include "gpu/fft_cuda.cuh"
#include "gpu/staging.cuh"

#include <stdlib.h>

enum {
  THREADS = 256
};

typedef struct {
  CpCleanWorkspace base;
  int index;
  cudaError_t failure; ///< The first
  void* memory;
  void* fft_memory;
  cufftHandle transforms[CP_N_GRIDS][2]; ///< There and back
  int n_transforms;
  CpCleanTiling tiling;
  cudaEvent_t start, end;
} GpuWorkspace;

/// Makes a call unless one has failed.
#define STEP(gpu, call) ((gpu)->failure = (gpu)->failure ? (gpu)->failure : (call))

static __global__ void read_source(const CpCleanSource source, CpCleanGrid grid, float* reals) {
  const int place = blockIdx.x * THREADS + threadIdx.x;
  for (int row = blockIdx.y; row < grid.height && place < grid.width; row += gridDim.y) {
    const int x = cp_clean_source_x(&source, place, grid.width);
    const int y = cp_clean_source_y(&source, row, grid.height);
    reals[(size_t)row * grid.width + place] = x < 0 || y < 0 ? 0 : cp_clean_read(&source, x, y);
  }
}

static __global__ void find_any(const CpCleanSource source, float* found) {
  const int x = blockIdx.x * THREADS + threadIdx.x;
  bool is_found = false;
  for (int y = blockIdx.y; y < source.height && x < source.width; y += gridDim.y) {
    is_found |= cp_clean_read(&source, x, y) != 0;
  }
  if (is_found) {
    *found = 1;
  }
}

static __global__ void multiply(const float2* a, const float2* b, const float2* c, size_t count,
                                float scale, float2* product) {
  const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
  if (i < count) {
    float2 bin = {scale * a[i].x, scale * a[i].y};
    if (b) {
      cp_clean_multiply(&bin.x, &bin.y, b[i].x, b[i].y);
    }
    if (c) {
      cp_clean_multiply(&bin.x, &bin.y, c[i].x, c[i].y);
    }
    product[i] = bin;
  }
}

static __global__ void write_sink(const CpCleanSink sink, CpCleanGrid grid, const float* reals) {
  const int x = blockIdx.x * THREADS + threadIdx.x;
  for (int y = blockIdx.y; y < sink.height && x < sink.width; y += gridDim.y) {
    const size_t place = (size_t)cp_clean_wrap(sink.grid_y + y, grid.height) * grid.width +
                         cp_clean_wrap(sink.grid_x + x, grid.width);
    cp_clean_write(&sink, x, y, reals ? reals[place] : 0);
  }
}

/// A thread for each column of four rows.
static dim3 blocks_for(int width, int height) {
  return dim3(howmany(width, THREADS), howmany(height, 4));
}

static cudaStream_t stream_of(const CpCleanWorkspace* workspace) {
  return (cudaStream_t)workspace->stream;
}

static CpStatus fetch(int index, void* to, const void* from, size_t bytes, CpError* error) {
  const cudaError_t result = cudaSetDevice(index);
  return cp_cuda_status(result ? result : cudaMemcpy(to, from, bytes, cudaMemcpyDefault), index,
                        error);
}

static void close_workspace(CpCleanWorkspace* workspace) {
  GpuWorkspace* const gpu = (GpuWorkspace*)workspace;
  cudaSetDevice(gpu->index);
  for (int i = 0; i < gpu->n_transforms; ++i) {
    cufftDestroy(gpu->transforms[i / 2][i % 2]);
  }
  if (gpu->start) {
    cudaEventDestroy(gpu->start);
  }
  if (gpu->end) {
    cudaEventDestroy(gpu->end);
  }
  cudaFree(gpu->tiling.board);
  cudaFree(gpu->tiling.keys);
  cudaFree(gpu->fft_memory);
  cudaFree(gpu->memory);
  free(gpu);
}

/// The transforms take turns, so they share one work area, of `bytes`.
static cudaError_t plan_transforms(GpuWorkspace* gpu, size_t* bytes) {
  for (int i = 0; i < 2 * CP_N_GRIDS; ++i) {
    const CpCleanGrid grid = gpu->base.grids[i / 2];
    cufftHandle* const plan = &gpu->transforms[i / 2][i % 2];
    size_t needed = 0;
    CP_CUDA_TRY(cp_cuda_from_cufft(cufftCreate(plan)));
    ++gpu->n_transforms;
    CP_CUDA_TRY(cp_cuda_from_cufft(cufftSetAutoAllocation(*plan, 0)));
    CP_CUDA_TRY(cp_cuda_from_cufft(
        cufftMakePlan2d(*plan, grid.height, grid.width, i % 2 ? CUFFT_C2R : CUFFT_R2C, &needed)));
    *bytes = max(*bytes, needed);
  }
  return cudaSuccess;
}

/// `bytes` starts as the plan's, and grows by the workspace's own before the plan's are asked for.
static cudaError_t start(GpuWorkspace* gpu, size_t* bytes) {
  int n_multiprocessors = 0;
  CP_CUDA_TRY(cudaSetDevice(gpu->index));
  CP_CUDA_TRY(
      cudaDeviceGetAttribute(&n_multiprocessors, cudaDevAttrMultiProcessorCount, gpu->index));
  CpCleanTiling* const tiling = &gpu->tiling;
  *tiling = cp_clean_tiling(&gpu->base.field, n_multiprocessors);
  const size_t plan_bytes = *bytes;
  const size_t key_bytes = sizeof(CpCleanKey) * tiling->n_blocks * tiling->n_keys;
  size_t fft_bytes = 1;
  const cudaError_t planned = plan_transforms(gpu, &fft_bytes);
  *bytes += key_bytes + sizeof *tiling->board + fft_bytes;
  // Short of memory, cuFFT may report any error, so an allocation gets the first word.
  CP_CUDA_TRY(cudaMalloc(&gpu->memory, plan_bytes));
  CP_CUDA_TRY(planned);
  CP_CUDA_TRY(cudaMalloc(&tiling->keys, key_bytes));
  CP_CUDA_TRY(cudaMalloc(&tiling->board, sizeof *tiling->board));
  CP_CUDA_TRY(cudaMalloc(&gpu->fft_memory, fft_bytes));
  for (int i = 0; i < 2 * CP_N_GRIDS; ++i) {
    CP_CUDA_TRY(
        cp_cuda_from_cufft(cufftSetWorkArea(gpu->transforms[i / 2][i % 2], gpu->fft_memory)));
  }
  CP_CUDA_TRY(cudaEventCreate(&gpu->start));
  return cudaEventCreate(&gpu->end);
}

static CpStatus open_workspace(int index, const CpCleanWorkspace* sizes, size_t bytes,
                               CpCleanWorkspace** workspace, void** memory, CpError* error) {
  GpuWorkspace* const gpu = (GpuWorkspace*)calloc(1, sizeof *gpu);
  if (!gpu) {
    return CP_OUT_OF_MEMORY(error);
  }
  gpu->base = *sizes;
  gpu->index = index;
  const cudaError_t result = start(gpu, &bytes);
  if (result == cudaSuccess) {
    *workspace = &gpu->base;
    *memory = gpu->memory;
    return CP_OK;
  }
  close_workspace(&gpu->base);
  return cp_cuda_job_status(result, index, bytes, error);
}

static CpStatus wait_for(CpCleanWorkspace* workspace, CpError* error) {
  GpuWorkspace* const gpu = (GpuWorkspace*)workspace;
  STEP(gpu, cudaSetDevice(gpu->index));
  STEP(gpu, cudaStreamSynchronize(stream_of(workspace)));
  return cp_cuda_status(gpu->failure, gpu->index, error);
}

static void copy(CpCleanWorkspace* workspace, float* to, const float* from, size_t count,
                 size_t stride) {
  STEP((GpuWorkspace*)workspace,
       stride == 1
           ? cudaMemcpyAsync(to, from, count * sizeof *to, cudaMemcpyDefault, stream_of(workspace))
           : cudaMemcpy2DAsync(to, sizeof *to, from, stride * sizeof *to, sizeof *to, count,
                               cudaMemcpyDefault, stream_of(workspace)));
}

static void fill(CpCleanWorkspace* workspace, float* to, int byte, size_t count) {
  STEP((GpuWorkspace*)workspace,
       cudaMemsetAsync(to, byte, count * sizeof *to, stream_of(workspace)));
}

static bool any(CpCleanWorkspace* workspace, const CpCleanSource* source) {
  float found = 0;
  fill(workspace, workspace->scratch[0], 0, 1);
  find_any<<<blocks_for(source->width, source->height), THREADS, 0, stream_of(workspace)>>>(
      *source, workspace->scratch[0]);
  STEP((GpuWorkspace*)workspace, cudaGetLastError());
  copy(workspace, &found, workspace->scratch[0], 1, 1);
  wait_for(workspace, nullptr);
  return found != 0;
}

static void transform(CpCleanWorkspace* workspace, CpCleanGridName name,
                      const CpCleanSource* source, float* spectrum) {
  GpuWorkspace* const gpu = (GpuWorkspace*)workspace;
  const CpCleanGrid grid = workspace->grids[name];
  const cufftHandle plan = gpu->transforms[name][0];
  read_source<<<blocks_for(grid.width, grid.height), THREADS, 0, stream_of(workspace)>>>(
      *source, grid, workspace->scratch[0]);
  STEP(gpu, cudaGetLastError());
  STEP(gpu, cp_cuda_from_cufft(cufftSetStream(plan, stream_of(workspace))));
  STEP(gpu, cp_cuda_from_cufft(cufftExecR2C(plan, workspace->scratch[0], (float2*)spectrum)));
}

static void convolve(CpCleanWorkspace* workspace, CpCleanGridName name,
                     const float* const spectra[3], const CpCleanSink* sink) {
  GpuWorkspace* const gpu = (GpuWorkspace*)workspace;
  const CpCleanGrid grid = workspace->grids[name];
  float* const reals = spectra[0] ? workspace->scratch[0] : nullptr;
  if (reals) {
    const cufftHandle plan = gpu->transforms[name][1];
    const size_t count = (size_t)(grid.width / 2 + 1) * grid.height;
    float2* const product = (float2*)workspace->scratch[1];
    multiply<<<howmany(count, THREADS), THREADS, 0, stream_of(workspace)>>>(
        (const float2*)spectra[0], (const float2*)spectra[1], (const float2*)spectra[2], count,
        1 / ((float)grid.width * grid.height), product);
    STEP(gpu, cp_cuda_from_cufft(cufftSetStream(plan, stream_of(workspace))));
    STEP(gpu, cp_cuda_from_cufft(cufftExecC2R(plan, product, reals)));
  }
  write_sink<<<blocks_for(sink->width, sink->height), THREADS, 0, stream_of(workspace)>>>(
      *sink, grid, reals);
  STEP(gpu, cudaGetLastError());
}

/// Waits for the work since the `start` event, and counts its time as the loop's.
static void stop_clock(GpuWorkspace* gpu) {
  float ms = 0;
  STEP(gpu, cudaEventRecord(gpu->end, stream_of(&gpu->base)));
  STEP(gpu, cudaEventSynchronize(gpu->end));
  STEP(gpu, cudaEventElapsedTime(&ms, gpu->start, gpu->end));
  gpu->base.loop_s += ms / 1e3;
}

static void scan(CpCleanWorkspace* workspace) {
  GpuWorkspace* const gpu = (GpuWorkspace*)workspace;
  STEP(gpu, cudaEventRecord(gpu->start, stream_of(workspace)));
  STEP(gpu, cp_clean_launch_scan(&workspace->field, &gpu->tiling, stream_of(workspace)));
  stop_clock(gpu);
}

static void download(GpuWorkspace* gpu, void* to, const void* from, size_t bytes) {
  STEP(gpu, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream_of(&gpu->base)));
  wait_for(&gpu->base, nullptr);
}

static void iterate(CpCleanWorkspace* workspace, CpCleanBatch* batch, CpCleanPeak* peaks) {
  GpuWorkspace* const gpu = (GpuWorkspace*)workspace;
  STEP(gpu, cudaEventRecord(gpu->start, stream_of(workspace)));
  STEP(gpu, cp_clean_launch_loop(&workspace->field, &gpu->tiling, batch, stream_of(workspace)));
  stop_clock(gpu);
  download(gpu, batch, &gpu->tiling.board->batch, sizeof *batch);
  download(gpu, peaks, gpu->tiling.board->peaks, batch->count * sizeof *peaks);
  if (gpu->failure) {
    batch->count = 0;
    batch->peak = -1; // Ends the run
  }
}

extern "C" CP_API const CpCleanBackEnd cp_cuda_clean = {
    fetch, open_workspace, close_workspace, wait_for, copy,    fill,
    any,   transform,      convolve,        scan,     iterate,
};
