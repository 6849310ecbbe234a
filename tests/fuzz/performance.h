// A few moments of performance, since odd values bite in those who use what a parser has read.
#ifndef COLLAPARTE_TESTS_FUZZ_PERFORMANCE_H
#define COLLAPARTE_TESTS_FUZZ_PERFORMANCE_H

#include "io/cues/sheet.h"
#include "io/takes/journal.h"

/// Checks what collaparte/score.h promises of a score.
void cp_fuzz_check_score(const CpScore* score);

/// Makes a follower, which hears a few hops at the start and a few at the end.
void cp_fuzz_follow(const CpScore* score, CpMethod method);

/// Conducts, prompts and accompanies the first part, for a player who plays a little here and
/// there. With a journal, it plays that back instead. Checks the order and form of all that would
/// be sent.
void cp_fuzz_conduct(const CpScore* score, const CpCueSheet* cues, const CpJournal* journal);

/// One score, with two parts, a pickup, a repeat and marks. It lasts as the program does.
const CpRepertoire* cp_fuzz_repertoire(void);

#endif
