#include "cli/options/nearest.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum {
  MAX_TYPOS = 3
};

/// How many letters must be added, dropped or changed to make `word` of `name`.
static size_t count_typos(const char* word, const char* name) {
  size_t row[CP_NEAREST_BYTES + 1];
  const size_t length = strlen(word);
  for (size_t j = 0; j <= length; ++j) {
    row[j] = j;
  }
  for (; *name; ++name) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= length; ++j) {
      const size_t changed = diagonal + (word[j - 1] != *name);
      diagonal = row[j];
      row[j] = MIN(changed, MIN(row[j], row[j - 1]) + 1);
    }
  }
  return row[length];
}

CpNearest cp_nearest_to(const char* word) {
  const char* const bare = word + strspn(word, "-");
  const size_t length = MIN(strcspn(bare, "="), (size_t)CP_NEAREST_BYTES);
  CpNearest nearest = {.n_typos = MIN((size_t)MAX_TYPOS, length / 2) + 1};
  for (size_t i = 0; i < length; ++i) {
    nearest.word[i] = (char)(bare[i] == '_' ? '-' : tolower((unsigned char)bare[i]));
  }
  return nearest;
}

void cp_nearest_consider(CpNearest* nearest, const char* name, const void* item) {
  const size_t n_typos = count_typos(nearest->word, name);
  if (n_typos < nearest->n_typos) {
    nearest->item = item;
    nearest->n_typos = n_typos;
  }
}
