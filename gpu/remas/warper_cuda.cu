#include "gpu/remas/warper_cuda.cuh"

#include "gpu/remas/hop_cuda.cuh"

enum {
  MARGIN = 4,      // Unreached cells before a row's first
  ALIGNMENT = 256, // Of each array in device memory
};

/// Host memory that the device reads and writes in place.
typedef struct {
  CpCellKey results[CP_WARPER_BATCH_HOPS][CP_HOP_MAX_BLOCKS]; // 0 until they arrive
  float window[CP_REMAS_WINDOW];
} Mailbox;

typedef struct {
  CpWarper base;
  CpCudaQueue queue;
  Mailbox* mailbox;
  CpRemasHop hop; // Its state starts the one allocation on the device
  float alpha;
  int n_blocks;
  int n_submitted;
  CpPathEnd ends[CP_WARPER_BATCH_HOPS];
  cudaError_t failure; // The first, which every later hop reports
} CudaWarper;

static cudaError_t fill(CudaWarper* self, void* to, int byte, size_t bytes) {
  return cudaMemsetAsync(to, byte, bytes, self->queue.stream);
}

static cudaError_t reset(CudaWarper* self, int frame, const float* window) {
  CpRemasHop* const hop = &self->hop;
  CpHopState* const state = hop->state;
  hop->turn = 0;
  hop->reach = frame + 1;
  memcpy(self->mailbox->window, window, sizeof state->samples);
  CP_CUDA_TRY(cudaSetDevice(self->base.device.index));
  CP_CUDA_TRY(
      cp_cuda_upload(&self->queue, state->samples, self->mailbox->window, sizeof state->samples));
  CP_CUDA_TRY(fill(self, state->sums, 0, sizeof state->sums));
  CP_CUDA_TRY(fill(self, state->best, 0xFF, sizeof state->best));
  CP_CUDA_TRY(fill(self, hop->cells - MARGIN, CP_REMAS_UNREACHED_BYTE,
                   sizeof(float) * CP_HOP_ROWS * hop->plan.row_cells));
  return fill(self, &hop->cells[frame], 0, sizeof(float));
}

static cudaError_t launch(CudaWarper* self, const float* samples) {
  static const float silence[CP_REMAS_HOP] = {};
  CpRemasHop* const hop = &self->hop;
  memcpy(hop->samples, samples ? samples : silence, sizeof hop->samples);
  hop->plan.alpha = samples ? self->alpha : 0;
  hop->turn = (hop->turn + 1) % CP_HOP_TURNS;
  hop->reach = cp_remas_reach(hop->reach, hop->plan.n_frames);
  hop->results = self->mailbox->results[self->n_submitted++];
  CP_CUDA_TRY(cudaSetDevice(self->base.device.index));
  return cp_cuda_hop_launch(hop, self->n_blocks, self->queue.stream);
}

/// Takes a hop's results out of the mailbox, watching for them up to `polls` times before sleeping.
static cudaError_t take_results(CudaWarper* self, int index, int polls) {
  CpCellKey* const results = self->mailbox->results[index];
  CpCellKey best = CP_NO_CELL;
  for (int block = 0; block < self->n_blocks; ++block) {
    while (!__atomic_load_n(&results[block], __ATOMIC_ACQUIRE)) {
      if (--polls < 0) {
        CP_CUDA_TRY(cp_cuda_sleep(&self->queue));
        break;
      }
    }
    best = min(best, results[block]);
  }
  memset(results, 0, self->n_blocks * sizeof *results);
  self->ends[index] = cp_key_cell(best);
  return cudaSuccess;
}

static void restart(CpWarper* warper, int frame, const float* window) {
  CudaWarper* const self = (CudaWarper*)warper;
  self->failure = self->failure ? self->failure : reset(self, frame, window);
}

static void submit(CpWarper* warper, const float* samples) {
  CudaWarper* const self = (CudaWarper*)warper;
  self->failure = self->failure ? self->failure : launch(self, samples);
}

static CpStatus collect(CpWarper* warper, const CpPathEnd** ends, CpError* error) {
  CudaWarper* const self = (CudaWarper*)warper;
  for (int i = 0; i < self->n_submitted && !self->failure; ++i) {
    self->failure = take_results(self, i, self->n_submitted == 1 ? CP_MAX_POLLS : 0);
  }
  self->n_submitted = 0;
  *ends = self->ends;
  return cp_cuda_status(self->failure, warper->device.index, error);
}

static void free_warper(CpWarper* warper) {
  CudaWarper* const self = (CudaWarper*)warper;
  cudaSetDevice(warper->device.index);
  cudaFree(self->hop.state); // Waits for the device
  cudaFreeHost(self->mailbox);
  cp_cuda_queue_close(&self->queue);
  free(self);
}

template <typename Item> static void place(Item** array, size_t count, uintptr_t* next) {
  *array = (Item*)*next;
  *next += (count * sizeof(Item) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/// Points the hop's arrays into `memory`, and returns how many bytes they take.
static size_t lay_out(CpRemasHop* hop, void* memory) {
  CpWarperPlan* const plan = &hop->plan;
  uintptr_t next = (uintptr_t)memory;
  place(&hop->state, 1, &next);
  place(&plan->weights, CP_REMAS_WEIGHTS(plan->n_bases), &next);
  place(&plan->counts, plan->n_bases, &next);
  place(&hop->frame_bases, plan->row_cells, &next);
  place(&hop->divergences, plan->n_bases, &next);
  next += ALIGNMENT; // Holds the first row's margin
  place(&hop->cells, plan->row_cells * CP_HOP_ROWS, &next);
  return next - (uintptr_t)memory;
}

static cudaError_t upload_frame_bases(CudaWarper* self, const CpWarperPlan* plan) {
  int* const bases = (int*)calloc(plan->row_cells, sizeof(int));
  if (!bases) {
    return cudaErrorMemoryAllocation;
  }
  const CpRemasState* state = plan->model->states;
  for (int frame = 0; frame < plan->n_frames; ++frame) {
    state += frame == state->end_frame;
    bases[frame] = state->basis;
  }
  const cudaError_t result =
      cp_cuda_upload(&self->queue, self->hop.frame_bases, bases, plan->row_cells * sizeof(int));
  free(bases); // A copy from pageable memory has been staged by now
  return result;
}

static cudaError_t allocate(CudaWarper* self, const CpWarperPlan* plan, size_t device_bytes) {
  const int index = self->base.device.index;
  const CpCudaQueue* const queue = &self->queue;
  CP_CUDA_TRY(cp_cuda_queue_open(&self->queue, index));
  CP_CUDA_TRY(cudaDeviceGetAttribute(&self->n_blocks, cudaDevAttrMultiProcessorCount, index));
  self->n_blocks = min(self->n_blocks, CP_HOP_MAX_BLOCKS);
  CP_CUDA_TRY(cudaHostAlloc(&self->mailbox, sizeof(Mailbox), cudaHostAllocMapped));
  memset(self->mailbox, 0, sizeof(Mailbox));
  void* memory;
  CP_CUDA_TRY(cudaMalloc(&memory, device_bytes));
  lay_out(&self->hop, memory);

  const CpWarperPlan* const copy = &self->hop.plan;
  const CpRemasAnalysis* const analysis = &plan->model->analysis;
  CP_CUDA_TRY(cp_cuda_upload(queue, &self->hop.state->analysis, analysis, sizeof *analysis));
  CP_CUDA_TRY(cp_cuda_upload(queue, copy->weights, plan->weights,
                             CP_REMAS_WEIGHTS(plan->n_bases) * sizeof(float)));
  CP_CUDA_TRY(cp_cuda_upload(queue, copy->counts, plan->counts, plan->n_bases * sizeof(float)));
  return upload_frame_bases(self, plan);
}

// A kernel is loaded when it first runs, which takes milliseconds.
static cudaError_t warm_up(CudaWarper* self) {
  static const float silence[CP_REMAS_WINDOW] = {};
  const CpPathEnd* ends;
  restart(&self->base, 0, silence);
  submit(&self->base, silence);
  collect(&self->base, &ends, NULL);
  return self->failure;
}

CpStatus cp_cuda_warper_new(const CpWarperPlan* plan, int index, CpWarper** warper,
                            CpError* error) {
  CudaWarper* const self = (CudaWarper*)calloc(1, sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  self->base = {restart, submit, collect, free_warper, {CP_DEVICE_GPU, index}};
  self->alpha = plan->alpha;
  self->hop.plan = *plan;
  const size_t device_bytes = lay_out(&self->hop, NULL);
  cudaError_t result = allocate(self, plan, device_bytes);
  result = result ? result : warm_up(self);
  if (result == cudaSuccess) {
    *warper = &self->base;
    return CP_OK;
  }
  free_warper(&self->base);
  return cp_cuda_job_status(result, index, device_bytes, error);
}
