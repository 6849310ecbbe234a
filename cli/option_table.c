#include "cli/option_table.h"

#include "cli/commands.h"
#include "io/osc.h"

#include <limits.h>

#define FOLLOWERS (CP_FOR_LIVE | CP_FOR_REPLAY)
#define FIELD(kind, field) CP_FIELD(CpOptions, kind, field)

const CpOption cp_option_table[] = {
    {"connect", "PORT", CP_FOR_LIVE, FIELD(LIST, connect),
     .help = "Listen to this JACK audio port (repeatable)"},
    {"input", "FILE", CP_FOR_LIVE, FIELD(TEXT, audio_path),
     .help = "Play a recording in place of a microphone"},
    {"clock-to", "PORT", CP_FOR_LIVE, FIELD(LIST, clock_to),
     .help = "Send the clock to this JACK MIDI port (repeatable)"},
    {"offset", "MS", CP_FOR_LIVE, FIELD(NUMBER, offset_ms), -1000, 1000,
     "Send the clock this much earlier; later if negative"},
    {"name", "NAME", CP_FOR_LIVE, FIELD(TEXT, client_name),
     .help = "Name the JACK client (default: collaparte)"},
    {"realtime", NULL, CP_FOR_REPLAY, FIELD(FLAG, realtime),
     .help = "Go at the recording's own pace"},
    {"list", "FILE", CP_FOR_REPLAY, FIELD(TEXT, list_path),
     .help = "Follow the score and recording on each line of FILE"},
    {"out", "FOLDER", CP_FOR_REPLAY, FIELD(TEXT, out_path),
     .help = "Write the CSV files of --list there"},
    {"memory", "MIB", CP_FOR_REPLAY, FIELD(INTEGER, memory_mib), 1, 1 << 24,
     "The memory that --list may use at once (default: 2048)"},
    {"osc", "HOST:PORT", FOLLOWERS, FIELD(LIST, osc), .help = "Send OSC there (repeatable)"},
    {"osc-style", "STYLE", FOLLOWERS, FIELD(CHOICE, osc_style),
     .help = "collaparte or musescore (default: collaparte)",
     .choices = {[CP_OSC_COLLAPARTE] = "collaparte", [CP_OSC_MUSESCORE] = "musescore"}},
    {"channel", "N", FOLLOWERS | CP_FOR_AUDIO_ARRAYS, FIELD(INTEGER, channel), 1, 1024,
     "Hear only this channel of the recording (default: all)"},
    {"from", "BAR", FOLLOWERS, FIELD(INTEGER, from_bar), 0, 1000000,
     "Expect the player to start at this bar"},
    {"tempo", "BPM", FOLLOWERS, FIELD(NUMBER, bpm), 10, 1000,
     "Expect this many quarters a minute (default: as written)"},
    {"tuning", "HZ", FOLLOWERS, FIELD(NUMBER, tuning_hz), 300, 600,
     "Expect this pitch for A, within 50 cents (default: 440)"},
    {"transpose", "N", FOLLOWERS, FIELD(INTEGER, transpose), -48, 48,
     "The player sounds N semitones above the score"},
    {"smoothness", "X", FOLLOWERS, FIELD(NUMBER, smoothness), 0, 1,
     "From 0, a tight clock, to 1, a calm one (default: 0.5)"},
    {"method", "METHOD", FOLLOWERS, FIELD(CHOICE, method),
     .help = "lattice or remas (default: lattice, for MIDI files)",
     .choices = {[CP_METHOD_LATTICE] = "lattice", [CP_METHOD_REMAS] = "remas"}},
    {"beta", "X", FOLLOWERS, FIELD(NUMBER, beta), -2, 100,
     "The divergence of the remas method (default: 1.5)"},
    {"shape", "SHAPE", CP_FOR_ARRAYS, FIELD(TEXT, shape),
     .help = "Of raw float32: N, ROWSxCOLUMNS and so on (default: square)"},
    {"device", "DEVICE", FOLLOWERS | CP_FOR_ARRAYS, FIELD(DEVICE, device),
     .help = "auto, cpu, gpu or gpu:N (default: auto)"},
    {"notes", NULL, CP_FOR_SCORE, FIELD(FLAG, notes),
     .help = "Print CSV: quarter,duration,pitch,part,bar"},
    {"help", NULL, UINT_MAX, FIELD(FLAG, help), .help = "Show this help"},
    {0},
};

_Static_assert(sizeof cp_option_table / sizeof *cp_option_table <= CP_MAX_OPTIONS,
               "raise CP_MAX_OPTIONS");
