// The estimate at each hop of an alignment.
#ifndef COLLAPARTE_FOLLOW_ALIGN_ESTIMATE_H
#define COLLAPARTE_FOLLOW_ALIGN_ESTIMATE_H

#include "collaparte/follower.h"
#include "follow/lattice/events.h"
#include "gpu/align/path.h"

/// Fills in all of an estimate but its frame and level. `delay_s` is how far the path lags the
/// input, and `before` the last hop's state.
void cp_estimate_from_path(const CpEvents* events, const CpPath* path, int hop, double delay_s,
                           CpState before, CpEstimate* estimate);

/// Adds the probability of each event at the end of a hop.
void cp_chances_from_path(const CpPath* path, int hop, float* chances);

#endif
