#include "io/printable.h"

#include "base/character.h"

#include <iconv.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// Copies the first character if it is printable UTF-8, and returns its size, or else 0.
static size_t copy_character(iconv_t decoder, const char* text, char* out) {
  char* rest = (char*)text;
  size_t n_bytes = strnlen(text, 4);
  wchar_t character = 0;
  char* decoded = (char*)&character;
  size_t room = sizeof character;
  iconv(decoder, &rest, &n_bytes, &decoded, &room);
  if (!cp_character_is_safe(character) || character == '\\') {
    return 0;
  }
  memcpy(out, text, (size_t)(rest - text));
  return (size_t)(rest - text);
}

char* cp_printable_new(const char* text) {
  iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
  if ((intptr_t)decoder == -1) {
    return NULL;
  }
  const size_t escape_bytes = strlen("\\xNN");
  char* const printable = calloc(strlen(text) + 1, escape_bytes);
  for (char* end = printable; end && *text;) {
    const size_t n_copied = copy_character(decoder, text, end);
    if (!n_copied) {
      snprintf(end, escape_bytes + 1, "\\x%02X", (unsigned char)*text);
    }
    end += n_copied ? n_copied : escape_bytes;
    text += n_copied ? n_copied : 1;
  }
  iconv_close(decoder);
  return printable;
}
