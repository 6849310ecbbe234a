// Text from a file, made safe to show.
#ifndef COLLAPARTE_SCORE_TEXT_H
#define COLLAPARTE_SCORE_TEXT_H

#include <stddef.h>

/// Bytes that need not be valid or terminated.
typedef struct {
  const void* bytes;
  size_t size;
} CpRawText;

/// Returns one trimmed line of UTF-8, to be freed, or NULL if memory ran out. Bytes that are not
/// UTF-8 are left out, and control characters become spaces.
char* cp_text_new(CpRawText raw);

#endif
