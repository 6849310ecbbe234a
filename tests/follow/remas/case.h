// A synthetic ReMAS data set, in double precision, and a synthetic performance of it.
#ifndef COLLAPARTE_TESTS_FOLLOW_REMAS_CASE_H
#define COLLAPARTE_TESTS_FOLLOW_REMAS_CASE_H

#include "tests/follow/remas/data_set.h"
#include "tests/support/sound.h"

enum {
  CASE_BASES = 24,
  CASE_MAX_BASES = 2125,
  CASE_MAX_STATES = 50000,
  CASE_LEAD_HOPS = 30, ///< Of faint noise before a performance
};

/// A frame of silence, and then random chords of 6 to 25 frames. The bases repeat up to
/// CASE_MAX_BASES, so their number may be raised. Free it with free().
CpCase* cp_case_new(int n_states);

/// Writes the case to the working folder, and loads it.
CpScore* cp_case_load(const CpCase* data, bool is_single);

/// After the lead, plays from a frame at a steady speed. Past the score's end there is only noise.
CpSound cp_case_play(const CpCase* data, int64_t from_frame, double speed, int n_hops, int rate);

#endif
