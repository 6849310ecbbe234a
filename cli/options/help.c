#include "cli/options/help.h"

#include "cli/options/table.h"

#include <string.h>

enum {
  HELP_COLUMN = 22
};

/// Ends a line of which `width` characters are written.
static void describe(FILE* out, int width, const char* text) {
  if (width >= HELP_COLUMN) {
    fputc('\n', out);
    width = 0;
  }
  fprintf(out, "%*s%s\n", HELP_COLUMN - width, "", text);
}

void cp_help_program(FILE* out) {
  fputs("Collaparte listens to a musician, follows the score, and keeps sequencers in time.\n\n"
        "Usage: collaparte COMMAND [OPTION]...\n\nCommands:\n",
        out);
  for (size_t i = 0; cp_commands[i]; ++i) {
    const CpSubcommand* const command = cp_commands[i];
    describe(out, fprintf(out, "  %s%s", command->name, command->operands), command->summary);
  }
  fputs("\nExamples:\n", out);
  for (size_t i = 0; cp_commands[i]; ++i) {
    const CpSubcommand* const command = cp_commands[i];
    fprintf(out, "%.*s\n", (int)strcspn(command->examples, "\n"), command->examples);
  }
  fputs("\n`collaparte COMMAND --help` lists a command's options; --version prints the version.\n"
        "The exit status is 0 on success, 2 for a wrong call, and 1 otherwise.\n",
        out);
}

void cp_help_command(FILE* out, const CpSubcommand* command) {
  fprintf(out, "%s.\n\nUsage: collaparte %s%s [OPTION]...\n\n%s\nOptions:\n", command->summary,
          command->name, command->operands, command->details);
  const CpOption* options[CP_MAX_OPTIONS];
  cp_command_options(command, options);
  for (size_t i = 0; options[i]; ++i) {
    const CpOption* const option = options[i];
    if (option->help) {
      describe(out, fprintf(out, "  --%s %s", option->name, option->value ? option->value : ""),
               option->help);
    }
  }
  fprintf(out, "\nExamples:\n%s", command->examples);
}
