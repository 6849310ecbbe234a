#include "cli/options.h"

#include "base/error.h"
#include "cli/commands.h"
#include "cli/option_table.h"
#include "collaparte/conductor.h"

#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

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

static CpStatus set(const CpOption* option, const char* text, CpOptions* options, CpError* error) {
  void* field = (char*)options + option->offset;
  switch (option->type) {
  case CP_OPTION_FLAG:
    *(bool*)field = true;
    break;
  case CP_OPTION_TEXT:
    *(const char**)field = text;
    break;
  case CP_OPTION_LIST:
    return append(option, text, field, error);
  case CP_OPTION_INTEGER:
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

/// Lists the command's options for getopt_long(), in an array of zeros.
static void describe(const CpCommand* command, struct option* described) {
  for (int i = 0; cp_option_table[i].name; ++i) {
    const CpOption* option = &cp_option_table[i];
    if (option->commands & command->bit) {
      *described++ = (struct option){.name = option->name,
                                     .has_arg = option->value ? required_argument : no_argument,
                                     .val = FIRST_OPTION + i};
    }
  }
}

/// Explains why getopt_long() returned `code` for `word`.
static CpStatus refuse(const CpCommand* command, int code, const char* word, CpError* error) {
  if (optopt < FIRST_OPTION) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%s has no option '%s'", command->name, word);
  }
  return CP_FAIL(error, CP_ERR_ARGUMENT, "--%s %s", cp_option_table[optopt - FIRST_OPTION].name,
                 code == NO_VALUE ? "needs a value" : "takes no value");
}

static CpStatus add_operand(const CpCommand* command, const char* text, int* n_operands,
                            CpOptions* options, CpError* error) {
  if (*n_operands == command->n_operands) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "'%s' is one argument too many for `%s%s`", text,
                   command->name, cp_command_operands(command));
  }
  *((*n_operands)++ ? &options->audio_path : &options->score_path) = text;
  return CP_OK;
}

static CpStatus check_whole(const CpCommand* command, int n_operands, const CpOptions* options,
                            CpError* error) {
  if (n_operands < command->n_operands) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%s is missing from `%s%s`",
                   n_operands ? "AUDIO" : "SCORE", command->name, cp_command_operands(command));
  }
  if (options->channel && !options->audio_path) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "--channel needs --input; --connect picks a JACK port");
  }
  if (command->bit == CP_FOR_REPLAY && options->osc.count && !options->realtime) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "--osc needs --realtime, or it would flood the receiver");
  }
  return CP_OK;
}

CpStatus cp_options_parse(const CpCommand* command, int argc, char** argv, CpOptions* options,
                          CpError* error) {
  *options = (CpOptions){
      .from_bar = -1,
      .smoothness = CP_DEFAULT_SMOOTHNESS,
      .client_name = "collaparte",
  };
  struct option described[CP_MAX_OPTIONS] = {0};
  describe(command, described);

  CpStatus status = CP_OK;
  int n_operands = 0;
  optind = 0; // Starts getopt afresh
  while (status == CP_OK && !options->help) {
    const char* word = argv[optind ? optind : 1];
    const int code = getopt_long(argc, argv, "-:h", described, NULL);
    if (code == -1) {
      break;
    }
    if (code >= FIRST_OPTION) {
      status = set(&cp_option_table[code - FIRST_OPTION], optarg, options, error);
    } else if (code == OPERAND) {
      status = add_operand(command, optarg, &n_operands, options, error);
    } else if (code == 'h') {
      options->help = true;
    } else {
      status = refuse(command, code, word, error);
    }
  }
  if (options->help) {
    return CP_OK;
  }
  for (int i = optind; i < argc && status == CP_OK; ++i) { // Those after "--"
    status = add_operand(command, argv[i], &n_operands, options, error);
  }
  return status == CP_OK ? check_whole(command, n_operands, options, error) : status;
}
