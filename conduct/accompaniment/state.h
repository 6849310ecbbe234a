// What the accompanist's two halves share: accompanist.c keeps its place, and messages.c plays.
#ifndef COLLAPARTE_CONDUCT_ACCOMPANIMENT_STATE_H
#define COLLAPARTE_CONDUCT_ACCOMPANIMENT_STATE_H

#include "base/midi_keys.h"
#include "conduct/accompaniment/part.h"
#include "conduct/course.h"

struct CpAccompanist {
  CpKeyboard channels[CP_MIDI_CHANNELS];
  uint64_t now;   ///< Of the latest event
  bool silencing; ///< Since Stop, some keys may still be down
  int click_key;  ///< Of a click that is due, or 0
  int transpose, given_transpose;
  bool keeps_key; ///< It has sounded in this piece, after a start that was borne out

  const CpPlayedPart* part; ///< NULL while stopped
  double from_quarter;      ///< Where it set off
  size_t chased, first;     ///< Items before `first` are sent only if they are in force
  size_t next;
  bool chases_notes;
  bool has_tick;
  CpClockEvent tick; ///< With the stretch of the part that it plays until the next

  const CpConductor* conductor; ///< If it keeps to the course, and not to the ticks
  CpCourse course;
  bool has_given_up; ///< It has ended the chord on which it waits
  double struck_quarter, struck_s;
  double end_quarter;
  bool is_guide, is_muted;

  CpScore** performed; ///< The pieces with their expression
  size_t n_pieces;
  CpPlayedPart parts[];
};

#endif
