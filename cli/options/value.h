// From the text of an option's value to its field.
#ifndef COLLAPARTE_CLI_OPTIONS_VALUE_H
#define COLLAPARTE_CLI_OPTIONS_VALUE_H

#include "cli/options/table.h"
#include "collaparte/status.h"

/// Checks `text` and sets the option's field in `settings`, which may then point to it. A flag
/// takes no text.
CpStatus cp_option_set(const CpOption* option, const char* text, void* settings, CpError* error);

#endif
