// The pitch network's sizes and data. It is a small recurrent network that tells, for each pitch,
// how long ago it was last struck. training/layout.py states the same sizes.
#ifndef COLLAPARTE_GPU_PITCH_NET_LAYOUT_H
#define COLLAPARTE_GPU_PITCH_NET_LAYOUT_H

enum {
  CP_NET_RATE = 16000,
  CP_NET_HOP = 160,
  CP_NET_FFT = 2048,
  CP_NET_BINS = CP_NET_FFT / 2 + 1,
  CP_BLOCK_HOPS = 50, ///< The tuning changes only between blocks, so a block can be heard at once
  CP_NET_WINDOWS = 2, ///< A long one for pitch, then a short one for time
  CP_NET_LOWEST_PITCH = 21,
  CP_NET_PITCHES = 88,
  CP_NET_SEMITONES = 98, ///< Analysed, from the lowest pitch up
  CP_NET_TAPS = 5,       ///< Bands that a semitone sees, half a semitone apart
  CP_NET_BANDS = 2 * CP_NET_SEMITONES + CP_NET_TAPS - 2,
  CP_NET_HISTORY = 16,  ///< Hops of band levels that are kept
  CP_NET_FEATURES = 8,  ///< For each window, a band's level and three rises
  CP_NET_CHANNELS = 12, ///< What the first layer finds at each semitone
  CP_NET_PARTIALS = 15, ///< Semitones whose cues a pitch sees
  CP_NET_HIDDEN = 32,
  CP_NET_GATES = 3 * CP_NET_HIDDEN,
  CP_NET_LANES = 16, ///< Rows of weights are padded to a multiple of this
};

/// A pitch's outputs: logits of its classes, then its tuning.
enum {
  CP_NET_HELD = 7, ///< Lower classes are the ages of an attack; this one lasts while it sounds
  CP_NET_OFF,
  CP_NET_CLASSES,
  CP_NET_TUNING = CP_NET_CLASSES, ///< Semitones sharp
};

/// The contents of weights.bin. Each matrix is [input][output].
typedef struct {
  float cue[CP_NET_TAPS * CP_NET_FEATURES][CP_NET_LANES];
  float cue_bias[CP_NET_SEMITONES][CP_NET_LANES];
  float partial[CP_NET_PARTIALS][CP_NET_CHANNELS][CP_NET_HIDDEN];
  float context[CP_NET_CHANNELS][CP_NET_HIDDEN]; ///< From the cues summed over all semitones
  float pitch_bias[CP_NET_PITCHES][CP_NET_HIDDEN];
  float input_gate[CP_NET_HIDDEN][CP_NET_GATES];
  float input_gate_bias[CP_NET_GATES];
  float memory_gate[CP_NET_HIDDEN][CP_NET_GATES];
  float memory_gate_bias[CP_NET_GATES];
  float output[CP_NET_HIDDEN][CP_NET_LANES];
  float output_bias[CP_NET_LANES];
} CpNetWeights;

/// What the pitch network makes of one hop, as [output][pitch].
typedef struct {
  float outputs[CP_NET_TUNING + 1][CP_NET_PITCHES];
  float music; ///< The chance that anyone is playing or singing
} CpPitchEvidence;

#endif
