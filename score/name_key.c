// Names as people type them: in any case, and with or without their accents.
#include "collaparte/score.h"

#include <ctype.h>
#include <iconv.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

enum {
  MAX_SPELLING_BYTES = 16 // Of one character, which may become a word such as "EUR"
};

static locale_t utf8; // Loading it takes longer than comparing a thousand names

static void load_utf8(void) {
  utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

/// Writes a character in ASCII, or as it is if iconv has only a question mark for it. Returns the
/// end.
static char* spell(iconv_t speller, wchar_t character, char* out) {
  char* end = out;
  const size_t result = iconv(speller, &(char*){(char*)&character}, &(size_t){sizeof character},
                              &end, &(size_t){MAX_SPELLING_BYTES});
  return result == (size_t)-1 || (end > out && *out == '?')
             ? out + wcrtomb(out, character, &(mbstate_t){0})
             : end;
}

static bool is_ascii(const char* text) {
  while (*text && isascii(*text)) {
    ++text;
  }
  return !*text;
}

CpNameKey cp_name_key(const char* name) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_utf8);
  const locale_t before = uselocale(utf8);
  iconv_t speller = is_ascii(name) ? NULL : iconv_open("ASCII//TRANSLIT", "WCHAR_T");
  const bool can_spell = speller && (intptr_t)speller != -1;
  CpNameKey key = {""};
  for (char* end = key.text; *name && end + MAX_SPELLING_BYTES < key.text + sizeof key.text;) {
    wchar_t character = 0;
    const ssize_t size =
        can_spell ? (ssize_t)mbrtowc(&character, name, MB_CUR_MAX, &(mbstate_t){0}) : 1;
    if (size > 1) {
      end = spell(speller, (wchar_t)towlower((wint_t)character), end);
      name += size;
    } else {
      *end++ = (char)tolower((unsigned char)*name++);
    }
    *end = '\0';
  }
  if (can_spell) {
    iconv_close(speller);
  }
  uselocale(before);
  return key;
}
