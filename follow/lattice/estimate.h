// The estimate that a belief stands for: where, how fast, and in what state.
#ifndef COLLAPARTE_FOLLOW_LATTICE_ESTIMATE_H
#define COLLAPARTE_FOLLOW_LATTICE_ESTIMATE_H

#include "collaparte/follower.h"
#include "follow/lattice/events.h"

/// Fills in all of an estimate but its frame and level. `delay_s` is
/// how far the audio that the belief rests on lags the input.
void cp_estimate_from_belief(const CpEvents* events, const CpBelief* belief, double delay_s,
                             CpEstimate* estimate);

/// `before` is the last hop's count of semitones.
CpFindings cp_findings_from_belief(const CpBelief* belief, double hinted_semitones, int before);

/// Sets the part and the staff from a cp_part_code(), or CP_ALL_PARTS.
void cp_findings_set_part(CpFindings* findings, int code);

#endif
