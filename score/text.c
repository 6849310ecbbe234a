#include "score/text.h"

#include "base/character.h"
#include "base/encoding.h"
#include "collaparte/score.h"

#include <locale.h>
#include <stdlib.h>
#include <wchar.h>

char* cp_text_new(CpRawText raw) {
  wchar_t wide[CP_MAX_TEXT_BYTES];
  size_t wide_bytes = sizeof wide;
  cp_convert(raw.encoding ? raw.encoding : "UTF-8", raw.bytes, raw.size, "WCHAR_T//IGNORE", wide,
             &wide_bytes);
  size_t n_kept = 0;
  for (size_t i = 0; i < wide_bytes / sizeof *wide; ++i) {
    const wchar_t character = cp_character_is_safe(wide[i]) ? wide[i] : ' ';
    if (character != ' ' || (n_kept > 0 && wide[n_kept - 1] != ' ')) {
      wide[n_kept++] = character;
    }
  }

  char text[CP_MAX_TEXT_BYTES];
  size_t size = sizeof text;
  cp_convert("WCHAR_T", wide, n_kept * sizeof *wide, "UTF-8", text, &size);
  return strndup(text, size - (size > 0 && text[size - 1] == ' '));
}

bool cp_is_utf8(const void* bytes, size_t size) {
  char* const copy = malloc(size + 1);
  const bool is_valid = !copy || cp_convert("UTF-8", bytes, size, "UTF-8", copy, &(size_t){size});
  free(copy);
  return is_valid;
}

double cp_text_to_number(const char* text, char** end) {
  const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); // Allocates nothing
  const double value = strtod_l(text, end, plain);
  freelocale(plain);
  return value;
}
