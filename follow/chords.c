#include "follow/chords.h"

#include "gpu/lattice/constants.h"

#include <math.h>

static const double TOGETHER_S = 0.03; // Notes that start closer than this are heard as one chord

enum {
  GOES_UP = CP_NOTE_TRILL | CP_NOTE_UPPER_MORDENT | CP_NOTE_TURN,
  GOES_DOWN = CP_NOTE_LOWER_MORDENT | CP_NOTE_TURN,
  // Vibrato can sound like new attacks, and under a fermata the tempo cannot rule those out.
  IS_FIGURE = GOES_UP | GOES_DOWN | CP_NOTE_TREMOLO | CP_NOTE_ROLLED | CP_NOTE_FERMATA,
  PEDAL_DOWN_FROM = 64,
};

int cp_net_pitch(int midi_pitch) {
  int pitch = midi_pitch - CP_NET_LOWEST_PITCH;
  while (pitch < 0) {
    pitch += 12;
  }
  while (pitch >= CP_NET_PITCHES) {
    pitch -= 12;
  }
  return pitch;
}

static int pedal_of(const CpPart* part) {
  return (part->port * CP_MIDI_CHANNELS + part->channel) % CP_PEDALS;
}

static void work_pedals(CpChordWalk* walk, double quarter) {
  const CpScore* const score = walk->score;
  for (; walk->next_message < score->n_messages; ++walk->next_message) {
    const CpPartMessage* const message = &score->messages[walk->next_message];
    if (message->quarter > quarter) {
      return;
    }
    const int pedal = pedal_of(&score->parts[message->part]);
    const bool is_down = message->data[1] >= PEDAL_DOWN_FROM;
    if (message->kind == CP_MESSAGE_CONTROLLER && message->data[0] == CP_SUSTAIN_PEDAL &&
        is_down != walk->pedals[pedal].is_down) {
      walk->pedals[pedal].is_down = is_down;
      walk->pedals[pedal].since_s = cp_score_seconds(score, message->quarter);
    }
  }
}

static void allow_figure(CpChordWalk* walk, int midi_pitch, double end_s) {
  double* const figure_end_s =
      &walk->pitches[cp_net_pitch(midi_pitch + walk->transpose)].figure_end_s;
  *figure_end_s = fmax(*figure_end_s, end_s);
}

static void strike(CpChordWalk* walk, const CpNote* note, CpChord* chord) {
  const int pitch = cp_net_pitch(note->pitch + walk->transpose);
  const double end_s = cp_score_seconds(walk->score, note->quarter + note->duration_quarters);
  chord->struck[pitch] = true;
  walk->pitches[pitch].end_s = fmax(walk->pitches[pitch].end_s, end_s);
  walk->pitches[pitch].pedal = pedal_of(&walk->score->parts[note->part]);
  if (note->signs & CP_NOTE_FERMATA) {
    walk->fermata_end_s = end_s;
  }
  if (note->signs & IS_FIGURE) {
    allow_figure(walk, note->pitch, end_s);
  }
  if (note->signs & GOES_UP) {
    allow_figure(walk, note->pitch + note->upper_semitones, end_s);
  }
  if (note->signs & GOES_DOWN) {
    allow_figure(walk, note->pitch - note->lower_semitones, end_s);
  }
}

static bool still_sounds(const CpChordWalk* walk, int pitch, double now_s) {
  const double end_s = walk->pitches[pitch].end_s;
  const int pedal = walk->pitches[pitch].pedal;
  const bool is_pedalled =
      walk->pedals[pedal].is_down && walk->pedals[pedal].since_s < end_s - TOGETHER_S;
  return end_s + (is_pedalled ? CP_PEDAL_RING_S : 0) > now_s;
}

// Passes over the notes of other parts.
static double next_onset_s(CpChordWalk* walk) {
  const CpScore* const score = walk->score;
  for (; walk->next_note < score->n_notes; ++walk->next_note) {
    const CpNote* const note = &score->notes[walk->next_note];
    if (walk->part == CP_ALL_PARTS || cp_part_code(note->part, 0) == walk->part ||
        cp_staff_code(score, walk->next_note) == walk->part) {
      return cp_score_seconds(score, note->quarter);
    }
  }
  return INFINITY;
}

bool cp_chord_walk_next(CpChordWalk* walk, CpChord* chord) {
  const double start_s = next_onset_s(walk);
  if (walk->next_note == walk->score->n_notes) {
    return false;
  }
  *chord = (CpChord){.quarter = walk->score->notes[walk->next_note].quarter};
  const double settled_s = start_s + TOGETHER_S;
  double next_s = start_s;
  while (next_s < settled_s) {
    strike(walk, &walk->score->notes[walk->next_note++], chord);
    next_s = next_onset_s(walk);
  }
  work_pedals(walk, chord->quarter);
  for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
    chord->held[pitch] = !chord->struck[pitch] && still_sounds(walk, pitch, settled_s);
    chord->figure[pitch] = walk->pitches[pitch].figure_end_s > settled_s;
  }
  chord->wait_s = next_s - start_s;
  // Under a held note, it is the last of the moving notes that is drawn out.
  chord->has_fermata = walk->fermata_end_s > settled_s && walk->fermata_end_s < next_s + TOGETHER_S;
  return true;
}
