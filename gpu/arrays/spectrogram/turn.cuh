// A block's steps on the detour: it waits, puts its spectra in the ring, and turns earlier ones.
#ifndef COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_TURN_CUH
#define COLLAPARTE_GPU_ARRAYS_SPECTROGRAM_TURN_CUH

#include "gpu/arrays/spectrogram/kernels.cuh"

#include <cuda/atomic>
#include <cuda_pipeline.h>

enum {
  CP_QUAD = 4,
  CP_LINE_THREADS = CP_LINE / CP_QUAD,
  /// Many seconds' worth. Only runs of one plan that overlap wait so long, and they must not hang.
  CP_MAX_TURN_POLLS = 1 << 26,
};

using CpCounter = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;

static __device__ __forceinline__ unsigned cp_slot_before(unsigned n_batches) {
  return blockIdx.y - n_batches + (blockIdx.y < n_batches ? gridDim.y : 0);
}

/// The first frame of the batch that this block turns. It is negative at the start of a run.
static __device__ __forceinline__ ptrdiff_t cp_turned_frame(const CpDetour& detour) {
  return (ptrdiff_t)(int)(blockIdx.z * gridDim.y + blockIdx.y - detour.lag) * CP_BATCH_FRAMES;
}

/// Some blocks only fill up the last lap.
static __device__ __forceinline__ bool cp_is_on_detour(const CpTileJob& job) {
  return job.detour.n_panels &&
         cp_turned_frame(job.detour) < (ptrdiff_t)job.frames.n_frames + CP_SECTOR - 1;
}

/// Waits for the two batches that the block will read. A barrier must follow.
static __device__ __forceinline__ void cp_detour_wait(const CpTileJob& job) {
  const unsigned waiter = cp_block_threads() - 1 - cp_thread_in_block(); // The least busy
  if (waiter < 2 && cp_is_on_detour(job)) {
    const unsigned back = job.detour.lag + waiter;
    const unsigned n_awaited = (blockIdx.z + (blockIdx.y >= back)) * gridDim.x;
    const CpCounter n_passed(job.detour.n_passed[cp_slot_before(back) * CP_LINE]);
    for (int n_polls = 0; n_passed.load(cuda::memory_order_acquire) < n_awaited; ++n_polls) {
      if (n_polls == CP_MAX_TURN_POLLS) {
        __trap();
      }
    }
  }
}

template <int LENGTH>
static __device__ __forceinline__ void cp_detour_put(const CpDetour& detour, unsigned frame,
                                                     unsigned list, const float* levels) {
  constexpr int PACK = cp_pack_length(LENGTH);
  struct alignas(PACK * sizeof(float)) Pack {
    float levels[PACK];
  };
  const unsigned panel = blockIdx.y * detour.n_panels + list * PACK / CP_LINE;
  float* place =
      detour.ring + (panel * CP_PANEL + frame % CP_BATCH_FRAMES * CP_LINE + list * PACK % CP_LINE);
#pragma unroll
  for (int k = 0; k < LENGTH; k += PACK, place += detour.run * CP_BATCH_FRAMES) {
    Pack pack;
    memcpy(&pack, levels + k, sizeof pack);
    *(Pack*)place = pack;
  }
}

/// Where a frame's line lies in shared memory. Frames that are four apart use different banks.
static __device__ __forceinline__ unsigned cp_turn_line(unsigned frame) {
  return frame * CP_LINE + frame / CP_QUAD * CP_QUAD;
}

/// Starts to copy a quad into shared memory, and lets its line be the first to leave the cache.
static __device__ __forceinline__ void cp_take_quad(float* to, const float* from) {
#if __CUDA_ARCH__ >= 800
  uint64_t policy;
  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;"
               :
               : "r"((unsigned)__cvta_generic_to_shared(to)), "l"(from), "l"(policy)
               : "memory");
#else
  *(float4*)to = __ldcs((const float4*)from);
#endif
}

static __device__ __forceinline__ void cp_take_panels(const CpDetour& detour, unsigned first,
                                                      unsigned n_panels, float* panels) {
  const unsigned team = cp_thread_in_block() / CP_LINE_THREADS;
  const unsigned n_teams = cp_block_threads() / CP_LINE_THREADS;
  const unsigned entry = cp_thread_in_block() % CP_LINE_THREADS * CP_QUAD;
#pragma unroll 1
  for (unsigned frame = team; frame < CP_TURN_FRAMES; frame += n_teams) {
    const unsigned slot = cp_slot_before(detour.lag + (frame < CP_SECTOR));
    const float* from = detour.ring + ((slot * detour.n_panels + first) * CP_PANEL +
                                       (frame - CP_SECTOR) % CP_BATCH_FRAMES * CP_LINE + entry);
    float* to = panels + cp_turn_line(frame) + entry;
#pragma unroll 1
    for (unsigned i = 0; i < n_panels; ++i, from += CP_PANEL, to += CP_TURN_PANEL) {
      cp_take_quad(to, from);
    }
  }
#pragma unroll 1
  for (unsigned i = n_teams - 1 - team; i < n_panels; i += n_teams) {
    __pipeline_memcpy_async(panels + i * CP_TURN_PANEL + cp_turn_line(CP_TURN_FRAMES) + entry,
                            detour.bins + (first + i) * CP_LINE + entry, sizeof(int4));
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

/// A team of threads writes each bin's run, a line at a time. Only batches AT_AN_END of the rows
/// need to mind them.
template <bool AT_AN_END>
static __device__ __forceinline__ void cp_write_panels(const float* panels, unsigned n_panels,
                                                       CpFrames frames, size_t first_frame) {
  const unsigned own_frame = cp_thread_in_block() % CP_LINE_THREADS * CP_QUAD;
  float* const column = frames.levels + first_frame + own_frame;
#pragma unroll 1
  for (unsigned entry = cp_thread_in_block() / CP_LINE_THREADS; entry < n_panels * CP_LINE;
       entry += cp_block_threads() / CP_LINE_THREADS) {
    const float* const own = panels + entry / CP_LINE * CP_TURN_PANEL + entry % CP_LINE;
    const int bin = __float_as_int(own[cp_turn_line(CP_TURN_FRAMES)]);
    const size_t row = (unsigned)bin * frames.n_frames;
    const unsigned shift = ((uintptr_t)frames.levels / sizeof(float) + row) % CP_SECTOR;
    const float* from[CP_QUAD];
#pragma unroll
    for (int i = 0; i < CP_QUAD; ++i) {
      from[i] = own + cp_turn_line(own_frame) + cp_turn_line(CP_SECTOR - shift + i);
    }
#pragma unroll
    for (int frame = 0; frame < CP_BATCH_FRAMES && bin >= 0; frame += CP_LINE) {
      float* const to = column + (row - shift) + frame;
      const unsigned line = cp_turn_line(frame);
      const float quad[] = {from[0][line], from[1][line], from[2][line], from[3][line]};
      if (!AT_AN_END) {
        __stcs((float4*)to, {quad[0], quad[1], quad[2], quad[3]}); // First to leave the cache
      }
#pragma unroll
      for (int i = 0; i < CP_QUAD && AT_AN_END; ++i) {
        if (first_frame + own_frame - shift + frame + i < frames.n_frames) {
          to[i] = quad[i];
        }
      }
    }
  }
}

/// The block's last step, which takes over its shared memory.
static __device__ __forceinline__ void cp_detour_turn(const CpTileJob& job, float* panels) {
  if (!cp_is_on_detour(job)) {
    return;
  }
  const ptrdiff_t first_frame = cp_turned_frame(job.detour);
  const unsigned bits = 31 - __clz(gridDim.x);
  const unsigned first = blockIdx.x * job.detour.n_panels >> bits;
  const unsigned end = (blockIdx.x + 1) * job.detour.n_panels >> bits;
  const unsigned n_panels = first_frame < 0 ? 0 : end - first;
  __syncthreads();
  cp_take_panels(job.detour, first, n_panels, panels);
  __syncthreads();
  if (cp_thread_in_block() == cp_block_threads() - 1) {
    CpCounter(job.detour.n_passed[blockIdx.y * CP_LINE]).fetch_add(1, cuda::memory_order_release);
  }
  if (first_frame > 0 && (size_t)first_frame + CP_BATCH_FRAMES <= job.frames.n_frames) {
    cp_write_panels<false>(panels, n_panels, job.frames, first_frame);
  } else {
    cp_write_panels<true>(panels, n_panels, job.frames, first_frame);
  }
}

#endif
