// What PyTorch makes of a synthetic sound with today's weights. training/reference.py stores it.
#ifndef COLLAPARTE_TESTS_GPU_NET_REFERENCE_H
#define COLLAPARTE_TESTS_GPU_NET_REFERENCE_H

#include "gpu/pitch_net/layout.h"
#include "tests/support/testing.h"

#include <stdio.h>

enum {
  CP_REFERENCE_HOPS = 120,
  CP_REFERENCE_EVERY = 10,
};

typedef struct {
  float samples[CP_REFERENCE_HOPS][CP_NET_HOP];
  struct {
    float outputs[CP_NET_TUNING + 1][CP_NET_PITCHES];
    float music;
  } heard[CP_REFERENCE_HOPS / CP_REFERENCE_EVERY]; ///< At the last of each ten hops
} CpNetReference;

static inline void cp_net_reference_read(CpNetReference* reference) {
  FILE* const file = fopen(CP_SOURCE_DIR "/tests/gpu/net_reference.bin", "rb");
  assert_non_null(file);
  assert_int_equal(fread(reference, sizeof *reference, 1, file), 1);
  assert_int_equal(fgetc(file), EOF);
  fclose(file);
}

/// `heard` has every hop.
static inline void cp_net_reference_check(const CpNetReference* reference,
                                          const CpPitchEvidence* heard) {
  const double tolerance = 0.005;
  for (int i = 0; i < CP_REFERENCE_HOPS / CP_REFERENCE_EVERY; ++i) {
    const CpPitchEvidence* const found = &heard[(i + 1) * CP_REFERENCE_EVERY - 1];
    for (int output = 0; output <= CP_NET_TUNING; ++output) {
      for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
        CP_ASSERT_NEAR(found->outputs[output][pitch], reference->heard[i].outputs[output][pitch],
                       tolerance);
      }
    }
    CP_ASSERT_NEAR(found->music, reference->heard[i].music, tolerance);
  }
}

#endif
