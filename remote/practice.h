// The commands for practice as words, such as "loop 5-8" and "tempo 80%".
#ifndef COLLAPARTE_REMOTE_PRACTICE_H
#define COLLAPARTE_REMOTE_PRACTICE_H

#include "remote/commands.h"

enum {
  CP_MIN_TEMPO_PERCENT = 10,
  CP_MAX_TEMPO_PERCENT = 400,
  CP_MIN_TEMPO_BPM = 10,
  CP_MAX_TEMPO_BPM = 1000,
};

/// Reads "80%" or quarters a minute, and sets the other number to 0. Returns whether it is either.
bool cp_parse_tempo(const char* text, double* bpm, double* percent);

/// Reads "FROM-TO" or a single bar. A bar at the end is included, and a mark is not. A place may
/// also be quarters from the start, as in "q12-q24".
CpStatus cp_find_loop(const CpScore* score, const char* text, CpLoop* loop, CpError* error);

/// As cp_handle_command(), for the verbs from CP_VERB_LOOP to CP_VERB_LEAD_IN.
CpStatus cp_handle_practice(const CpCommandHandler* handler, const CpEngineStatus* now, CpVerb verb,
                            const char* value, CpError* answer);

#endif
