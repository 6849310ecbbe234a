#include "cli/options/options.h"

#include "base/error.h"
#include "cli/options/nearest.h"
#include "cli/options/settings_file.h"
#include "cli/options/value.h"
#include "remote/osc/osc.h"

#include <getopt.h>
#include <math.h>
#include <string.h>

enum {
  DEFAULT_MEMORY_MIB = 2048,
  TAKE_AUDIO = CP_FOR_REPLAY | CP_FOR_ALIGN, ///< The commands whose last operand is AUDIO
};

/// What getopt_long() returns.
enum {
  OPERAND = 1,
  NO_VALUE = ':',
  FIRST_OPTION = 256, ///< Plus the option's index in the table
};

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

static CpStatus refuse_unknown(const CpSubcommand* command, const CpOption* const* table,
                               const char* word, CpError* error) {
  CpNearest nearest = cp_nearest_to(word);
  for (; *table; ++table) {
    if ((*table)->help) {
      cp_nearest_consider(&nearest, (*table)->name, (*table)->name);
    }
  }
  cp_explain(error, "%s has no option '%s'", command->name, word);
  if (nearest.item) {
    cp_explain_more(error, "; did you mean --%s?", (const char*)nearest.item);
  }
  return CP_ERR_ARGUMENT;
}

/// Explains why getopt_long() returned `code` for `word`.
static CpStatus refuse(const CpSubcommand* command, const CpOption* const* table, int code,
                       const char* word, CpError* error) {
  if (optopt < FIRST_OPTION) {
    return refuse_unknown(command, table, word, error);
  }
  return CP_FAIL(error, CP_ERR_ARGUMENT, "--%s %s", table[optopt - FIRST_OPTION]->name,
                 code == NO_VALUE ? "needs a value" : "takes no value");
}

/// Moves an operand into a part of `argv` that getopt_long() is done with.
static CpStatus add_operand(const CpSubcommand* command, char* text, char** argv,
                            CpOptions* options, CpError* error) {
  if (options->n_operands == command->max_operands) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "'%s' is one argument too many for `%s%s`", text,
                   command->name, command->operands);
  }
  argv[++options->n_operands] = text;
  return CP_OK;
}

/// The name of an option that was given and needs an accompaniment, or NULL.
static const char* find_accompanying(const CpOptions* options) {
  const struct {
    const char* name;
    bool is_given;
  } needy[] = {{"accompany-to", options->accompany_to.count},
               {"sound-to", options->sound_to.count},
               {"accompaniment", options->exports[CP_EXPORT_ACCOMPANIMENT]},
               {"mix", options->exports[CP_EXPORT_MIX]},
               {"soundfont", options->soundfont_path},
               {"volume", options->volume_db != 0},
               {"backing", options->backing_path},
               {"guide", options->guide},
               {"lead-in", options->lead_in_bars}};
  for (size_t i = 0; i < sizeof needy / sizeof *needy; ++i) {
    if (needy[i].is_given) {
      return needy[i].name;
    }
  }
  return NULL;
}

/// Returns what is wrong with the options as a whole, or NULL.
static const char* find_conflict(const CpSubcommand* command, const CpOptions* options) {
  if (!options->list_path != !options->out_path) {
    return options->list_path
               ? "--list needs --out, the folder for the results"
               : "--out needs --list; for one recording, put > FILE after the command";
  }
  if (options->list_path && (options->n_scores || options->realtime)) {
    return "--list takes no SCORE, AUDIO or --realtime beside it";
  }
  if (options->list_path && options->journal_path) {
    return "--journal belongs to one recording, so it cannot go with --list";
  }
  if (command->bit & CP_FOR_LIVE && options->channel && !options->audio_path) {
    return "--channel needs --input; --connect picks a JACK port";
  }
  if (command->bit == CP_FOR_REPLAY && !options->realtime) {
    if (options->osc.count || options->osc_style != CP_OSC_COLLAPARTE) {
      return "--osc needs --realtime, or it would flood the receiver";
    }
    if (options->cues_path) {
      return "--cues needs --realtime and --osc";
    }
  }
  return NULL;
}

/// Takes back what a settings file holds for another kind of run.
static void pass_over(const CpSubcommand* command, const CpOptions* typed, CpOptions* options) {
  if (command->bit & CP_FOR_LIVE && (typed->audio_path || typed->connect.count)) {
    options->audio_path = typed->audio_path; // Each takes the other's place
    options->connect = typed->connect;
  }
  if (command->bit & CP_FOR_LIVE && !options->audio_path) {
    options->channel = typed->channel;
  }
  if (command->bit == CP_FOR_REPLAY && !options->exports[CP_EXPORT_ACCOMPANIMENT] &&
      !options->exports[CP_EXPORT_MIX]) {
    options->offset_ms = typed->offset_ms;
  }
  if (command->bit == CP_FOR_REPLAY && !options->realtime) {
    options->osc = typed->osc;
    options->osc_style = typed->osc_style;
    options->cues_path = typed->cues_path;
  }
}

/// Fills in from the settings file whatever the command line left open.
static CpStatus add_config(const CpSubcommand* command, CpOptions* options, CpError* error) {
  const CpOptions typed = *options;
  CpConfigOperands file;
  const CpStatus status = cp_config_read(command, &options->given, options, &file, error);
  pass_over(command, &typed, options);
  if (command->bit & TAKE_AUDIO && !options->audio_path) {
    const bool is_audio = options->n_scores == 1 && file.n_scores > 0;
    options->audio_path = is_audio ? options->score_paths[--options->n_scores] : file.audio_path;
  }
  if (options->n_scores == 0 && !options->list_path) {
    options->score_paths = file.score_paths;
    options->n_scores = file.n_scores;
  }
  return status;
}

static CpStatus finish(const CpSubcommand* command, CpOptions* options, CpError* error) {
  if (options->n_operands < command->min_operands && !options->config_path) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "an argument is missing from `%s%s`", command->name,
                   command->operands);
  }
  if (command->bit & CP_FOR_ARRAYS) {
    return CP_OK;
  }
  options->score_paths = options->operands;
  options->n_scores = options->n_operands;
  if (command->bit & TAKE_AUDIO && options->n_scores > 1) {
    options->audio_path = options->score_paths[--options->n_scores];
  }
  const CpStatus status = options->config_path ? add_config(command, options, error) : CP_OK;
  if (status != CP_OK) {
    return status;
  }
  const char* const conflict = find_conflict(command, options);
  if (conflict) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%s", conflict);
  }
  if (!options->follow.count && !(command->bit & CP_FOR_REHEARSE) && find_accompanying(options)) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "--%s needs --follow, to say which part is the player's",
                   find_accompanying(options));
  }
  if (command->max_operands && !options->n_scores && !options->list_path) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "SCORE is missing from `%s%s`", command->name,
                   command->operands);
  }
  return CP_OK;
}

/// Takes --no-NAME, which leaves out a settings file's NAME, and returns whether `word` was one.
static bool take_negation(const CpSubcommand* command, const char* word, CpGiven* given) {
  static const char prefix[] = "--no-";
  if (!(command->bit & CP_FOR_CONFIG) || strncmp(word, prefix, strlen(prefix)) != 0) {
    return false;
  }
  for (const CpOption* option = cp_option_table; option->name; ++option) {
    if (option->commands & command->bit && strcmp(option->name, word + strlen(prefix)) == 0) {
      given->options[option - cp_option_table] = true;
      return true;
    }
  }
  return false;
}

static CpStatus take_option(const CpSubcommand* command, const CpOption* option, char** argv,
                            CpOptions* options, CpError* error) {
  if (optarg && optarg == argv[optind - 1] && strncmp(optarg, "--", 2) == 0) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "--%s needs a value before '%s'", option->name, optarg);
  }
  if (option->commands) {
    options->given.options[option - cp_option_table] = true;
  }
  return cp_option_set(option, take_value(option, argv),
                       option->commands ? options : command->settings, error);
}

CpStatus cp_options_parse(const CpSubcommand* command, int argc, char** argv, CpOptions* options,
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
      status = take_option(command, table[code - FIRST_OPTION], argv, options, error);
    } else if (code == OPERAND) {
      status = add_operand(command, optarg, argv, options, error);
    } else if (code == 'h') {
      options->help = true;
    } else if (!take_negation(command, word, &options->given)) {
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

bool cp_option_is_given(const CpOptions* options, const char* name) {
  bool is_given = false;
  for (const CpOption* option = cp_option_table; option->name; ++option) {
    is_given |= options->given.options[option - cp_option_table] && strcmp(option->name, name) == 0;
  }
  return is_given;
}
