// What the command line asks for.
#ifndef COLLAPARTE_CLI_OPTIONS_OPTIONS_H
#define COLLAPARTE_CLI_OPTIONS_OPTIONS_H

#include "cli/options/table.h"
#include "collaparte/device.h"
#include "io/engine_setup.h"
#include "offline/exports/exports.h"

#include <stdbool.h>
#include <stddef.h>

enum {
  CP_MAX_REPEATS = 64,
};

/// The values of an option that may be given several times.
typedef struct {
  const char* items[CP_MAX_REPEATS];
  size_t count;
} CpTextList;

/// At most one of the two is not 0.
typedef struct {
  double bpm;
  double percent; ///< Of the written tempo
} CpTempoHint;

/// For each entry of `cp_option_table`, whether the command line has spoken for it.
typedef struct {
  bool options[CP_MAX_OPTIONS];
} CpGiven;

/// The options of all commands, with their ranges checked. Text lasts as long as `argv`.
typedef struct {
  const char* const* operands;
  size_t n_operands;

  const char* const* score_paths; ///< Files and folders; at least one, unless there is a list
  size_t n_scores;
  const char* audio_path; ///< replay's AUDIO or live's --input; otherwise NULL

  CpDevice device;
  int channel;      ///< From 1; 0 mixes all channels
  int transpose;    ///< Semitones
  double tuning_hz; ///< 0 if not given
  CpTempoHint tempo;
  const char* from;  ///< A bar or mark; NULL if not given
  CpTextList follow; ///< The player's parts, by name or number; all if there is none
  double smoothness; ///< 0 to 1
  CpTextList osc;    ///< HOST:PORT, not yet parsed
  int osc_style;     ///< A CpOscStyle
  int method;        ///< A CpMethod; negative if not given
  double beta;       ///< NAN if not given

  const char* cues_path;       ///< NULL if not given
  const char* rehearsals_path; ///< NULL if not given
  const char* config_path;     ///< NULL if not given

  bool notes;    ///< score: list the notes
  bool realtime; ///< replay: at the recording's pace
  bool aligns;   ///< Set by `align`, which is a replay with hindsight

  const char* journal_path; ///< replay: NULL if not given

  const char* exports[CP_EXPORT_KINDS]; ///< replay and align: more files to write, or NULL

  const char* list_path; ///< replay and align: the pairs to follow, or NULL
  const char* out_path;  ///< The folder for their results
  int memory_mib;        ///< Their budget

  const char* start_with; ///< A key or pedal, not yet parsed; NULL if not given
  const char* hold_with;
  int count_in_bars; ///< 0 if not given
  int lead_in_bars;
  const char* loop; ///< FROM-TO, not yet parsed; NULL if not given
  bool guide;

  const char* soundfont_path; ///< NULL if not given
  const char* backing_path;   ///< NULL if not given
  double volume_db;
  CpTextList sound_to; ///< live: audio ports that get the built-in sound, left and right in turn

  const char* client_name; ///< live: never NULL
  CpTextList connect;      ///< live: audio ports to listen to
  CpTextList clock_to;     ///< live: MIDI ports that get the clock
  double offset_ms;        ///< How much earlier the clock is sent; may be negative
  CpTextList accompany_to; ///< live: MIDI ports that get the other parts
  CpTextList cues_to;      ///< live: MIDI ports that get the cues
  const char* control;     ///< live: [ADDRESS:]PORT, not yet parsed; NULL if not given
  const char* web;         ///< The same
  const char* record_path; ///< live: a folder; NULL if not given
  int timebase_bpm;        ///< live: 0 if its tempo counts quarters, 1 if the meter's beats
  bool link;               ///< live: join Ableton Link
  bool idle_ticks;         ///< live: the clock ticks while stopped too
  bool timebase;           ///< live: be JACK's timebase master

  bool measures;      ///< rehearse: find the latency anew
  bool shows_history; ///< rehearse
  bool forgets;       ///< rehearse
  bool gives_note;    ///< Set by `rehearse`: each start is led by the player's first note
  bool reports_runs;  ///< Set by `rehearse`: the stand gets a report on each
  bool learns;        ///< Set by `rehearse`: the run is added to `rehearsals_path`

  const char* shape; ///< Array tools: not yet parsed; NULL if not given

  CpGiven given;
  bool help; ///< If set, the rest may be incomplete
} CpOptions;

typedef struct CpSubcommand CpSubcommand;

/// Parses the arguments of `command`, whose name is `argv[0]`. Options and operands may mix;
/// the operands are gathered at the front of `argv`.
CpStatus cp_options_parse(const CpSubcommand* command, int argc, char** argv, CpOptions* options,
                          CpError* error);

/// Whether the command line has --NAME or --no-NAME.
bool cp_option_is_given(const CpOptions* options, const char* name);

#endif
