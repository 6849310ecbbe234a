#include "remote/commands.h"

#include "base/error.h"
#include "remote/practice.h"

#include <stdlib.h>
#include <string.h>

CpStatus cp_verb_find(const char* name, CpVerb* verb, CpError* error) {
  static const char* const names[CP_N_VERBS] = {"goto",   "mark",   "load",   "loop",    "tempo",
                                                "volume", "follow", "guide",  "lead-in", "restart",
                                                "start",  "hold",   "resume", "note"};
  for (*verb = 0; *verb < CP_N_VERBS; ++*verb) {
    if (strcmp(name, names[*verb]) == 0) {
      return CP_OK;
    }
  }
  return CP_FAIL(
      error, CP_ERR_ARGUMENT,
      "'%.100s' is no OSC command; they are /collaparte/ and then goto, mark, "
      "load, loop, tempo, volume, follow, guide, lead-in, restart, start, hold, resume or note",
      name);
}

const char* cp_piece_name(const CpCommandHandler* self, size_t piece) {
  return self->repertoire->names ? self->repertoire->names[piece] : self->only_name;
}

/// Whether `text` is a name, in any case, with or without its extension.
static bool is_name(const char* text, const char* name) {
  const size_t length = strlen(text);
  return strncasecmp(text, name, length) == 0 &&
         (!name[length] || name + length == strrchr(name, '.'));
}

/// Only the scores that were named at start-up can be found, so no sender can have a file read.
static CpStatus find_piece(const CpCommandHandler* self, const char* text, size_t* piece,
                           CpError* error) {
  const size_t count = self->repertoire->count;
  for (int is_exact = 1; is_exact >= 0; --is_exact) {
    for (*piece = 0; *piece < count; ++*piece) {
      const char* const name = cp_piece_name(self, *piece);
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
    cp_explain_more(error, "%s%zu %s", i ? ", " : "", i + 1, cp_piece_name(self, i));
  }
  return CP_ERR_ARGUMENT;
}

static CpStatus make_command(const CpCommandHandler* self, const CpEngineStatus* now, CpVerb verb,
                             const char* value, CpCommand* command, CpError* error) {
  const CpScore* const score = self->repertoire->scores[now->piece];
  *command = (CpCommand){CP_COMMAND_LOCATE, .piece = now->piece};
  switch (verb) {
  case CP_VERB_GOTO:
    if (*value) {
      return cp_score_find_place(score, value, &command->quarter, error);
    }
    command->piece = now->located_piece;
    command->quarter = now->located_quarter;
    break;
  case CP_VERB_MARK:
    return cp_score_find_marker(score, value, &command->quarter, error);
  case CP_VERB_LOAD:
    return find_piece(self, value, &command->piece, error);
  case CP_VERB_START:
    *command = (CpCommand){CP_COMMAND_START, .count_in_bars = self->count_in_bars};
    break;
  case CP_VERB_NOTE:
    command->kind = CP_COMMAND_NOTE;
    break;
  case CP_VERB_HOLD:
  case CP_VERB_RESUME:
    command->kind = verb == CP_VERB_HOLD ? CP_COMMAND_HOLD : CP_COMMAND_RESUME;
    break;
  default:
    break;
  }
  return CP_OK;
}

static void describe(const CpCommandHandler* self, const CpCommand* command, bool is_held,
                     CpError* answer) {
  static const char* const deeds[] = {[CP_COMMAND_START] = "starting",
                                      [CP_COMMAND_HOLD] = "holding",
                                      [CP_COMMAND_RESUME] = "resuming",
                                      [CP_COMMAND_NOTE] = "giving the starting note"};
  if (command->kind != CP_COMMAND_LOCATE) {
    cp_explain(answer, "%s", deeds[command->kind]);
    return;
  }
  char* const* const names = self->repertoire->names;
  cp_explain(answer, "waiting at bar %d%s%s%s",
             cp_score_place(self->repertoire->scores[command->piece], command->quarter).bar,
             names ? " of " : "", names ? names[command->piece] : "",
             is_held ? ", still held" : "");
}

CpStatus cp_give_command(const CpCommandHandler* handler, const CpCommand* command,
                         CpError* error) {
  return cp_engine_command(handler->engine, command)
             ? CP_OK
             : CP_FAIL(error, CP_ERR_LIMIT, "commands are coming too fast, so one was dropped");
}

CpStatus cp_handle_command(const CpCommandHandler* handler, CpVerb verb, const char* value,
                           CpError* answer) {
  CpEngineStatus now = {.size = sizeof now};
  CpCommand command;
  (void)cp_engine_status(handler->engine, &now, NULL);
  if (verb >= CP_VERB_LOOP && verb <= CP_VERB_LEAD_IN) {
    return cp_handle_practice(handler, &now, verb, value, answer);
  }
  CpStatus status = make_command(handler, &now, verb, value, &command, answer);
  if (status == CP_OK && verb == CP_VERB_START && handler->gives_note) {
    status = cp_give_command(handler, &(CpCommand){.kind = CP_COMMAND_NOTE}, answer);
  }
  status = status ? status : cp_give_command(handler, &command, answer);
  if (status == CP_OK) {
    describe(handler, &command, now.is_held, answer);
  }
  return status;
}
