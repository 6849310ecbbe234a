#include "plugins/pd/report.h"

#include "base/quarters.h"

#include <lo/lo.h>
#include <math.h>
#include <sys/param.h>

// A longer step is a jump, and the notes that it passes over were not played.
static const double MAX_STEP_S = 1;

enum {
  MAX_ATOMS = 64
};

static void send_numbers(const CpPdReport* self, const char* name, int count,
                         const double* numbers) {
  t_atom atoms[MAX_ATOMS];
  for (int i = 0; i < count; ++i) {
    SETFLOAT(&atoms[i], (t_float)numbers[i]);
  }
  outlet_anything(self->outlet, gensym(name), count, atoms);
}

static void send_word(const CpPdReport* self, const char* name, const char* word) {
  t_atom atom;
  SETSYMBOL(&atom, gensym(word));
  outlet_anything(self->outlet, gensym(name), 1, &atom);
}

/// The player's notes from after `last_quarter` up to the estimate's onset.
static void send_notes(const CpPdReport* self, const CpEstimate* estimate, double last_quarter) {
  const CpScore* const solo = cp_repertoire_solos(self->repertoire)[estimate->piece];
  const double onset = estimate->onset_quarter;
  size_t next = cp_score_find_note(solo, last_quarter + CP_SAME_QUARTER);
  if (onset < last_quarter || next == solo->n_notes ||
      cp_score_seconds(solo, onset) - cp_score_seconds(solo, solo->notes[next].quarter) >
          MAX_STEP_S) {
    next = cp_score_find_note(solo, onset - CP_SAME_QUARTER);
  }
  for (; next < solo->n_notes && solo->notes[next].quarter < onset + CP_SAME_QUARTER; ++next) {
    const CpNote* const note = &solo->notes[next];
    send_numbers(self, "note", 4,
                 (double[]){note->pitch, note->velocity, note->duration_quarters, note->quarter});
  }
}

static void send_estimate(CpPdReport* self, const CpEstimate* estimate) {
  const CpPdReport before = *self;
  const bool is_same_run = before.state != CP_WAITING && before.piece == estimate->piece;
  self->has_state = true;
  self->state = estimate->state;
  self->piece = estimate->piece;
  self->onset_quarter = estimate->state == CP_FOLLOWING ? estimate->onset_quarter
                        : is_same_run                   ? before.onset_quarter
                                                        : INFINITY;
  if (!before.has_state || estimate->state != before.state) {
    send_word(self, "state", cp_state_name(estimate->state));
  }
  if (estimate->state == CP_WAITING) {
    return;
  }
  if (!is_same_run && self->repertoire->names) {
    send_word(self, "piece", self->repertoire->names[estimate->piece]);
  }
  const CpPlace place =
      cp_score_place(self->repertoire->scores[estimate->piece], estimate->quarter);
  send_numbers(self, "tempo", 1, &estimate->bpm);
  send_numbers(self, "position", 4,
               (double[]){estimate->quarter, place.bar, place.beat, estimate->confidence});
  if (estimate->state == CP_FOLLOWING &&
      !(is_same_run && before.onset_quarter == estimate->onset_quarter)) {
    send_notes(self, estimate, is_same_run ? before.onset_quarter : INFINITY);
  }
}

/// The address, and then the arguments.
static void send_cue(const CpPdReport* self, const CpOscPacket* packet) {
  lo_message message = lo_message_deserialise((void*)packet->bytes, packet->size, NULL);
  if (!message) {
    return;
  }
  t_atom atoms[MAX_ATOMS];
  SETSYMBOL(atoms, gensym((const char*)packet->bytes));
  const int count = MIN(lo_message_get_argc(message), MAX_ATOMS - 1);
  for (int i = 0; i < count; ++i) {
    const lo_type type = (lo_type)lo_message_get_types(message)[i];
    lo_arg* const value = lo_message_get_argv(message)[i];
    if (type == LO_STRING) {
      SETSYMBOL(&atoms[i + 1], gensym((const char*)value));
    } else {
      SETFLOAT(&atoms[i + 1],
               lo_is_numerical_type(type) ? (t_float)lo_hires_val(type, value) : type == LO_TRUE);
    }
  }
  lo_message_free(message);
  outlet_anything(self->outlet, gensym("cue"), count + 1, atoms);
}

void cp_pd_report_event(CpPdReport* report, const CpEvent* event) {
  if (event->kind == CP_EVENT_HOP) {
    send_estimate(report, &event->estimate);
  } else if (event->kind == CP_EVENT_CLOCK && event->clock.kind == CP_CLOCK_BEAT) {
    send_numbers(report, "beat", 2, (double[]){event->clock.bar, event->clock.beat});
  } else if (event->kind == CP_EVENT_CUE && event->cue.data && !event->cue.n_midi) {
    send_cue(report, event->cue.data);
  }
}

void cp_pd_report_midi(const CpPdReport* report, CpOutput output, const CpMidiMessage* message) {
  static const char* const names[CP_N_OUTPUTS] = {"clock", "accompaniment", "cue-midi"};
  const uint8_t* const midi = message->midi;
  send_numbers(report, names[output], (int)MIN(message->n_midi, 3),
               (double[]){midi[0], midi[1], midi[2]});
}
