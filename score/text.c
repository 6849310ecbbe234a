#include "score/text.h"

#include "collaparte/score.h"

#include <iconv.h>
#include <locale.h>
#include <stdint.h>
#include <stdlib.h>
#include <wchar.h>

/// How many bytes the control character at `text` takes, if it is one: C0, DEL or C1.
static size_t control_bytes(const char* text) {
  const uint8_t* bytes = (const uint8_t*)text;
  if (bytes[0] == 0xC2 && bytes[1] < 0xA0) {
    return 2;
  }
  return bytes[0] < ' ' || bytes[0] == 0x7F;
}

char* cp_text_new(CpRawText raw) {
  char text[CP_MAX_TEXT_BYTES];
  char* end = text;
  if (raw.size) {
    iconv_t converter = iconv_open("UTF-8//IGNORE", "UTF-8");
    if ((intptr_t)converter == -1) {
      return NULL;
    }
    char* input = (char*)raw.bytes;
    size_t room = sizeof text;
    iconv(converter, &input, &raw.size, &end, &room); // What it cannot take is meant to be lost
    iconv_close(converter);
  }

  char* kept = text;
  for (const char* at = text; at < end;) {
    const size_t n_control = control_bytes(at);
    if ((kept > text && kept[-1] != ' ') || !(n_control || *at == ' ')) {
      *kept++ = (char)(n_control ? ' ' : *at);
    }
    at += n_control ? n_control : 1;
  }
  while (kept > text && kept[-1] == ' ') {
    --kept;
  }
  return strndup(text, (size_t)(kept - text));
}

double cp_text_to_number(const char* text, char** end) {
  const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); // Allocates nothing
  const double value = strtod_l(text, end, plain);
  freelocale(plain);
  return value;
}

bool cp_text_is_like(const char* a, const char* b) {
  const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
  if (!utf8) {
    return strcasecmp(a, b) == 0;
  }
  const locale_t before = uselocale(utf8);
  wchar_t wide[2][CP_MAX_TEXT_BYTES + 1];
  const bool is_like = mbstowcs(wide[0], a, CP_MAX_TEXT_BYTES + 1) <= CP_MAX_TEXT_BYTES &&
                       mbstowcs(wide[1], b, CP_MAX_TEXT_BYTES + 1) <= CP_MAX_TEXT_BYTES &&
                       wcscasecmp(wide[0], wide[1]) == 0;
  uselocale(before);
  freelocale(utf8);
  return is_like;
}
