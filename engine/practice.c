#include "engine/practice.h"

#include "base/midi.h"
#include "base/quarters.h"
#include "engine/perform.h"

#include <math.h>
#include <sys/param.h>

// The starting note sounds for so long. In the rest of its time, it leaves the room.
static const double NOTE_S = 1.2;

enum {
  NOTE_VELOCITY = 90,
  FULL_EXPRESSION = 127,
};

bool cp_practice_set(CpEngine* engine, const CpCommand* command) {
  CpPractice* const self = &engine->practice;
  switch (command->kind) {
  case CP_COMMAND_VOLUME:
    engine->sound.volume_db = command->volume_db;
    return true;
  case CP_COMMAND_TEMPO:
    self->tempo_piece = engine->piece;
    self->tempo_scale = command->tempo_scale;
    self->has_new_tempo = true;
    return true;
  case CP_COMMAND_LOOP:
    self->loop_to_quarter = 0; // So that the audio thread never sees half of a new loop
    self->loop_piece = engine->piece;
    self->loop_count_in_bars = command->loop.count_in_bars;
    self->loop_from_quarter = command->loop.from_quarter;
    self->loop_to_quarter = command->loop.to_quarter;
    return true;
  case CP_COMMAND_GUIDE:
    self->has_guide = command->has_guide;
    return true;
  case CP_COMMAND_LEAD_IN:
    self->lead_in_bars = command->lead_in_bars;
    return true;
  default:
    return false;
  }
}

double cp_practice_bpm(const CpEngine* engine, size_t piece, double quarter) {
  const CpPractice* const self = &engine->practice;
  return piece == self->tempo_piece
             ? self->tempo_scale * cp_score_bpm(engine->repertoire->scores[piece], quarter)
             : 0;
}

bool cp_practice_loops(const CpEngine* engine) {
  const CpPractice* const self = &engine->practice;
  return self->loop_piece == engine->piece && self->loop_to_quarter > self->loop_from_quarter;
}

double cp_practice_end_quarter(const CpEngine* engine) {
  const CpPractice* const self = &engine->practice;
  return self->is_in_loop && cp_practice_loops(engine) ? self->loop_to_quarter : INFINITY;
}

static void obey(CpEngine* engine, CpCommand command) {
  command.frame = command.frame ? command.frame : engine->frame;
  if (command.kind == CP_COMMAND_LOCATE) {
    engine->practice.located = command;
    engine->practice.is_in_loop = false;
  }
  cp_conductor_set_lead_in(engine->conductor, engine->practice.lead_in_bars);
  cp_perform_command(engine, &command);
  if (command.kind == CP_COMMAND_LOCATE || command.kind == CP_COMMAND_START) {
    engine->practice.own_tempo_scale = cp_conductor_own_tempo(engine->conductor);
  }
}

/// As cp_engine_command() would, but at this very frame.
static void locate(CpEngine* engine, size_t piece, double quarter) {
  engine->n_located += 1;
  engine->piece = engine->located_piece = piece;
  engine->located_quarter = quarter;
  obey(engine, (CpCommand){CP_COMMAND_LOCATE, .piece = piece, .quarter = quarter});
}

static void send_note(CpEngine* engine, uint8_t velocity) {
  uint8_t* const note = engine->practice.note;
  note[2] = velocity;
  cp_perform_until(engine, engine->frame);
  cp_perform_note(engine, &(CpMidiMessage){engine->frame, {note[0], note[1], note[2]}, 3}, true);
}

/// The top of the player's first chord. The clock is held, since the follower may hear it.
static void begin_note(CpEngine* engine) {
  CpPractice* const self = &engine->practice;
  const CpScore* const solo = cp_repertoire_solos(engine->repertoire)[engine->piece];
  const double quarter = self->located.piece == engine->piece ? self->located.quarter : 0;
  const CpNote* const first = solo->notes + cp_score_find_note(solo, quarter - CP_SAME_QUARTER);
  const CpNote* const end = solo->notes + solo->n_notes;
  int pitch = -1;
  for (const CpNote* note = first; note < end && note->quarter < first->quarter + CP_SAME_QUARTER;
       ++note) {
    pitch = MAX(pitch, note->pitch + engine->options.follower.transpose);
  }
  locate(engine, engine->piece, quarter);
  if (pitch >= 0 && pitch < CP_MIDI_KEYS) {
    const int own = solo->parts[first->part].channel;
    const uint8_t channel = own == CP_MIDI_DRUMS ? 0 : (uint8_t)own;
    obey(engine, (CpCommand){.kind = CP_COMMAND_HOLD});
    cp_perform_until(engine, engine->frame + 1); // Whatever was sounding ends first
    // The guide may have stopped at the quiet end of a hairpin.
    const uint8_t status = CP_MESSAGE_CONTROLLER | channel;
    CpMidiMessage expression = {engine->frame, {status, CP_MIDI_EXPRESSION, FULL_EXPRESSION}, 3};
    cp_perform_note(engine, &expression, true);
    self->note[0] = CP_MIDI_NOTE_ON | channel;
    self->note[1] = (uint8_t)pitch;
    self->note_frame = engine->frame + 1;
    send_note(engine, NOTE_VELOCITY);
  }
}

static void end_note(CpEngine* engine) {
  CpPractice* const self = &engine->practice;
  if (self->note[2]) {
    send_note(engine, 0);
  }
  self->note_frame = 0;
  self->has_start = false;
  obey(engine, (CpCommand){.kind = engine->is_held ? CP_COMMAND_HOLD : CP_COMMAND_RESUME});
}

void cp_practice_command(CpEngine* engine, const CpCommand* command) {
  CpPractice* const self = &engine->practice;
  if (self->note_frame && command->kind == CP_COMMAND_START) {
    self->has_start = true;
    self->start = *command;
    self->start.frame = 0;
    return;
  }
  const bool steers = command->kind <= CP_COMMAND_FINISH || command->kind == CP_COMMAND_NOTE;
  if (self->note_frame && steers) {
    end_note(engine);
  }
  if (command->kind == CP_COMMAND_NOTE) {
    begin_note(engine);
  } else {
    obey(engine, *command);
  }
}

static void run_note(CpEngine* engine) {
  CpPractice* const self = &engine->practice;
  const double age_s =
      (double)(engine->frame + 1 - self->note_frame) / engine->options.follower.sample_rate;
  if (age_s >= NOTE_S && self->note[2]) {
    send_note(engine, 0);
  }
  if (age_s >= CP_STARTING_NOTE_S) {
    const bool has_start = self->has_start;
    locate(engine, self->located.piece, self->located.quarter);
    end_note(engine);
    if (has_start) {
      obey(engine, self->start);
    }
  }
}

/// Goes back when the clock or the player reaches the end, or the player stops on the last note.
static void run_loop(CpEngine* engine) {
  CpPractice* const self = &engine->practice;
  const CpEstimate* const estimate = &engine->estimate;
  const CpPhase phase = cp_conductor_phase(engine->conductor);
  const double from = self->loop_from_quarter;
  const double to = fmin(self->loop_to_quarter - CP_SAME_QUARTER,
                         engine->repertoire->scores[engine->piece]->end_quarter - CP_SAME_QUARTER);
  const bool is_news = estimate->frame > self->located.frame && estimate->piece == engine->piece;
  const bool follows = is_news && estimate->state == CP_FOLLOWING;
  const bool has_stopped =
      is_news && !phase.rolling && (estimate->state == CP_PAUSED || estimate->state == CP_FINISHED);
  self->is_in_loop |=
      (follows && estimate->onset_quarter < to) || (phase.rolling && phase.quarter < to);
  const bool is_over = (phase.started && phase.quarter >= to) ||
                       (follows && estimate->onset_quarter >= to) ||
                       (has_stopped && estimate->next_quarter >= to);
  if (!self->is_in_loop || !is_over || engine->is_held) {
    return;
  }
  locate(engine, engine->piece, from);
  if (engine->accompanist || self->loop_count_in_bars > 0) {
    obey(engine, (CpCommand){CP_COMMAND_START, .count_in_bars = self->loop_count_in_bars,
                             .bpm = cp_practice_bpm(engine, engine->piece, from)});
  }
}

static void change_tempo(CpEngine* engine) {
  CpPractice* const self = &engine->practice;
  if (self->tempo_piece == engine->piece) {
    self->start.bpm = cp_practice_bpm(engine, engine->piece, self->located.quarter);
    cp_conductor_change_tempo(engine->conductor, self->tempo_scale);
  }
}

void cp_practice_run(CpEngine* engine) {
  if (atomic_exchange(&engine->practice.has_new_tempo, false)) {
    change_tempo(engine);
  }
  if (engine->practice.note_frame) {
    run_note(engine);
  } else if (cp_practice_loops(engine)) {
    run_loop(engine);
  }
  if (engine->accompanist) {
    cp_accompanist_end_at(engine->accompanist, cp_practice_end_quarter(engine));
    cp_accompanist_end_at(engine->guide, cp_practice_end_quarter(engine));
    cp_accompanist_guide(engine->guide, engine->practice.has_guide);
  }
}
