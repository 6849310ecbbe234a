// A performance: a score as an accompanist plays it. These are the steps of cp_score_perform().
#ifndef COLLAPARTE_SCORE_PERFORMANCE_PERFORMANCE_H
#define COLLAPARTE_SCORE_PERFORMANCE_PERFORMANCE_H

#include "score/builder.h"

/// Adds the written tempos, changed as the directions say.
CpStatus cp_perform_tempos(const CpScore* score, CpScoreBuilder* builder, CpError* error);

/// Adds the notes with their articulation, and with their ornaments written out.
CpStatus cp_perform_notes(const CpScore* score, CpScoreBuilder* builder, CpError* error);

/// Moves the builder's parts to one port, once it has its notes in order, and adds their messages.
CpStatus cp_perform_channels(const CpScore* score, CpScoreBuilder* builder, CpError* error);

/// Adds the messages that make held notes follow the hairpins, once the parts have their channels.
CpStatus cp_perform_swells(const CpScore* score, CpScoreBuilder* builder, CpError* error);

/// Puts the notes and messages in order again. Those at one place keep theirs.
CpStatus cp_perform_restore_order(CpScoreBuilder* builder, CpError* error);

#endif
