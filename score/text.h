// Text from a file, made safe to show.
#ifndef COLLAPARTE_SCORE_TEXT_H
#define COLLAPARTE_SCORE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/// Bytes that need not be valid or terminated.
typedef struct {
  const void* bytes;
  size_t size;
  const char* encoding; ///< As iconv names it, or NULL for UTF-8
} CpRawText;

static inline CpRawText cp_raw_text(const char* text) {
  return (CpRawText){.bytes = text, .size = strlen(text)};
}

/// Returns one trimmed line of UTF-8, to be freed, or NULL if memory ran out. Invalid
/// bytes are left out, and each run of control characters and spaces becomes one space.
char* cp_text_new(CpRawText raw);

bool cp_is_utf8(const void* bytes, size_t size);

/// strtod(), whatever the locale.
double cp_text_to_number(const char* text, char** end);

#endif
