// Reads a recording of the other parts, and aligns it with them.
#ifndef COLLAPARTE_OFFLINE_BACKING_H
#define COLLAPARTE_OFFLINE_BACKING_H

#include "collaparte/follower.h"
#include "collaparte/repertoire.h"
#include "collaparte/sound.h"

enum {
  CP_MAX_BACKING_MINUTES = 60 ///< It is all kept in memory
};

/// The repertoire has followed parts. Of `hints`, only the key and the tuning count. A recording of
/// other music is refused. Clear the backing even then.
CpStatus cp_backing_load(const char* path, const CpRepertoire* repertoire,
                         const CpFollowerOptions* hints, CpBacking* backing, CpError* error);
void cp_backing_clear(CpBacking* backing);

#endif
