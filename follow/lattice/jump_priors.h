// The jump priors: where in a score a player is likely to start again.
#ifndef COLLAPARTE_FOLLOW_LATTICE_JUMP_PRIORS_H
#define COLLAPARTE_FOLLOW_LATTICE_JUMP_PRIORS_H

#include "follow/lattice/events.h"

/// Sets the `jump_prior` of a chain's events; each piece gets an equal share. Returns false if
/// memory runs out.
bool cp_set_jump_priors(CpEvents* events, const CpChain* chain);

#endif
