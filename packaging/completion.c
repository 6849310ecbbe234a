// Both shells complete commands, options, their choices, JACK ports, and otherwise file names.
#include "packaging/describe.h"

#include <stdio.h>
#include <string.h>

static bool takes_port(const CpOption* option) {
  return option->type == CP_OPTION_LIST && strcmp(option->value, "PORT") == 0;
}

static bool takes_word(const CpOption* option) {
  return option->type == CP_OPTION_CHOICE || option->type == CP_OPTION_DEVICE;
}

static void print_words(const CpOption* option) {
  fputs(option->type == CP_OPTION_DEVICE ? " auto cpu gpu" : "", stdout);
  for (size_t i = 0; i < CP_MAX_CHOICES && option->choices[i]; ++i) {
    printf(" %s", option->choices[i]);
  }
}

/// Calls `print` for each of a command's options that the help lists.
static void print_options(const CpSubcommand* command,
                          void (*print)(const CpSubcommand* command, const CpOption* option)) {
  const CpOption* options[CP_MAX_OPTIONS];
  cp_command_options(command, options);
  for (const CpOption* const* option = options; *option; ++option) {
    if ((*option)->help) {
      print(command, *option);
    }
  }
}

static void print_bash_name(const CpSubcommand* command, const CpOption* option) {
  (void)command;
  printf(" --%s", option->name);
}

static void print_bash_values(const CpSubcommand* command, const CpOption* option) {
  if (takes_port(option)) {
    printf("    %s:--%s:*) mapfile -t words < <(jack_lsp 2>/dev/null) ;;\n", command->name,
           option->name);
  } else if (takes_word(option)) {
    printf("    %s:--%s:*) words=(", command->name, option->name);
    print_words(option);
    puts(" ) ;;");
  }
}

void cp_describe_bash(void) {
  // Bash parts words at colons, which port names have, so the line is split here.
  fputs("# shellcheck shell=bash\n"
        "_collaparte() {\n"
        "  local line=${COMP_LINE::COMP_POINT} typed words=() choice\n"
        "  local word=${line##* }\n"
        "  read -ra typed <<<\"${line% *}\"\n"
        "  case ${typed[1]-}:${typed[-1]}:$word in\n"
        "    :*) words=( --help --version",
        stdout);
  for (const CpSubcommand* const* command = cp_commands; *command; ++command) {
    printf(" %s", (*command)->name);
  }
  puts(" ) ;;");
  for (const CpSubcommand* const* command = cp_commands; *command; ++command) {
    print_options(*command, print_bash_values);
    printf("    %s:*:-*) words=(", (*command)->name);
    print_options(*command, print_bash_name);
    puts(" ) ;;");
  }
  puts("  esac\n"
       "  COMPREPLY=()\n"
       "  for choice in \"${words[@]}\"; do\n"
       "    [[ $choice != \"$word\"* ]] || COMPREPLY+=(\"$(printf %q "
       "\"${choice#\"${word%\"$2\"}\"}\")\")\n"
       "  done\n"
       "}\n"
       "complete -o default -F _collaparte collaparte");
}

/// For text between single quotes, and inside the brackets of an option's description.
static void print_zsh_text(const char* text) {
  for (; *text; ++text) {
    printf(*text == '\'' ? "'\\'%c" : strchr("[]:", *text) ? "\\%c" : "%c", *text);
  }
}

static void print_zsh_option(const CpSubcommand* command, const CpOption* option) {
  (void)command;
  printf("    '%s--%s[", option->type == CP_OPTION_LIST ? "*" : "", option->name);
  print_zsh_text(option->help);
  putchar(']');
  if (option->value && option->type != CP_OPTION_COUNT) {
    putchar(':');
    print_zsh_text(option->value);
    putchar(':');
    if (takes_word(option)) {
      putchar('(');
      print_words(option);
      putchar(')');
    } else if (takes_port(option)) {
      fputs("{compadd -- ${(f)\"$(jack_lsp 2>/dev/null)\"}}", stdout);
    } else {
      fputs(option->type == CP_OPTION_PATH ? "_files" : " ", stdout);
    }
  }
  puts("' \\");
}

void cp_describe_zsh(void) {
  puts("#compdef collaparte\n"
       "if ((CURRENT == 2)); then\n"
       "  _values command \\");
  for (const CpSubcommand* const* command = cp_commands; *command; ++command) {
    printf("    '%s[", (*command)->name);
    print_zsh_text((*command)->summary);
    puts("]' \\");
  }
  puts("    && return\n"
       "fi\n"
       "shift words && ((CURRENT--))\n"
       "case $words[1] in");
  for (const CpSubcommand* const* command = cp_commands; *command; ++command) {
    printf("  %s) _arguments \\\n", (*command)->name);
    print_options(*command, print_zsh_option);
    puts("    '*:file:_files' ;;");
  }
  puts("esac");
}
