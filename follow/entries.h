// Where in a score a player is likely to start again.
#ifndef COLLAPARTE_FOLLOW_ENTRIES_H
#define COLLAPARTE_FOLLOW_ENTRIES_H

#include "follow/events.h"

/// Sets the `entry_chance` of a piece's events; each piece gets an equal share. Returns false if
/// memory runs out.
bool cp_weigh_entries(CpEvents* events, const CpPiece* piece);

#endif
