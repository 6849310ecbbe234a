// The chord walk: a score chord by chord, with what is struck at each and what else may sound.
#ifndef COLLAPARTE_FOLLOW_CHORDS_H
#define COLLAPARTE_FOLLOW_CHORDS_H

#include "base/midi.h"
#include "gpu/lattice/layout.h"

/// Notes that start together. Pitches count from CP_NET_LOWEST_PITCH.
typedef struct {
  double quarter;
  double wait_s; ///< Until the next chord at the written tempo, or infinite
  bool has_fermata;
  bool struck[CP_NET_PITCHES];
  bool held[CP_NET_PITCHES];   ///< Earlier notes that still sound, by the finger or the pedal
  bool figure[CP_NET_PITCHES]; ///< May be struck at any moment, in an ornament or a rolled chord
} CpChord;

enum {
  CP_PART_STAVES = 8,
  CP_PEDALS = 8 * CP_MIDI_CHANNELS, ///< Further ports share those of the first
};

/// The code for a staff of a part, counted from 1, or with 0 for the whole part.
static inline int cp_part_code(int part, int staff) {
  return part * CP_PART_STAVES + staff % CP_PART_STAVES;
}

/// The code for the staff of a score's note.
static inline int cp_staff_code(const CpScore* score, size_t note) {
  return cp_part_code(score->notes[note].part, score->details ? score->details[note].staff : 0);
}

/// Set the first three, and leave the rest zero. Times are seconds at the written tempo.
typedef struct {
  const CpScore* score;
  int transpose; ///< Semitones
  int part;      ///< The code of the only one that is heard, or CP_ALL_PARTS

  size_t next_note, next_message;
  struct {
    double end_s, figure_end_s;
    int pedal;
  } pitches[CP_NET_PITCHES]; ///< What was last played at each
  struct {
    bool is_down;
    double since_s;
  } pedals[CP_PEDALS];
  double fermata_end_s;
} CpChordWalk;

/// Notes outside the pitch network's range move by octaves, to where their partials are.
int cp_net_pitch(int midi_pitch);

/// Returns false after the last chord.
bool cp_chord_walk_next(CpChordWalk* walk, CpChord* chord);

#endif
