#include "gpu/ear/ear_cpu.h"

#include <sys/param.h>

#include "base/memory.h"
#include "gpu/ear/bands_cpu.h"
#include "gpu/ear/formulas.h"
#include "gpu/ear/product_cpu.h"
#include "gpu/ear/weights.h"

// Activations are [channel][pitch], so that a vector spans pitches and a weight is one number.
enum {
  PITCHES = roundup(CP_EAR_PITCHES, CP_PRODUCT_COLUMNS),
  SEMITONES = roundup(CP_EAR_SEMITONES, CP_PRODUCT_COLUMNS),
  OUTPUTS = roundup(CP_EAR_TUNING + 1, CP_PRODUCT_ROWS),
  MARGIN = 32, // Silent semitones on each side, for partials that fall outside the bands
  CUE_INPUTS = CP_EAR_TAPS * CP_EAR_FEATURES,
  NOTE_INPUTS = CP_EAR_PARTIALS * CP_EAR_CUES,
};

struct CpEar {
  float features[CP_EAR_FEATURES][2][SEMITONES + CP_PRODUCT_COLUMNS]; // Even bands, then odd ones
  float cue_bias[CP_EAR_CUES][SEMITONES];
  float cue_sums[CP_EAR_CUES][SEMITONES];
  float cues[CP_EAR_CUES][MARGIN + SEMITONES + MARGIN];
  float pitch_bias[CP_EAR_HIDDEN][PITCHES];
  float notes[CP_EAR_HIDDEN][PITCHES];
  float memory[CP_EAR_HIDDEN][PITCHES];
  float input_gates[CP_EAR_GATES][PITCHES];
  float memory_gates[CP_EAR_GATES][PITCHES];
  float outputs[OUTPUTS][PITCHES];
  float levels[CP_EAR_HISTORY][CP_EAR_WINDOWS][CP_EAR_BANDS];
  const float* cue_inputs[CUE_INPUTS];
  const float* note_inputs[NOTE_INPUTS];
  const float* note_rows[CP_EAR_HIDDEN];
  const float* memory_rows[CP_EAR_HIDDEN];
  float floor;
  uint64_t hop;
  CpBands* bands;
};

static void connect_layers(CpEar* ear) {
  for (int i = 0; i < CUE_INPUTS; ++i) {
    const int tap = i / CP_EAR_FEATURES;
    ear->cue_inputs[i] = &ear->features[i % CP_EAR_FEATURES][tap % 2][tap / 2];
  }
  for (int i = 0; i < NOTE_INPUTS; ++i) {
    ear->note_inputs[i] = &ear->cues[i % CP_EAR_CUES][MARGIN + cp_ear_partial(i / CP_EAR_CUES)];
  }
  for (int cue = 0; cue < CP_EAR_CUES; ++cue) {
    for (int semitone = 0; semitone < CP_EAR_SEMITONES; ++semitone) {
      ear->cue_bias[cue][semitone] = cp_ear_weights.cue_bias[semitone][cue];
    }
  }
  for (int unit = 0; unit < CP_EAR_HIDDEN; ++unit) {
    ear->note_rows[unit] = ear->notes[unit];
    ear->memory_rows[unit] = ear->memory[unit];
    for (int pitch = 0; pitch < CP_EAR_PITCHES; ++pitch) {
      ear->pitch_bias[unit][pitch] = cp_ear_weights.pitch_bias[pitch][unit];
    }
  }
}

CpEar* cp_ear_new(void) {
  CpEar* const ear = cp_aligned_zeros(sizeof *ear);
  if (!ear || !(ear->bands = cp_bands_new())) {
    free(ear);
    return NULL;
  }
  connect_layers(ear);
  ear->floor = CP_EAR_LOWEST_FLOOR;
  return ear;
}

void cp_ear_free(CpEar* ear) {
  if (ear) {
    cp_bands_free(ear->bands);
    free(ear);
  }
}

CP_VECTORISED static void find_features(CpEar* ear) {
  const uint64_t now = ear->hop % CP_EAR_HISTORY;
  float loudest = CP_EAR_LOWEST_FLOOR;
  for (int band = 0; band < CP_EAR_BANDS; ++band) {
    loudest = cp_max(loudest, ear->levels[now][1][band]);
  }
  const float floor = ear->floor = cp_ear_floor(ear->floor, loudest);
  for (int feature = 0; feature < CP_EAR_FEATURES; ++feature) {
    const unsigned lag = cp_ear_feature_lag(feature);
    const int window = cp_ear_feature_window(feature);
    const float* const levels = ear->levels[now][window];
    const float* const earlier =
        ear->levels[cp_ear_earlier_hop(ear->hop, lag) % CP_EAR_HISTORY][window];
    float values[CP_EAR_BANDS + 1] = {0};
    for (int band = 0; band < CP_EAR_BANDS; ++band) {
      values[band] = cp_ear_feature(lag, levels[band], earlier[band], floor);
    }
    for (int pair = 0; pair <= CP_EAR_BANDS / 2; ++pair) {
      ear->features[feature][0][pair] = values[2 * pair];
      ear->features[feature][1][pair] = values[2 * pair + 1];
    }
  }
}

// Also gives each unit of the next layer its share of all the cues together.
CP_VECTORISED static void find_cues(CpEar* ear, float* restrict context) {
  const float no_bias[CP_EAR_CUES] = {0};
  cp_product_run(&(CpProduct){ear->cue_inputs, *cp_ear_weights.cue, no_bias, *ear->cue_sums,
                              CUE_INPUTS, CP_EAR_CUES, SEMITONES, CP_EAR_LANES});
  for (int cue = 0; cue < CP_EAR_CUES; ++cue) {
    float total = 0;
    for (int s = 0; s < CP_EAR_SEMITONES; ++s) {
      total += ear->cues[cue][MARGIN + s] =
          cp_max(ear->cue_sums[cue][s] + ear->cue_bias[cue][s], 0);
    }
    for (int unit = 0; unit < CP_EAR_HIDDEN; ++unit) {
      context[unit] += total * cp_ear_weights.context[cue][unit];
    }
  }
}

CP_VECTORISED static void find_notes(CpEar* ear, const float* context) {
  cp_product_run(&(CpProduct){ear->note_inputs, **cp_ear_weights.partial, context, *ear->notes,
                              NOTE_INPUTS, CP_EAR_HIDDEN, PITCHES, CP_EAR_HIDDEN});
  for (int unit = 0; unit < CP_EAR_HIDDEN; ++unit) {
    for (int pitch = 0; pitch < PITCHES; ++pitch) {
      ear->notes[unit][pitch] = cp_max(ear->notes[unit][pitch] + ear->pitch_bias[unit][pitch], 0);
    }
  }
}

CP_VECTORISED static void remember(CpEar* ear) {
  const CpEarWeights* const weights = &cp_ear_weights;
  cp_product_run(&(CpProduct){ear->note_rows, *weights->input_gate, weights->input_gate_bias,
                              *ear->input_gates, CP_EAR_HIDDEN, CP_EAR_GATES, PITCHES,
                              CP_EAR_GATES});
  cp_product_run(&(CpProduct){ear->memory_rows, *weights->memory_gate, weights->memory_gate_bias,
                              *ear->memory_gates, CP_EAR_HIDDEN, CP_EAR_GATES, PITCHES,
                              CP_EAR_GATES});
  for (int unit = 0; unit < CP_EAR_HIDDEN; ++unit) {
    for (int pitch = 0; pitch < PITCHES; ++pitch) {
      float in[3];
      float own[3];
      for (int gate = 0; gate < 3; ++gate) {
        in[gate] = ear->input_gates[gate * CP_EAR_HIDDEN + unit][pitch];
        own[gate] = ear->memory_gates[gate * CP_EAR_HIDDEN + unit][pitch];
      }
      ear->memory[unit][pitch] = cp_ear_remember(ear->memory[unit][pitch], in, own);
    }
  }
}

void cp_ear_hear(CpEar* ear, const float* samples, float tuning, CpHeard* heard) {
  float context[CP_EAR_HIDDEN] = {0};
  cp_bands_hear(ear->bands, samples, tuning, ear->levels[ear->hop % CP_EAR_HISTORY]);
  find_features(ear);
  find_cues(ear, context);
  find_notes(ear, context);
  remember(ear);
  cp_product_run(&(CpProduct){ear->memory_rows, *cp_ear_weights.output, cp_ear_weights.output_bias,
                              *ear->outputs, CP_EAR_HIDDEN, OUTPUTS, PITCHES, CP_EAR_LANES});
  for (int output = 0; output <= CP_EAR_TUNING; ++output) {
    memcpy(heard->outputs[output], ear->outputs[output], sizeof heard->outputs[output]);
  }
  ++ear->hop;
}
