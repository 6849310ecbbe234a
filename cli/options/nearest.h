// The option or command that a mistyped word was meant to be.
#ifndef COLLAPARTE_CLI_OPTIONS_NEAREST_H
#define COLLAPARTE_CLI_OPTIONS_NEAREST_H

#include <stddef.h>

enum {
  CP_NEAREST_BYTES = 32 ///< No name is as long
};

typedef struct {
  char word[CP_NEAREST_BYTES + 1];
  const void* item; ///< The nearest so far, or NULL while none is near
  size_t n_typos;
} CpNearest;

/// Starts a search. Case does not count, nor do dashes before the word or a value after =, and _ is
/// as good as -.
CpNearest cp_nearest_to(const char* word);

void cp_nearest_consider(CpNearest* nearest, const char* name, const void* item);

#endif
