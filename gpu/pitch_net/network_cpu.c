#include "gpu/pitch_net/network_cpu.h"

#include <sys/param.h>

#include "base/memory.h"
#include "gpu/pitch_net/bands_cpu.h"
#include "gpu/pitch_net/formulas.h"
#include "gpu/pitch_net/product_cpu.h"
#include "gpu/pitch_net/weights.h"

// Activations are [channel][pitch], so that a vector spans pitches and a weight is one number.
enum {
  PITCHES = roundup(CP_NET_PITCHES, CP_PRODUCT_COLUMNS),
  SEMITONES = roundup(CP_NET_SEMITONES, CP_PRODUCT_COLUMNS),
  OUTPUTS = roundup(CP_NET_TUNING + 1, CP_PRODUCT_ROWS),
  MARGIN = 32, // Silent semitones on each side, for partials that fall outside the bands
  CUE_INPUTS = CP_NET_TAPS * CP_NET_FEATURES,
  NOTE_INPUTS = CP_NET_PARTIALS * CP_NET_CHANNELS,
};

struct CpPitchNet {
  float features[CP_NET_FEATURES][2][SEMITONES + CP_PRODUCT_COLUMNS]; // Even bands, then odd ones
  float cue_bias[CP_NET_CHANNELS][SEMITONES];
  float cue_sums[CP_NET_CHANNELS][SEMITONES];
  float cues[CP_NET_CHANNELS][MARGIN + SEMITONES + MARGIN];
  float pitch_bias[CP_NET_HIDDEN][PITCHES];
  float notes[CP_NET_HIDDEN][PITCHES];
  float memory[CP_NET_HIDDEN][PITCHES];
  float input_gates[CP_NET_GATES][PITCHES];
  float memory_gates[CP_NET_GATES][PITCHES];
  float outputs[OUTPUTS][PITCHES];
  float levels[CP_NET_HISTORY][CP_NET_WINDOWS][CP_NET_BANDS];
  const float* cue_inputs[CUE_INPUTS];
  const float* note_inputs[NOTE_INPUTS];
  const float* note_rows[CP_NET_HIDDEN];
  const float* memory_rows[CP_NET_HIDDEN];
  float floor;
  uint64_t hop;
  CpBands* bands;
};

static void connect_layers(CpPitchNet* net) {
  for (int i = 0; i < CUE_INPUTS; ++i) {
    const int tap = i / CP_NET_FEATURES;
    net->cue_inputs[i] = &net->features[i % CP_NET_FEATURES][tap % 2][tap / 2];
  }
  for (int i = 0; i < NOTE_INPUTS; ++i) {
    net->note_inputs[i] =
        &net->cues[i % CP_NET_CHANNELS][MARGIN + cp_net_partial(i / CP_NET_CHANNELS)];
  }
  for (int cue = 0; cue < CP_NET_CHANNELS; ++cue) {
    for (int semitone = 0; semitone < CP_NET_SEMITONES; ++semitone) {
      net->cue_bias[cue][semitone] = cp_net_weights.cue_bias[semitone][cue];
    }
  }
  for (int unit = 0; unit < CP_NET_HIDDEN; ++unit) {
    net->note_rows[unit] = net->notes[unit];
    net->memory_rows[unit] = net->memory[unit];
    for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
      net->pitch_bias[unit][pitch] = cp_net_weights.pitch_bias[pitch][unit];
    }
  }
}

CpPitchNet* cp_net_new(void) {
  CpPitchNet* const net = cp_aligned_zeros(sizeof *net);
  if (!net || !(net->bands = cp_bands_new())) {
    free(net);
    return NULL;
  }
  connect_layers(net);
  net->floor = CP_NET_LOWEST_FLOOR;
  return net;
}

void cp_net_free(CpPitchNet* net) {
  if (net) {
    cp_bands_free(net->bands);
    free(net);
  }
}

CP_VECTORISED static void find_features(CpPitchNet* net) {
  const uint64_t now = net->hop % CP_NET_HISTORY;
  float loudest = CP_NET_LOWEST_FLOOR;
  for (int band = 0; band < CP_NET_BANDS; ++band) {
    loudest = cp_max(loudest, net->levels[now][1][band]);
  }
  const float floor = net->floor = cp_net_floor(net->floor, loudest);
  for (int feature = 0; feature < CP_NET_FEATURES; ++feature) {
    const unsigned lag = cp_net_feature_lag(feature);
    const int window = cp_net_feature_window(feature);
    const float* const levels = net->levels[now][window];
    const float* const earlier =
        net->levels[cp_net_earlier_hop(net->hop, lag) % CP_NET_HISTORY][window];
    float values[CP_NET_BANDS + 1] = {0};
    for (int band = 0; band < CP_NET_BANDS; ++band) {
      values[band] = cp_net_feature(lag, levels[band], earlier[band], floor);
    }
    for (int pair = 0; pair <= CP_NET_BANDS / 2; ++pair) {
      net->features[feature][0][pair] = values[2 * pair];
      net->features[feature][1][pair] = values[2 * pair + 1];
    }
  }
}

// Also gives each unit of the next layer its share of all the cues together.
CP_VECTORISED static void find_cues(CpPitchNet* net, float* restrict context) {
  const float no_bias[CP_NET_CHANNELS] = {0};
  cp_product_run(&(CpProduct){net->cue_inputs, *cp_net_weights.cue, no_bias, *net->cue_sums,
                              CUE_INPUTS, CP_NET_CHANNELS, SEMITONES, CP_NET_LANES});
  for (int cue = 0; cue < CP_NET_CHANNELS; ++cue) {
    float total = 0;
    for (int s = 0; s < CP_NET_SEMITONES; ++s) {
      total += net->cues[cue][MARGIN + s] =
          cp_max(net->cue_sums[cue][s] + net->cue_bias[cue][s], 0);
    }
    for (int unit = 0; unit < CP_NET_HIDDEN; ++unit) {
      context[unit] += total * cp_net_weights.context[cue][unit];
    }
  }
}

CP_VECTORISED static void find_notes(CpPitchNet* net, const float* context) {
  cp_product_run(&(CpProduct){net->note_inputs, **cp_net_weights.partial, context, *net->notes,
                              NOTE_INPUTS, CP_NET_HIDDEN, PITCHES, CP_NET_HIDDEN});
  for (int unit = 0; unit < CP_NET_HIDDEN; ++unit) {
    for (int pitch = 0; pitch < PITCHES; ++pitch) {
      net->notes[unit][pitch] = cp_max(net->notes[unit][pitch] + net->pitch_bias[unit][pitch], 0);
    }
  }
}

CP_VECTORISED static void remember(CpPitchNet* net) {
  const CpNetWeights* const weights = &cp_net_weights;
  cp_product_run(&(CpProduct){net->note_rows, *weights->input_gate, weights->input_gate_bias,
                              *net->input_gates, CP_NET_HIDDEN, CP_NET_GATES, PITCHES,
                              CP_NET_GATES});
  cp_product_run(&(CpProduct){net->memory_rows, *weights->memory_gate, weights->memory_gate_bias,
                              *net->memory_gates, CP_NET_HIDDEN, CP_NET_GATES, PITCHES,
                              CP_NET_GATES});
  for (int unit = 0; unit < CP_NET_HIDDEN; ++unit) {
    for (int pitch = 0; pitch < PITCHES; ++pitch) {
      float in[3];
      float own[3];
      for (int gate = 0; gate < 3; ++gate) {
        in[gate] = net->input_gates[gate * CP_NET_HIDDEN + unit][pitch];
        own[gate] = net->memory_gates[gate * CP_NET_HIDDEN + unit][pitch];
      }
      net->memory[unit][pitch] = cp_net_remember(net->memory[unit][pitch], in, own);
    }
  }
}

void cp_net_hear(CpPitchNet* net, const float* samples, float tuning, CpPitchEvidence* heard) {
  float context[CP_NET_HIDDEN] = {0};
  cp_bands_hear(net->bands, samples, tuning, net->levels[net->hop % CP_NET_HISTORY]);
  find_features(net);
  find_cues(net, context);
  find_notes(net, context);
  remember(net);
  cp_product_run(&(CpProduct){net->memory_rows, *cp_net_weights.output, cp_net_weights.output_bias,
                              *net->outputs, CP_NET_HIDDEN, OUTPUTS, PITCHES, CP_NET_LANES});
  for (int output = 0; output <= CP_NET_TUNING; ++output) {
    memcpy(heard->outputs[output], net->outputs[output], sizeof heard->outputs[output]);
  }
  heard->music = 1;
  ++net->hop;
}
