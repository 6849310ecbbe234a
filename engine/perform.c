#include "engine/perform.h"

#include "base/midi.h"
#include "base/tuning.h"
#include "conduct/clock.h"
#include "engine/backing_aim.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

// Semitones; as the follower's own findings hold, so that one halfway does not waver between keys.
static const double KEY_REACH = 0.7;

static void tell_follower(CpEngine* self, const CpCommand* command) {
  if (self->worker.failover) {
    cp_worker_add_command(&self->worker, command);
  }
}

void cp_perform_note(CpEngine* engine, CpMidiMessage* note, bool is_players_own) {
  CpEngine* const self = engine;
  note->frame = self->note_frame = MAX(note->frame, self->note_frame);
  cp_midi_queue_add(&self->outputs[CP_OUTPUT_ACCOMPANIMENT], note->frame, note->midi, note->n_midi);
  const bool is_count = cp_midi_channel(note->midi) == CP_MIDI_DRUMS && !self->is_running;
  if (!self->sound.backing || !cp_midi_starts_note(note->midi) || is_count || is_players_own) {
    cp_engine_sound_play(&self->sound, note);
  }
  if (!self->options.is_unheard && !is_players_own) {
    CpCommand discount = {CP_COMMAND_DISCOUNT, note->frame, .n_midi = note->n_midi};
    memcpy(discount.midi, note->midi, sizeof discount.midi);
    tell_follower(self, &discount);
  }
}

/// These go at the player's tempo, or before there is one, at the written tempo.
static void send_idle_ticks(CpEngine* self, uint64_t frame) {
  const CpEstimate* const estimate = &self->estimate;
  const double bpm = estimate->bpm > 0 ? estimate->bpm
                                       : cp_score_bpm(self->repertoire->scores[estimate->piece],
                                                      estimate->quarter);
  const double tick_frames =
      60.0 * self->options.follower.sample_rate / (CP_TICKS_PER_QUARTER * cp_clock_playable(bpm));
  // Ticks that were missed keep no place, so they need not be made up for.
  self->idle_tick_frame =
      fmax(self->idle_tick_frame, (double)MIN(self->frame, frame) - tick_frames);
  while (self->idle_tick_frame < (double)frame) {
    cp_midi_queue_add(&self->outputs[CP_OUTPUT_CLOCK], (uint64_t)self->idle_tick_frame,
                      (uint8_t[]){CP_MIDI_TICK}, 1);
    self->idle_tick_frame += tick_frames;
  }
}

/// Sends all but the conductor's own events that comes before `frame`.
static void play_until(CpEngine* self, uint64_t frame) {
  if (self->options.has_idle_ticks && !self->is_running) {
    send_idle_ticks(self, frame);
  }
  for (CpMidiMessage note;
       self->accompanist && cp_accompanist_advance(self->accompanist, frame, &note);) {
    cp_perform_note(self, &note, false);
  }
  for (CpMidiMessage note; self->guide && cp_accompanist_advance(self->guide, frame, &note);) {
    cp_perform_note(self, &note, true);
  }
  for (CpCueEvent cue; cp_prompter_advance(self->prompter, frame, &cue);) {
    if (cue.n_midi > 0) {
      cp_midi_queue_add(&self->outputs[CP_OUTPUT_CUES], cue.frame, cue.midi, cue.n_midi);
    }
    cp_subscriptions_publish(&self->subscriptions, &(CpEvent){CP_EVENT_CUE, cue.frame, .cue = cue});
  }
}

static void send_clock(CpEngine* self, const CpClockEvent* event) {
  if (event->n_midi > 0) {
    cp_midi_queue_add(&self->outputs[CP_OUTPUT_CLOCK], event->frame, event->midi, event->n_midi);
  }
  if (event->kind == CP_CLOCK_TICK) {
    self->n_ticks += 1;
    self->idle_tick_frame = event->next_frame;
  } else if (event->kind == CP_CLOCK_STOP) {
    self->is_running = false;
    self->idle_tick_frame = fmax(self->idle_tick_frame, (double)event->frame);
  }
  self->is_running |= event->kind == CP_CLOCK_START || event->kind == CP_CLOCK_CONTINUE;
  const double time_s = self->zero_time_s + self->output_s +
                        (double)event->frame / self->options.follower.sample_rate;
  cp_subscriptions_publish(&self->subscriptions, &(CpEvent){CP_EVENT_CLOCK, event->frame,
                                                            .time_s = time_s, .clock = *event});
}

static CpBackingAim backing_aim(const CpEngine* self, uint64_t frame) {
  if (!self->sound.backing || !self->accompanist) {
    return (CpBackingAim){0};
  }
  const CpCourse course = cp_conductor_course(self->conductor);
  return cp_backing_aim(&course, frame, cp_practice_end_quarter(self));
}

void cp_perform_until(CpEngine* engine, uint64_t frame) {
  if (frame <= engine->performed_frame) {
    return;
  }
  engine->performed_frame = frame;
  for (CpClockEvent event; cp_conductor_advance(engine->conductor, frame, &event);) {
    play_until(engine, event.frame);
    if (engine->accompanist) {
      cp_accompanist_hear(engine->accompanist, &event);
      cp_accompanist_hear(engine->guide, &event);
    }
    if (event.kind != CP_CLOCK_NEWS) {
      cp_engine_cues_hear(engine, &event);
      send_clock(engine, &event);
    }
  }
  play_until(engine, frame);
  cp_engine_sound_render(&engine->sound, frame, backing_aim(engine, frame));
}

/// The follower counts from A = 440 Hz, but the accompaniment's instruments have the given tuning.
static CpFindings findings_above_tuning(const CpEngine* self) {
  CpFindings found = self->findings;
  found.cents -= cp_tuning_cents(self->options.follower.tuning_hz);
  const int steps = fabs(found.cents) > 100 * KEY_REACH ? (int)lround(found.cents / 100) : 0;
  found.semitones += steps;
  found.cents -= 100 * steps;
  return found;
}

void cp_perform_hear(CpEngine* engine, const CpEstimate* estimate) {
  engine->estimate = *estimate;
  if (engine->worker.failover) {
    const CpFindings found = findings_above_tuning(engine);
    cp_conductor_hear_findings(engine->conductor, &found);
  }
  cp_conductor_hear(engine->conductor, estimate);
}

void cp_perform_command(CpEngine* engine, const CpCommand* command) {
  cp_perform_until(engine, command->frame);
  switch (command->kind) {
  case CP_COMMAND_LOCATE:
    cp_conductor_locate(engine->conductor, command->piece, command->quarter);
    cp_prompter_locate(engine->prompter, command->piece, command->quarter);
    break;
  case CP_COMMAND_START:
    cp_conductor_start(engine->conductor, command->count_in_bars, command->bpm);
    break;
  case CP_COMMAND_HOLD:
    cp_conductor_hold(engine->conductor);
    break;
  case CP_COMMAND_RESUME:
    cp_conductor_resume(engine->conductor);
    break;
  case CP_COMMAND_FINISH:
    cp_conductor_finish(engine->conductor);
    break;
  default:
    break;
  }
  tell_follower(engine, command);
  cp_subscriptions_publish(&engine->subscriptions,
                           &(CpEvent){CP_EVENT_COMMAND, command->frame, .command = *command});
}
