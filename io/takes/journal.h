// A performance's commands as text, a line each: the frame, a word, and its numbers.
#ifndef COLLAPARTE_IO_TAKES_JOURNAL_H
#define COLLAPARTE_IO_TAKES_JOURNAL_H

#include "collaparte/engine.h"
#include "io/scores/repertoire.h"

#include <stdio.h>

typedef struct {
  CpCommand* commands; ///< In the order in which the follower was told them
  size_t count, room;
} CpJournal;

/// A failed write shows in ferror().
void cp_journal_put(FILE* stream, const CpCommand* command);

/// Returns false if memory ran out.
bool cp_journal_add(CpJournal* journal, const CpCommand* command);

/// Refuses a journal that names places which the repertoire lacks. Clear it even after a failure.
CpStatus cp_journal_load(const char* path, const CpRepertoire* repertoire, CpJournal* journal,
                         CpError* error);

/// It accepts a journal that is all zero.
void cp_journal_clear(CpJournal* journal);

#endif
