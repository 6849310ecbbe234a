// Where in a score a player is likely to start again.
#ifndef COLLAPARTE_FOLLOW_ENTRIES_H
#define COLLAPARTE_FOLLOW_ENTRIES_H

#include "follow/events.h"

/// Sets each event's `entry_chance`. Returns false if memory runs out.
bool cp_weigh_entries(CpEvents* events);

#endif
