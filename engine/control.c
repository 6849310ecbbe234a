// Steering an engine and reading its status. All of it is real-time safe, and for any thread.
#include "base/error.h"
#include "engine/command.h"
#include "engine/state.h"

#include <math.h>

bool cp_engine_command(CpEngine* engine, const CpCommand* command) {
  if (!cp_command_is_valid(command, engine->repertoire->count)) {
    return false;
  }
  if (cp_practice_set(engine, command)) {
    return true;
  }
  CpCommand* const slot = cp_queue_claim(&engine->commands);
  if (!slot) {
    return false;
  }
  *slot = *command;
  if (command->kind == CP_COMMAND_LOCATE) {
    engine->n_located += 1;
    engine->piece = engine->located_piece = command->piece;
    engine->located_quarter = command->quarter;
  } else if (command->kind <= CP_COMMAND_RESUME) {
    engine->is_held = command->kind == CP_COMMAND_HOLD;
  }
  if (command->kind == CP_COMMAND_START && command->bpm == 0) {
    slot->bpm = cp_practice_bpm(engine, engine->piece, engine->located_quarter);
  }
  cp_queue_commit(&engine->commands, slot);
  return true;
}

double cp_engine_set_latencies(CpEngine* engine, const CpLatencies* latencies) {
  double slowest_s = fmax(latencies->phase_s, latencies->audio_s);
  for (int i = 0; i < CP_N_OUTPUTS; ++i) {
    slowest_s = fmax(slowest_s, latencies->midi_s[i]);
  }
  const double rate = engine->options.follower.sample_rate;
  for (int i = 0; i < CP_N_OUTPUTS; ++i) {
    engine->outputs[i].delay_frames = (uint64_t)llround((slowest_s - latencies->midi_s[i]) * rate);
  }
  engine->sound.notes.delay_frames = (uint64_t)llround((slowest_s - latencies->audio_s) * rate);
  engine->sound.round_trip_s = latencies->audio_s + latencies->input_s;
  engine->output_s = slowest_s;
  engine->lead_s = latencies->input_s + slowest_s;
  return slowest_s - latencies->phase_s;
}

void cp_engine_connected(CpEngine* engine, CpOutput output) {
  engine->outputs[output].has_new_receiver = true;
}

void cp_engine_stalled(CpEngine* engine) {
  engine->worker.is_interrupted = true; // The worker says so, after the hops that are left
  if (engine->options.work == CP_WORK_THREAD) {
    cp_waking_thread_wake(&engine->thread);
  }
}

CpStatus cp_engine_status(const CpEngine* engine, CpEngineStatus* status, CpError* error) {
  if (status->size != sizeof *status) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "the engine's status has a wrong size");
  }
  const CpWorker* const worker = &engine->worker;
  const CpPractice* const practice = &engine->practice;
  const bool has_tempo = cp_practice_bpm(engine, engine->piece, 0) > 0;
  const bool loops = cp_practice_loops(engine);
  *status = (CpEngineStatus){
      .size = sizeof *status,
      .is_held = engine->is_held,
      .piece = engine->piece,
      .located_piece = engine->located_piece,
      .located_quarter = engine->located_quarter,
      .device = engine->device,
      .n_ticks = engine->n_ticks,
      .n_lost_frames = worker->n_lost_frames,
      .gpu_fault = worker->failover ? cp_failover_fault(worker->failover) : NULL,
      .has_sound = engine->sound.synth || engine->sound.backing,
      .volume_db = engine->sound.volume_db,
      .tempo_scale = has_tempo ? practice->tempo_scale : practice->own_tempo_scale,
      .loop_from_quarter = loops ? practice->loop_from_quarter : 0,
      .loop_to_quarter = loops ? practice->loop_to_quarter : 0,
      .has_guide = practice->has_guide,
      .lead_in_bars = practice->lead_in_bars,
  };
  const CpStatus failure = worker->status;
  return failure ? CP_FAIL(error, failure, "%s", worker->error.message) : CP_OK;
}
