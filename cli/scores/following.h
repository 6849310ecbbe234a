// What the commands that follow a player share: from the options and the scores to the parts.
#ifndef COLLAPARTE_CLI_SCORES_FOLLOWING_H
#define COLLAPARTE_CLI_SCORES_FOLLOWING_H

#include "cli/options/options.h"
#include "io/cues/sheet.h"
#include "remote/osc/osc.h"

/// As cp_repertoire_load(), and picks the parts of --follow.
CpStatus cp_following_load(const CpOptions* options, const char* const* paths, size_t n_paths,
                           CpOnProblem* on_problem, CpRepertoire* repertoire, CpError* error);

/// Finds a bar by its number, or else a mark. "mark:12" is the mark 12.
CpStatus cp_following_find_place(const CpScore* score, const char* text, double* quarter,
                                 CpError* error);

/// The place of --from in the first score, or 0.
CpStatus cp_following_find_start(const CpOptions* options, const CpRepertoire* repertoire,
                                 double* quarter, CpError* error);

/// Makes the follower on `device`. If that is a GPU that the user did not ask for and it cannot be
/// used, the CPU takes its place.
CpStatus cp_following_new_follower(const CpOptions* options, const CpRepertoire* repertoire,
                                   int sample_rate, CpDevice device, CpFollower** follower,
                                   CpError* error);

CpStatus cp_following_new_conductor(const CpOptions* options, const CpRepertoire* repertoire,
                                    int sample_rate, CpConductor** conductor, CpError* error);

/// The scores' marks and the file of --cues. Clear the sheet even after a failure.
CpStatus cp_following_load_cues(const CpOptions* options, const CpRepertoire* repertoire,
                                CpCueSheet* sheet, CpError* error);

/// The sheet must outlive the sending of the prompter's cues.
CpStatus cp_following_new_prompter(const CpOptions* options, const CpRepertoire* repertoire,
                                   const CpCueSheet* sheet, int sample_rate, CpPrompter** prompter,
                                   CpError* error);

/// Sends to the destinations of --osc, or without any, to those of a ReMAS parameter file.
CpStatus cp_following_new_osc(const CpOptions* options, const CpRepertoire* repertoire, CpOsc** osc,
                              CpError* error);

/// Says on stderr which device is used, and for a repertoire how many pieces it has.
void cp_following_announce(CpDevice device, const CpRepertoire* repertoire);

#endif
