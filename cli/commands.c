#include "cli/commands.h"

#include "cli/live.h"

#include <string.h>

const CpCommand cp_commands[] = {
    {
        .name = "live",
        .bit = CP_FOR_LIVE,
        .n_operands = 1,
        .summary = "Follow a player in a JACK graph, and send MIDI clock and OSC",
        .details = "Listens on the JACK port collaparte:in and sends MIDI clock from\n"
                   "collaparte:clock. Ctrl-C sends Stop and exits.\n",
        .examples = "  collaparte live sonata.mid --connect system:capture_1 --clock-to synth:in\n"
                    "  collaparte live sonata.mid --from 33 --osc localhost:57120\n"
                    "  collaparte live sonata.mid --input rehearsal.flac\n",
        .run = cp_live_command,
    },
    {
        .name = "replay",
        .bit = CP_FOR_REPLAY,
        .n_operands = 2,
        .summary = "Follow a recording, and print what a live run would have known",
        .details = "Prints CSV, a row every 10 ms of AUDIO (WAV, FLAC, Ogg, MP3, AIFF and more):\n"
                   "seconds,quarter,bar,beat,bpm,confidence,state,clock\n",
        .examples = "  collaparte replay sonata.mid concert.flac > positions.csv\n"
                    "  collaparte replay aria.mid take.wav --channel 2 --tuning 415\n"
                    "  collaparte replay sonata.mid concert.flac --realtime --osc localhost:9000\n",
        .run = cp_replay_command,
    },
    {
        .name = "score",
        .bit = CP_FOR_SCORE,
        .n_operands = 1,
        .summary = "Summarise a score, or list its notes",
        .details = "SCORE is a Standard MIDI File. Its drums are left out, as in following.\n",
        .examples = "  collaparte score sonata.mid\n"
                    "  collaparte score sonata.mid --notes > notes.csv\n",
        .run = cp_score_command,
    },
    {
        .name = "devices",
        .bit = CP_FOR_DEVICES,
        .summary = "List the devices that can run the follower",
        .details = "Each line starts with a name that --device takes.\n",
        .examples = "  collaparte devices\n",
        .run = cp_devices_command,
    },
    {0},
};

const CpCommand* cp_command_find(const char* name) {
  for (const CpCommand* command = cp_commands; command->name; ++command) {
    if (strcmp(command->name, name) == 0) {
      return command;
    }
  }
  return NULL;
}

const char* cp_command_operands(const CpCommand* command) {
  static const char* const operands[] = {"", " SCORE", " SCORE AUDIO"};
  return operands[command->n_operands];
}
