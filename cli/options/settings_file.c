// inih finds the sections, comments and keys. It has room for only the start of a long line, and
// would end a path at " ;", so each value is taken from the whole line.
#include "cli/options/settings_file.h"

#include "base/error.h"
#include "base/grow.h"
#include "cli/options/settings_value.h"
#include "cli/options/value.h"

#include <ini.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char** items;
  size_t count;
} Texts;

typedef struct {
  size_t line; ///< 0 if the file has not set it
  bool is_for_command;
} Source;

typedef struct {
  const CpSubcommand* command;
  const CpGiven* given;
  CpOptions* options;
  CpConfigOperands* operands;
  CpTextFile file;
  char* line;
  Source sources[CP_MAX_OPTIONS + 1]; ///< By index in the table; the last is the audio's
  CpStatus status;
  CpError* error;
} Reader;

static Texts values; // What the options point to
static Texts scores;

static bool is_one_of(const char* text, const char* const* words) {
  while (*words && strcasecmp(text, *words) != 0) {
    ++words;
  }
  return *words;
}

static CpStatus set_option(const CpOption* option, const char* value, CpOptions* options,
                           CpError* error) {
  const bool is_yes = is_one_of(value, (const char*[]){"yes", "true", "on", "1", NULL});
  const bool is_no = is_one_of(value, (const char*[]){"no", "false", "off", "0", NULL});
  void* const field = (char*)options + option->offset;
  if (option->type == CP_OPTION_COUNT && (is_yes || is_no)) {
    *(int*)field = is_yes;
  } else if (option->type != CP_OPTION_FLAG) {
    return cp_option_set(option, value, options, error);
  } else if (is_yes || is_no) {
    *(bool*)field = is_yes;
  } else {
    return CP_FAIL(error, CP_ERR_FORMAT, "%s takes yes or no, not '%s'", option->name, value);
  }
  return CP_OK;
}

/// A setting that has one value may come again only in the command's own section.
static CpStatus set_once(Reader* reader, const CpOption* option, const char* value,
                         bool is_for_command) {
  const bool is_audio = option == &cp_config_audio;
  Source* const source = &reader->sources[is_audio ? CP_MAX_OPTIONS : option - cp_option_table];
  if (source->line && source->is_for_command == is_for_command) {
    return CP_FAIL(reader->error, CP_ERR_FORMAT, "%s is already set on line %zu", option->name,
                   source->line);
  }
  if (source->is_for_command) {
    return CP_OK;
  }
  *source = (Source){reader->file.line, is_for_command};
  if (is_audio) {
    reader->operands->audio_path = value;
    return CP_OK;
  }
  return set_option(option, value, reader->options, reader->error);
}

static bool is_passed_over(const Reader* reader, const CpOption* option) {
  const bool is_operand = option == &cp_config_score || option == &cp_config_audio;
  return !is_operand && (!(option->commands & reader->command->bit) ||
                         reader->given->options[option - cp_option_table]);
}

/// A section with a command's name is for that command alone. Any other is only a heading.
static CpStatus read_setting(Reader* reader, const char* heading, const char* key) {
  char word[16] = "";
  const char* const section = sscanf(heading, "%15s %c", word, &(char){0}) == 1 ? word : "";
  const CpOption* option = NULL;
  CpStatus status = cp_config_find_key(key, &option, reader->error);
  const bool is_for_command = strcasecmp(section, reader->command->name) == 0;
  const bool is_for_other =
      !is_for_command &&
      is_one_of(section, (const char*[]){"rehearse", "live", "replay", "align", NULL});
  if (status != CP_OK || is_for_other || is_passed_over(reader, option)) {
    return status;
  }
  char* value = NULL;
  char* const text = reader->line + strcspn(reader->line, "=:") + 1;
  status = cp_config_read_value(&reader->file, option, text, &value, reader->error);
  if (status == CP_OK) {
    status = CP_APPEND(values.items, values.count, value, reader->error);
  }
  if (status != CP_OK) {
    free(value);
    return status;
  }
  if (option == &cp_config_score) {
    return CP_APPEND(scores.items, scores.count, value, reader->error);
  }
  return option->type == CP_OPTION_LIST ? set_option(option, value, reader->options, reader->error)
                                        : set_once(reader, option, value, is_for_command);
}

static int on_setting(void* data, const char* section, const char* key, const char* cut_value) {
  (void)cut_value;
  Reader* const reader = data;
  reader->status =
      cp_text_file_blame(&reader->file, read_setting(reader, section, key), reader->error);
  return reader->status == CP_OK;
}

/// Text that was copied from a web page may have no-break spaces around its key.
static void mend_spaces(char* line) {
  static const char no_break[] = "\u00A0";
  for (bool is_past_key = false; *line; ++line) {
    if (strncmp(line, no_break, strlen(no_break)) == 0) {
      memset(line, ' ', strlen(no_break));
    } else if (is_past_key && *line != ' ') {
      return;
    }
    is_past_key |= *line == '=' || *line == ':';
  }
}

/// Leaves out the indent, by which inih would go on with the value before.
static char* give_line(char* buffer, int size, void* data) {
  Reader* const reader = data;
  reader->line = reader->status == CP_OK ? cp_text_file_next(&reader->file) : NULL;
  if (!reader->line) {
    return NULL;
  }
  mend_spaces(reader->line);
  snprintf(buffer, (size_t)size, "%.*s\n", size - 3, reader->line + strspn(reader->line, " \t"));
  return buffer;
}

CpStatus cp_config_read(const CpSubcommand* command, const CpGiven* given, CpOptions* options,
                        CpConfigOperands* operands, CpError* error) {
  while (values.count > 0) {
    free((void*)values.items[--values.count]);
  }
  scores.count = 0;
  *operands = (CpConfigOperands){0};
  Reader reader = {
      .command = command, .given = given, .options = options, .operands = operands, .error = error};
  reader.status = cp_text_file_read(options->config_path, CP_MAX_CONFIG_BYTES, &reader.file, error);
  const int bad_line = ini_parse_stream(give_line, &reader, on_setting, &reader);
  if (bad_line != 0 && (reader.status == CP_OK || (size_t)bad_line < reader.file.line)) {
    reader.status = CP_FAIL(error, CP_ERR_FORMAT,
                            "%s:%d: expected NAME = VALUE, such as tempo = 96 or timebase = yes",
                            options->config_path, bad_line);
  }
  operands->score_paths = scores.items;
  operands->n_scores = scores.count;
  cp_text_file_clear(&reader.file);
  return reader.status;
}
