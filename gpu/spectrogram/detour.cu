#include "gpu/spectrogram/detour.cuh"

#include "gpu/spectrogram/turn.cuh"
#include "gpu/staging.cuh"

#include <sys/param.h>

enum {
  BATCH_LEVELS = 1 << 20, // At least. Fewer are not worth two launches
  MIN_LANES = 2, // Even if they overflow the cache, one's turn hides the other's last blocks
};

struct ListedSpectra {
  int length;
  const int* bins;
  const float* levels;

  __device__ int bin(int entry) const {
    return entry < length ? __ldg(bins + entry) : -1;
  }
  __device__ float4 quad(int frame, int entry) const {
    return __ldg((const float4*)(levels + frame * length + min(entry, length - 4)));
  }
};

cudaError_t cp_detour_plan(CpDetour* detour, int length, int index) {
  int cache_bytes = 0;
  CP_CUDA_TRY(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, index));
  detour->length = length;
  detour->index = index;
  detour->batch_frames = roundup(BATCH_LEVELS / length, CP_TURN_FRAMES);
  const int batch_bytes = detour->batch_frames * length * sizeof(float);
  detour->n_lanes = min(max(cache_bytes / 2 / batch_bytes, MIN_LANES), CP_MAX_LANES);
  detour->bytes = detour->n_lanes * batch_bytes;
  return cudaSuccess;
}

cudaError_t cp_detour_open(CpDetour* detour, const std::function<void(int* bins)>& list_bins) {
  for (int i = 1; i < detour->n_lanes; ++i) {
    CP_CUDA_TRY(cp_cuda_queue_open(&detour->lanes[i], detour->index));
  }
  CP_CUDA_TRY(cp_cuda_new_table(&detour->bins, detour->length, list_bins));
  return cudaMalloc(&detour->spectra, detour->bytes);
}

void cp_detour_close(const CpDetour* detour) {
  cudaFree(detour->spectra);
  cudaFree((void*)detour->bins);
  for (const CpCudaQueue& lane : detour->lanes) {
    cp_cuda_queue_close(&lane);
  }
}

static cudaError_t wait_for(cudaStream_t waiting, cudaStream_t awaited, cudaEvent_t event) {
  CP_CUDA_TRY(cudaEventRecord(event, awaited));
  return cudaStreamWaitEvent(waiting, event);
}

cudaError_t cp_detour_take(const CpDetour* detour, size_t n_frames, float* levels,
                           cudaStream_t stream, const CpMakeSpectra& make) {
  const size_t batch_frames = detour->batch_frames;
  const size_t n_batches = howmany(n_frames, batch_frames);
  const int n_lanes = min(n_batches, (size_t)detour->n_lanes);
  const CpCudaQueue* const lanes = detour->lanes;
  for (int i = 1; i < n_lanes; ++i) {
    CP_CUDA_TRY(wait_for(lanes[i].stream, stream, lanes[i].done));
  }
  for (size_t batch = 0; batch < n_batches; ++batch) {
    const int lane = batch % n_lanes;
    const cudaStream_t own = lane ? lanes[lane].stream : stream;
    const size_t first = batch * batch_frames;
    const size_t count = min(batch_frames, n_frames - first);
    float* const spectra = detour->spectra + lane * batch_frames * detour->length;
    make(first, count, spectra, own);
    cp_turn(ListedSpectra{detour->length, detour->bins, spectra}, count, levels + first, n_frames,
            own);
  }
  for (int i = 1; i < n_lanes; ++i) {
    CP_CUDA_TRY(wait_for(stream, lanes[i].stream, lanes[i].done));
  }
  return cudaSuccess;
}
