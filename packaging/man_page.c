#include "packaging/describe.h"

#include <stdio.h>

/// Escapes what roff would take for a request, or would set as a hyphen or a curly quote.
static void print_text(const char* text) {
  for (const char* at = text; *at; ++at) {
    if (*at == '.' && (at == text || at[-1] == '\n')) {
      fputs("\\&", stdout);
    }
    switch (*at) {
    case '-':
      fputs("\\-", stdout);
      break;
    case '\\':
      fputs("\\e", stdout);
      break;
    case '\'':
      fputs("\\(aq", stdout);
      break;
    case '`':
      fputs("\\(ga", stdout);
      break;
    default:
      putchar(*at);
    }
  }
}

static void print_options(const CpSubcommand* command) {
  const CpOption* options[CP_MAX_OPTIONS];
  cp_command_options(command, options);
  for (const CpOption* const* option = options; *option; ++option) {
    if ((*option)->help) {
      fputs(".TP\n\\fB\\-\\-", stdout);
      print_text((*option)->name);
      fputs("\\fI ", stdout);
      print_text((*option)->value ? (*option)->value : "");
      puts("\\fR");
      print_text((*option)->help);
      putchar('\n');
    }
  }
}

static void print_command(const CpSubcommand* command) {
  printf(".SS collaparte %s", command->name);
  print_text(command->operands);
  putchar('\n');
  print_text(command->summary);
  puts(".\n.PP\n.nf");
  print_text(command->details);
  puts(".fi");
  print_options(command);
  puts(".PP\nExamples:\n.EX");
  print_text(command->examples);
  puts(".EE");
}

void cp_describe_man(void) {
  puts(".TH COLLAPARTE 1 \"\" \"Collaparte " CP_VERSION "\"\n"
       ".SH NAME\n"
       "collaparte \\- follow a musician in a score, and keep sequencers in time\n"
       ".SH SYNOPSIS\n"
       "\\fBcollaparte\\fI COMMAND\\fR [\\fIOPTION\\fR]...\n"
       ".SH DESCRIPTION\n"
       "Collaparte listens to a musician, knows where they are in the score and how fast they\n"
       "play, and makes sequencers follow by MIDI clock, JACK transport and OSC.\n"
       "It also aligns recordings, and has four tools for large arrays.\n"
       "Data goes to standard output, and messages to standard error.\n"
       ".SH COMMANDS");
  for (const CpSubcommand* const* command = cp_commands; *command; ++command) {
    print_command(*command);
  }
  puts(".SH EXIT STATUS\n"
       "0 on success, 2 for a wrong call, and 1 otherwise.\n"
       ".SH SEE ALSO\n"
       ".BR jackd (1),\n"
       ".BR pw\\-jack (1),\n"
       "and the manual in \\fIshare/doc/collaparte\\fR under the installation's prefix.");
}
