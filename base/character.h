// Which of a user's characters may go to a terminal, a table or a picture.
#ifndef COLLAPARTE_BASE_CHARACTER_H
#define COLLAPARTE_BASE_CHARACTER_H

#include <stdbool.h>
#include <wchar.h>

static inline bool cp_character_is_safe(wchar_t code) {
  const bool is_control = code < ' ' || (code >= 0x7F && code < 0xA0);
  const bool breaks_or_reorders =
      (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  // iconv lets these through, and cairo then refuses the whole picture.
  const bool is_no_character =
      code > 0x10FFFF || (code >= 0xFDD0 && code <= 0xFDEF) || code % 0x10000 >= 0xFFFE;
  return !is_control && !breaks_or_reorders && !is_no_character;
}

#endif
