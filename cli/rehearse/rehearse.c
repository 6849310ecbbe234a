// `collaparte rehearse`: works out what a musician leaves unsaid, and then runs `live`.
#include "base/error.h"
#include "cli/commands.h"
#include "cli/history/history.h"
#include "cli/live/live.h"
#include "cli/live/status_line.h"
#include "cli/options/advice.h"
#include "cli/rehearse/latency.h"
#include "cli/rehearse/server.h"
#include "cli/rehearse/solo_part.h"
#include "cli/scores/sound.h"
#include "io/scores/repertoire.h"

typedef struct {
  CpOptions options;
  CpRepertoire repertoire;

  // What the options point into.
  CpHardware hardware;
  char part[24];
} Rehearsal;

static CpStatus choose_part(Rehearsal* self, CpError* error) {
  CpOptions* const options = &self->options;
  CpRepertoire* const repertoire = &self->repertoire;
  const CpStatus status = cp_repertoire_load(options->score_paths, options->n_scores,
                                             cp_already_said, repertoire, error);
  if (status == CP_ERR_FORMAT) {
    cp_advise_on_scores(options, options->score_paths, options->n_scores, error);
  }
  if (status != CP_OK) {
    return status;
  }
  const CpScore* const score = repertoire->scores[0];
  if (repertoire->count > 1 || score->remas) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "rehearse takes one MusicXML or MIDI score; `live` takes a folder or others");
  }
  if (options->follow.count == 0) {
    const size_t part = cp_solo_part_guess(score);
    const char* const name = score->parts[part].name;
    snprintf(self->part, sizeof self->part, "%zu", part + 1);
    options->follow = (CpTextList){{self->part}, 1};
    cp_status_line_say(
        "you play part %s%s%s%s", self->part, *name ? ", " : "", name,
        score->n_parts > 1 ? "; --follow picks another, and `collaparte score` lists them" : "");
  }
  return cp_repertoire_follow(repertoire, options->follow.items, options->follow.count, error);
}

static void add_ports(CpTextList* list, const CpPortNames* ports) {
  for (size_t i = 0; i < ports->count; ++i) {
    list->items[list->count++] = ports->names[i];
  }
}

static CpStatus choose_ports(Rehearsal* self, CpError* error) {
  CpOptions* const options = &self->options;
  const CpHardware* const hardware = &self->hardware;
  if (!options->audio_path && options->connect.count == 0) {
    add_ports(&options->connect, &hardware->microphone);
    add_ports(&options->connect, &hardware->keyboards);
    if (options->connect.count == 0) {
      return CP_FAIL(error, CP_ERR_IO,
                     "there is no microphone or MIDI keyboard; plug one in, or name a port with "
                     "--connect");
    }
    cp_status_line_say("listening to %s%s", options->connect.items[0],
                       options->connect.count > 1 ? ", and to any MIDI keyboard" : "");
  }
  if (options->sound_to.count == 0 &&
      (options->accompany_to.count == 0 || cp_sound_is_asked_for(options))) {
    add_ports(&options->sound_to, &hardware->speakers);
    if (options->sound_to.count == 0) {
      return CP_FAIL(error, CP_ERR_IO,
                     "there are no speakers; plug some in, or name a port with --sound-to");
    }
  }
  return CP_OK;
}

static CpStatus rehearse(Rehearsal* self, CpError* error) {
  CpOptions* const options = &self->options;
  CpError no_server;
  const CpStatus serving = cp_server_find_hardware(&self->hardware, &no_server);
  CpStatus status = choose_part(self, error);
  if (status == CP_OK && serving != CP_OK) {
    return CP_FAIL(error, serving, "%s", no_server.message);
  }
  status = status ? status : choose_ports(self, error);
  if (status != CP_OK) {
    return status;
  }
  const bool knows_offset = options->offset_ms != 0 || cp_option_is_given(options, "offset");
  if (!knows_offset && options->connect.count && options->sound_to.count) {
    cp_latency_find(options);
  }
  options->learns = options->rehearsals_path || !cp_option_is_given(options, "rehearsals");
  cp_repertoire_clear(&self->repertoire);
  if (!options->web && !cp_option_is_given(options, "web")) {
    options->web = "0"; // Any free port of this machine alone
  }
  options->gives_note = options->reports_runs = true;
  options->count_in_bars += !options->count_in_bars && !cp_option_is_given(options, "count-in");
  options->lead_in_bars += !options->lead_in_bars && !cp_option_is_given(options, "lead-in");
  return cp_live_command(options, error);
}

static CpStatus look_back(Rehearsal* self, CpError* error) {
  const CpOptions* const options = &self->options;
  if (options->forgets && options->rehearsals_path) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "--forget deletes no file of yours; remove that of --rehearsals yourself");
  }
  CpStatus status = choose_part(self, error);
  CpDataPath history;
  status = status ? status : cp_history_find(&self->repertoire, &history, error);
  const char* const path = options->rehearsals_path ? options->rehearsals_path : history.text;
  if (status == CP_OK && options->shows_history) {
    status = cp_history_show(path, &self->repertoire, error);
  }
  return status == CP_OK && options->forgets ? cp_history_forget(path, error) : status;
}

CpStatus cp_rehearse_command(const CpOptions* options, CpError* error) {
  Rehearsal self = {.options = *options};
  const CpStatus status =
      options->shows_history || options->forgets ? look_back(&self, error) : rehearse(&self, error);
  cp_repertoire_clear(&self.repertoire);
  return status;
}
