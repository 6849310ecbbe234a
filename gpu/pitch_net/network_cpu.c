#include "gpu/pitch_net/network_cpu.h"

#include <sys/param.h>

#include "base/memory.h"
#include "gpu/pitch_net/bands_cpu.h"
#include "gpu/pitch_net/formulas.h"
#include "gpu/pitch_net/product_cpu.h"
#include "gpu/pitch_net/weights.h"

// Activations are [channel][cell], so that a vector spans pitches and a weight is one number. The
// scenes' columns follow the pitches', and are worked out again with their own weights.
enum {
  CELLS = roundup(CP_NET_CELLS, CP_PRODUCT_COLUMNS),
  SEMITONES = roundup(CP_NET_SEMITONES, CP_PRODUCT_COLUMNS),
  MARGIN = 48, // Silent semitones on each side, for partials and neighbours that fall outside
  PARTIAL_INPUTS = CP_NET_PARTIALS * CP_NET_CUES,
  OWN_INPUTS =
      CP_NET_HIDDEN + CP_NET_NEIGHBOURS * CP_NET_MESSAGE, // Of a verdict; the rest is shared
};
_Static_assert((CP_NET_CUES | CP_NET_HIDDEN | CP_NET_MESSAGE | CP_NET_VERDICT | CP_NET_OUTPUTS) %
                       CP_PRODUCT_ROWS ==
                   0,
               "every layer is made of whole tiles");

struct CpPitchNet {
  float features[CP_NET_FEATURES][2][SEMITONES + CP_PRODUCT_COLUMNS]; // Even bands, then odd ones
  float cue_bias[CP_NET_CUES][SEMITONES];
  float cue_sums[CP_NET_CUES][SEMITONES];
  float cues[CP_NET_CUES][MARGIN + SEMITONES + MARGIN];
  float note_bias[CP_NET_HIDDEN][CELLS];
  float notes[CP_NET_HIDDEN][CELLS];
  float memory[CP_NET_HIDDEN][CELLS];
  float input_gates[CP_NET_GATES][CELLS];
  float memory_gates[CP_NET_GATES][CELLS];
  float message_sums[CP_NET_MESSAGE][CELLS];
  float messages[CP_NET_MESSAGE][MARGIN + CELLS + MARGIN];
  float verdicts[CP_NET_VERDICT][CELLS];
  float outputs[CP_NET_OUTPUTS][CELLS];
  float regions[CP_NET_PLACES][CP_NET_CUES];
  float levels[CP_NET_HISTORY][CP_NET_WINDOWS][CP_NET_BANDS];
  const float* cue_inputs[CP_NET_CUE_INPUTS];
  const float* note_inputs[PARTIAL_INPUTS];
  const float* note_rows[CP_NET_HIDDEN];
  const float* verdict_inputs[OWN_INPUTS]; // The memory's rows come first
  const float* verdict_rows[CP_NET_VERDICT];
  float floor;
  uint64_t hop;
  CpBands* bands;
};

static const CpNetWeights* const weights = &cp_net_weights;
static const float no_bias[CP_NET_KINDS * CP_NET_HIDDEN];

static void connect_layers(CpPitchNet* net) {
  for (int i = 0; i < CP_NET_CUE_INPUTS; ++i) {
    const int tap = i / CP_NET_FEATURES;
    net->cue_inputs[i] = &net->features[i % CP_NET_FEATURES][tap % 2][tap / 2];
  }
  for (int i = 0; i < PARTIAL_INPUTS; ++i) {
    net->note_inputs[i] = &net->cues[i % CP_NET_CUES][MARGIN + cp_net_partial(i / CP_NET_CUES)];
  }
  for (int unit = 0; unit < CP_NET_HIDDEN; ++unit) {
    net->note_rows[unit] = net->notes[unit];
    net->verdict_inputs[unit] = net->memory[unit];
  }
  for (int i = 0; i < CP_NET_NEIGHBOURS * CP_NET_MESSAGE; ++i) {
    net->verdict_inputs[CP_NET_HIDDEN + i] =
        &net->messages[i % CP_NET_MESSAGE][MARGIN + cp_net_neighbour(i / CP_NET_MESSAGE)];
  }
  for (int unit = 0; unit < CP_NET_VERDICT; ++unit) {
    net->verdict_rows[unit] = net->verdicts[unit];
  }
}

static void spread_biases(CpPitchNet* net) {
  for (int cue = 0; cue < CP_NET_CUES; ++cue) {
    for (int semitone = 0; semitone < CP_NET_SEMITONES; ++semitone) {
      net->cue_bias[cue][semitone] = cp_net_cue_bias(weights, semitone, cue);
    }
  }
  for (int unit = 0; unit < CP_NET_HIDDEN; ++unit) {
    for (int cell = 0; cell < CP_NET_CELLS; ++cell) {
      net->note_bias[unit][cell] = cp_net_note_bias(weights, cell, unit);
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
  spread_biases(net);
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

CP_VECTORISED static void find_cues(CpPitchNet* net) {
  cp_product_run(&(CpProduct){net->cue_inputs, *weights->cue, no_bias, *net->cue_sums,
                              CP_NET_CUE_INPUTS, CP_NET_CUES, SEMITONES});
  for (int cue = 0; cue < CP_NET_CUES; ++cue) {
    float* const cues = net->cues[cue] + MARGIN;
    for (int s = 0; s < CP_NET_SEMITONES; ++s) {
      cues[s] = cp_max(net->cue_sums[cue][s] + net->cue_bias[cue][s], 0);
    }
    for (int region = 0; region < CP_NET_PLACES; ++region) {
      float total = 0;
      for (int s = 0; s < CP_NET_REGION; ++s) {
        total += cues[region * CP_NET_REGION + s];
      }
      net->regions[region][cue] = total / CP_NET_REGION;
    }
  }
}

// One layer of one scene, from a vector into the scene's column of `layer->out`.
static void run_scene(const CpProduct* layer, int cell, const float* in) {
  const int kind = cp_net_kind(cell);
  float sums[CP_NET_GATES];
  memcpy(sums, layer->bias + kind * layer->n_out, (size_t)layer->n_out * sizeof(float));
  cp_product_add(in, layer->weights + kind * layer->n_in * layer->n_out, layer->n_in, layer->n_out,
                 sums);
  for (int j = 0; j < layer->n_out; ++j) {
    layer->out[j * CELLS + cell] = sums[j];
  }
}

// A layer whose weights and bias are given for each kind of cell.
static void run_cells(const float* const* rows, const float* matrices, const float* biases,
                      float out[][CELLS], int n_out) {
  const CpProduct layer = {rows, matrices, biases, *out, CP_NET_HIDDEN, n_out, CELLS};
  cp_product_run(&layer);
  for (int cell = CP_NET_PITCHES; cell < CP_NET_CELLS; ++cell) {
    float in[CP_NET_HIDDEN];
    for (int unit = 0; unit < CP_NET_HIDDEN; ++unit) {
      in[unit] = rows[unit][cell];
    }
    run_scene(&layer, cell, in);
  }
}

CP_VECTORISED static void find_notes(CpPitchNet* net) {
  float mean[CP_NET_CUES] = {0};
  for (int region = 0; region < CP_NET_PLACES; ++region) {
    for (int cue = 0; cue < CP_NET_CUES; ++cue) {
      mean[cue] += net->regions[region][cue] / CP_NET_PLACES;
    }
  }
  float shared[CP_NET_HIDDEN] = {0};
  cp_product_add(mean, weights->note[0][PARTIAL_INPUTS], CP_NET_CUES, CP_NET_HIDDEN, shared);
  cp_product_run(&(CpProduct){net->note_inputs, **weights->note, shared, *net->notes,
                              PARTIAL_INPUTS, CP_NET_HIDDEN, CELLS});
  for (int cell = CP_NET_PITCHES; cell < CP_NET_CELLS; ++cell) {
    run_scene(&(CpProduct){NULL, **weights->note, no_bias, *net->notes, CP_NET_NOTE_INPUTS,
                           CP_NET_HIDDEN, CELLS},
              cell, *net->regions);
  }
  for (int unit = 0; unit < CP_NET_HIDDEN; ++unit) {
    for (int cell = 0; cell < CELLS; ++cell) {
      net->notes[unit][cell] = cp_max(net->notes[unit][cell] + net->note_bias[unit][cell], 0);
    }
  }
}

CP_VECTORISED static void remember(CpPitchNet* net) {
  run_cells(net->note_rows, **weights->input_gate, *weights->input_gate_bias, net->input_gates,
            CP_NET_GATES);
  run_cells(net->verdict_inputs, **weights->memory_gate, *weights->memory_gate_bias,
            net->memory_gates, CP_NET_GATES);
  for (int unit = 0; unit < CP_NET_HIDDEN; ++unit) {
    for (int cell = 0; cell < CELLS; ++cell) {
      float in[3];
      float own[3];
      for (int gate = 0; gate < 3; ++gate) {
        in[gate] = net->input_gates[gate * CP_NET_HIDDEN + unit][cell];
        own[gate] = net->memory_gates[gate * CP_NET_HIDDEN + unit][cell];
      }
      net->memory[unit][cell] = cp_net_remember(net->memory[unit][cell], in, own);
    }
  }
}

// Adds to `shared` what every pitch is told alike.
CP_VECTORISED static void send_messages(CpPitchNet* net, float* shared) {
  run_cells(net->verdict_inputs, **weights->message, no_bias, net->message_sums, CP_NET_MESSAGE);
  float to_all[CP_NET_SCENES + 1][CP_NET_MESSAGE];
  for (int i = 0; i < CP_NET_MESSAGE; ++i) {
    float strongest = 0;
    for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
      const float message = net->messages[i][MARGIN + pitch] =
          cp_max(net->message_sums[i][pitch], 0);
      strongest = cp_max(strongest, message);
    }
    for (int scene = 0; scene < CP_NET_SCENES; ++scene) {
      to_all[scene][i] = cp_max(net->message_sums[i][CP_NET_PITCHES + scene], 0);
    }
    to_all[CP_NET_SCENES][i] = strongest;
  }
  cp_product_add(*to_all, weights->verdict[OWN_INPUTS], CP_NET_VERDICT_INPUTS - OWN_INPUTS,
                 CP_NET_VERDICT, shared);
}

CP_VECTORISED static void judge(CpPitchNet* net, CpPitchEvidence* heard) {
  float shared[CP_NET_VERDICT];
  memcpy(shared, weights->verdict_bias, sizeof shared);
  send_messages(net, shared);
  cp_product_run(&(CpProduct){net->verdict_inputs, *weights->verdict, shared, *net->verdicts,
                              OWN_INPUTS, CP_NET_VERDICT, CELLS});
  for (int unit = 0; unit < CP_NET_VERDICT; ++unit) {
    for (int cell = 0; cell < CELLS; ++cell) {
      net->verdicts[unit][cell] = cp_max(net->verdicts[unit][cell], 0);
    }
  }
  cp_product_run(&(CpProduct){net->verdict_rows, *weights->output, weights->output_bias,
                              *net->outputs, CP_NET_VERDICT, CP_NET_OUTPUTS, CELLS});
  for (int output = 0; output <= CP_NET_TUNING; ++output) {
    memcpy(heard->outputs[output], net->outputs[output], sizeof heard->outputs[output]);
  }
  float vote = net->outputs[CP_NET_MUSIC][0];
  for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
    vote = cp_max(vote, net->outputs[CP_NET_MUSIC][pitch]);
  }
  heard->music = cp_sigmoid(vote);
  heard->is_exact = false;
}

void cp_net_hear(CpPitchNet* net, const float* samples, float tuning, CpPitchEvidence* heard) {
  cp_bands_hear(net->bands, samples, tuning, net->levels[net->hop % CP_NET_HISTORY]);
  find_features(net);
  find_cues(net);
  find_notes(net);
  remember(net);
  judge(net, heard);
  ++net->hop;
}
