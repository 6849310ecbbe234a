#include "io/cues/words.h"

#include "base/encoding.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static const char* const BLANKS[] = {" ", "\t", "\u00A0", NULL};
static const char* const DOUBLE_QUOTES[] = {"\"", "\u201C", "\u201D", "\u201E", NULL};
static const char* const SINGLE_QUOTES[] = {"'", "\u2018", "\u2019", NULL};
static const char* const STRAIGHT_QUOTE[] = {"\"", NULL};

/// The size of whichever of `signs` the text starts with, or 0.
static size_t match(const char* text, const char* const* signs) {
  for (; *signs; ++signs) {
    if (strncmp(text, *signs, strlen(*signs)) == 0) {
      return strlen(*signs);
    }
  }
  return 0;
}

static bool ends_word(const char* text) {
  return !*text || match(text, BLANKS);
}

/// Copies a text from after its opening quote. Returns what follows it, or NULL if it has no end.
static const char* copy_quoted(const char* in, const char* const* quotes, char** out) {
  while (*in) {
    const size_t quote = match(in, quotes);
    if (quote && (ends_word(in + quote) || in[quote] == '#')) {
      return in + quote;
    }
    in += *in == '\\' && (in[1] == '\\' || match(in + 1, quotes));
    *(*out)++ = *in++;
  }
  return NULL;
}

static const char* copy_word(const char* in, CpWord* word, char** out) {
  const char* const* const quotes = *in == '"'                 ? STRAIGHT_QUOTE
                                    : match(in, DOUBLE_QUOTES) ? DOUBLE_QUOTES
                                                               : SINGLE_QUOTES;
  *word = (CpWord){*out, match(in, quotes) > 0};
  if (word->is_quoted) {
    return copy_quoted(in + match(in, quotes), quotes, out);
  }
  while (!ends_word(in)) {
    *(*out)++ = *in++;
  }
  return in;
}

/// Comments are not asked, so that an accent in one does no harm in any encoding.
static bool is_utf8(const char* text, size_t size) {
  wchar_t decoded[2 * CP_MAX_CUE_LINE_BYTES];
  return cp_convert("UTF-8", text, size, "WCHAR_T", decoded, &(size_t){sizeof decoded});
}

static const char* skip_blanks(const char* text) {
  while (match(text, BLANKS)) {
    text += match(text, BLANKS);
  }
  return text;
}

CpStatus cp_words_split(const char* line, CpWords* words, CpError* error) {
  words->count = words->next = 0;
  line = skip_blanks(line);
  if (*line != '#' && strlen(line) > CP_MAX_CUE_LINE_BYTES) {
    return CP_FAIL(error, CP_ERR_LIMIT, "a line may have at most %d bytes", CP_MAX_CUE_LINE_BYTES);
  }
  char* out = words->text;
  for (; *line && *line != '#'; line = skip_blanks(line)) {
    if (words->count == CP_MAX_CUE_WORDS) {
      return CP_FAIL(error, CP_ERR_LIMIT, "a line may have at most %d words", CP_MAX_CUE_WORDS);
    }
    line = copy_word(line, &words->items[words->count++], &out);
    if (!line) {
      return CP_FAIL(error, CP_ERR_FORMAT, "a quote is not closed, or no space follows it");
    }
    *out++ = '\0';
  }
  words->items[words->count] = (CpWord){.text = ""};
  return words->count == 0 || is_utf8(words->text, (size_t)(out - words->text))
             ? CP_OK
             : CP_FAIL(error, CP_ERR_FORMAT, "this line is not UTF-8; save the file as UTF-8");
}

CpWord cp_words_take(CpWords* words) {
  const CpWord word = words->items[words->next];
  words->next += words->next < words->count;
  return word;
}

bool cp_words_take_if(CpWords* words, const char* keyword) {
  const CpWord* const word = &words->items[words->next];
  const bool is_it = !word->is_quoted && strcasecmp(word->text, keyword) == 0;
  words->next += is_it;
  return is_it;
}

const char* cp_words_number(const char* text, double* number) {
  char* end = NULL;
  *number = strtod(text, &end);
  const size_t size = (size_t)(end - text);
  return size > 0 && size <= strspn(text, "+-.0123456789") ? end : NULL;
}
