// The settings are only read: nothing that they name is opened or reached.
#include "cli/commands.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>

static CpStatus parse(const char* command, CpError* error) {
  char words[][sizeof "--config=input"] = {"", "--config=input"};
  char* argv[] = {words[0], words[1], NULL};
  CpOptions options;
  const CpStatus status = cp_options_parse(cp_command_find(command), 2, argv, &options, error);
  if (status == CP_OK) {
    CP_EXPECT(options.smoothness >= 0 && options.smoothness <= 1);
    CP_EXPECT(isfinite(options.tempo.bpm) && isfinite(options.tuning_hz) &&
              isfinite(options.offset_ms));
    CP_EXPECT(options.list_path || (options.n_scores > 0 && *options.score_paths[0]));
  }
  return status;
}

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  cp_fuzz_write("input", bytes, size);
  CpError error = {""};
  cp_fuzz_is_taken(parse("live", &error), &error);
  parse("replay", &error);
  parse("align", &error);
  return 0;
}
