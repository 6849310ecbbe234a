#include "python/native.h"

const double cp_default_beta = CP_DEFAULT_BETA;
const double cp_default_smoothness = CP_DEFAULT_SMOOTHNESS;

static void add_row(CpStream* stream, const CpEstimate* estimate, CpPhase phase) {
  CpColumns* const rows = &stream->rows;
  const CpPosition row = cp_position(
      stream->repertoire, (double)estimate->frame / stream->sample_rate, estimate, &phase);
  const size_t i = rows->count++;
  rows->seconds[i] = row.seconds;
  rows->quarter[i] = row.quarter;
  rows->bar[i] = row.bar;
  rows->beat[i] = row.beat;
  rows->bpm[i] = row.bpm;
  rows->confidence[i] = row.confidence;
  rows->clock[i] = row.clock;
  rows->frame[i] = row.frame;
  rows->piece[i] = row.piece;
  const char* const name = cp_state_name(row.state);
  for (size_t k = 0; k < CP_STATE_LETTERS && name[k]; ++k) {
    rows->state[i * CP_STATE_LETTERS + k] = (uint8_t)name[k];
  }
}

static bool has_room(const CpStream* stream) {
  return stream->rows.count < stream->rows.capacity;
}

static int outcome(const CpStream* stream, CpStatus status) {
  return status == CP_OK ? (int)stream->rows.count : -(int)status;
}

static int process(CpStream* stream, CpBlock* block) {
  stream->frame += block->n_frames;
  cp_engine_process(stream->engine, block);
  for (const CpEvent* hop = NULL; has_room(stream) && (hop = cp_subscription_next(stream->hops));) {
    add_row(stream, &hop->estimate, hop->phase);
  }
  CpEngineStatus status = {.size = sizeof status};
  return outcome(stream, cp_engine_status(stream->engine, &status, &stream->error));
}

int cp_stream_hear(CpStream* stream, const float* frames, size_t n_frames, size_t n_channels) {
  if (n_channels > 1) {
    cp_mix_down(&(CpMixdown){n_channels, n_channels, .polarities = stream->polarities}, frames,
                n_frames, stream->mono);
  }
  return process(stream, &(CpBlock){sizeof(CpBlock), (uint32_t)n_frames,
                                    .audio_in = n_channels > 1 ? stream->mono : frames});
}

int cp_stream_play(CpStream* stream, const CpMidiMessage* messages, size_t n_messages,
                   size_t n_frames) {
  return process(stream, &(CpBlock){sizeof(CpBlock), (uint32_t)n_frames, .midi_in = messages,
                                    .n_midi_in = n_messages});
}

int cp_stream_align(CpStream* stream, CpAligner* aligner) {
  const CpStatus status = cp_aligner_finish(aligner, &stream->error);
  for (CpEstimate next; !status && has_room(stream) && cp_aligner_next(aligner, &next, NULL);) {
    add_row(stream, &next, cp_phase_in_hindsight(&next));
  }
  return outcome(stream, status);
}
