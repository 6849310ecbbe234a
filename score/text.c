#include "score/text.h"

#include "base/character.h"
#include "base/encoding.h"
#include "collaparte/score.h"

#include <ctype.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <wchar.h>

char* cp_text_new(CpRawText raw) {
  wchar_t wide[CP_MAX_TEXT_BYTES];
  size_t wide_bytes = sizeof wide;
  cp_convert("UTF-8", raw.bytes, raw.size, "WCHAR_T//IGNORE", wide, &wide_bytes);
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

double cp_text_to_number(const char* text, char** end) {
  const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); // Allocates nothing
  const double value = strtod_l(text, end, plain);
  freelocale(plain);
  return value;
}

static locale_t utf8; // Loading it takes longer than comparing a thousand names

static void load_utf8(void) {
  utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

/// Makes UTF-8 this thread's locale, and returns the one to restore, or NULL if there is no such.
static locale_t use_utf8(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_utf8);
  return utf8 ? uselocale(utf8) : NULL;
}

static int fold_ascii(char letter) {
  return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

int cp_compare_names(const char* a, const char* b) {
  for (; isascii(*a) && isascii(*b); ++a, ++b) {
    if (!*a || fold_ascii(*a) != fold_ascii(*b)) {
      return fold_ascii(*a) - fold_ascii(*b);
    }
  }
  const locale_t before = use_utf8();
  wchar_t wide[2][CP_MAX_TEXT_BYTES + 1]; // Enough to tell any text from a score's
  const size_t room = sizeof *wide / sizeof **wide;
  const bool is_text = mbstowcs(wide[0], a, room) <= room && mbstowcs(wide[1], b, room) <= room;
  const int order = is_text ? wcsncasecmp(wide[0], wide[1], room) : strcasecmp(a, b);
  uselocale(before);
  return order;
}

/// Fails on a letter with no plain spelling, for which iconv writes a question mark.
static bool spell_plainly(const char* text, char* plain, size_t room) {
  size_t size = room - 1;
  cp_convert("UTF-8", text, strlen(text), "ASCII//TRANSLIT", plain, &size);
  plain[size] = '\0';
  return size > 0 && !strchr(plain, '?');
}

bool cp_text_is_like_unaccented(const char* a, const char* b) {
  const locale_t before = use_utf8();
  char plain[2][2 * CP_MAX_TEXT_BYTES];
  const bool is_like = spell_plainly(a, plain[0], sizeof *plain) &&
                       spell_plainly(b, plain[1], sizeof *plain) &&
                       cp_compare_names(plain[0], plain[1]) == 0;
  uselocale(before);
  return is_like;
}
