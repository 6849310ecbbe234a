// The program's commands.
#ifndef COLLAPARTE_CLI_COMMANDS_H
#define COLLAPARTE_CLI_COMMANDS_H

#include "cli/options.h"

/// A bit for each command, so that an option can name those that take it.
typedef enum {
  CP_FOR_LIVE = 1 << 0,
  CP_FOR_REPLAY = 1 << 1,
  CP_FOR_SCORE = 1 << 2,
  CP_FOR_DEVICES = 1 << 3,
} CpCommandBit;

struct CpCommand {
  const char* name;
  CpCommandBit bit;
  const char* operands; ///< For the help, with a space before each
  size_t max_operands;
  const char* summary;
  const char* details;
  const char* examples;
  CpStatus (*run)(const CpOptions* options, CpError* error);
};

/// Ends with an entry that has no name.
extern const CpCommand cp_commands[];

/// Returns NULL if there is no such command.
const CpCommand* cp_command_find(const char* name);

CpStatus cp_replay_command(const CpOptions* options, CpError* error);
CpStatus cp_score_command(const CpOptions* options, CpError* error);
CpStatus cp_devices_command(const CpOptions* options, CpError* error);

#endif
