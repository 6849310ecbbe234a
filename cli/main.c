#include "base/error.h"
#include "cli/options/help.h"
#include "cli/options/nearest.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/message.h"

#include <stdlib.h>
#include <string.h>

enum {
  EXIT_WRONG_CALL = 2
};

static CpStatus refuse_command(const char* word, CpError* error) {
  CpNearest nearest = cp_nearest_to(word);
  for (const CpSubcommand* const* command = cp_commands; *command; ++command) {
    cp_nearest_consider(&nearest, (*command)->name, (*command)->name);
  }
  cp_explain(error, "'%s' is not a command", word);
  if (nearest.item) {
    cp_explain_more(error, "; did you mean %s?", (const char*)nearest.item);
  }
  return CP_ERR_ARGUMENT;
}

/// Handles a first argument that names no command. `next` may be NULL.
static CpStatus run_alone(const char* word, const char* next, CpError* error) {
  const bool is_help = !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
  if (strcmp(word, "--version") == 0) {
    puts("collaparte " CP_VERSION);
  } else if (is_help && next && cp_command_find(next)) {
    cp_help_command(stdout, cp_command_find(next));
  } else if (is_help) {
    cp_help_program(stdout);
  } else {
    return refuse_command(word, error);
  }
  return CP_OK;
}

static CpStatus run_command(const CpSubcommand* command, int argc, char** argv, CpError* error) {
  CpOptions options;
  const CpStatus status = cp_options_parse(command, argc, argv, &options, error);
  if (status != CP_OK) {
    return status;
  }
  if (options.help) {
    cp_help_command(stdout, command);
    return CP_OK;
  }
  if (command->bit & CP_FOR_ARRAYS) {
    cp_interrupt_remove_drafts();
  }
  return command->run(&options, error);
}

int main(int argc, char** argv) {
  if (argc < 2) {
    cp_help_program(stderr);
    return EXIT_WRONG_CALL;
  }
  CpError error = {""};
  const CpSubcommand* command = cp_command_find(argv[1]);
  CpStatus status = command ? run_command(command, argc - 1, argv + 1, &error)
                            : run_alone(argv[1], argv[2], &error);
  if ((fflush(stdout) != 0 || ferror(stdout)) && status == CP_OK) {
    status = CP_FAIL(&error, CP_ERR_IO, "cannot write the output: %m");
  }
  if (status == CP_OK) {
    return EXIT_SUCCESS;
  }
  cp_message(error.message);
  if (status != CP_ERR_ARGUMENT) {
    return EXIT_FAILURE;
  }
  fprintf(stderr, "See `collaparte %s%s--help`.\n", command ? command->name : "",
          command ? " " : "");
  return EXIT_WRONG_CALL;
}
