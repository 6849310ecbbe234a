// Text as Windows saves it under the name "Unicode".
#ifndef COLLAPARTE_BASE_UTF16_H
#define COLLAPARTE_BASE_UTF16_H

#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>

/// If `bytes` are UTF-16 with a byte order mark, returns them as terminated UTF-8, to be freed, and
/// changes `size` to match. Otherwise returns NULL.
static inline char* cp_utf16_decode(const void* bytes, size_t* size) {
  const uint8_t* const mark = bytes;
  if (*size < 2 || mark[0] + mark[1] != 0xFE + 0xFF) { // Either way round
    return NULL;
  }
  iconv_t decoder = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)decoder == -1) {
    return NULL;
  }
  size_t left = *size;
  size_t room = 2 * left;
  char* decoded = calloc(room + 1, 1);
  char* in = (char*)bytes;
  char* out = decoded;
  if (decoded && iconv(decoder, &in, &left, &out, &room) == 0) {
    *size = (size_t)(out - decoded);
  } else {
    free(decoded);
    decoded = NULL;
  }
  iconv_close(decoder);
  return decoded;
}

#endif
