// The ear's sizes and data. It is a small recurrent network that tells, for each pitch, how long
// ago it was last struck. training/layout.py states the same sizes.
#ifndef COLLAPARTE_GPU_EAR_LAYOUT_H
#define COLLAPARTE_GPU_EAR_LAYOUT_H

enum {
  CP_EAR_RATE = 16000,
  CP_EAR_HOP = 160,
  CP_EAR_FFT = 2048,
  CP_EAR_BINS = CP_EAR_FFT / 2 + 1,
  CP_BLOCK_HOPS = 50, ///< The tuning changes only between blocks, so a block can be heard at once
  CP_EAR_WINDOWS = 2, ///< A long one for pitch, then a short one for time
  CP_EAR_LOWEST_PITCH = 21,
  CP_EAR_PITCHES = 88,
  CP_EAR_SEMITONES = 98, ///< Analysed, from the lowest pitch up
  CP_EAR_TAPS = 5,       ///< Bands that a semitone sees, half a semitone apart
  CP_EAR_BANDS = 2 * CP_EAR_SEMITONES + CP_EAR_TAPS - 2,
  CP_EAR_HISTORY = 16,  ///< Hops of band levels that are kept
  CP_EAR_FEATURES = 8,  ///< For each window, a band's level and three rises
  CP_EAR_CUES = 12,     ///< What the first layer finds at each semitone
  CP_EAR_PARTIALS = 15, ///< Semitones whose cues a pitch sees
  CP_EAR_HIDDEN = 32,
  CP_EAR_GATES = 3 * CP_EAR_HIDDEN,
  CP_EAR_LANES = 16, ///< Rows of weights are padded to a multiple of this
};

/// A pitch's outputs: logits of its classes, then its tuning.
enum {
  CP_EAR_HELD = 7, ///< Lower classes are the ages of an attack; this one lasts while it sounds
  CP_EAR_OFF,
  CP_EAR_CLASSES,
  CP_EAR_TUNING = CP_EAR_CLASSES, ///< Semitones sharp
};

/// The contents of weights.bin. Each matrix is [input][output].
typedef struct {
  float cue[CP_EAR_TAPS * CP_EAR_FEATURES][CP_EAR_LANES];
  float cue_bias[CP_EAR_SEMITONES][CP_EAR_LANES];
  float partial[CP_EAR_PARTIALS][CP_EAR_CUES][CP_EAR_HIDDEN];
  float context[CP_EAR_CUES][CP_EAR_HIDDEN]; ///< From the cues summed over all semitones
  float pitch_bias[CP_EAR_PITCHES][CP_EAR_HIDDEN];
  float input_gate[CP_EAR_HIDDEN][CP_EAR_GATES];
  float input_gate_bias[CP_EAR_GATES];
  float memory_gate[CP_EAR_HIDDEN][CP_EAR_GATES];
  float memory_gate_bias[CP_EAR_GATES];
  float output[CP_EAR_HIDDEN][CP_EAR_LANES];
  float output_bias[CP_EAR_LANES];
} CpEarWeights;

/// What the ear makes of one hop, as [output][pitch].
typedef struct {
  float outputs[CP_EAR_TUNING + 1][CP_EAR_PITCHES];
} CpHeard;

#endif
