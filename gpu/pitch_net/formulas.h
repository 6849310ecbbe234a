// The pitch network's arithmetic, apart from its FFTs and matrix products. training/bands.py and
// network.py are its twins.
#ifndef COLLAPARTE_GPU_PITCH_NET_FORMULAS_H
#define COLLAPARTE_GPU_PITCH_NET_FORMULAS_H

#include "gpu/formula.h"
#include "gpu/pitch_net/layout.h"

// Levels are natural logs of power.
static const float CP_NET_RANGE = 16;           // Heard below the recent peak: 70 dB
static const float CP_NET_FLOOR_DECAY = 0.005F; // Each hop: 2 dB a second
static const float CP_NET_LOWEST_FLOOR = -28;
static const float CP_NET_SILENCE = 1e-14F; // Added to every power

/// A window at unit gain. It rises slowly and falls in its last eighth, so new audio counts most.
CP_FORMULA float cp_net_window(int window, int sample) {
  const float length = window == 0 ? CP_NET_FFT : window == 1 ? 768 : 256;
  const float fall = length / 8;
  const float to_end = (float)(CP_NET_FFT - sample) - 0.5F;
  const float height = cp_min(to_end / fall, cp_max(length - to_end, 0) / (length - fall));
  const float sine = sinf(height * (float)M_PI_2);
  return sine * sine * 2 / length;
}

/// A triangle over the bins of a spectrum.
typedef struct {
  float centre, half_width;
  int first_bin, end_bin;
} CpBand;

/// `tuning` is in semitones above A = 440 Hz.
CP_FORMULA CpBand cp_net_band(int band, float tuning) {
  const float pitch = CP_NET_LOWEST_PITCH + (float)(2 * band - CP_NET_TAPS + 1) / 4 + tuning;
  const float centre = 440.F * CP_NET_FFT / CP_NET_RATE * exp2f((pitch - 69) / 12);
  const float half_width = cp_max(centre * 0.02930224F, 1); // 2^(1/24) - 1
  const CpBand made = {centre, half_width, (int)(centre - half_width) + 1,
                       (int)cp_min(centre + half_width + 1, CP_NET_BINS)};
  return made;
}

CP_FORMULA float cp_net_band_weight(CpBand band, int bin) {
  return cp_max(1 - fabsf((float)bin - band.centre) / band.half_width, 0);
}

CP_FORMULA float cp_net_level(float power) {
  return cp_log(power + CP_NET_SILENCE);
}

/// The level under which nothing is heard. It follows the middle window's loudest band.
CP_FORMULA float cp_net_floor(float floor, float loudest) {
  return cp_max(cp_max(floor - CP_NET_FLOOR_DECAY, loudest - CP_NET_RANGE), CP_NET_LOWEST_FLOOR);
}

CP_FORMULA int cp_net_feature_window(int feature) {
  return feature / (CP_NET_FEATURES / CP_NET_WINDOWS);
}

/// How many hops back a feature looks.
CP_FORMULA unsigned cp_net_feature_lag(int feature) {
  const unsigned lags[CP_NET_FEATURES] = {0, 2, 5, 12, 0, 1, 3, 7, 0, 1, 2, 4};
  return lags[feature];
}

/// The first hop stands for those before it.
CP_FORMULA uint64_t cp_net_earlier_hop(uint64_t hop, unsigned lag) {
  return hop < lag ? 0 : hop - lag;
}

/// A band's level above the floor, or with a lag its rise.
CP_FORMULA float cp_net_feature(unsigned lag, float now, float earlier, float floor) {
  return (cp_max(now, floor) - (lag ? cp_max(earlier, floor) : floor)) * (lag ? 0.5F : 0.125F);
}

/// Semitones from a pitch to its partials, its neighbours, and the notes it may be a partial of.
CP_FORMULA int cp_net_partial(int partial) {
  const int semitones[CP_NET_PARTIALS] = {-24, -19, -12, -7, -5, -2, -1, 0,  1, 2,
                                          5,   7,   12,  19, 24, 28, 31, 34, 36};
  return semitones[partial];
}

/// Semitones from a pitch to those that it may have come from, or be mistaken for.
CP_FORMULA int cp_net_neighbour(int neighbour) {
  const int semitones[CP_NET_NEIGHBOURS] = {-24, -19, -12, -7, -3, -2, -1, 1, 2, 3, 12, 19};
  return semitones[neighbour];
}

/// Which weights a cell has.
CP_FORMULA int cp_net_kind(int cell) {
  return cell < CP_NET_PITCHES ? 0 : cell - CP_NET_PITCHES + 1;
}

/// The value at one of `count` points along a line through knots that lie `stride` apart.
CP_FORMULA float cp_net_spread(const float* knots, int stride, int point, int count) {
  const float place = (float)(point * (CP_NET_KNOTS - 1)) / (float)(count - 1);
  const int knot = (int)cp_min(place, CP_NET_KNOTS - 2);
  const float below = knots[knot * stride];
  return below + (place - (float)knot) * (knots[(knot + 1) * stride] - below);
}

CP_FORMULA float cp_net_cue_bias(const CpNetWeights* weights, int semitone, int cue) {
  return cp_net_spread((const float*)weights->cue_knots + cue, CP_NET_CUES, semitone,
                       CP_NET_SEMITONES);
}

CP_FORMULA float cp_net_note_bias(const CpNetWeights* weights, int cell, int unit) {
  return cell < CP_NET_PITCHES ? cp_net_spread((const float*)weights->note_knots + unit,
                                               CP_NET_HIDDEN, cell, CP_NET_PITCHES)
                               : weights->note_knots[CP_NET_KNOTS + cell - CP_NET_PITCHES][unit];
}

/// A gated recurrent unit, given its gates' sums over the input and over its own memory.
CP_FORMULA float cp_net_remember(float memory, const float in[3], const float own[3]) {
  const float reset = cp_sigmoid(in[0] + own[0]);
  const float keep = cp_sigmoid(in[1] + own[1]);
  const float fresh = 2 * cp_sigmoid(2 * (in[2] + reset * own[2])) - 1;
  return fresh + keep * (memory - fresh);
}

/// The age in hops at which a class begins.
CP_FORMULA float cp_net_class_start(int age_class) {
  const float starts[CP_NET_HELD + 1] = {0, 1, 2, 3, 4, 6, 10, 18};
  return starts[age_class];
}

CP_FORMULA int cp_net_class_of(float age_hops) {
  int age_class = 0;
  for (int i = 1; i <= CP_NET_HELD; ++i) {
    age_class += age_hops >= cp_net_class_start(i);
  }
  return age_class;
}

/// The softmax of a pitch's outputs: gives the chance of each class but CP_NET_OFF, and returns
/// that.
CP_FORMULA float cp_net_chances(const CpPitchEvidence* heard, int pitch,
                                float chances[CP_NET_OFF]) {
  float total = 1;
  CP_UNROLLED
  for (int i = 0; i < CP_NET_OFF; ++i) {
    total += chances[i] = cp_exp(heard->outputs[i][pitch] - heard->outputs[CP_NET_OFF][pitch]);
  }
  const float off = 1 / total;
  CP_UNROLLED
  for (int i = 0; i < CP_NET_OFF; ++i) {
    chances[i] *= off;
  }
  return off;
}

/// How many hops a class of attack spans.
CP_FORMULA float cp_net_class_hops(int age_class) {
  return cp_net_class_start(age_class + 1) - cp_net_class_start(age_class);
}

#endif
