// The text of --help.
#ifndef COLLAPARTE_CLI_OPTIONS_HELP_H
#define COLLAPARTE_CLI_OPTIONS_HELP_H

#include "cli/commands.h"

#include <stdio.h>

void cp_help_program(FILE* out);
void cp_help_command(FILE* out, const CpSubcommand* command);

#endif
