#include "cli/live/director.h"

#include "base/error.h"
#include "cli/scores/following.h"

#include <stdlib.h>
#include <string.h>

CpStatus cp_verb_find(const char* name, CpVerb* verb, CpError* error) {
  static const char* const names[CP_N_VERBS] = {"goto",  "mark", "load",  "restart",
                                                "start", "hold", "resume"};
  for (*verb = 0; *verb < CP_N_VERBS; ++*verb) {
    if (strcmp(name, names[*verb]) == 0) {
      return CP_OK;
    }
  }
  return CP_FAIL(error, CP_ERR_ARGUMENT,
                 "'%.100s' is no OSC command; they are /collaparte/ and then goto, mark, "
                 "load, restart, start, hold or resume",
                 name);
}

void cp_director_watch(CpDirector* director, const CpProgress* progress) {
  if (progress->n_located == director->n_located) {
    director->piece = progress->estimate.piece;
  }
}

static const char* name_of(const CpDirector* self, size_t piece) {
  return self->repertoire->names ? self->repertoire->names[piece]
                                 : basename(self->options->score_paths[0]);
}

/// Whether `text` is a name, in any case, with or without its extension.
static bool is_name(const char* text, const char* name) {
  const size_t length = strlen(text);
  return strncasecmp(text, name, length) == 0 &&
         (!name[length] || name + length == strrchr(name, '.'));
}

/// Only the scores that were named at start-up can be found, so no sender can have a file read.
static CpStatus find_piece(const CpDirector* self, const char* text, size_t* piece,
                           CpError* error) {
  const size_t count = self->repertoire->count;
  for (int is_exact = 1; is_exact >= 0; --is_exact) {
    for (*piece = 0; *piece < count; ++*piece) {
      const char* const name = name_of(self, *piece);
      if (is_exact ? strcmp(text, name) == 0
                   : is_name(text, name) || is_name(text, basename(name))) {
        return CP_OK;
      }
    }
  }
  char* end = NULL;
  *piece = strtoul(text, &end, 10) - 1;
  if (!*end && *piece < count) {
    return CP_OK;
  }
  cp_explain(error, "there is no score '%.100s'; the scores are: ", text);
  for (size_t i = 0; i < count; ++i) {
    cp_explain_more(error, "%s%zu %s", i ? ", " : "", i + 1, name_of(self, i));
  }
  return CP_ERR_ARGUMENT;
}

/// The place where the follower was last told to wait.
static CpIncident last_place(const CpDirector* self) {
  return self->n_located ? self->located
                         : (CpIncident){CP_INCIDENT_LOCATE, .quarter = self->from_quarter};
}

/// --tempo speaks of the first score where it is begun, and holds in proportion elsewhere in it.
static double starting_bpm(const CpDirector* self) {
  const CpScore* const score = self->repertoire->scores[0];
  return self->piece > 0 ? 0
                         : self->options->bpm * cp_score_bpm(score, last_place(self).quarter) /
                               cp_score_bpm(score, self->from_quarter);
}

static CpStatus make_order(const CpDirector* self, CpVerb verb, const char* value,
                           CpIncident* order, CpError* error) {
  const CpScore* const score = self->repertoire->scores[self->piece];
  *order = (CpIncident){CP_INCIDENT_LOCATE, .piece = self->piece};
  switch (verb) {
  case CP_VERB_GOTO:
    if (*value) {
      return cp_following_find_place(score, value, &order->quarter, error);
    }
    *order = last_place(self);
    break;
  case CP_VERB_MARK:
    return cp_score_find_marker(score, value, &order->quarter, error);
  case CP_VERB_LOAD:
    return find_piece(self, value, &order->piece, error);
  case CP_VERB_START:
    *order = (CpIncident){CP_INCIDENT_START, .count_in_bars = self->options->count_in_bars,
                          .bpm = starting_bpm(self)};
    break;
  case CP_VERB_HOLD:
  case CP_VERB_RESUME:
    order->kind = verb == CP_VERB_HOLD ? CP_INCIDENT_HOLD : CP_INCIDENT_RESUME;
    break;
  default:
    break;
  }
  return CP_OK;
}

static void note_place(CpDirector* self, const CpIncident* order, CpError* answer) {
  self->located = *order;
  self->n_located += 1;
  self->piece = order->piece;
  char* const* const names = self->repertoire->names;
  cp_explain(answer, "waiting at bar %d%s%s%s",
             cp_score_place(self->repertoire->scores[order->piece], order->quarter).bar,
             names ? " of " : "", names ? names[order->piece] : "",
             self->is_held ? ", still held" : "");
}

CpStatus cp_director_obey(CpDirector* director, CpVerb verb, const char* value, CpError* answer) {
  CpIncident order;
  const CpStatus status = make_order(director, verb, value, &order, answer);
  if (status != CP_OK) {
    return status;
  }
  if (!cp_stage_order(director->stage, &order)) {
    return CP_FAIL(answer, CP_ERR_LIMIT, "commands are coming too fast, so one was dropped");
  }
  if (order.kind == CP_INCIDENT_LOCATE) {
    note_place(director, &order, answer);
  } else {
    const char* const deed = verb == CP_VERB_START ? "starting" : "resuming";
    director->is_held = verb == CP_VERB_HOLD;
    cp_explain(answer, "%s", director->is_held ? "holding" : deed);
  }
  return CP_OK;
}

void cp_director_begin(CpDirector* director) {
  if (director->options->from) {
    (void)cp_director_obey(director, CP_VERB_GOTO, "", NULL);
  }
  if (director->options->count_in_bars > 0) {
    (void)cp_director_obey(director, CP_VERB_START, "", NULL);
  }
}
