// What the commands that follow a player share.
#ifndef COLLAPARTE_CLI_FOLLOWING_H
#define COLLAPARTE_CLI_FOLLOWING_H

#include "cli/options.h"
#include "collaparte/follower.h"

/// Makes the follower that the options ask for, and says on stderr which device it runs on.
CpStatus cp_following_start(const CpOptions* options, const CpScore* score, int sample_rate,
                            CpFollower** follower, CpError* error);

#endif
