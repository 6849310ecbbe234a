#include "remote/practice.h"

#include "base/error.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

/// A number in a range, and then at most a space and `unit`.
static bool parse_amount(const char* text, const char* unit, double min, double max,
                         double* amount) {
  char* end = NULL;
  *amount = strtod(text, &end);
  return end != text && strcasecmp(end + (*end == ' '), unit) == 0 && *amount >= min &&
         *amount <= max;
}

bool cp_parse_tempo(const char* text, double* bpm, double* percent) {
  *bpm = *percent = 0;
  return strchr(text, '%')
             ? parse_amount(text, "%", CP_MIN_TEMPO_PERCENT, CP_MAX_TEMPO_PERCENT, percent)
             : parse_amount(text, "", CP_MIN_TEMPO_BPM, CP_MAX_TEMPO_BPM, bpm);
}

/// Where the next pass through a bar ends, from a place on. A split bar ends with its last piece.
static double end_of_bar(const CpScore* score, int number, double from_quarter) {
  const CpBar* const end = score->bars + score->n_bars;
  const CpBar* bar = cp_score_bar_at(score, from_quarter);
  while (bar < end && bar->number != number) {
    ++bar;
  }
  if (bar == end) {
    return from_quarter;
  }
  do {
    ++bar;
  } while (bar < end && bar->number == number && bar->missing_quarters > 0);
  return bar < end ? bar->quarter : score->end_quarter;
}

static CpStatus find_edge(const CpScore* score, const char* text, double* quarter, CpError* error) {
  return *text == 'q' && parse_amount(text + 1, "", 0, CP_MAX_QUARTERS, quarter)
             ? CP_OK
             : cp_score_find_place(score, text, quarter, error);
}

static CpStatus find_span(const CpScore* score, const char* from, const char* to, CpLoop* loop,
                          CpError* error) {
  CpStatus status = find_edge(score, from, &loop->from_quarter, error);
  status = status ? status : find_edge(score, to, &loop->to_quarter, error);
  double bar = 0;
  if (status == CP_OK && parse_amount(to, "", 0, INT32_MAX, &bar) && bar == floor(bar)) {
    loop->to_quarter = end_of_bar(score, (int)bar, loop->from_quarter);
  }
  if (status == CP_OK && fmin(loop->to_quarter, score->end_quarter) <= loop->from_quarter) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "a loop goes from a place to a later one, such as 5-8");
  }
  return status;
}

CpStatus cp_find_loop(const CpScore* score, const char* text, CpLoop* loop, CpError* error) {
  static const char* const dashes[] = {" - ", " \u2013 ", "-", "\u2013"};
  CpStatus status = find_span(score, text, text, loop, error);
  // A mark may have a dash of its own, so each is tried.
  for (const char* at = text; status != CP_OK && *at && at - text <= CP_MAX_TEXT_BYTES; ++at) {
    for (size_t i = 0; i < sizeof dashes / sizeof *dashes; ++i) {
      if (strncmp(at, dashes[i], strlen(dashes[i])) == 0) {
        char from[CP_MAX_TEXT_BYTES + 1];
        snprintf(from, sizeof from, "%.*s", (int)(at - text), text);
        at += strlen(dashes[i]) - 1;
        status = find_span(score, from, at + 1, loop, error);
        break;
      }
    }
  }
  return status;
}

static bool is_off(const char* value) {
  return strcasecmp(value, "off") == 0 || strcmp(value, "0") == 0;
}

static CpStatus set_loop(const CpCommandHandler* self, const CpEngineStatus* now, const char* value,
                         CpError* answer) {
  const CpScore* const score = self->repertoire->scores[now->piece];
  CpCommand command = {CP_COMMAND_LOOP, .loop.count_in_bars = self->count_in_bars};
  if (!*value || strcasecmp(value, "off") == 0) {
    cp_engine_command(self->engine, &command);
    cp_explain(answer, "no loop");
    return CP_OK;
  }
  const CpLoop* const loop = &command.loop;
  CpStatus status = cp_find_loop(score, value, &command.loop, answer);
  status = status ? status
                  : cp_give_command(self,
                                    &(CpCommand){CP_COMMAND_LOCATE, .piece = now->piece,
                                                 .quarter = loop->from_quarter},
                                    answer);
  if (status != CP_OK) {
    return status;
  }
  cp_engine_command(self->engine, &command);
  if (!now->is_held && (self->repertoire->followed || self->count_in_bars > 0)) {
    (void)cp_handle_command(self, CP_VERB_START, "", answer);
  }
  const int first = cp_score_place(score, loop->from_quarter).bar;
  const int last =
      cp_score_bar_at(score, fmin(loop->to_quarter, score->end_quarter) - 1e-3)->number;
  cp_explain(answer, first == last ? "looping bar %d" : "looping bars %d to %d", first, last);
  return CP_OK;
}

static CpStatus read_tempo(const CpScore* score, const CpEngineStatus* now, const char* value,
                           CpCommand* command, CpError* answer) {
  double bpm = 0;
  double percent = 0;
  if (!cp_parse_tempo(value, &bpm, &percent)) {
    return CP_FAIL(answer, CP_ERR_ARGUMENT,
                   "a tempo is from %d%% to %d%%, or from %d to %d quarters a minute",
                   CP_MIN_TEMPO_PERCENT, CP_MAX_TEMPO_PERCENT, CP_MIN_TEMPO_BPM, CP_MAX_TEMPO_BPM);
  }
  const double written_bpm = cp_score_bpm(score, now->located_quarter);
  *command = (CpCommand){CP_COMMAND_TEMPO, .tempo_scale = percent / 100 + bpm / written_bpm};
  cp_explain(answer, "tempo %.0f%%, %.0f quarters a minute, until you lead",
             100 * command->tempo_scale, command->tempo_scale * written_bpm);
  return CP_OK;
}

static CpStatus read_volume(const CpEngineStatus* now, const char* value, CpCommand* command,
                            CpError* answer) {
  static const double STEP_DB = 3;
  if (!now->has_sound) {
    return CP_FAIL(answer, CP_ERR_ARGUMENT, "the built-in sound is off, so it has no volume");
  }
  const int steps = (strcasecmp(value, "up") == 0) - (strcasecmp(value, "down") == 0);
  double db = fmin(fmax(now->volume_db + steps * STEP_DB, CP_MIN_VOLUME_DB), CP_MAX_VOLUME_DB);
  if (!steps && !parse_amount(value, "", CP_MIN_VOLUME_DB, CP_MAX_VOLUME_DB, &db) &&
      !parse_amount(value, "dB", CP_MIN_VOLUME_DB, CP_MAX_VOLUME_DB, &db)) {
    return CP_FAIL(answer, CP_ERR_ARGUMENT, "a volume is up, down, or from %d to %d dB",
                   CP_MIN_VOLUME_DB, CP_MAX_VOLUME_DB);
  }
  *command = (CpCommand){CP_COMMAND_VOLUME, .volume_db = db};
  cp_explain(answer, "volume %g dB", db);
  return CP_OK;
}

static CpStatus read_guide(const CpEngineStatus* now, const char* value, CpCommand* command,
                           CpError* answer) {
  if (*value && !is_off(value) && strcasecmp(value, "on") != 0 && strcmp(value, "1") != 0) {
    return CP_FAIL(answer, CP_ERR_ARGUMENT, "the guide is on or off");
  }
  *command = (CpCommand){CP_COMMAND_GUIDE, .has_guide = *value ? !is_off(value) : !now->has_guide};
  cp_explain(answer, "your part is %s", command->has_guide ? "played too" : "left to you");
  return CP_OK;
}

static CpStatus read_lead_in(const char* value, CpCommand* command, CpError* answer) {
  double bars = 0;
  if (!is_off(value) &&
      (!parse_amount(value, "", 0, CP_MAX_LEAD_IN_BARS, &bars) || bars != floor(bars))) {
    return CP_FAIL(answer, CP_ERR_ARGUMENT, "a lead-in is from 0 to %d bars", CP_MAX_LEAD_IN_BARS);
  }
  *command = (CpCommand){CP_COMMAND_LEAD_IN, .lead_in_bars = (int)bars};
  cp_explain(answer, "a start has a lead-in of %.0f bar%s", bars, bars == 1 ? "" : "s");
  return CP_OK;
}

/// Tries it on a repertoire of its own, so that a wrong name breaks nothing off.
static CpStatus check_part(const CpRepertoire* repertoire, const char* name, CpError* error) {
  CpRepertoire trial = {(const CpScore**)calloc(repertoire->count, sizeof(CpScore*)),
                        repertoire->names, .count = repertoire->count};
  if (!trial.scores) {
    return CP_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; i < trial.count; ++i) {
    trial.scores[i] = cp_written_score(repertoire, i);
  }
  const CpStatus status = cp_repertoire_follow(&trial, &name, 1, error);
  cp_repertoire_unfollow(&trial);
  free((void*)trial.scores);
  return status;
}

static CpStatus ask_for_part(const CpCommandHandler* self, const CpEngineStatus* now,
                             const char* name, CpError* answer) {
  if (!self->wanted_part || now->gpu_fault) {
    return CP_FAIL(answer, CP_ERR_ARGUMENT, "%s; quit, and start again with --follow",
                   now->gpu_fault ? "the GPU has failed" : "the backing is for this part alone");
  }
  const CpStatus status = check_part(self->repertoire, name, answer);
  char* const copy = status ? NULL : strdup(name);
  if (!copy) {
    return status ? status : CP_OUT_OF_MEMORY(answer);
  }
  free(atomic_exchange(self->wanted_part, copy));
  cp_explain(answer, "you now play part %.100s", name);
  return CP_OK;
}

CpStatus cp_handle_practice(const CpCommandHandler* handler, const CpEngineStatus* now, CpVerb verb,
                            const char* value, CpError* answer) {
  if (verb == CP_VERB_LOOP) {
    return set_loop(handler, now, value, answer);
  }
  if (verb >= CP_VERB_FOLLOW && !handler->repertoire->followed) {
    return CP_FAIL(answer, CP_ERR_ARGUMENT, "that needs an accompaniment, which --follow gives");
  }
  if (verb == CP_VERB_FOLLOW) {
    return ask_for_part(handler, now, value, answer);
  }
  const CpScore* const score = handler->repertoire->scores[now->piece];
  CpCommand command;
  const CpStatus status = verb == CP_VERB_TEMPO    ? read_tempo(score, now, value, &command, answer)
                          : verb == CP_VERB_VOLUME ? read_volume(now, value, &command, answer)
                          : verb == CP_VERB_GUIDE  ? read_guide(now, value, &command, answer)
                                                   : read_lead_in(value, &command, answer);
  return status ? status : cp_give_command(handler, &command, answer);
}
