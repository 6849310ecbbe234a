// The default method: the tracker, between the intake of audio and the reading of its belief.
#ifndef COLLAPARTE_FOLLOW_LATTICE_METHOD_H
#define COLLAPARTE_FOLLOW_LATTICE_METHOD_H

#include "follow/method.h"

/// The options have been checked.
CpStatus cp_lattice_method_new(const CpScore* const* scores, size_t n_scores,
                               const CpFollowerOptions* options, CpFollower** follower,
                               CpError* error);

#endif
