// What an engine holds. engine.c makes it, control.c steers it and process.c runs it.
#ifndef COLLAPARTE_ENGINE_STATE_H
#define COLLAPARTE_ENGINE_STATE_H

#include "base/queue.h"
#include "base/waking_thread.h"
#include "engine/cues.h"
#include "engine/midi_queue.h"
#include "engine/practice.h"
#include "engine/sound.h"
#include "engine/worker.h"

enum {
  CP_MAX_WAITING_COMMANDS = 64
};

struct CpEngine {
  const CpRepertoire* repertoire;
  CpEngineOptions options;
  CpDevice device;
  CpSubscriptions subscriptions;
  CpWorker worker; ///< All zero with CP_WORK_NONE
  CpWakingThread thread;

  // Written by any thread.
  CpQueue commands;
  _Atomic double lead_s;
  _Atomic double output_s; ///< The latency of the slowest
  atomic_bool is_held;     ///< By the user
  atomic_size_t piece, located_piece;
  _Atomic double located_quarter;
  _Atomic uint64_t n_located; ///< Commands to locate that were queued

  CpRing estimates; ///< The hops' events, from the worker to the audio thread
  CpPractice practice;
  _Atomic(CpPrompterParcel*) new_prompter, old_prompters;
  _Atomic uint64_t n_ticks;

  // The audio thread's own.
  CpConductor* conductor;
  CpAccompanist* accompanist; ///< NULL if the player has every part
  CpAccompanist* guide;       ///< Of the player's own parts, beside that
  uint64_t note_frame;        ///< Of the last message of either
  CpPrompter* prompter;
  CpMidiQueue outputs[CP_N_OUTPUTS];
  CpEngineSound sound;
  CpEstimate estimate;
  CpFindings findings;      ///< Of its hop
  uint64_t frame;           ///< Where the last block ended
  uint64_t performed_frame; ///< How far the conductor is
  uint64_t next_phase_frame;
  double zero_time_s;     ///< Of frame 0, by the last block
  bool is_running;        ///< Between Start or Continue, and Stop
  double idle_tick_frame; ///< Of the next tick while it is not
  uint64_t resume_frame;  ///< When a hold of the engine's own ends, or 0
  bool is_interrupted;
  bool is_start_down, is_hold_down; ///< The triggers
};

/// Takes each of the worker's hops to the conductor.
void cp_engine_on_hop(void* engine, CpEvent* hop);

#endif
