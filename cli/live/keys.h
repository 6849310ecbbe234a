// What the keys mean while `live` runs.
#ifndef COLLAPARTE_CLI_LIVE_KEYS_H
#define COLLAPARTE_CLI_LIVE_KEYS_H

#include "remote/commands.h"

#define CP_KEYS_REMINDER "space hold/go on, g goto, m mark, r restart, s start, l load, q quit"
#define CP_PRACTICE_KEYS_REMINDER "o loop, t tempo, + - volume, f part, u guide, i lead-in, n note"

typedef enum {
  CP_KEY_NOTHING,
  CP_KEY_COMMAND, ///< `verb` and `text` are ready
  CP_KEY_HELP,
  CP_KEY_QUIT,
} CpKeyOutcome;

/// It starts as all zero.
typedef struct {
  CpVerb verb;
  bool is_typing; ///< The verb's value, into `text`
  char text[CP_MAX_TEXT_BYTES + 1];
} CpKeys;

/// Takes one key from the front of what the terminal sent, and moves `bytes` past it.
CpKeyOutcome cp_keys_press(CpKeys* keys, const char** bytes, const char* end, bool is_held);

/// What to show before `text`, or NULL if nothing is being typed.
const char* cp_keys_prompt(const CpKeys* keys);

#endif
