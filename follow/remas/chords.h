// A score's notes as ReMAS's states: runs of frames in which the same pitches sound.
#ifndef COLLAPARTE_FOLLOW_REMAS_CHORDS_H
#define COLLAPARTE_FOLLOW_REMAS_CHORDS_H

#include "base/remas_model.h"
#include "collaparte/score.h"

#include <math.h>

enum {
  CP_PITCHES = 128
};

/// A bit for each MIDI pitch.
typedef unsigned __int128 CpPitchSet;

static inline bool cp_pitch_set_has(CpPitchSet chord, int pitch) {
  return chord >> pitch & 1;
}

/// The score frame that starts nearest to a place. Any past the limit count as the one after it.
static inline int cp_remas_frame_at(const CpScore* score, double quarter) {
  const double frames = cp_score_seconds(score, quarter) / CP_REMAS_HOP_S;
  return (int)lround(fmin(fmax(frames, 0), CP_REMAS_MAX_FRAMES + 1));
}

/// Sets the model's states and its number of bases, and lists the chord of each basis. Free the
/// list and clear the model even on failure.
CpStatus cp_remas_find_chords(const CpScore* score, CpRemasModel* model, CpPitchSet** chords,
                              CpError* error);

#endif
