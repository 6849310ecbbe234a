// Usage: engrave SCORE PART WIDTH HEIGHT IS_OPENING. Prints the engraving, for test_engraver.py.
#include "remote/engraver/engraver.h"

#include <stdlib.h>

static int number(const char* text) {
  return (int)strtol(text, NULL, 10);
}

int main(int argc, char** argv) {
  if (argc != 6) {
    return 2;
  }
  const CpLayout layout = {number(argv[2]), number(argv[3]), number(argv[4]), number(argv[5]),
                           .is_gzipped = false};
  CpScore* score = NULL;
  CpEngraving engraving = {0};
  CpError error;
  const bool has_failed = cp_score_load(argv[1], &score, &error) ||
                          cp_engraving_start(score, layout, &engraving, &error) ||
                          cp_engraving_finish(&engraving, &error);
  if (has_failed) {
    fprintf(stderr, "%s\n", error.message);
  }
  for (int byte = 0; !has_failed && (byte = getc_unlocked(engraving.json)) != EOF;) {
    putchar_unlocked(byte);
  }
  cp_engraving_clear(&engraving);
  cp_score_free(score);
  return has_failed;
}
