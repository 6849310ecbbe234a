// What the commands that follow a player share: from the options and the scores to the parts.
#ifndef COLLAPARTE_CLI_FOLLOWING_H
#define COLLAPARTE_CLI_FOLLOWING_H

#include "cli/options.h"
#include "io/osc.h"

/// Makes the follower on `device`. If that is a GPU that the user did not ask for and it cannot be
/// used, the CPU takes its place.
CpStatus cp_following_new_follower(const CpOptions* options, const CpRepertoire* repertoire,
                                   int sample_rate, CpDevice device, CpFollower** follower,
                                   CpError* error);

CpStatus cp_following_new_conductor(const CpOptions* options, const CpRepertoire* repertoire,
                                    int sample_rate, CpConductor** conductor, CpError* error);

/// Sends to the destinations of --osc, or without any, to those of a ReMAS parameter file.
CpStatus cp_following_new_osc(const CpOptions* options, const CpRepertoire* repertoire, CpOsc** osc,
                              CpError* error);

/// Says on stderr which device is used, and for a repertoire how many pieces it has.
void cp_following_announce(CpDevice device, const CpRepertoire* repertoire);

#endif
