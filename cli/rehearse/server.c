#include "cli/rehearse/server.h"

#include "base/grow.h"

#include <limits.h>
#include <unistd.h>

/// The loader has chosen libjack by now, and PipeWire's wrapper knows where its own lies. The
/// arguments come from the kernel, since parsing has reordered `argv`. Returns only on failure.
static void run_under_pipewire(void) {
  char program[PATH_MAX];
  FILE* const stream =
      realpath("/proc/self/exe", program) ? fopen("/proc/self/cmdline", "re") : NULL;
  if (!stream) {
    return;
  }
  char** words = NULL;
  size_t count = 0;
  CpStatus status = CP_APPEND(words, count, strdup("pw-jack"), NULL);
  char* word = NULL;
  for (size_t room = 0; status == CP_OK && getdelim(&word, &room, '\0', stream) > 0;) {
    const char* const next = count == 1 ? program : word;
    status = CP_APPEND(words, count, strdup(next), NULL);
  }
  free(word);
  fclose(stream);
  if (status == CP_OK && CP_APPEND(words, count, NULL, NULL) == CP_OK) {
    setenv("PIPEWIRE_LATENCY", "256/48000", false); // A desktop's period is four times as long
    setenv("COLLAPARTE_UNDER_PIPEWIRE", "1", true);
    execvp("pw-jack", words);
  }
  while (count > 0) {
    free(words[--count]);
  }
  free(words);
}

CpStatus cp_server_find_hardware(CpHardware* hardware, CpError* error) {
  if (cp_hardware_find(hardware)) {
    return CP_OK;
  }
  if (getenv("COLLAPARTE_UNDER_PIPEWIRE")) {
    return CP_FAIL(error, CP_ERR_IO,
                   "no sound server is running; start PipeWire, or JACK with 'jackd -d alsa'");
  }
  run_under_pipewire();
  return CP_FAIL(error, CP_ERR_IO,
                 "no sound server answers; on a PipeWire desktop install the package "
                 "pipewire-jack, or else start JACK with 'jackd -d alsa'");
}
