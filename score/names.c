// Names as people type them: in any case, with or without their accents, and in part.
#include "base/error.h"
#include "collaparte/score.h"
#include "score/list.h"
#include "score/text.h"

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
  if (character == L'♭' || character == L'♯') {
    *out = character == L'♭' ? 'b' : '#';
    return out + 1;
  }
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

typedef enum {
  NO_FIT,
  PIECE,
  WORDS,
  ALIKE,
  EXACT,
} Fit;

/// Whether two neighbours are both letters or both digits.
static bool run_on(char before, char after) {
  const bool are_letters = (before | 0x20) >= 'a' && (before | 0x20) <= 'z' &&
                           (after | 0x20) >= 'a' && (after | 0x20) <= 'z';
  return are_letters || (isdigit((unsigned char)before) && isdigit((unsigned char)after));
}

static Fit fit_of(const char* name, const char* wanted, const char* key) {
  if (!*key) {
    return NO_FIT;
  }
  const CpNameKey own = cp_name_key(name);
  if (strcmp(own.text, key) == 0) {
    return strcmp(name, wanted) == 0 ? EXACT : ALIKE;
  }
  Fit fit = NO_FIT;
  for (const char* at = own.text; fit != WORDS && (at = strstr(at, key)); ++at) {
    const char* const end = at + strlen(key);
    fit = (at > own.text && run_on(at[-1], *at)) || run_on(end[-1], *end) ? PIECE : WORDS;
  }
  return fit;
}

static void add_quoted(CpList* list, const char* name) {
  char* const printable = cp_text_new(cp_raw_text(name));
  cp_list_add(list, "\"%s\"", printable ? printable : "");
  free(printable);
}

CpStatus cp_name_find(const char* kind, const char* wanted, const char* const* names,
                      size_t n_names, size_t* index, CpError* error) {
  const CpNameKey key = cp_name_key(wanted);
  Fit best = NO_FIT;
  bool is_alone = false;
  *index = n_names;
  for (size_t i = 0; i < n_names; ++i) {
    const Fit fit = fit_of(names[i], wanted, key.text);
    if (fit > best) {
      best = fit;
      *index = i;
      is_alone = true;
    } else if (fit == best && (fit == PIECE || fit == WORDS)) {
      is_alone &= strcmp(names[i], names[*index]) == 0;
    }
  }
  if (is_alone) {
    return CP_OK;
  }
  CpList quoted = {0};
  CpList choices = {0};
  add_quoted(&quoted, wanted);
  for (size_t i = 0; i < n_names && !choices.is_full; ++i) {
    if (fit_of(names[i], wanted, key.text) == best) {
      add_quoted(&choices, names[i]);
    }
  }
  return best ? CP_FAIL(error, CP_ERR_ARGUMENT, "%s fits more than one %s: %s", quoted.text, kind,
                        choices.text)
              : CP_FAIL(error, CP_ERR_ARGUMENT, "there is no %s %s; there %s%s", kind, quoted.text,
                        n_names ? "are " : "are none", choices.text);
}
