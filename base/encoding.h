// Text in the encodings in which people save it.
#ifndef COLLAPARTE_BASE_ENCODING_H
#define COLLAPARTE_BASE_ENCODING_H

#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/// Converts as much as is valid and fits, and changes `room` to what was used of it. Returns
/// whether that was all.
static inline bool cp_convert(const char* from, const void* text, size_t size, const char* to,
                              void* converted, size_t* room) {
  iconv_t converter = iconv_open(to, from);
  char* rest = (char*)text;
  char* end = converted;
  if ((intptr_t)converter != -1) {
    iconv(converter, &rest, &size, &end, room);
    iconv_close(converter);
  }
  *room = (size_t)(end - (char*)converted);
  return size == 0;
}

/// The size of the byte order mark that UTF-8 starts with, or 0.
static inline size_t cp_utf8_mark_bytes(const void* bytes, size_t size) {
  static const char mark[] = "\xEF\xBB\xBF";
  return size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

static inline bool cp_has_utf16_mark(const void* bytes, size_t size) {
  return size >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0);
}

/// If `bytes` are UTF-16 with a byte order mark, which Windows calls "Unicode", returns them as
/// terminated UTF-8, to be freed, and changes `size` to match. Otherwise returns NULL.
static inline char* cp_utf16_decode(const void* bytes, size_t* size) {
  size_t room = 2 * *size;
  char* const decoded = cp_has_utf16_mark(bytes, *size) ? calloc(room + 1, 1) : NULL;
  if (decoded && cp_convert("UTF-16", bytes, *size, "UTF-8", decoded, &room)) {
    *size = room;
    return decoded;
  }
  free(decoded);
  return NULL;
}

#endif
