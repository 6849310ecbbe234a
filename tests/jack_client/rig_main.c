// Plays a recording into `collaparte live` and prints all that comes out.
#include "collaparte/conductor.h"
#include "tests/jack_client/rig.h"
#include "tests/support/require.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char USAGE[] =
    "usage: live-rig [-r RATE] [-p PERIOD] [-s SECONDS] AUDIO collaparte live SCORE [OPTION]...\n"
    "Prints frame, seconds, message and arguments, with tabs between. Time counts from the first\n"
    "sample of AUDIO. A tick's argument is the quarter that a receiver has counted to.";

static void print_log(const CpLog* log, int sample_rate) {
  double ticks = 0;
  for (size_t i = 0; i < log->n_messages; ++i) {
    const CpMessage* const message = &log->messages[i];
    printf("%jd\t%.4f\t%s", (intmax_t)message->frame, (double)message->frame / sample_rate,
           message->name);
    if (strcmp(message->name, "tick") == 0) {
      printf("\t%.4f", ticks++ / CP_TICKS_PER_QUARTER);
    } else if (strcmp(message->name, "start") == 0 || strcmp(message->name, "song-position") == 0) {
      ticks = message->numbers[0] * CP_TICKS_PER_QUARTER / 4;
    }
    for (size_t k = 0; message->types[k]; ++k) {
      if (message->types[k] == 's') {
        printf("\t%s", message->text);
      } else {
        printf("\t%.7g", message->numbers[k]);
      }
    }
    putchar('\n');
  }
}

int main(int argc, char** argv) {
  int sample_rate = 48000;
  int period_frames = 256;
  double seconds = 0;
  for (int option = 0; (option = getopt(argc, argv, "+r:p:s:")) != -1;) {
    cp_require(option != '?', USAGE);
    const double value = strtod(optarg, NULL);
    cp_require(value > 0 && value < 1e6, USAGE);
    if (option == 'r') {
      sample_rate = (int)value;
    } else if (option == 'p') {
      period_frames = (int)value;
    } else {
      seconds = value;
    }
  }
  cp_require(argc - optind >= 2, USAGE);

  CpRig rig;
  cp_rig_open(&rig, sample_rate, period_frames);
  cp_rig_launch(&rig, (const char* const*)argv + optind + 1);
  cp_rig_play(&rig, argv[optind], seconds);
  const int exit_status = cp_rig_end(&rig, SIGTERM);
  print_log(&rig.listener.log, sample_rate);
  cp_rig_close(&rig);
  return exit_status;
}
