// The words of a line of a cue file.
#ifndef COLLAPARTE_IO_CUES_WORDS_H
#define COLLAPARTE_IO_CUES_WORDS_H

#include "collaparte/status.h"

#include <stdbool.h>
#include <stddef.h>

enum {
  CP_MAX_CUE_LINE_BYTES = 1000,
  CP_MAX_CUE_WORDS = 64,
};

typedef struct {
  const char* text; ///< Without its quotes
  bool is_quoted;
} CpWord;

typedef struct {
  CpWord items[CP_MAX_CUE_WORDS + 1]; ///< The one at `count` is empty
  size_t count;
  size_t next; ///< How many have been taken
  char text[2 * CP_MAX_CUE_LINE_BYTES];
} CpWords;

/// Splits a line at blanks, up to a word that starts with #. Quotes, straight or curly, keep a text
/// together, and a backslash in them keeps a quote or backslash.
CpStatus cp_words_split(const char* line, CpWords* words, CpError* error);

/// Takes the next word, which is empty if there are no more.
CpWord cp_words_take(CpWords* words);

/// Takes the next word if it is `keyword`, in any case and without quotes.
bool cp_words_take_if(CpWords* words, const char* keyword);

/// Reads a decimal number from the start of `text`. Returns what follows it, or NULL.
const char* cp_words_number(const char* text, double* number);

#endif
