// The program's commands.
#ifndef COLLAPARTE_CLI_COMMANDS_H
#define COLLAPARTE_CLI_COMMANDS_H

#include "cli/options/options.h"
#include "cli/options/table.h"

/// A bit for each command, so that an option can name those that take it.
typedef enum {
  CP_FOR_LIVE = 1 << 0,
  CP_FOR_REPLAY = 1 << 1,
  CP_FOR_SCORE = 1 << 2,
  CP_FOR_DEVICES = 1 << 3,
  CP_FOR_ARRAYS = 1 << 4,       ///< Any array tool: --shape and --device
  CP_FOR_AUDIO_ARRAYS = 1 << 5, ///< One that also takes --channel
  CP_FOR_ALIGN = 1 << 6,
  CP_FOR_LEARN = 1 << 7,
  CP_FOR_REHEARSE = 1 << 8, ///< Which has CP_FOR_LIVE too
} CpCommandBit;

struct CpSubcommand {
  const char* name;
  unsigned bit;         ///< One CpCommandBit, or for some commands several
  const char* operands; ///< For the help, with a space before each
  size_t min_operands, max_operands;
  const char* summary;
  const char* details;
  const char* examples;
  CpStatus (*run)(const CpOptions* options, CpError* error);

  // An array tool keeps its own options in a struct of its own.
  const CpOption* options; ///< With offsets into `settings`; ends with an entry that has no name
  void* settings;          ///< Holds the defaults, until the parser changes them
  bool takes_one_dash;     ///< Whether -name is as good as --name
};

/// Ends with NULL.
extern const CpSubcommand* const cp_commands[];

extern const CpSubcommand cp_spectrogram_command;
extern const CpSubcommand cp_stats_command;
extern const CpSubcommand cp_haar_command;
extern const CpSubcommand cp_clean_command;

/// Lists a command's own options, then the shared ones that it takes, and then NULL.
void cp_command_options(const CpSubcommand* command, const CpOption* options[CP_MAX_OPTIONS]);

/// Returns NULL if there is no such command.
const CpSubcommand* cp_command_find(const char* name);

CpStatus cp_rehearse_command(const CpOptions* options, CpError* error);
CpStatus cp_replay_command(const CpOptions* options, CpError* error);
CpStatus cp_align_command(const CpOptions* options, CpError* error);
CpStatus cp_learn_command(const CpOptions* options, CpError* error);
CpStatus cp_score_command(const CpOptions* options, CpError* error);
CpStatus cp_devices_command(const CpOptions* options, CpError* error);

#endif
