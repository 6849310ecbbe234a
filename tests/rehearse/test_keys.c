// The keys for practice.
#include "cli/live/keys.h"
#include "tests/harness.h"

static void each_gives_its_command(void** state) {
  (void)state;
  static const struct {
    const char* typed;
    CpVerb verb;
    const char* value;
  } cases[] = {{"o5-8\n", CP_VERB_LOOP, "5-8"}, {"t80%\n", CP_VERB_TEMPO, "80%"},
               {"+", CP_VERB_VOLUME, "up"},     {"-", CP_VERB_VOLUME, "down"},
               {"u", CP_VERB_GUIDE, ""},        {"i2\n", CP_VERB_LEAD_IN, "2"},
               {"n", CP_VERB_NOTE, ""}};
  CpKeys keys = {0};
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    const char* at = cases[i].typed;
    while (cp_keys_press(&keys, &at, at + 1, false) != CP_KEY_COMMAND) {
      assert_true(*at && cp_keys_prompt(&keys));
    }
    assert_true(!*at && keys.verb == cases[i].verb);
    assert_string_equal(keys.text, cases[i].value);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_gives_its_command)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
