// The match: the evidence for an event that is played at an offset.
#ifndef COLLAPARTE_GPU_LATTICE_MATCH_H
#define COLLAPARTE_GPU_LATTICE_MATCH_H

#include "gpu/lattice/evidence.h"

/// The point of the grid for the lowest pitch, at an offset in semitones.
CP_FORMULA int cp_grid_shift(float offset) {
  return (int)floorf((offset + CP_GRID_MARGIN) * CP_SEMITONE_STEPS + 0.5F);
}

CP_FORMULA int cp_grid_point(int pitch, int shift) {
  const int point = pitch * CP_SEMITONE_STEPS + shift;
  return point < 0 ? 0 : point < CP_GRID_POINTS ? point : CP_GRID_POINTS - 1;
}

CP_FORMULA float cp_sum_evidence(const CpEvidence* evidence, const uint8_t* notes, int shift,
                                 int column) {
  float sum = 0;
  for (int i = 0; i < CP_EVENT_NOTES && notes[i] != CP_NO_NOTE; ++i) {
    sum += evidence->of[cp_grid_point(notes[i], shift)][column];
  }
  return sum;
}

/// Like a cosine, a match divides by about the root of the number of notes, or chords would win.
CP_FORMULA void cp_scale_matches(CpLatticeEvent* event, int n_struck, int n_held) {
  const float held = cp_fitted.weight_held;
  event->struck_scale = powf((float)n_struck, -cp_fitted.chord_power);
  event->sound_scale = 1 / sqrtf((float)n_struck + held * held * (float)n_held);
}

typedef struct {
  float attacks[CP_NET_HELD + 1]; ///< That it was struck as long ago as each class says
  float sound;                    ///< That its notes sound
  float figure;    ///< That its ornament is being played. Not hearing that says nothing
  float sharpness; ///< The mean of its struck notes'
} CpMatch;

CP_FORMULA CpMatch cp_match(const CpLatticeEvent* event, const CpEvidence* evidence, float offset) {
  const int shift = cp_grid_shift(offset);
  CpMatch match;
  memset(&match, 0, sizeof match);
  int count = 0;
  for (; count < CP_EVENT_NOTES && event->struck[count] != CP_NO_NOTE; ++count) {
    const int point = cp_grid_point(event->struck[count], shift);
    CP_UNROLLED
    for (int column = 0; column < CP_EVIDENCE_COLUMNS; ++column) {
      // A note that is missing says less, the more there are: it may be masked, or left out.
      const float own = evidence->of[point][column];
      match.attacks[column] += cp_max(own, event->struck_scale * own);
    }
    match.sharpness += evidence->sharpness[point];
  }
  match.sharpness /= (float)count;
  const float held = cp_sum_evidence(evidence, event->held, shift, CP_SOUNDING);
  match.sound = (match.attacks[CP_SOUNDING] + cp_fitted.weight_held * held) * event->sound_scale;
  CP_UNROLLED
  for (int age_class = 0; age_class <= CP_NET_HELD; ++age_class) {
    match.attacks[age_class] *= age_class < CP_NET_HELD ? event->struck_scale : 0;
  }
  for (int i = 0; i < CP_FIGURE_NOTES && event->figure[i] != CP_NO_NOTE; ++i) {
    const float* const own = evidence->of[cp_grid_point(event->figure[i], shift)];
    CP_UNROLLED
    for (int age_class = 0; age_class < CP_NET_HELD; ++age_class) {
      match.figure = cp_max(match.figure, CP_WEIGHT_FIGURE * own[age_class]);
    }
  }
  return match;
}

#endif
