// Reads the lattice's belief as a musician would: where, how fast, and in what state.
#ifndef COLLAPARTE_FOLLOW_READING_H
#define COLLAPARTE_FOLLOW_READING_H

#include "collaparte/follower.h"
#include "follow/events.h"

/// Fills in all of an estimate but its frame and level. It holds the last hop's estimate on entry.
/// `delay_s` is how far the audio that the belief rests on lags the input.
void cp_read_belief(const CpEvents* events, const CpBelief* belief, double delay_s,
                    CpEstimate* estimate);

#endif
