#include "cli/options/settings_value.h"

#include "base/error.h"
#include "cli/commands.h"
#include "cli/options/nearest.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const CpOption cp_config_score = {"score", "FILE", CP_FOR_CONFIG, .type = CP_OPTION_PATH};
const CpOption cp_config_audio = {"audio", "FILE", CP_FOR_CONFIG, .type = CP_OPTION_PATH};

CpStatus cp_config_find_key(const char* key, const CpOption** option, CpError* error) {
  CpNearest nearest = cp_nearest_to(key);
  cp_nearest_consider(&nearest, cp_config_score.name, &cp_config_score);
  cp_nearest_consider(&nearest, cp_config_audio.name, &cp_config_audio);
  for (const CpOption* known = cp_option_table; known->name; ++known) {
    if (known->commands & CP_FOR_CONFIG && known->offset != offsetof(CpOptions, help) &&
        known->offset != offsetof(CpOptions, config_path)) {
      cp_nearest_consider(&nearest, known->name, known);
    }
  }
  *option = nearest.item;
  if (!*option) {
    return CP_FAIL(error, CP_ERR_FORMAT,
                   "there is no setting '%s'; use score, audio, or an option that --help lists",
                   key);
  }
  return nearest.n_typos == 0
             ? CP_OK
             : CP_FAIL(error, CP_ERR_FORMAT, "there is no setting '%s'; did you mean '%s'?", key,
                       (*option)->name);
}

static char* skip_blanks(char* text) {
  return text + strspn(text, " \t");
}

/// Ends `text` at `end`, or at the blanks before that.
static void cut(const char* text, char* end) {
  while (end > text && isblank((unsigned char)end[-1])) {
    --end;
  }
  *end = '\0';
}

/// Returns the text between quotes, or NULL if the value is not all in quotes.
static char* unquote(char* text) {
  static const char* const pairs[][2] = {{"\"", "\""}, {"'", "'"}, {"\u201C", "\u201D"}};
  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; ++i) {
    if (strncmp(text, pairs[i][0], strlen(pairs[i][0])) != 0) {
      continue;
    }
    char* const inside = text + strlen(pairs[i][0]);
    for (char* end = inside; (end = strstr(end, pairs[i][1])); ++end) {
      if (strchr(";#", *skip_blanks(end + strlen(pairs[i][1])))) { // Or the line's end
        *end = '\0';
        return inside;
      }
    }
  }
  return NULL;
}

/// In a name, as in "Violin #2", a # starts a comment only if it stands alone.
static char* find_comment(char* text, const CpOption* option) {
  const bool is_name = option->type == CP_OPTION_TEXT || option->type == CP_OPTION_LIST ||
                       option->type == CP_OPTION_PATH;
  for (char* at = text; (at = strpbrk(at, ";#")); ++at) {
    const bool is_after_blank = at == text || isblank((unsigned char)at[-1]);
    if (!is_name || (is_after_blank && (*at == ';' || strchr(" \t", at[1])))) {
      return at;
    }
  }
  return NULL;
}

static bool exists(const CpTextFile* file, const char* path) {
  char* const resolved = cp_text_file_resolve(file, path);
  const bool is_there = resolved && access(resolved, F_OK) == 0;
  free(resolved);
  return is_there;
}

/// What looks like a comment may be part of a file's name, so the files themselves decide.
static CpStatus cut_comment(const CpTextFile* file, const CpOption* option, char* text,
                            CpError* error) {
  cut(text, strchr(text, '\0'));
  char* const comment = find_comment(text, option);
  const bool is_path = option->type == CP_OPTION_PATH;
  if (!comment || (is_path && exists(file, text))) {
    return CP_OK;
  }
  const char sign = *comment;
  cut(text, comment);
  return !is_path || exists(file, text)
             ? CP_OK
             : CP_FAIL(error, CP_ERR_FORMAT,
                       "there is no '%s', so it is unclear whether the %c after it starts a "
                       "comment; put the path in quotes",
                       text, sign);
}

CpStatus cp_config_read_value(const CpTextFile* file, const CpOption* option, char* text,
                              char** value, CpError* error) {
  text = skip_blanks(text);
  const char* const quoted = unquote(text);
  const CpStatus status = quoted ? CP_OK : cut_comment(file, option, text, error);
  const char* const bare = quoted ? quoted : text;
  if (status != CP_OK) {
    return status;
  }
  if (!*bare) {
    return CP_FAIL(error, CP_ERR_FORMAT, "%s needs a value", option->name);
  }
  *value = option->type == CP_OPTION_PATH ? cp_text_file_resolve(file, bare) : strdup(bare);
  return *value ? CP_OK : CP_OUT_OF_MEMORY(error);
}
