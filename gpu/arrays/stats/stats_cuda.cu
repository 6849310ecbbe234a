// Cuts a job to suit the GPU, and launches it.
#include "gpu/arrays/stats/kernels.cuh"
#include "gpu/arrays/stats/tile_kernel.cuh"
#include "gpu/staging.cuh"

#include <limits.h>
#include <stdlib.h>

constexpr size_t TEAM_VALUES = 64; // For each thread of a tile's team
constexpr size_t SECTOR_BYTES = 32;
constexpr size_t MAX_SMALL_LENGTH = 1 << 15; // A longer batch is worth cutting and splitting
// With batches enough to fill the GPU, one stays whole up to so many times the room for its tails.
// At 3 sigma they are a hundredth of it, but each thread's must fit its own share.
constexpr size_t MAX_TAIL_RATIO = 38;
constexpr int PLAIN_SHARED_BYTES = 48 << 10; // That a block may have on any card
constexpr int SPARE_SHARED_BYTES = 4 << 10;  // For merging, and for CUDA itself
constexpr size_t PART_GRAIN = 1 << 10;       // Keeps every part aligned as its batch is
constexpr size_t MIN_PART_LENGTH = 1 << 14;  // A shorter one spends more on merging than on reading
constexpr size_t SMALL_VALUES_PER_THREAD = 512;
constexpr size_t MIN_TAIL_ROOM = 4;     // With less for each thread, the tails seldom fit
constexpr double MIN_BUSY_SHARE = 0.75; // Of the blocks, over all waves of parts

struct CpStatsCuda {
  int index;
  int n_sms;
  size_t tail_bytes;        ///< The most that the tails of large batches may take
  size_t shared_tail_bytes; ///< And those of a small one
  CpCudaStage values, results, tiles, scratch;
  size_t scratch_bytes; ///< That the last job asked for
};

static size_t count_parts(const CpStatsJob& job, size_t n_blocks) {
  for (size_t n_slots = n_blocks;; n_slots += n_blocks) {
    const size_t parts_per_batch = n_slots / job.n_batches;
    if (parts_per_batch * job.n_batches >= MIN_BUSY_SHARE * n_slots) {
      return MIN(parts_per_batch, job.length / MIN_PART_LENGTH);
    }
  }
}

static cudaError_t cut(CpStatsCuda* cuda, const CpStatsJob& job, size_t n_blocks,
                       Partition* partition) {
  const size_t most_parts = count_parts(job, n_blocks);
  const size_t part_length = howmany(job.length, most_parts * PART_GRAIN) * PART_GRAIN;
  const size_t parts_per_batch = howmany(job.length, part_length);
  const size_t n_parts = parts_per_batch * job.n_batches;
  const size_t n_threads = job.rule.rounds > 0 ? n_parts * THREADS : 0; // That have tails
  const size_t row_bytes = n_threads * cp_element_bytes(job.type);
  const size_t tail_room =
      n_threads ? MIN(part_length / THREADS / CP_TAIL_SHARE, cuda->tail_bytes / row_bytes) : 0;

  // In falling order of alignment.
  const size_t parts_at = tail_room * row_bytes;
  const size_t clips_at = parts_at + n_parts * sizeof(Part);
  const size_t counts_at = clips_at + job.n_batches * sizeof(CpClip);
  const size_t rounds_at = counts_at + n_threads * sizeof(unsigned);
  cuda->scratch_bytes = rounds_at + sizeof(int);
  CP_CUDA_TRY(cp_cuda_stage_reserve(&cuda->scratch, cuda->scratch_bytes));
  char* const scratch = (char*)cuda->scratch.memory;
  *partition = {parts_per_batch,
                part_length,
                (unsigned)tail_room,
                (Part*)(scratch + parts_at),
                (CpClip*)(scratch + clips_at),
                (int*)(scratch + rounds_at),
                (unsigned*)(scratch + counts_at),
                scratch};
  return cudaSuccess;
}

template <typename T>
static cudaError_t launch_large(CpStatsCuda* cuda, CpStatsJob job, const T* values,
                                CpStats* results, cudaStream_t stream) {
  const auto kernel = job.rule.rounds > 0 ? measure_large<T, true> : measure_large<T, false>;
  int blocks_per_sm = 0;
  CP_CUDA_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, kernel, THREADS, 0));
  const size_t n_blocks = (size_t)blocks_per_sm * cuda->n_sms;
  Partition partition;
  CP_CUDA_TRY(cut(cuda, job, n_blocks, &partition));
  void* arguments[] = {&job, &values, &partition, &results};
  return cudaLaunchCooperativeKernel((void*)kernel,
                                     MIN(n_blocks, partition.parts_per_batch * job.n_batches),
                                     THREADS, arguments, 0, stream);
}

template <typename T>
static cudaError_t launch_small(const CpStatsCuda* cuda, const CpStatsJob& job, const T* values,
                                CpStats* results, cudaStream_t stream) {
  unsigned n_threads = CP_WARP;
  while (n_threads < MAX_SMALL_THREADS && n_threads * SMALL_VALUES_PER_THREAD < job.length) {
    n_threads *= 2;
  }
  const bool clips = job.rule.rounds > 0;
  const size_t fair_room =
      MIN(job.length / CP_TAIL_SHARE, cuda->shared_tail_bytes / sizeof(T)) / n_threads;
  const size_t tail_room = clips && fair_room >= MIN_TAIL_ROOM ? fair_room : 0;
  const auto kernel = clips ? measure_small<T, true> : measure_small<T, false>;
  CP_CUDA_TRY(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   cuda->shared_tail_bytes));
  kernel<<<MIN(job.n_batches, INT_MAX), n_threads, tail_room * n_threads * sizeof(T), stream>>>(
      job, values, tail_room, results);
  return cudaGetLastError();
}

template <typename T>
static cudaError_t launch_batches(CpStatsCuda* cuda, const CpStatsJob& job, const T* values,
                                  CpStats* results, cudaStream_t stream) {
  const size_t longest_of_many = MAX_TAIL_RATIO * cuda->shared_tail_bytes / sizeof(T);
  return job.length > (job.n_batches > (size_t)cuda->n_sms ? longest_of_many : MAX_SMALL_LENGTH)
             ? launch_large(cuda, job, values, results, stream)
             : launch_small(cuda, job, values, results, stream);
}

template <typename T>
static cudaError_t launch_tiles(const CpStatsCuda* cuda, const CpStatsJob& job, const T* values,
                                const CpStats* results, CpStats* tiles, cudaStream_t stream) {
  const size_t busy_threads = (size_t)cuda->n_sms * MAX_TEAM;
  unsigned team = 1;
  while (team * TEAM_VALUES < job.tiling.width * job.tiling.height &&
         (team < CP_WARP || (team < MAX_TEAM && team * job.tiling.count < 4 * busy_threads))) {
    team *= 2;
  }
  const bool is_narrow = team > 1 && job.tiling.width * sizeof(T) < SECTOR_BYTES;
  const unsigned n_threads =
      max(is_narrow ? min(team * CP_WARP, MAX_TEAM) : team, MIN_TILE_THREADS);
  const auto kernel = is_narrow ? measure_tiles<T, true> : measure_tiles<T, false>;
  kernel<<<howmany(job.tiling.count, n_threads / team), n_threads, 0, stream>>>(
      job, values, results, tiles, team);
  return cudaGetLastError();
}

template <typename T>
static cudaError_t run_typed(CpStatsCuda* cuda, const CpStatsJob& job, const T* values,
                             CpStats* results, CpStats* tiles, cudaStream_t stream) {
  CP_CUDA_TRY(cudaSetDevice(cuda->index));
  CpStats* device_results = nullptr;
  CP_CUDA_TRY(cp_cuda_stage_output(&cuda->results, results, job.n_batches, &device_results));
  CP_CUDA_TRY(
      cp_cuda_stage_input(&cuda->values, values, job.n_batches * job.length, stream, &values));
  CP_CUDA_TRY(launch_batches(cuda, job, values, device_results, stream));
  if (tiles) {
    CpStats* device_tiles = nullptr;
    CP_CUDA_TRY(cp_cuda_stage_output(&cuda->tiles, tiles, job.tiling.count, &device_tiles));
    CP_CUDA_TRY(launch_tiles(cuda, job, values, device_results, device_tiles, stream));
    CP_CUDA_TRY(cp_cuda_stage_return(tiles, device_tiles, job.tiling.count, stream));
  }
  return cp_cuda_stage_return(results, device_results, job.n_batches, stream);
}

static CpStatus run(CpStatsCuda* cuda, const CpStatsJob* job, const void* values, CpStats* results,
                    CpStats* tiles, void* stream, CpError* error) {
  const cudaError_t result =
      job->type == CP_FLOAT64
          ? run_typed(cuda, *job, (const double*)values, results, tiles, (cudaStream_t)stream)
          : run_typed(cuda, *job, (const float*)values, results, tiles, (cudaStream_t)stream);
  if (result == cudaSuccess) {
    return CP_OK;
  }
  const size_t n_uploaded = cp_cuda_is_on_device(values) ? 0 : job->n_batches * job->length;
  const size_t n_results = job->n_batches + (tiles ? job->tiling.count : 0);
  return cp_cuda_job_status(result, cuda->index,
                            n_uploaded * cp_element_bytes(job->type) + n_results * sizeof(CpStats) +
                                cuda->scratch_bytes,
                            error);
}

static cudaError_t inspect(CpStatsCuda* cuda, size_t* room_bytes) {
  int sm_bytes = 0;
  size_t free_bytes = 0, total_bytes = 0;
  CP_CUDA_TRY(cudaSetDevice(cuda->index));
  CP_CUDA_TRY(cudaDeviceGetAttribute(&cuda->n_sms, cudaDevAttrMultiProcessorCount, cuda->index));
  CP_CUDA_TRY(
      cudaDeviceGetAttribute(&sm_bytes, cudaDevAttrMaxSharedMemoryPerMultiprocessor, cuda->index));
  CP_CUDA_TRY(cudaMemGetInfo(&free_bytes, &total_bytes));
  cuda->tail_bytes = MIN((size_t)CP_TAIL_BYTES, free_bytes / CP_TAIL_SHARE);
  cuda->shared_tail_bytes =
      max(sm_bytes / CLIPPING_BLOCKS, PLAIN_SHARED_BYTES) - SPARE_SHARED_BYTES;
  *room_bytes = free_bytes / 2;
  return cudaSuccess;
}

static CpStatus open_gpu(int index, CpStatsCuda** cuda, size_t* room_bytes, CpError* error) {
  *cuda = (CpStatsCuda*)calloc(1, sizeof **cuda);
  if (!*cuda) {
    return CP_OUT_OF_MEMORY(error);
  }
  (*cuda)->index = index;
  return cp_cuda_status(inspect(*cuda, room_bytes), index, error);
}

static void close_gpu(CpStatsCuda* cuda) {
  for (CpCudaStage* stage : {&cuda->values, &cuda->results, &cuda->tiles, &cuda->scratch}) {
    cp_cuda_stage_clear(stage);
  }
  free(cuda);
}

extern "C" CP_API const CpStatsModule cp_cuda_stats = {open_gpu, close_gpu, cp_cuda_is_on_device,
                                                       run};
