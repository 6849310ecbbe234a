// A spectrogram's plan on a GPU: which method serves it, arrays in host memory, and graphs.
#include "gpu/arrays/spectrogram/methods_cuda.cuh"
#include "gpu/staging.cuh"

#include <stdlib.h>

enum {
  PIECE_VALUES = 1 << 24, // Arrays in host memory pass through the GPU in pieces of this size
};

typedef struct {
  CpFraming framing;
  int index;
  size_t plan_bytes;
  CpFusedFft fused; ///< Unless it has no build
  CpBatchFft batch;
  CpCudaStage samples, levels;
  cudaGraphExec_t graph;
} State;

static cudaError_t prepare(State* state) {
  CP_CUDA_TRY(cudaSetDevice(state->index));
  CP_CUDA_TRY(cp_fused_fft_choose(&state->fused, &state->framing, state->index));
  const bool is_fused = state->fused.build;
  state->plan_bytes = is_fused ? 0 : cp_batch_fft_bytes(state->framing.fft_size);
  CP_CUDA_TRY(is_fused ? cp_fused_fft_open(&state->fused)
                       : cp_batch_fft_open(&state->batch, &state->framing));
  return cudaStreamSynchronize(nullptr); // The caller's stream might not wait for the uploads
}

static CpStatus open_state(const CpFraming* framing, int index, void** opened, CpError* error) {
  State* const state = (State*)(*opened = calloc(1, sizeof(State)));
  if (!state) {
    return CP_OUT_OF_MEMORY(error);
  }
  state->framing = *framing;
  state->index = index;
  const cudaError_t result = prepare(state);
  return cp_cuda_job_status(result, index, state->plan_bytes, error);
}

static void forget_graph(State* state) {
  if (state->graph) {
    cudaGraphExecDestroy(state->graph);
    state->graph = nullptr;
  }
}

static void close_state(void* opened) {
  State* const state = (State*)opened;
  if (state) {
    cudaSetDevice(state->index);
    forget_graph(state);
    cp_cuda_stage_clear(&state->samples);
    cp_cuda_stage_clear(&state->levels);
    cp_batch_fft_close(&state->batch);
    cp_fused_fft_close(&state->fused);
    free(state);
  }
}

static bool is_on_device(CpFrames frames) {
  return cp_cuda_is_on_device(frames.samples) && cp_cuda_is_on_device(frames.levels);
}

static cudaError_t launch(const State* state, CpFrames frames, cudaStream_t stream) {
  return state->fused.build ? cp_fused_fft_launch(&state->fused, frames, stream)
                            : cp_batch_fft_launch(&state->batch, frames, stream);
}

static size_t samples_of(const CpFraming* framing, size_t n_frames) {
  return (n_frames - 1) * framing->hop + framing->segment;
}

static cudaError_t run_in_pieces(State* state, CpFrames frames, size_t piece_frames,
                                 cudaStream_t stream) {
  const CpFraming* const framing = &state->framing;
  CP_CUDA_TRY(
      cp_cuda_stage_reserve(&state->levels, piece_frames * framing->n_bins * sizeof(float)));
  for (size_t first = 0; first < frames.n_frames; first += piece_frames) {
    CpFrames piece = {nullptr, min(piece_frames, frames.n_frames - first),
                      (float*)state->levels.memory};
    const size_t row_bytes = piece.n_frames * sizeof(float);
    CP_CUDA_TRY(cp_cuda_stage_input(&state->samples, frames.samples + first * framing->hop,
                                    samples_of(framing, piece.n_frames), stream, &piece.samples));
    CP_CUDA_TRY(launch(state, piece, stream));
    CP_CUDA_TRY(cudaMemcpy2DAsync(frames.levels + first, frames.n_frames * sizeof(float),
                                  piece.levels, row_bytes, row_bytes, framing->n_bins,
                                  cudaMemcpyDefault, stream));
  }
  return cudaStreamSynchronize(stream);
}

static CpStatus run(void* opened, CpFrames frames, void* stream, CpError* error) {
  State* const state = (State*)opened;
  const CpFraming* const framing = &state->framing;
  const size_t frame_values = framing->hop + framing->n_bins;
  const size_t piece_frames = min(frames.n_frames, PIECE_VALUES / frame_values);
  cudaError_t result = cudaSetDevice(state->index);
  if (result == cudaSuccess) {
    result = is_on_device(frames)
                 ? launch(state, frames, (cudaStream_t)stream)
                 : run_in_pieces(state, frames, piece_frames, (cudaStream_t)stream);
  }
  const size_t piece_bytes = (piece_frames * frame_values + framing->segment) * sizeof(float);
  return cp_cuda_job_status(result, state->index, state->plan_bytes + piece_bytes, error);
}

static cudaError_t capture(State* state, CpFrames frames, CpCudaQueue* queue) {
  CP_CUDA_TRY(cp_cuda_queue_open(queue, state->index));
  CP_CUDA_TRY(cudaStreamBeginCapture(queue->stream, cudaStreamCaptureModeThreadLocal));
  const cudaError_t launched = launch(state, frames, queue->stream);
  cudaGraph_t graph = nullptr;
  CP_CUDA_TRY(cudaStreamEndCapture(queue->stream, &graph));
  const cudaError_t result =
      launched == cudaSuccess ? cudaGraphInstantiate(&state->graph, graph) : launched;
  cudaGraphDestroy(graph);
  return result;
}

static CpStatus record(void* opened, CpFrames frames, CpError* error) {
  State* const state = (State*)opened;
  forget_graph(state);
  if (!is_on_device(frames)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "a graph needs both arrays in the GPU's memory");
  }
  CpCudaQueue queue = {};
  const cudaError_t result = capture(state, frames, &queue);
  cp_cuda_queue_close(&queue);
  return cp_cuda_job_status(result, state->index, state->plan_bytes, error);
}

static CpStatus replay(void* opened, void* stream, CpError* error) {
  const State* const state = (State*)opened;
  cudaError_t result = cudaSetDevice(state->index);
  if (result == cudaSuccess) {
    result = cudaGraphLaunch(state->graph, (cudaStream_t)stream);
  }
  return cp_cuda_status(result, state->index, error);
}

extern "C" CP_API const CpSpectrogramBackEnd cp_cuda_spectrogram = {open_state, close_state, run,
                                                                    record, replay};
