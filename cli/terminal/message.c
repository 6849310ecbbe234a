#include "cli/terminal/message.h"

#include "io/printable.h"

#include <stdio.h>
#include <stdlib.h>

static void print(const char* preface, const char* text) {
  char* const printable = cp_printable_new(text);
  fprintf(stderr, "collaparte: %s%s\n", preface, printable ? printable : "out of memory");
  free(printable);
}

void cp_message(const char* text) {
  print("", text);
}

void cp_message_left_out(const char* text) {
  print("left out ", text);
}
