#include "cli/live/keys.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
  ERASE_LINE = 'U' - '@',
  ESCAPE = 0x1B,
  DELETE = 0x7F,
};

/// Arrows, function keys and page-turning pedals send Escape and more, which may hold digits.
static const char* skip_sequence(const char* at, const char* end) {
  if (*at == '[' || *at == 'O') {
    do {
      ++at;
    } while (at < end && (*at < '@' || *at == '['));
  }
  return at < end ? at + 1 : end;
}

static void erase_character(char* text) {
  for (size_t length = strlen(text); length > 0;) {
    const bool is_continuation = ((unsigned char)text[--length] & 0xC0U) == 0x80; // Of UTF-8
    text[length] = '\0';
    if (!is_continuation) {
      return;
    }
  }
}

static CpKeyOutcome type(CpKeys* keys, unsigned char key) {
  size_t length = strlen(keys->text);
  if (key == '\n' || key == '\r') {
    while (length > 0 && keys->text[length - 1] == ' ') {
      keys->text[--length] = '\0';
    }
    keys->is_typing = false;
    return CP_KEY_COMMAND;
  }
  if (key == ESCAPE) {
    keys->is_typing = false;
  } else if (key == DELETE || key == '\b') {
    erase_character(keys->text);
  } else if (key == ERASE_LINE) {
    keys->text[0] = '\0';
  } else if (key >= (length ? ' ' : '!') && length + 1 < sizeof keys->text) {
    keys->text[length] = (char)key;
    keys->text[length + 1] = '\0';
  }
  return CP_KEY_NOTHING;
}

static CpKeyOutcome begin(CpKeys* keys, CpVerb verb) {
  *keys = (CpKeys){.verb = verb, .is_typing = verb < CP_VERB_RESTART};
  return keys->is_typing ? CP_KEY_NOTHING : CP_KEY_COMMAND;
}

static CpKeyOutcome give(CpKeys* keys, CpVerb verb, const char* value) {
  *keys = (CpKeys){.verb = verb};
  snprintf(keys->text, sizeof keys->text, "%s", value);
  return CP_KEY_COMMAND;
}

CpKeyOutcome cp_keys_press(CpKeys* keys, const char** bytes, const char* end, bool is_held) {
  const unsigned char key = (unsigned char)*(*bytes)++;
  if (key == ESCAPE && *bytes < end) {
    *bytes = skip_sequence(*bytes, end);
    return CP_KEY_NOTHING;
  }
  if (!keys->is_typing && isdigit(key)) {
    begin(keys, CP_VERB_GOTO);
  }
  if (keys->is_typing) {
    return type(keys, key);
  }
  switch (tolower(key)) {
  case ' ':
    return begin(keys, is_held ? CP_VERB_RESUME : CP_VERB_HOLD);
  case 'g':
    return begin(keys, CP_VERB_GOTO);
  case 'm':
    return begin(keys, CP_VERB_MARK);
  case 'l':
    return begin(keys, CP_VERB_LOAD);
  case 'r':
    return begin(keys, CP_VERB_RESTART);
  case 's':
    return begin(keys, CP_VERB_START);
  case 'o':
    return begin(keys, CP_VERB_LOOP);
  case 't':
    return begin(keys, CP_VERB_TEMPO);
  case '+':
  case '=':
    return give(keys, CP_VERB_VOLUME, "up");
  case '-':
    return give(keys, CP_VERB_VOLUME, "down");
  case 'f':
    return begin(keys, CP_VERB_FOLLOW);
  case 'u':
    return give(keys, CP_VERB_GUIDE, "");
  case 'i':
    return begin(keys, CP_VERB_LEAD_IN);
  case 'n':
    return begin(keys, CP_VERB_NOTE);
  case 'q':
    return CP_KEY_QUIT;
  case '?':
  case 'h':
    return CP_KEY_HELP;
  default:
    return CP_KEY_NOTHING;
  }
}

const char* cp_keys_prompt(const CpKeys* keys) {
  static const char* const prompts[CP_N_VERBS] = {
      [CP_VERB_GOTO] = "go to bar or mark (Enter alone: the same again; Esc cancels): ",
      [CP_VERB_MARK] = "go to mark (Esc cancels): ",
      [CP_VERB_LOAD] = "load score, by name or number (Esc cancels): ",
      [CP_VERB_LOOP] = "loop bars, such as 5-8 (Enter alone: no loop; Esc cancels): ",
      [CP_VERB_TEMPO] = "tempo, such as 80% or 96 (Esc cancels): ",
      [CP_VERB_FOLLOW] = "your part, by name or number (Esc cancels): ",
      [CP_VERB_LEAD_IN] = "bars of lead-in (Esc cancels): "};
  return keys->is_typing ? prompts[keys->verb] : NULL;
}
