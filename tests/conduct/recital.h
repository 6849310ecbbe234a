// A made-up piece for a soloist and an accompaniment, played in a room, and how well that went.
//
// It has an introduction and an interlude that both quote the soloist's next phrase at pitch, and
// an ending. The soloist comes in late twice, plays with rubato, stops for 4 s, speeds up and slows
// down.
#ifndef COLLAPARTE_TESTS_CONDUCT_RECITAL_H
#define COLLAPARTE_TESTS_CONDUCT_RECITAL_H

#include "tests/conduct/room.h"

typedef enum {
  CP_CHORDS,    ///< A piano's, on each beat and in the soloist's range
  CP_ARPEGGIOS, ///< A piano's, under the pedal
  CP_BAND,      ///< Strings, bass and drums
  CP_OCTAVES,   ///< Chords, and the tune an octave lower
  CP_UNISON,    ///< Chords, and the tune at pitch
  CP_STYLES,
} CpStyle;

typedef struct {
  CpStyle style;
  int program; ///< The soloist's
  unsigned seed;
  CpRoom room;
} CpRecital;

/// Errors are from where the soloist truly is to the sound of each note that accompanies them.
typedef struct {
  double median_s;
  double close_share;  ///< Within 100 ms; a note that never came counts as a miss
  double near_share;   ///< Within 300 ms
  double run_on_s;     ///< Of music past the note that the soloist stopped before
  int early_notes;     ///< Played from an entry on, before the soloist came in
  bool has_played_out; ///< To the last chord of the ending
} CpReview;

CpReview cp_recital(CpRecital recital);

#endif
