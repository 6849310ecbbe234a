#include "gpu/tracker/tracker_cuda.cuh"

#include "gpu/lattice/lattice_cuda.cuh"

#include <stdlib.h>

/// Host memory that the device reads and writes in place.
typedef struct {
  float samples[CP_BATCH_HOPS][CP_NET_HOP];
  CpSent sent[CP_BATCH_HOPS];
  CpPitchEvidence pitches[CP_BATCH_HOPS];
  CpBelief beliefs[CP_BATCH_HOPS];
  unsigned progress;
} Mailbox;

/// Device memory of a fixed size. The lattice's arrays follow it.
typedef struct {
  float samples[CP_BLOCK_HOPS * CP_NET_HOP];
  CpCudaNet net;
  CpEcho echo;
  CpCudaLattice lattice;
} Workspace;

/// Of the pitch evidence of the hops in the mailbox.
typedef enum {
  FROM_SAMPLES,
  GIVEN,
  LOST
} Source;

typedef struct {
  CpTracker base;
  Mailbox* mailbox;
  Workspace* workspace;
  CpCudaLattice initial; // Points into the workspace
  CpNetPlan net_plan;
  CpCudaQueue queue;
  cudaGraphExec_t graphs[2]; // For one hop: without accompaniment, and with it
  bool is_accompanied;
  unsigned steps; // Launched so far
  Source source;
  int n_submitted, n_launched; // Of the hops in the mailbox
  cudaError_t failure;         // The first, which every later step reports
} CudaTracker;

// Of the two copies of the rows' sums and bits, which lie together.
static size_t sums_bytes(const CpLattice* lattice) {
  return 2 * (lattice->n_rows * sizeof(CpRowSum) +
              cp_cuda_lattice_words(lattice->n_rows) * sizeof(uint32_t));
}

static size_t device_bytes(const CpLattice* lattice) {
  return sizeof(Workspace) + sizeof(CpNetSpace) + lattice->n_rows * sizeof(CpRow) +
         lattice->n_events * sizeof(CpLatticeEvent) + sums_bytes(lattice);
}

static cudaError_t reset_lattice(CudaTracker* self, const CpBelief* belief) {
  const CpLattice* const lattice = &self->initial.shared;
  self->initial.belief = *belief;
  self->initial.steps = self->steps;
  CP_CUDA_TRY(cudaSetDevice(self->base.device.index));
  CP_CUDA_TRY(cudaMemsetAsync(lattice->sums, 0, sums_bytes(lattice), self->queue.stream));
  CP_CUDA_TRY(cp_cuda_upload(&self->queue, &self->workspace->lattice, &self->initial,
                             sizeof self->initial));
  return cudaStreamSynchronize(self->queue.stream);
}

static cudaError_t launch_kernels(CudaTracker* self, int first, int n_hops) {
  Workspace* const space = self->workspace;
  Mailbox* const mailbox = self->mailbox;
  const bool is_heard = self->source == FROM_SAMPLES;
  if (is_heard) {
    // Windows overlap, so a block's samples are copied over once and not read in place many times.
    const float* const samples = n_hops == 1 ? mailbox->samples[first] : space->samples;
    if (n_hops > 1) {
      CP_CUDA_TRY(cp_cuda_upload(&self->queue, samples, mailbox->samples[first],
                                 n_hops * sizeof *mailbox->samples));
    }
    CP_CUDA_TRY(cp_cuda_net_launch(&self->net_plan, &space->net, samples, n_hops));
  }
  const CpLatticeLaunch lattice = {&space->lattice,
                                   is_heard                ? space->net.heard
                                   : self->source == GIVEN ? &mailbox->pitches[first]
                                                           : NULL,
                                   is_heard ? &space->net : NULL,
                                   &mailbox->beliefs[first],
                                   &mailbox->progress,
                                   n_hops,
                                   self->initial.shared.n_rows,
                                   self->is_accompanied ? &mailbox->sent[first] : NULL,
                                   &space->echo};
  return cp_cuda_lattice_launch(&lattice, self->queue.stream);
}

static cudaError_t launch_submitted(CudaTracker* self) {
  const int first = self->n_launched;
  const int n_hops = self->n_submitted - first;
  if (n_hops == 0) {
    return cudaSuccess;
  }
  self->n_launched += n_hops;
  self->steps += n_hops;
  CP_CUDA_TRY(cudaSetDevice(self->base.device.index));
  return self->source == FROM_SAMPLES && self->n_submitted == 1
             ? cudaGraphLaunch(self->graphs[self->is_accompanied], self->queue.stream)
             : launch_kernels(self, first, n_hops);
}

static cudaError_t await_results(CudaTracker* self) {
  for (int i = 0; self->n_submitted == 1 && i < CP_MAX_POLLS; ++i) {
    if (__atomic_load_n(&self->mailbox->progress, __ATOMIC_ACQUIRE) == self->steps) {
      return cudaSuccess;
    }
  }
  return cp_cuda_sleep(&self->queue);
}

static void restart(CpTracker* tracker, const CpBelief* belief) {
  CudaTracker* const self = (CudaTracker*)tracker;
  self->failure = self->failure ? self->failure : reset_lattice(self, belief);
}

// A whole block is launched at once, so that the device works while the next is being submitted.
static void count_hop(CudaTracker* self, Source source, bool is_accompanied) {
  self->source = source;
  self->is_accompanied = is_accompanied;
  if (++self->n_submitted - self->n_launched == CP_BLOCK_HOPS && !self->failure) {
    self->failure = launch_submitted(self);
  }
}

static void submit(CpTracker* tracker, const float* samples, const CpSent* sent) {
  CudaTracker* const self = (CudaTracker*)tracker;
  if (sent) {
    self->mailbox->sent[self->n_submitted] = *sent;
  }
  if (samples) {
    memcpy(self->mailbox->samples[self->n_submitted], samples, CP_NET_HOP * sizeof(float));
  }
  count_hop(self, samples ? FROM_SAMPLES : LOST, sent != NULL);
}

static void submit_pitches(CpTracker* tracker, const CpPitchEvidence* pitches) {
  CudaTracker* const self = (CudaTracker*)tracker;
  self->mailbox->pitches[self->n_submitted] = *pitches;
  count_hop(self, GIVEN, false);
}

static CpStatus collect(CpTracker* tracker, const CpBelief** beliefs, CpError* error) {
  CudaTracker* const self = (CudaTracker*)tracker;
  self->failure = self->failure ? self->failure : launch_submitted(self);
  self->failure = self->failure ? self->failure : await_results(self);
  self->n_submitted = self->n_launched = 0;
  *beliefs = self->mailbox->beliefs;
  return cp_cuda_status(self->failure, tracker->device.index, error);
}

static void free_tracker(CpTracker* tracker) {
  CudaTracker* const self = (CudaTracker*)tracker;
  cudaSetDevice(tracker->device.index);
  cudaFree(self->workspace); // Waits for the device
  cudaFreeHost(self->mailbox);
  for (cudaGraphExec_t graph : self->graphs) {
    if (graph) {
      cudaGraphExecDestroy(graph);
    }
  }
  cp_cuda_net_close(&self->net_plan);
  cp_cuda_queue_close(&self->queue);
  free(self);
}

static cudaError_t allocate(CudaTracker* self, const CpTrackerPlan* plan) {
  CpLattice lattice = plan->lattice;
  CP_CUDA_TRY(cp_cuda_queue_open(&self->queue, self->base.device.index));
  CP_CUDA_TRY(cudaHostAlloc(&self->mailbox, sizeof(Mailbox), cudaHostAllocMapped));
  memset(self->mailbox, 0, sizeof(Mailbox));
  CP_CUDA_TRY(cudaMalloc(&self->workspace, device_bytes(&lattice)));
  CP_CUDA_TRY(cudaMemsetAsync(self->workspace, 0, device_bytes(&lattice), self->queue.stream));

  lattice.rows = (CpRow*)(self->workspace + 1);
  lattice.events = (CpLatticeEvent*)(lattice.rows + lattice.n_rows);
  lattice.sums = (CpRowSum*)(lattice.events + lattice.n_events);
  self->initial.shared = lattice;
  self->initial.alive = (uint32_t*)(lattice.sums + 2 * lattice.n_rows);
  CP_CUDA_TRY(cp_cuda_upload(&self->queue, lattice.events, plan->lattice.events,
                             lattice.n_events * sizeof(CpLatticeEvent)));
  return cp_cuda_net_open(&self->net_plan, plan->weights, self->queue.stream);
}

static cudaError_t record_graph(CudaTracker* self, bool is_accompanied) {
  self->is_accompanied = is_accompanied;
  CP_CUDA_TRY(cudaStreamBeginCapture(self->queue.stream, cudaStreamCaptureModeRelaxed));
  cudaError_t result = launch_kernels(self, 0, 1);
  cudaGraph_t graph;
  CP_CUDA_TRY(cudaStreamEndCapture(self->queue.stream, &graph));
  result = result ? result : cudaGraphInstantiate(&self->graphs[is_accompanied], graph, 0);
  cudaGraphDestroy(graph);
  return result;
}

// Kernels are loaded when they first run, which takes milliseconds.
static cudaError_t warm_up(CudaTracker* self, float tuning) {
  const float silence[CP_NET_HOP] = {};
  CpBelief waiting = {};
  waiting.lost = waiting.scale = waiting.narrowing = 1;
  waiting.player = cp_new_player({}, 1);
  CP_CUDA_TRY(reset_lattice(self, &waiting));
  const CpBelief* beliefs;
  const CpSent none = {};
  for (int is_accompanied = 0; is_accompanied < 2; ++is_accompanied) {
    submit(&self->base, silence, is_accompanied ? &none : NULL);
    collect(&self->base, &beliefs, NULL);
  }
  CP_CUDA_TRY(self->failure);
  CP_CUDA_TRY(cudaMemsetAsync(&self->workspace->net, 0, sizeof(CpCudaNet), self->queue.stream));
  return cp_cuda_upload(&self->queue, &self->workspace->net.tuning, &tuning, sizeof tuning);
}

CpStatus cp_cuda_tracker_new(const CpTrackerPlan* plan, int index, CpTracker** tracker,
                             CpError* error) {
  CudaTracker* const self = (CudaTracker*)calloc(1, sizeof *self);
  if (!self) {
    return CP_FAIL(error, CP_ERR_MEMORY, "not enough memory for the follower");
  }
  self->base = {restart, submit, submit_pitches, collect, free_tracker, {CP_DEVICE_GPU, index}};
  cudaError_t result = allocate(self, plan);
  result = result ? result : record_graph(self, false);
  result = result ? result : record_graph(self, true);
  result = result ? result : warm_up(self, plan->tuning);
  if (result == cudaSuccess) {
    *tracker = &self->base;
    return CP_OK;
  }
  free_tracker(&self->base);
  return cp_cuda_job_status(result, index, device_bytes(&plan->lattice), error);
}
