// A block's way through the engine. Unless the engine is offline, nothing here allocates, locks,
// logs or does I/O, nor does anything that it calls.
#include "engine/command.h"
#include "engine/midi_in.h"
#include "engine/perform.h"

#include <string.h>
#include <sys/param.h>

// After an interruption, the follower gets this long to hear whether the player is still there.
static const uint64_t SETTLE_S = 1;

static uint64_t rate_of(const CpEngine* self) {
  return (uint64_t)self->options.follower.sample_rate;
}

/// The player's MIDI comes in blocks, and as commands. A trigger's goes no further.
static void take_command(CpEngine* self, const CpCommand* command) {
  if (command->kind != CP_COMMAND_PLAY || cp_midi_in_take(self, command)) {
    cp_practice_command(self, command);
  }
}

static void take_commands(CpEngine* self) {
  CpCommand command;
  for (int i = 0; i < CP_MAX_WAITING_COMMANDS && cp_queue_read(&self->commands, &command); ++i) {
    command.frame = command.frame ? MIN(command.frame, self->frame) : self->frame;
    take_command(self, &command);
  }
  cp_practice_run(self);
  if (self->resume_frame && self->frame >= self->resume_frame) {
    self->resume_frame = 0;
    if (!self->is_held && !self->practice.note_frame) {
      cp_perform_command(self, &(CpCommand){.kind = CP_COMMAND_RESUME, self->frame});
    }
  }
}

/// Stops the clock and ends the notes for a while, with no command from the user.
static void halt(CpEngine* self, uint64_t n_frames) {
  cp_perform_command(self, &(CpCommand){.kind = CP_COMMAND_HOLD, self->frame});
  cp_perform_until(self, self->frame + 1);
  self->resume_frame = MAX(self->resume_frame, self->frame + n_frames);
}

/// A new receiver does not know the place or the instruments, and one that was cut off may still be
/// rolling or sounding. The clock and the accompaniment give those as they join again.
static void greet_receivers(CpEngine* self) {
  for (int i = 0; i < CP_N_OUTPUTS; ++i) {
    if (atomic_exchange(&self->outputs[i].has_new_receiver, false)) {
      if (i != CP_OUTPUT_CUES && self->is_running) {
        halt(self, 1);
      }
      cp_midi_queue_silence(&self->outputs[i], self->frame);
    }
  }
}

static void publish_phase(CpEngine* self, uint64_t frame) {
  if (frame >= self->next_phase_frame) {
    self->next_phase_frame = frame + rate_of(self) / CP_HOPS_PER_S;
    cp_subscriptions_publish(
        &self->subscriptions,
        &(CpEvent){CP_EVENT_PHASE, frame, .phase = cp_conductor_phase(self->conductor)});
  }
}

static void hear(CpEngine* self, const CpEvent* hop) {
  self->findings = hop->findings;
  cp_perform_hear(self, &hop->estimate);
}

void cp_engine_on_hop(void* engine, CpEvent* hop) {
  CpEngine* const self = engine;
  if (self->worker.n_located == self->n_located) { // Or it speaks of a piece that was left
    self->piece = hop->estimate.piece;
  }
  if (self->options.work == CP_WORK_OFFLINE) {
    cp_perform_until(self, hop->frame);
    hear(self, hop);
    hop->phase = cp_conductor_phase(self->conductor);
    publish_phase(self, hop->frame);
  } else {
    cp_ring_write(&self->estimates, hop, 1);
  }
}

void cp_engine_hear(CpEngine* engine, const CpEstimate* estimate) {
  if (engine->options.work == CP_WORK_NONE && estimate->piece < engine->repertoire->count) {
    take_commands(engine);
    engine->piece = estimate->piece;
    cp_perform_hear(engine, estimate);
  }
}

/// Returns whether the worker has work.
static bool capture(CpEngine* self, const float* samples, size_t n_frames) {
  const CpPeriod period = {self->frame, n_frames, cp_conductor_phase(self->conductor)};
  self->frame += n_frames;
  return self->worker.failover && cp_capture_write(&self->worker.capture, &period, samples);
}

static bool run_live(CpEngine* self, const float* samples, size_t n_frames) {
  cp_perform_until(self, self->frame + n_frames);
  publish_phase(self, self->frame + n_frames);
  // Last, so that the worker has this block's commands and notes when its audio comes.
  return capture(self, samples, n_frames);
}

/// Each estimate reaches the conductor at its own frame. Discounted notes and practice feed back
/// into the follower, so with those the block is taken hop by hop, and otherwise in one batch.
static void run_offline(CpEngine* self, const float* samples, size_t n_frames) {
  const bool feeds_back = (self->accompanist && !self->options.is_unheard) ||
                          cp_practice_loops(self) || self->practice.note_frame;
  capture(self, NULL, 0); // Shows the worker any gap
  cp_worker_run(&self->worker);
  for (size_t done = 0, count = 0; done < n_frames; done += count) {
    count = MIN(n_frames - done, self->options.max_frames);
    if (feeds_back && self->worker.status == CP_OK) {
      count = MIN(count, self->worker.capture.due_frame - self->frame);
      cp_perform_until(self, self->frame + count);
    }
    capture(self, samples ? samples + done : NULL, count);
    cp_worker_run(&self->worker);
    cp_perform_until(self, self->frame);
    cp_practice_run(self);
  }
}

/// Runs up to a frame of a block that began at `start`. Returns whether the worker has work.
static bool run_until(CpEngine* self, const CpBlock* block, uint64_t start, uint64_t frame) {
  const size_t done = self->frame - start;
  const size_t n_frames = MAX(MIN(frame, block->n_frames), done) - done;
  const float* const samples = block->audio_in ? block->audio_in + done : NULL;
  if (self->options.work == CP_WORK_OFFLINE) {
    run_offline(self, samples, n_frames);
    return false;
  }
  return run_live(self, samples, n_frames);
}

static bool run(CpEngine* self, const CpBlock* block) {
  self->is_interrupted = false;
  for (CpEvent hop; self->worker.failover && cp_ring_read(&self->estimates, &hop, 1);) {
    hear(self, &hop);
  }
  cp_conductor_set_lead(self->conductor, self->lead_s);
  take_commands(self);
  greet_receivers(self);
  const uint64_t start = self->frame;
  self->zero_time_s = block->time_s - (double)start / (double)rate_of(self);
  bool has_work = false;
  for (size_t i = 0; i < block->n_midi_in; ++i) {
    const CpMidiMessage* const message = &block->midi_in[i];
    if (start + message->frame > self->frame) {
      has_work |= run_until(self, block, start, message->frame);
    }
    CpCommand played = {CP_COMMAND_PLAY, self->frame, .n_midi = message->n_midi};
    memcpy(played.midi, message->midi, sizeof played.midi);
    if (cp_command_is_valid(&played, 0)) {
      take_command(self, &played);
    }
  }
  return run_until(self, block, start, block->n_frames) || has_work;
}

/// A single frame stands for all the time until the next ordinary block.
static bool interrupt(CpEngine* self) {
  if (self->is_interrupted) {
    return false;
  }
  self->is_interrupted = true;
  self->worker.is_interrupted = true;
  halt(self, SETTLE_S * rate_of(self));
  self->frame += 1;
  return true;
}

bool cp_engine_process(CpEngine* engine, CpBlock* block) {
  if (block->size != sizeof *block) {
    return false;
  }
  engine->frame += block->n_missed_frames;
  cp_engine_sound_begin(&engine->sound, block, engine->frame);
  // In an interruption, every message is overdue.
  const uint64_t start = block->is_interruption ? UINT64_MAX : engine->frame;
  const bool has_work = block->is_interruption ? interrupt(engine) : run(engine, block);
  const uint64_t end = block->is_interruption ? UINT64_MAX : block->n_frames ? engine->frame : 0;

  block->is_settled = cp_engine_sound_is_quiet(&engine->sound);
  for (int i = 0; i < CP_N_OUTPUTS; ++i) {
    block->is_settled &= cp_midi_queue_send(&engine->outputs[i], start, end, block->midi_out[i]);
  }
  block->phase = cp_conductor_phase(engine->conductor);
  block->estimate = engine->estimate;
  block->findings = engine->findings;
  if (has_work && engine->options.work == CP_WORK_THREAD) {
    cp_waking_thread_wake(&engine->thread);
  }
  return has_work && engine->options.work == CP_WORK_HOST;
}
