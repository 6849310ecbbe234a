// Usage: describe man|bash|zsh
#include "packaging/describe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*print)(void);
  } formats[] = {{"man", cp_describe_man}, {"bash", cp_describe_bash}, {"zsh", cp_describe_zsh}};
  for (size_t i = 0; argc == 2 && i < sizeof formats / sizeof *formats; ++i) {
    if (strcmp(argv[1], formats[i].name) == 0) {
      formats[i].print();
      return fflush(stdout) || ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
    }
  }
  fputs("Usage: describe man|bash|zsh\n", stderr);
  return EXIT_FAILURE;
}
