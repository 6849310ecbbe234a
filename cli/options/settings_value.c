#include "cli/options/settings_value.h"

#include "base/error.h"
#include "cli/commands.h"
#include "cli/options/nearest.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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

/// In a name, as in "Violin #2", a # starts a comment only if it stands alone. Looks on from `at`,
/// and gives the end of the text if there is none.
static char* find_comment(const char* text, char* at, const CpOption* option) {
  const bool is_name = option->type == CP_OPTION_TEXT || option->type == CP_OPTION_LIST ||
                       option->type == CP_OPTION_PATH;
  for (; *(at += strcspn(at, ";#")); ++at) {
    const bool is_after_blank = at == text || isblank((unsigned char)at[-1]);
    if (!is_name || (is_after_blank && (*at == ';' || strchr(" \t", at[1])))) {
      break;
    }
  }
  return at;
}

/// Whether the text before `end` closes as a file's name does, in the likes of ".mid" or ".m4a".
static bool ends_in_extension(const char* text, const char* end) {
  while (end > text && isblank((unsigned char)end[-1])) {
    --end;
  }
  const char* extension = end;
  while (extension > text && isalnum((unsigned char)extension[-1])) {
    --extension;
  }
  return extension > text && extension[-1] == '.' && extension < end &&
         isalpha((unsigned char)*extension);
}

/// A file's name runs on to its extension, so that "Air ; Bach.mid" is whole.
static char* find_end(char* text, const CpOption* option) {
  char* const first = find_comment(text, text, option);
  const bool is_file = option->type == CP_OPTION_PATH && strcmp(option->value, "FILE") == 0;
  for (char* end = first; is_file && first > text; end = find_comment(text, end + 1, option)) {
    if (ends_in_extension(text, end)) {
      return end;
    }
    if (!*end) {
      break;
    }
  }
  return first;
}

CpStatus cp_config_read_value(const CpTextFile* file, const CpOption* option, char* text,
                              char** value, CpError* error) {
  text = skip_blanks(text);
  const char* bare = unquote(text);
  if (!bare) {
    cut(text, find_end(text, option));
    bare = text;
  }
  if (!*bare) {
    return CP_FAIL(error, CP_ERR_FORMAT, "%s needs a value", option->name);
  }
  *value = option->type == CP_OPTION_PATH ? cp_text_file_resolve(file, bare) : strdup(bare);
  return *value ? CP_OK : CP_OUT_OF_MEMORY(error);
}
