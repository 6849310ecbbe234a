// What the card can do at best, against which the other rows are read.
#include "bench/speed/measure.h"
#include "bench/speed/rows.h"

#include <cuda_runtime.h>
#include <err.h>
#include <stdlib.h>

enum {
  THREADS = 512,
  BLOCKS_PER_PROCESSOR = 16,
  TRANSFERS = 11,
  ROUND_TRIPS = 2001,
};

static void require(cudaError_t result) {
  if (result != cudaSuccess) {
    errx(EXIT_FAILURE, "cannot measure the card's limits: %s", cudaGetErrorString(result));
  }
}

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

// The median rate of a transfer, timed on the device.
template <typename Transfer> static double gb_per_s(size_t bytes, Transfer transfer) {
  cudaEvent_t start, end;
  require(cudaEventCreate(&start));
  require(cudaEventCreate(&end));
  double rates[TRANSFERS];
  for (double& rate : rates) {
    require(transfer()); // Keeps the card busy while the timed one is queued
    require(cudaEventRecord(start));
    require(transfer());
    require(cudaEventRecord(end));
    require(cudaEventSynchronize(end));
    float ms = 0;
    require(cudaEventElapsedTime(&ms, start, end));
    rate = 1e-6 * (double)bytes / ms;
  }
  require(cudaEventDestroy(start));
  require(cudaEventDestroy(end));
  return cp_quantile(rates, TRANSFERS, 0.5);
}

static void print_bandwidths(size_t bytes, int n_processors) {
  const size_t count = bytes / sizeof(uint4);
  const size_t host_bytes = bytes / 16;
  const int n_blocks = BLOCKS_PER_PROCESSOR * n_processors;
  uint4* source = nullptr;
  unsigned* target = nullptr;
  void* host = nullptr;
  require(cudaMalloc(&source, bytes));
  require(cudaMalloc(&target, bytes));
  require(cudaMallocHost(&host, host_bytes));
  fill<<<n_blocks, THREADS>>>(source, count);
  require(cudaGetLastError());
  require(cudaMemcpy(host, source, host_bytes, cudaMemcpyDeviceToHost));

  const auto read = [&] {
    read_all<<<n_blocks, THREADS>>>(source, count, target);
    return cudaGetLastError();
  };
  const auto copy = [&] { return cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault); };
  const auto upload = [&] { return cudaMemcpyAsync(target, host, host_bytes, cudaMemcpyDefault); };
  cp_print_row(gb_per_s(bytes, read), "limit_read_gb_s");
  cp_print_row(gb_per_s(2 * bytes, copy), "limit_copy_gb_s"); // Bytes read and bytes written
  cp_print_row(gb_per_s(host_bytes, upload), "limit_upload_gb_s");

  require(cudaFree(source));
  require(cudaFree(target));
  require(cudaFreeHost(host));
}

static void print_round_trip() {
  double times_us[ROUND_TRIPS];
  for (double& time_us : times_us) {
    const double start_s = cp_now_s();
    do_nothing<<<1, 1>>>();
    require(cudaStreamSynchronize(nullptr));
    time_us = 1e6 * (cp_now_s() - start_s);
    require(cudaGetLastError());
  }
  cp_print_row(cp_quantile(times_us, ROUND_TRIPS, 0.5), "limit_round_trip_us");
}

bool cp_bench_limits(const CpBench* bench) {
  if (bench->device.kind != CP_DEVICE_GPU) {
    return true;
  }
  int n_processors = 0;
  require(cudaSetDevice(bench->device.index));
  require(
      cudaDeviceGetAttribute(&n_processors, cudaDevAttrMultiProcessorCount, bench->device.index));
  print_bandwidths(bench->small ? 1 << 20 : 1 << 30, n_processors);
  print_round_trip();
  return true;
}
