#include "cli/options.h"

#include "base/error.h"
#include "cli/commands.h"
#include "cli/option_table.h"
#include "io/osc.h"

#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  DEFAULT_MEMORY_MIB = 2048
};

/// What getopt_long() returns.
enum {
  OPERAND = 1,
  NO_VALUE = ':',
  FIRST_OPTION = 256, ///< Plus the option's index in the table
};

static bool parse_number(const char* text, double min, double max, double* number) {
  char* end = NULL;
  *number = strtod(text, &end);
  return end != text && !*end && *number >= min && *number <= max;
}

static bool parse_integer(const char* text, double min, double max, int* integer) {
  double number = 0;
  const bool valid = parse_number(text, min, max, &number) && number == floor(number);
  *integer = valid ? (int)number : 0;
  return valid;
}

static bool parse_device(const char* text, CpDevice* device) {
  static const char* const names[] = {
      [CP_DEVICE_AUTO] = "auto", [CP_DEVICE_CPU] = "cpu", [CP_DEVICE_GPU] = "gpu"};
  for (CpDeviceKind kind = CP_DEVICE_AUTO; kind <= CP_DEVICE_GPU; ++kind) {
    if (strcmp(text, names[kind]) == 0) {
      *device = (CpDevice){.kind = kind};
      return true;
    }
  }
  static const char numbered[] = "gpu:";
  device->kind = CP_DEVICE_GPU;
  return strncmp(text, numbered, strlen(numbered)) == 0 &&
         parse_integer(text + strlen(numbered), 0, INT_MAX, &device->index);
}

static CpStatus append(const CpOption* option, const char* text, CpTextList* list, CpError* error) {
  if (list->count == CP_MAX_REPEATS) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "--%s can be given at most %d times", option->name,
                   CP_MAX_REPEATS);
  }
  list->items[list->count++] = text;
  return CP_OK;
}

static CpStatus choose(const CpOption* option, const char* text, int* choice, CpError* error) {
  int count = 0;
  for (; count < CP_MAX_CHOICES && option->choices[count]; ++count) {
    if (strcmp(text, option->choices[count]) == 0) {
      *choice = count;
      return CP_OK;
    }
  }
  CpError list = {""};
  for (int i = 0; i < count; ++i) {
    const CpError before = list;
    const char* const joint = i + 1 < count ? ", " : " or ";
    cp_explain(&list, "%s%s%s", before.message, i ? joint : "", option->choices[i]);
  }
  return CP_FAIL(error, CP_ERR_ARGUMENT, "--%s takes %s, not '%s'", option->name, list.message,
                 text);
}

static CpStatus set(const CpOption* option, const char* text, void* settings, CpError* error) {
  void* field = (char*)settings + option->offset;
  switch (option->type) {
  case CP_OPTION_FLAG:
    *(bool*)field = true;
    break;
  case CP_OPTION_TEXT:
  case CP_OPTION_PATH:
    *(const char**)field = text;
    break;
  case CP_OPTION_LIST:
    return append(option, text, field, error);
  case CP_OPTION_CHOICE:
    return choose(option, text, field, error);
  case CP_OPTION_INTEGER:
  case CP_OPTION_COUNT:
    if (!parse_integer(text, option->min, option->max, field)) {
      return CP_FAIL(error, CP_ERR_ARGUMENT,
                     "--%s takes a whole number from %.0f to %.0f, not '%s'", option->name,
                     option->min, option->max, text);
    }
    break;
  case CP_OPTION_NUMBER:
    if (!parse_number(text, option->min, option->max, field)) {
      return CP_FAIL(error, CP_ERR_ARGUMENT, "--%s takes a number from %g to %g, not '%s'",
                     option->name, option->min, option->max, text);
    }
    break;
  case CP_OPTION_DEVICE:
    if (!parse_device(text, field)) {
      return CP_FAIL(error, CP_ERR_ARGUMENT, "--%s takes auto, cpu, gpu or gpu:N, not '%s'",
                     option->name, text);
    }
    break;
  }
  return CP_OK;
}

/// Lists options for getopt_long(), in an array of zeros.
static void describe(const CpOption* const* table, struct option* described) {
  for (int i = 0; table[i]; ++i) {
    const int takes = table[i]->type == CP_OPTION_COUNT ? optional_argument : required_argument;
    described[i] = (struct option){.name = table[i]->name,
                                   .has_arg = table[i]->value ? takes : no_argument,
                                   .val = FIRST_OPTION + i};
  }
}

/// The value of the option just read. A count takes the next word only if that is all digits.
static const char* take_value(const CpOption* option, char** argv) {
  if (option->type != CP_OPTION_COUNT || optarg) {
    return optarg;
  }
  const char* const next = argv[optind];
  return next && *next && !next[strspn(next, "0123456789")] ? argv[optind++] : "1";
}

/// Explains why getopt_long() returned `code` for `word`.
static CpStatus refuse(const CpCommand* command, const CpOption* const* table, int code,
                       const char* word, CpError* error) {
  if (optopt < FIRST_OPTION) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%s has no option '%s'", command->name, word);
  }
  return CP_FAIL(error, CP_ERR_ARGUMENT, "--%s %s", table[optopt - FIRST_OPTION]->name,
                 code == NO_VALUE ? "needs a value" : "takes no value");
}

/// Moves an operand into a part of `argv` that getopt_long() is done with.
static CpStatus add_operand(const CpCommand* command, char* text, char** argv, CpOptions* options,
                            CpError* error) {
  if (options->n_operands == command->max_operands) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "'%s' is one argument too many for `%s%s`", text,
                   command->name, command->operands);
  }
  argv[++options->n_operands] = text;
  return CP_OK;
}

/// Returns what is wrong with the options as a whole, or NULL.
static const char* find_conflict(const CpCommand* command, const CpOptions* options) {
  const bool is_replay = command->bit == CP_FOR_REPLAY;
  if (!options->list_path != !options->out_path) {
    return options->list_path ? "--list needs --out, the folder for the results"
                              : "--out needs --list; a single replay prints its rows";
  }
  if (options->list_path && (options->n_scores || options->realtime)) {
    return "--list takes no SCORE, AUDIO or --realtime beside it";
  }
  if (command->bit == CP_FOR_LIVE && options->channel && !options->audio_path) {
    return "--channel needs --input; --connect picks a JACK port";
  }
  if (is_replay && !options->realtime &&
      (options->osc.count || options->osc_style != CP_OSC_COLLAPARTE)) {
    return "--osc needs --realtime, or it would flood the receiver";
  }
  return NULL;
}

static CpStatus finish(const CpCommand* command, CpOptions* options, CpError* error) {
  if (options->n_operands < command->min_operands) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "an argument is missing from `%s%s`", command->name,
                   command->operands);
  }
  if (command->bit & CP_FOR_ARRAYS) {
    return CP_OK;
  }
  options->score_paths = options->operands;
  options->n_scores = options->n_operands;
  const char* const conflict = find_conflict(command, options);
  if (conflict) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%s", conflict);
  }
  if (command->max_operands && !options->n_scores && !options->list_path) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "SCORE is missing from `%s%s`", command->name,
                   command->operands);
  }
  if ((command->bit & (CP_FOR_REPLAY | CP_FOR_ALIGN)) && options->n_scores > 1) {
    options->audio_path = options->score_paths[--options->n_scores];
  }
  return CP_OK;
}

CpStatus cp_options_parse(const CpCommand* command, int argc, char** argv, CpOptions* options,
                          CpError* error) {
  *options = (CpOptions){
      .operands = (const char* const*)argv + 1,
      .method = -1,
      .beta = NAN,
      .memory_mib = DEFAULT_MEMORY_MIB,
      .smoothness = CP_DEFAULT_SMOOTHNESS,
      .client_name = "collaparte",
  };
  struct option described[CP_MAX_OPTIONS] = {0};
  const CpOption* table[CP_MAX_OPTIONS];
  cp_command_options(command, table);
  describe(table, described);

  CpStatus status = CP_OK;
  optind = 0; // Starts getopt afresh
  while (status == CP_OK && !options->help) {
    const char* word = argv[optind ? optind : 1];
    const int code = (command->takes_one_dash ? getopt_long_only : getopt_long)(argc, argv, "-:h",
                                                                                described, NULL);
    if (code == -1) {
      break;
    }
    if (code >= FIRST_OPTION) {
      const CpOption* const option = table[code - FIRST_OPTION];
      status = set(option, take_value(option, argv), option->commands ? options : command->settings,
                   error);
    } else if (code == OPERAND) {
      status = add_operand(command, optarg, argv, options, error);
    } else if (code == 'h') {
      options->help = true;
    } else {
      status = refuse(command, table, code, word, error);
    }
  }
  if (options->help) {
    return CP_OK;
  }
  for (int i = optind; i < argc && status == CP_OK; ++i) { // Those after "--"
    status = add_operand(command, argv[i], argv, options, error);
  }
  return status == CP_OK ? finish(command, options, error) : status;
}
