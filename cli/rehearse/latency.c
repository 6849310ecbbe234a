#include "cli/rehearse/latency.h"

#include "base/error.h"
#include "cli/history/data_folder.h"
#include "cli/live/keys_terminal.h"
#include "cli/live/status_line.h"
#include "cli/terminal/message.h"
#include "io/whole_file.h"
#include "jack_client/round_trip.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/// Reads a line of milliseconds. It is 0 if empty, and NAN if it is anything else.
static double read_ms(FILE* stream) {
  char line[64] = "";
  char* end = line;
  const double ms = fgets(line, sizeof line, stream) ? strtod(line, &end) : 0;
  end += strspn(end, " \tms\r\n");
  return !*end && fabs(ms) <= CP_MAX_OFFSET_MS ? ms : NAN;
}

static double recall_ms(const char* path) {
  FILE* const stream = fopen(path, "re");
  const double ms = stream ? read_ms(stream) : NAN;
  if (stream) {
    fclose(stream);
  }
  return ms;
}

static CpStatus keep(const char* path, double ms, CpError* error) {
  CpWholeFile file;
  const CpStatus status = cp_whole_file_open(path, &file, error);
  if (status != CP_OK) {
    return status;
  }
  fprintf(file.stream, "%.0f ms\n", ms);
  return cp_whole_file_close(&file, CP_OK, error);
}

static double ask_ms(void) {
  cp_message("that short sound was to measure the latency, but the microphone did not hear it, as "
             "with headphones");
  double ms = cp_terminal_is_ours(STDIN_FILENO) ? NAN : 0;
  while (isnan(ms)) {
    fputs(
        "By how many milliseconds is your sound late? Bluetooth: about 200. A cable: just Enter. ",
        stderr);
    ms = read_ms(stdin);
  }
  return ms;
}

void cp_latency_find(CpOptions* options) {
  const char* const microphone = options->connect.items[0];
  const CpTextList* const speakers = &options->sound_to;
  CpDataPath path;
  CpError fault;
  CpStatus keeping =
      cp_data_path("latency", speakers->items[0], microphone, strlen(microphone), &path, &fault);
  options->offset_ms = keeping != CP_OK || options->measures ? NAN : recall_ms(path.text);
  if (!isnan(options->offset_ms)) {
    return;
  }
  CpRoundTrip trip;
  if (cp_round_trip_measure(options->client_name, speakers->items, speakers->count, microphone,
                            &trip, NULL) != CP_OK) {
    options->offset_ms = 0; // It is a keyboard, or else `live` will say what is wrong
    return;
  }
  options->offset_ms =
      isnan(trip.measured_s) ? ask_ms() : round(1000 * (trip.measured_s - trip.reported_s)) + 0.0;
  cp_status_line_say(
      "the latency is %.0f ms, of which the sound server knew %.0f; --measure finds it anew",
      1000 * trip.reported_s + options->offset_ms, 1000 * trip.reported_s);
  keeping = keeping ? keeping : keep(path.text, options->offset_ms, &fault);
  if (keeping != CP_OK) {
    cp_status_line_say("it cannot be kept for next time: %s", fault.message);
  }
}
