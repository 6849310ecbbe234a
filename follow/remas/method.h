// The method of ReMAS: its start detector and then its warper, between the resampler and the
// estimator.
#ifndef COLLAPARTE_FOLLOW_REMAS_METHOD_H
#define COLLAPARTE_FOLLOW_REMAS_METHOD_H

#include "follow/method.h"

/// The options that all methods share have been checked.
CpStatus cp_remas_method_new(const CpScore* score, const CpFollowerOptions* options,
                             CpFollower** follower, CpError* error);

#endif
