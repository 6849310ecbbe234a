// The pitch network's sizes and data. It is a recurrent network that tells, for each pitch,
// how long ago it was last struck. training/layout.py states the same sizes.
#ifndef COLLAPARTE_GPU_PITCH_NET_LAYOUT_H
#define COLLAPARTE_GPU_PITCH_NET_LAYOUT_H

#include <stdint.h>

enum {
  CP_NET_RATE = 16000,
  CP_NET_HOP = 160,
  CP_NET_FFT = 2048,
  CP_NET_BINS = CP_NET_FFT / 2 + 1,
  CP_BLOCK_HOPS = 50, ///< The tuning changes only between blocks, so a block can be heard at once
  CP_NET_WINDOWS = 3, ///< From a long one for pitch to a short one for time
  CP_NET_LOWEST_PITCH = 21,
  CP_NET_PITCHES = 88,
  CP_NET_SEMITONES = 98, ///< Analysed, from the lowest pitch up
  CP_NET_TAPS = 5,       ///< Bands that a semitone sees, half a semitone apart
  CP_NET_BANDS = 2 * CP_NET_SEMITONES + CP_NET_TAPS - 2,
  CP_NET_HISTORY = 16,                  ///< Hops of band levels that are kept
  CP_NET_FEATURES = 4 * CP_NET_WINDOWS, ///< For each window, a band's level and three rises
  CP_NET_CUE_INPUTS = CP_NET_TAPS * CP_NET_FEATURES,
  CP_NET_CUES = 20, ///< What the first layer finds at each semitone
  CP_NET_KNOTS = 8, ///< Biases that vary with pitch are drawn through this many points
};

/// A cell has a memory. Each pitch has one, and they share their weights. A scene is a cell with
/// weights of its own, which hears the whole spectrum in regions.
enum {
  CP_NET_SCENES = 2,
  CP_NET_CELLS = CP_NET_PITCHES + CP_NET_SCENES,
  CP_NET_KINDS = 1 + CP_NET_SCENES,
  CP_NET_PARTIALS = 19,                ///< Semitones whose cues a pitch sees
  CP_NET_PLACES = CP_NET_PARTIALS + 1, ///< Those and the regions' mean; for a scene, the regions
  CP_NET_REGION = 5,                   ///< Semitones
  CP_NET_NOTE_INPUTS = CP_NET_PLACES * CP_NET_CUES,
  CP_NET_HIDDEN = 64,
  CP_NET_GATES = 3 * CP_NET_HIDDEN,
  CP_NET_MESSAGE = 12,    ///< What a cell tells the others
  CP_NET_NEIGHBOURS = 12, ///< Pitches whose messages a pitch reads
  /// Those, the scenes, and the strongest of all pitches
  CP_NET_SOURCES = CP_NET_NEIGHBOURS + CP_NET_SCENES + 1,
  CP_NET_VERDICT_INPUTS = CP_NET_HIDDEN + CP_NET_SOURCES * CP_NET_MESSAGE,
  CP_NET_VERDICT = 48,
};

/// A pitch's outputs: logits of its classes, its tuning, and its vote on whether this is music.
enum {
  CP_NET_HELD = 7, ///< Lower classes are the ages of an attack; this one lasts while it sounds
  CP_NET_OFF,
  CP_NET_CLASSES,
  CP_NET_TUNING = CP_NET_CLASSES, ///< Semitones sharp
  CP_NET_MUSIC,
  CP_NET_OUTPUTS = 12, ///< One is padding
};

/// The contents of weights.bin, little-endian. Each matrix is [input][output].
typedef struct {
  char magic[4];
  uint32_t version, sizes[14];
  float cue[CP_NET_CUE_INPUTS][CP_NET_CUES];
  float cue_knots[CP_NET_KNOTS][CP_NET_CUES];
  float note[CP_NET_KINDS][CP_NET_NOTE_INPUTS][CP_NET_HIDDEN];
  float note_knots[CP_NET_KNOTS + CP_NET_SCENES][CP_NET_HIDDEN]; ///< Then each scene's bias
  float input_gate[CP_NET_KINDS][CP_NET_HIDDEN][CP_NET_GATES];
  float input_gate_bias[CP_NET_KINDS][CP_NET_GATES];
  float memory_gate[CP_NET_KINDS][CP_NET_HIDDEN][CP_NET_GATES];
  float memory_gate_bias[CP_NET_KINDS][CP_NET_GATES];
  float message[CP_NET_KINDS][CP_NET_HIDDEN][CP_NET_MESSAGE];
  float verdict[CP_NET_VERDICT_INPUTS][CP_NET_VERDICT];
  float verdict_bias[CP_NET_VERDICT];
  float output[CP_NET_VERDICT][CP_NET_OUTPUTS];
  float output_bias[CP_NET_OUTPUTS];
} CpNetWeights;

/// What the pitch network makes of one hop.
typedef struct {
  float outputs[CP_NET_TUNING + 1][CP_NET_PITCHES];
  /// The chance that anyone is playing or singing, or was within half a second, as against
  /// silence, talk, applause, drums and noise.
  float music;
  int is_exact; ///< It is of MIDI notes, so even the youngest attack is certain
} CpPitchEvidence;

#endif
