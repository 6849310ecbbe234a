// A packet of OSC control, as far as the place in the score that it names. No socket is involved.
#include "remote/commands.h"
#include "remote/osc/control.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/performance.h"
#include "tests/support/require.h"

#include <string.h>

static void look_up(void* n_commands, const CpOscCommand* command) {
  const CpScore* const score = cp_fuzz_repertoire()->scores[0];
  double quarter = 0;
  CpError error;
  if (strcmp(command->verb, "goto") == 0 &&
      cp_score_find_place(score, command->value, &quarter, &error) == CP_OK) {
    CP_EXPECT(quarter >= 0 && quarter <= score->end_quarter);
  }
  *(int*)n_commands += 1;
}

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  char* const packet = memcpy(cp_allocate(size, 1), bytes, size);
  int n_commands = 0;
  cp_osc_control_parse(packet, size, look_up, &n_commands);
  cp_fuzz_is_taken(n_commands ? CP_OK : CP_ERR_FORMAT, &(CpError){"dropped"});
  free(packet);
  return 0;
}
