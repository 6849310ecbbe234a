// Hints for calls that seldom do what was meant.
#ifndef COLLAPARTE_CLI_OPTIONS_ADVICE_H
#define COLLAPARTE_CLI_OPTIONS_ADVICE_H

#include "cli/options/options.h"
#include "offline/replay.h"

/// Says on stderr what the choice of parts may have overlooked. A repertoire gets no hints.
void cp_advise_on_parts(const CpOptions* options, const CpRepertoire* repertoire);

/// Rewrites the error about an unreadable score, if that is another kind of input.
void cp_advise_on_scores(const CpOptions* options, const char* const* paths, size_t n_paths,
                         CpError* error);

/// Whether a recording fitted its score so seldom that `advice` has something to say.
bool cp_advise_on_finding(CpFinding finding, const char* audio_path, CpError* advice);

#endif
