#include "gpu/tracker/tracker_cuda.cuh"

#include "gpu/lattice/lattice_cuda.cuh"

#include <stdlib.h>

// Watching memory for a result is quicker than being woken, but a late one must not cost a core.
enum {
  MAX_POLLS = 500000
};

/// Host memory that the device reads and writes in place.
typedef struct {
  float samples[CP_EAR_HOP];
  CpCudaResult result;
} Mailbox;

/// Device memory of a fixed size. The lattice's arrays follow it.
typedef struct {
  CpEarWeights weights;
  float windowed[CP_EAR_WINDOWS][CP_EAR_FFT];
  cufftComplex spectra[CP_EAR_WINDOWS][CP_EAR_BINS];
  CpCudaEar ear;
  CpCudaLattice lattice;
} Workspace;

typedef struct {
  CpTracker base;
  Mailbox* mailbox;
  Workspace* workspace;
  CpCudaLattice initial; // Points into the workspace
  CpLatticeLaunch lattice_launch;
  cufftHandle fft;
  bool has_fft;
  cudaStream_t stream;
  cudaEvent_t done;
  cudaGraphExec_t graph;
  unsigned steps;
  cudaError_t failure; // The first, which every later step reports
} CudaTracker;

static size_t device_bytes(int n_events) {
  return sizeof(Workspace) +
         n_events * (sizeof(CpRow) + sizeof(CpEvent) + sizeof(float) + 2 * sizeof(CpFlow));
}

static cudaError_t upload(CudaTracker* self, const void* to, const void* from, size_t bytes) {
  return cudaMemcpyAsync((void*)to, from, bytes, cudaMemcpyHostToDevice, self->stream);
}

static cudaError_t reset_lattice(CudaTracker* self, const CpBelief* belief) {
  const CpLattice* const lattice = &self->initial.shared;
  const float tuning = self->initial.tuning + belief->tuning.semitones;
  self->initial.belief = *belief;
  self->initial.steps = self->steps;
  CP_CUDA_TRY(cudaSetDevice(self->base.device.index));
  CP_CUDA_TRY(cudaMemsetAsync(lattice->row_masses, 0,
                              lattice->n_events * (sizeof(float) + 2 * sizeof(CpFlow)),
                              self->stream));
  CP_CUDA_TRY(upload(self, &self->workspace->ear.tuning, &tuning, sizeof tuning));
  CP_CUDA_TRY(upload(self, &self->workspace->lattice, &self->initial, sizeof self->initial));
  return cudaStreamSynchronize(self->stream);
}

static cudaError_t await_result(CudaTracker* self) {
  for (int i = 0; i < MAX_POLLS; ++i) {
    if (__atomic_load_n(&self->mailbox->result.steps, __ATOMIC_ACQUIRE) == self->steps) {
      return cudaSuccess;
    }
  }
  CP_CUDA_TRY(cudaEventRecord(self->done, self->stream));
  return cudaEventSynchronize(self->done);
}

static cudaError_t run_hop(CudaTracker* self, const float* samples) {
  CP_CUDA_TRY(cudaSetDevice(self->base.device.index));
  if (samples) {
    memcpy(self->mailbox->samples, samples, sizeof self->mailbox->samples);
    CP_CUDA_TRY(cudaGraphLaunch(self->graph, self->stream));
  } else {
    CpLatticeLaunch blind = self->lattice_launch;
    blind.ears = NULL;
    CP_CUDA_TRY(cp_cuda_lattice_launch(&blind, self->stream));
  }
  ++self->steps;
  return await_result(self);
}

static void restart(CpTracker* tracker, const CpBelief* belief) {
  CudaTracker* const self = (CudaTracker*)tracker;
  self->failure = self->failure ? self->failure : reset_lattice(self, belief);
}

static CpStatus step(CpTracker* tracker, const float* samples, CpBelief* belief, CpError* error) {
  CudaTracker* const self = (CudaTracker*)tracker;
  self->failure = self->failure ? self->failure : run_hop(self, samples);
  if (!self->failure) {
    *belief = self->mailbox->result.belief;
  }
  return cp_cuda_status(self->failure, tracker->device.index, error);
}

static void free_tracker(CpTracker* tracker) {
  CudaTracker* const self = (CudaTracker*)tracker;
  cudaSetDevice(tracker->device.index);
  cudaFree(self->workspace); // Waits for the device
  cudaFreeHost(self->mailbox);
  if (self->graph) {
    cudaGraphExecDestroy(self->graph);
  }
  if (self->has_fft) {
    cufftDestroy(self->fft);
  }
  if (self->done) {
    cudaEventDestroy(self->done);
  }
  if (self->stream) {
    cudaStreamDestroy(self->stream);
  }
  free(self);
}

static cudaError_t allocate(CudaTracker* self, const CpTrackerPlan* plan) {
  const int count = plan->n_events;
  CP_CUDA_TRY(cudaSetDevice(self->base.device.index));
  CP_CUDA_TRY(cudaStreamCreateWithFlags(&self->stream, cudaStreamNonBlocking));
  CP_CUDA_TRY(
      cudaEventCreateWithFlags(&self->done, cudaEventBlockingSync | cudaEventDisableTiming));
  CP_CUDA_TRY(cudaHostAlloc(&self->mailbox, sizeof(Mailbox), cudaHostAllocMapped));
  memset(self->mailbox, 0, sizeof(Mailbox));
  CP_CUDA_TRY(cudaMalloc(&self->workspace, device_bytes(count)));
  CP_CUDA_TRY(cudaMemsetAsync(self->workspace, 0, device_bytes(count), self->stream));

  CpRow* const rows = (CpRow*)(self->workspace + 1);
  CpEvent* const events = (CpEvent*)(rows + count);
  float* const row_masses = (float*)(events + count);
  self->initial.shared = {events, rows, row_masses, count};
  self->initial.outflows = (CpFlow*)(row_masses + count);
  self->initial.tuning = plan->tuning;
  self->lattice_launch = {
      &self->workspace->lattice, &self->workspace->ear, &self->mailbox->result, 1, 1, count};
  CP_CUDA_TRY(upload(self, events, plan->events, count * sizeof(CpEvent)));
  CP_CUDA_TRY(upload(self, &self->workspace->weights, plan->weights, sizeof(CpEarWeights)));

  const cufftResult planned = cufftPlan1d(&self->fft, CP_EAR_FFT, CUFFT_R2C, CP_EAR_WINDOWS);
  self->has_fft = planned == CUFFT_SUCCESS;
  if (!self->has_fft || cufftSetStream(self->fft, self->stream) != CUFFT_SUCCESS) {
    return planned == CUFFT_ALLOC_FAILED ? cudaErrorMemoryAllocation : cudaErrorInitializationError;
  }
  return cudaSuccess;
}

static cudaError_t record_graph(CudaTracker* self) {
  Workspace* const space = self->workspace;
  const CpEarLaunch ear = {&space->ear,
                           &space->weights,
                           self->mailbox->samples,
                           space->windowed[0],
                           space->spectra[0],
                           self->fft,
                           1,
                           1};
  CP_CUDA_TRY(cudaStreamBeginCapture(self->stream, cudaStreamCaptureModeThreadLocal));
  cudaError_t result = cp_cuda_ear_launch(&ear, self->stream);
  result = result ? result : cp_cuda_lattice_launch(&self->lattice_launch, self->stream);
  cudaGraph_t graph;
  CP_CUDA_TRY(cudaStreamEndCapture(self->stream, &graph));
  result = result ? result : cudaGraphInstantiate(&self->graph, graph, 0);
  cudaGraphDestroy(graph);
  return result;
}

// Kernels are loaded when they first run, which takes milliseconds.
static cudaError_t warm_up(CudaTracker* self) {
  const float silence[CP_EAR_HOP] = {};
  const CpBelief waiting = cp_belief_waiting(0, {}, {});
  CP_CUDA_TRY(reset_lattice(self, &waiting));
  CP_CUDA_TRY(run_hop(self, silence));
  CP_CUDA_TRY(run_hop(self, NULL));
  return cudaMemsetAsync(&self->workspace->ear, 0, sizeof(CpCudaEar), self->stream);
}

CpStatus cp_cuda_tracker_new(const CpTrackerPlan* plan, int index, CpTracker** tracker,
                             CpError* error) {
  CudaTracker* const self = (CudaTracker*)calloc(1, sizeof *self);
  if (!self) {
    return CP_FAIL(error, CP_ERR_MEMORY, "not enough memory for the follower");
  }
  self->base = {restart, step, free_tracker, {CP_DEVICE_GPU, index}};
  cudaError_t result = allocate(self, plan);
  result = result ? result : record_graph(self);
  result = result ? result : warm_up(self);
  if (result == cudaSuccess) {
    *tracker = &self->base;
    return CP_OK;
  }
  free_tracker(&self->base);
  const CpStatus status = cp_cuda_status(result, index, error);
  return result != cudaErrorMemoryAllocation
             ? status
             : CP_FAIL(error, CP_ERR_MEMORY,
                       "GPU %d is out of memory: the score needs %.1f MiB beyond CUDA's own", index,
                       (double)device_bytes(plan->n_events) / (1 << 20));
}
