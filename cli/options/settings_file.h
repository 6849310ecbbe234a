// Settings files: a command's options and operands, as INI. See docs/reference/settings.md.
#ifndef COLLAPARTE_CLI_OPTIONS_SETTINGS_FILE_H
#define COLLAPARTE_CLI_OPTIONS_SETTINGS_FILE_H

#include "cli/commands.h"

enum {
  CP_MAX_CONFIG_BYTES = 1 << 20
};

/// A settings file's operands.
typedef struct {
  const char** score_paths;
  size_t n_scores;
  const char* audio_path; ///< NULL if it has none
} CpConfigOperands;

/// Sets those of the command's options that the file has and that are not `given`. The text lasts
/// until the next call, which for the program is as long as `argv` does.
CpStatus cp_config_read(const CpSubcommand* command, const CpGiven* given, CpOptions* options,
                        CpConfigOperands* operands, CpError* error);

#endif
