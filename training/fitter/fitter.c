#include "training/fitter/fitter.h"

#include "collaparte/conductor.h"
#include "follow/lattice/estimate.h"
#include "follow/lattice/method.h"
#include "follow/lattice/played_notes.h"
#include "gpu/pitch_net/network_cpu.h"

#include <math.h>
#include <stdlib.h>

CpConstants cp_fitted = {
#include "gpu/lattice/fitted.inc"
};

CpConstants* cp_fitter_constants(void) {
  return &cp_fitted;
}

size_t cp_fitter_hop_bytes(void) {
  return sizeof(CpPitchEvidence);
}

bool cp_fitter_listen(const float* samples, size_t n_hops, CpPitchEvidence* pitches) {
  CpPitchNet* const net = cp_net_new();
  for (size_t hop = 0; net && hop < n_hops; ++hop) {
    cp_net_hear(net, samples + hop * CP_NET_HOP, 0, &pitches[hop]);
  }
  const bool has_memory = net != NULL;
  cp_net_free(net);
  return has_memory;
}

bool cp_fitter_play(const int32_t (*messages)[4], size_t n_messages, size_t n_hops,
                    CpPitchEvidence* pitches) {
  CpSentNotes* const notes = calloc(1, sizeof *notes);
  for (size_t hop = 0, i = 0; notes && hop < n_hops; ++hop) {
    const uint64_t end = (hop + 1) * CP_NET_HOP;
    for (; i < n_messages && (i == 0 || (uint64_t)messages[i][0] < end); ++i) {
      const int32_t* const row = messages[i];
      const CpMidiMessage message = {
          (uint64_t)row[0], {(uint8_t)row[1], (uint8_t)row[2], (uint8_t)row[3]}, 3};
      cp_sent_notes_add(notes, &message);
    }
    cp_played_notes_hop(notes, end, &pitches[hop]);
  }
  const bool has_memory = notes != NULL;
  free(notes);
  return has_memory;
}

static void follow(CpFollower* follower, CpConductor* conductor, const CpPitchEvidence* pitches,
                   size_t n_hops, CpFitterRow* rows) {
  const CpLatticeParts parts = cp_lattice_method_parts(follower);
  for (size_t hop = 0; hop < n_hops; ++hop) {
    const CpBelief* belief = NULL;
    parts.tracker->submit_pitches(parts.tracker, &pitches[hop]);
    (void)parts.tracker->collect(parts.tracker, &belief, NULL); // The CPU cannot fail
    CpEstimate estimate = {.frame = (hop + 1) * CP_NET_HOP};
    cp_estimate_from_belief(parts.events, belief, 0, &estimate);
    for (CpClockEvent event; cp_conductor_advance(conductor, estimate.frame, &event);) {
    }
    cp_conductor_hear(conductor, &estimate);
    const CpPhase phase = cp_conductor_phase(conductor);
    rows[hop] =
        (CpFitterRow){belief->started ? estimate.quarter : NAN, phase.started ? phase.quarter : NAN,
                      estimate.confidence, estimate.state};
  }
}

bool cp_fitter_follow(const CpScore* score, const CpPitchEvidence* pitches, size_t n_hops,
                      CpFitterRow* rows) {
  const CpFollowerOptions options = {.sample_rate = CP_NET_RATE, .device.kind = CP_DEVICE_CPU};
  const CpConductorOptions clock = {CP_NET_RATE, CP_DEFAULT_SMOOTHNESS};
  CpFollower* follower = NULL;
  CpConductor* conductor = NULL;
  const bool is_ready = cp_follower_new(score, &options, &follower, NULL) == CP_OK &&
                        cp_conductor_new(score, &clock, &conductor, NULL) == CP_OK;
  if (is_ready) {
    follow(follower, conductor, pitches, n_hops, rows);
  }
  cp_conductor_free(conductor);
  cp_follower_free(follower);
  return is_ready;
}
