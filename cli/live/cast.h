// The parts of a show that are made for the server's sample rate.
#ifndef COLLAPARTE_CLI_LIVE_CAST_H
#define COLLAPARTE_CLI_LIVE_CAST_H

#include "cli/options/options.h"
#include "io/cues/sheet.h"
#include "jack_client/stage.h"

/// Says which device follows. Clear the cast even after a failure.
CpStatus cp_cast_make(const CpOptions* options, const CpRepertoire* repertoire,
                      const CpCueSheet* cues, int sample_rate, CpCast* cast, CpError* error);

/// It accepts a cast that is all zero. A recording is kept only if the show `has_begun`.
void cp_cast_clear(CpCast* cast, bool has_begun);

#endif
