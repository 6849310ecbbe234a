// The library behind training/fit.py: the follower with constants that can be changed, in two
// halves, so that the pitch network hears each recording only once.
#ifndef COLLAPARTE_TRAINING_FITTER_FITTER_H
#define COLLAPARTE_TRAINING_FITTER_FITTER_H

#include "collaparte/follower.h"
#include "gpu/lattice/constants.h"
#include "gpu/pitch_net/layout.h"

/// A hop, as `collaparte replay` would print it. Positions are NAN while there is none.
typedef struct {
  double quarter, clock, confidence, state;
} CpFitterRow;

/// Those that the next cp_fitter_follow() will use.
CP_API CpConstants* cp_fitter_constants(void);

CP_API size_t cp_fitter_hop_bytes(void);

// These return false if memory runs out.

/// Takes samples at CP_NET_RATE.
CP_API bool cp_fitter_listen(const float* samples, size_t n_hops, CpPitchEvidence* pitches);
/// Takes at least one message, as rows of a frame at CP_NET_RATE and three bytes, in order of time.
CP_API bool cp_fitter_play(const int32_t (*messages)[4], size_t n_messages, size_t n_hops,
                           CpPitchEvidence* pitches);
CP_API bool cp_fitter_follow(const CpScore* score, const CpPitchEvidence* pitches, size_t n_hops,
                             CpFitterRow* rows);

#endif
