// What the card can do at best, against which the other rows are read.
#include "bench/speed/device_cuda.h"
#include "bench/speed/measure.h"

enum {
  THREADS = 512,
  BLOCKS_PER_PROCESSOR = 16,
  TRANSFERS = 11,
  ROUND_TRIPS = 2001,
};

static __device__ size_t first_index() {
  return (size_t)blockIdx.x * blockDim.x + threadIdx.x;
}

// Zeros can move faster than real data, so the words are scrambled. All are odd.
static __global__ void fill(uint4* words, size_t count) {
  for (size_t i = first_index(); i < count; i += gridDim.x * blockDim.x) {
    const unsigned odd = (2 * (unsigned)i + 1) * 0x9E3779B9U;
    words[i] = {odd, odd * odd, odd * 0x85EBCA6BU, odd * 0xC2B2AE35U};
  }
}

// No word is even, but the compiler cannot know that, and must read them all.
static __global__ void read_all(const uint4* __restrict__ words, size_t count, unsigned* sink) {
  unsigned common = 1;
#pragma unroll 4
  for (size_t i = first_index(); i < count; i += gridDim.x * blockDim.x) {
    const uint4 word = words[i];
    common &= word.x & word.y & word.z & word.w;
  }
  if (common == 0) {
    *sink = 0;
  }
}

static __global__ void do_nothing() {
}

// The median rate of a transfer that is queued on a stream.
template <typename Transfer>
static double gb_per_s(const CpBench* bench, size_t bytes, Transfer transfer) {
  const auto queue = [](void* context, void* stream) {
    cp_card_require((*(Transfer*)context)((cudaStream_t)stream));
  };
  return 1e-6 * (double)bytes / cp_device_time_ms(bench, queue, &transfer, TRANSFERS);
}

static void print_bandwidths(const CpBench* bench, size_t bytes, int n_processors) {
  const size_t count = bytes / sizeof(uint4);
  const size_t host_bytes = bytes / 16;
  const int n_blocks = BLOCKS_PER_PROCESSOR * n_processors;
  uint4* source = nullptr;
  unsigned* target = nullptr;
  void* host = nullptr;
  cp_card_require(cudaMalloc(&source, bytes));
  cp_card_require(cudaMalloc(&target, bytes));
  cp_card_require(cudaMallocHost(&host, host_bytes));
  fill<<<n_blocks, THREADS>>>(source, count);
  cp_card_require(cudaGetLastError());
  cp_card_require(cudaMemcpy(host, source, host_bytes, cudaMemcpyDeviceToHost));

  const auto read = [&](cudaStream_t stream) {
    read_all<<<n_blocks, THREADS, 0, stream>>>(source, count, target);
    return cudaGetLastError();
  };
  const auto copy = [&](cudaStream_t stream) {
    return cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream);
  };
  const auto upload = [&](cudaStream_t stream) {
    return cudaMemcpyAsync(target, host, host_bytes, cudaMemcpyDefault, stream);
  };
  cp_print_row(gb_per_s(bench, bytes, read), "limit_read_gb_s");
  cp_print_row(gb_per_s(bench, 2 * bytes, copy), "limit_copy_gb_s"); // Bytes read and bytes written
  cp_print_row(gb_per_s(bench, host_bytes, upload), "limit_upload_gb_s");

  cp_card_require(cudaFree(source));
  cp_card_require(cudaFree(target));
  cp_card_require(cudaFreeHost(host));
}

static void print_round_trip() {
  double times_us[ROUND_TRIPS];
  for (double& time_us : times_us) {
    const double start_s = cp_now_s();
    do_nothing<<<1, 1>>>();
    cp_card_require(cudaStreamSynchronize(nullptr));
    time_us = 1e6 * (cp_now_s() - start_s);
    cp_card_require(cudaGetLastError());
  }
  cp_print_row(cp_quantile(times_us, ROUND_TRIPS, 0.5), "limit_round_trip_us");
}

bool cp_bench_limits(const CpBench* bench) {
  if (bench->device.kind != CP_DEVICE_GPU) {
    return true;
  }
  int n_processors = 0;
  cp_card_require(cudaSetDevice(bench->device.index));
  cp_card_require(
      cudaDeviceGetAttribute(&n_processors, cudaDevAttrMultiProcessorCount, bench->device.index));
  print_bandwidths(bench, bench->small ? 1 << 20 : 1 << 30, n_processors);
  print_round_trip();
  return true;
}
