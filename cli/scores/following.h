// What the commands that follow a player share: from the options and the scores to an engine.
#ifndef COLLAPARTE_CLI_SCORES_FOLLOWING_H
#define COLLAPARTE_CLI_SCORES_FOLLOWING_H

#include "cli/options/options.h"
#include "offline/replay.h"

/// As cp_repertoire_load(), and picks the parts of --follow, with their --rehearsals.
CpStatus cp_following_load(const CpOptions* options, const char* const* paths, size_t n_paths,
                           CpOnProblem* on_problem, CpRepertoire* repertoire, CpError* error);

/// The place of --from in the first score, or else the beginning of --loop, or 0.
CpStatus cp_following_find_start(const CpOptions* options, const CpRepertoire* repertoire,
                                 double* quarter, CpError* error);

/// All but what depends on the host: the rate, the block size and who does the work.
CpStatus cp_following_engine_options(const CpOptions* options, const CpRepertoire* repertoire,
                                     const CpCueSheet* cues, CpEngineOptions* engine,
                                     CpError* error);

/// Gives the commands that --from, --loop and --count-in stand for.
void cp_following_begin(const CpOptions* options, const CpRepertoire* repertoire, CpEngine* engine);

/// Makes a replay's engine, and gives it its first commands.
CpStatus cp_following_start_replay(const CpOptions* options, CpReplay* replay, CpError* error);

/// The scores' marks and the file of --cues. Clear the sheet even after a failure.
CpStatus cp_following_load_cues(const CpOptions* options, const CpRepertoire* repertoire,
                                CpCueSheet* sheet, CpError* error);

/// Sends to the destinations of --osc, or without any, to those of a ReMAS parameter file.
CpStatus cp_following_new_osc(const CpOptions* options, const CpRepertoire* repertoire, CpOsc** osc,
                              CpError* error);

/// Says on stderr which device is used, and for a repertoire how many pieces it has.
void cp_following_announce(CpDevice device, const CpRepertoire* repertoire);

#endif
