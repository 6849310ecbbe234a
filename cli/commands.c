#include "cli/commands.h"

#include "cli/live/live.h"

#include <stdint.h>
#include <string.h>

#define ABOUT_SCORE                                                                                \
  "SCORE is MusicXML, a MIDI file or a ReMAS parameter file. Give a folder or\n"                   \
  "several scores, and the follower works out which is being played.\n"

static const CpSubcommand rehearse = {
    .name = "rehearse",
    .bit = CP_FOR_LIVE | CP_FOR_REHEARSE,
    .operands = " SCORE",
    .max_operands = 1,
    .summary = "Play or sing your part, and hear the others follow you",
    .details = "This is `live` with a musician's defaults. It picks your part, takes the default\n"
               "microphone or a MIDI keyboard and the speakers, gives the starting note, counts\n"
               "in, and remembers your timing. It needs PipeWire or JACK. Press ? for the keys.\n"
               "--no-count-in, --no-lead-in, --no-rehearsals and --no-web each drop a default.\n",
    .examples = "  collaparte rehearse song.mxl\n"
                "  collaparte rehearse quartet.mxl --follow viola --from B --tempo 80%\n"
                "  collaparte rehearse song.mxl --loop 5-8 --guide --volume -6\n"
                "  collaparte rehearse aria.mxl --backing orchestra.flac --record takes/\n",
    .run = cp_rehearse_command,
};

static const CpSubcommand live = {
    .name = "live",
    .bit = CP_FOR_LIVE,
    .operands = " SCORE",
    .max_operands = SIZE_MAX,
    .summary = "Follow a player in a JACK graph, and send MIDI clock and OSC",
    .details = "Listens on the JACK port collaparte:in and sends MIDI clock from\n"
               "collaparte:clock. Ctrl-C sends Stop and exits.\n"
               "In a terminal, keys hold, restart and go to a bar; ? lists them.\n\n" ABOUT_SCORE,
    .examples = "  collaparte live sonata.mid --connect system:capture_1 --clock-to synth:in\n"
                "  collaparte live sonata.mid --from 33 --osc localhost:57120\n"
                "  collaparte live aria.mxl --follow flute --accompany-to synth:in --count-in\n"
                "  collaparte live sonata.mxl --timebase --control 9001 --record takes/\n"
                "  collaparte live sonata.mid --input rehearsal.flac\n"
                "  collaparte live set-list/ --connect system:capture_1 --osc localhost:57120\n"
                "  collaparte live sonata.mid --osc localhost:5282 --osc-style musescore\n",
    .run = cp_live_command,
};

static const CpSubcommand replay = {
    .name = "replay",
    .bit = CP_FOR_REPLAY,
    .operands = " SCORE AUDIO",
    .max_operands = SIZE_MAX,
    .summary = "Follow a recording, and print what a live run would have known",
    .details = "Prints CSV, a row for each hop of AUDIO (WAV, FLAC, Ogg, MP3, AIFF and more):\n"
               "seconds,quarter,bar,beat,bpm,confidence,state,clock\n\n" ABOUT_SCORE
               "A parameter file names its own AUDIO, and --list takes the place of both.\n",
    .examples = "  collaparte replay sonata.mid concert.flac > positions.csv\n"
                "  collaparte replay aria.mid take.wav --channel 2 --tuning 415\n"
                "  collaparte replay sonata.mid concert.flac --realtime --osc localhost:9000\n"
                "  collaparte replay scores/ concert.flac\n"
                "  collaparte replay --list pairs.csv --out positions/\n"
                "  collaparte replay params.dat --beta 1\n",
    .run = cp_replay_command,
};

static const CpSubcommand align = {
    .name = "align",
    .bit = CP_FOR_ALIGN,
    .operands = " SCORE AUDIO",
    .max_operands = SIZE_MAX,
    .summary = "Align a recording with its score, in the light of all of it",
    .details = "Prints the CSV of `replay`, but each row also knows what came after it.\n"
               "Pauses, jumps and sounds before and after the piece need no options.\n"
               "SCORE may be a folder or several scores. The work is done on the CPU.\n",
    .examples = "  collaparte align sonata.mid concert.flac > positions.csv\n"
                "  collaparte align sonata.mid take.wav --bars bars.txt --picture take.png\n"
                "  collaparte align sonata.mid take.wav --midi played.mid --clicks check.wav\n"
                "  collaparte align --list pairs.csv --out positions/\n",
    .run = cp_align_command,
};

static const CpSubcommand learn = {
    .name = "learn",
    .bit = CP_FOR_LEARN,
    .operands = " SCORE TAKE...",
    .max_operands = SIZE_MAX,
    .summary = "Learn a player's timing from recordings, to accompany them better",
    .details = "Adds the holds, breaths and rubato of each TAKE to the file of --rehearsals,\n"
               "for `live` and `replay` to expect. Stops and restarts are left out.\n",
    .examples = "  collaparte learn aria.mxl monday.flac --follow flute --rehearsals aria.txt\n"
                "  collaparte learn aria.mxl takes/*.wav --follow flute --rehearsals aria.txt\n",
    .run = cp_learn_command,
};

static const CpSubcommand score = {
    .name = "score",
    .bit = CP_FOR_SCORE,
    .operands = " SCORE",
    .max_operands = 1,
    .summary = "Summarise a score, or list its notes",
    .details = "SCORE is MusicXML, a MIDI file or a ReMAS parameter file. The summary shows\n"
               "the parts for --follow, the marks, and the bars in their order of playing.\n",
    .examples = "  collaparte score sonata.mid\n"
                "  collaparte score sonata.mid --notes > notes.csv\n",
    .run = cp_score_command,
};

static const CpSubcommand devices = {
    .name = "devices",
    .bit = CP_FOR_DEVICES,
    .operands = "",
    .summary = "List the devices that can run the follower",
    .details = "Each line starts with a name that --device takes.\n",
    .examples = "  collaparte devices\n",
    .run = cp_devices_command,
};

const CpSubcommand* const cp_commands[] = {
    &rehearse,
    &live,
    &replay,
    &align,
    &learn,
    &score,
    &devices,
    &cp_spectrogram_command,
    &cp_stats_command,
    &cp_haar_command,
    &cp_clean_command,
    NULL,
};

const CpSubcommand* cp_command_find(const char* name) {
  const CpSubcommand* const* command = cp_commands;
  while (*command && strcmp((*command)->name, name) != 0) {
    ++command;
  }
  return *command;
}

void cp_command_options(const CpSubcommand* command, const CpOption* options[CP_MAX_OPTIONS]) {
  for (const CpOption* option = command->options; option && option->name; ++option) {
    *options++ = option;
  }
  for (const CpOption* option = cp_option_table; option->name; ++option) {
    if (option->commands & command->bit) {
      *options++ = option;
    }
  }
  *options = NULL;
}
