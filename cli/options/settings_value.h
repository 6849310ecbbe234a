// What a key and a value in a settings file mean.
#ifndef COLLAPARTE_CLI_OPTIONS_SETTINGS_VALUE_H
#define COLLAPARTE_CLI_OPTIONS_SETTINGS_VALUE_H

#include "cli/options/table.h"
#include "io/text_file.h"

/// The keys that stand for operands.
extern const CpOption cp_config_score, cp_config_audio;

/// Finds one of those, or an option of a command that takes --config. Case does not count, nor do
/// dashes before the key, and _ is as good as -. The error for an unknown key suggests one.
CpStatus cp_config_find_key(const char* key, const CpOption** option, CpError* error);

/// Takes the quotes or the comment off `text`, in place, and makes a path count from the file's
/// folder. The result is a copy to be freed.
CpStatus cp_config_read_value(const CpTextFile* file, const CpOption* option, char* text,
                              char** value, CpError* error);

#endif
