#include "remote/web/status.h"

#include "base/midi.h"
#include "remote/shown_place.h"

#include <jansson.h>
#include <math.h>

static const double LEVEL_PERIOD_S = 0.1;
static const double QUIETEST_DB = -99;
static const double SILENCE_DB = -85;         // A live microphone in a still room is louder
static const double IDLE_KEYS_S = 3;          // After which the follower listens to it again
static const double COUNT_SHOWN_BEATS = 1.25; // So that it lasts until the next
static const double DB_PER_VELOCITY = 0.4;

static void put(json_t* object, const char* key, json_t* value) {
  json_object_set_new(object, key, value ? value : json_null());
}

static json_t* rounded(double value, double steps) {
  return json_real(round(value * steps) / steps);
}

static void put_columns(const CpStandStatus* self, json_t* all) {
  const CpEstimate* const estimate = &self->estimate;
  const CpScore* const score = self->handler->repertoire->scores[estimate->piece];
  const CpPlace place = cp_shown_place(score, estimate->quarter);
  put(all, "seconds", rounded((double)estimate->frame / self->sample_rate, 1e4));
  put(all, "quarter", rounded(estimate->quarter, 1e4));
  put(all, "bar", json_integer(place.bar));
  put(all, "beat", json_real(floor(place.beat * 1e3 + 1e-6) / 1e3));
  put(all, "bpm", rounded(estimate->bpm, 1e2));
  put(all, "confidence", rounded(estimate->confidence, 1e3));
  put(all, "state", json_string(cp_state_name(estimate->state)));
  put(all, "clock", self->phase.started ? rounded(self->phase.quarter, 1e4) : NULL);
  put(all, "piece", json_string(cp_piece_name(self->handler, estimate->piece)));
}

static void put_hearing(const CpStandStatus* self, double now_s, json_t* all) {
  const CpRepertoire* const repertoire = self->handler->repertoire;
  put(all, "piece_index", json_integer((json_int_t)self->estimate.piece));
  put(all, "is_leading", json_boolean(cp_is_leading(repertoire, &self->estimate, &self->phase)));
  put(all, "count", self->count ? json_integer(self->count) : NULL);
  put(all, "level_db", rounded(QUIETEST_DB + self->peak_db, 1));
  put(all, "silent_s", rounded(now_s - self->heard_s, 10));
  put(all, "is_midi", json_boolean(self->has_only_midi || self->has_played_midi));
  put(all, "semitones", json_integer(self->findings.semitones));
  put(all, "cents", rounded(self->findings.cents, 1));
}

/// The number of each part that is followed, or the name of a hand; NULL for all of them.
static json_t* list_followed(const CpRepertoire* repertoire, size_t piece) {
  const CpScore* const score = repertoire->scores[piece];
  const CpScore* const written = cp_written_score(repertoire, piece);
  json_t* const list = repertoire->followed ? json_array() : NULL;
  for (size_t i = 0; list && i < score->n_parts; ++i) {
    if (repertoire->followed[piece][i]) {
      const bool is_whole = i < written->n_parts && !written->parts[i].is_drums;
      json_array_append_new(list, is_whole ? json_integer((json_int_t)i + 1)
                                           : json_string(score->parts[i].name));
    }
  }
  return list;
}

static void put_settings(const CpStandStatus* self, json_t* all) {
  CpEngineStatus now = {.size = sizeof now};
  (void)cp_engine_status(self->handler->engine, &now, NULL);
  const bool has_loop = now.loop_to_quarter > now.loop_from_quarter;
  put(all, "is_held", json_boolean(now.is_held));
  put(all, "tempo_percent", rounded(100 * now.tempo_scale, 1));
  put(all, "volume_db", now.has_sound ? rounded(now.volume_db, 10) : NULL);
  put(all, "loop", has_loop ? json_pack("[ff]", now.loop_from_quarter, now.loop_to_quarter) : NULL);
  put(all, "follow", list_followed(self->handler->repertoire, self->estimate.piece));
  put(all, "n_reports", json_integer(self->n_reports));
}

static char* describe(const CpStandStatus* self, double now_s) {
  json_t* const all = json_object();
  put_columns(self, all);
  put_hearing(self, now_s, all);
  put_settings(self, all);
  char* const text = json_dumps(all, JSON_COMPACT | JSON_REAL_PRECISION(10));
  json_decref(all);
  return text;
}

/// A key's velocity stands for its level.
static void hear_midi(CpStandStatus* self, const CpCommand* command, double now_s) {
  self->played_s = command->kind == CP_COMMAND_PLAY ? now_s : self->played_s;
  if (command->kind == CP_COMMAND_PLAY && cp_midi_starts_note(command->midi)) {
    self->has_played_midi = true;
    self->heard_s = now_s;
    self->peak_db =
        fmax(self->peak_db, DB_PER_VELOCITY * (command->midi[2] - CP_MIDI_KEYS) - QUIETEST_DB);
  }
}

/// A count may lead to the player's entry or be broken off, so no event marks its end.
static bool is_count_over(const CpStandStatus* self, double now_s) {
  const CpScore* const score = self->handler->repertoire->scores[self->estimate.piece];
  const double beat_s =
      60 / self->phase.bpm * 4 / cp_score_bar_at(score, self->phase.quarter)->beat_type;
  return self->phase.rolling || !(now_s < self->counted_s + COUNT_SHOWN_BEATS * beat_s);
}

char* cp_stand_status_poll(CpStandStatus* status, double now_s) {
  const CpEstimate before = status->estimate;
  const CpEstimate* const estimate = &status->estimate;
  bool has_moved = false;
  for (const CpEvent* hop; (hop = cp_subscription_next(status->hops));) {
    if (hop->kind == CP_EVENT_JOURNAL) {
      hear_midi(status, &hop->command, now_s);
      continue;
    }
    if (hop->kind == CP_EVENT_CLOCK) {
      if (hop->clock.kind == CP_CLOCK_COUNT) {
        status->count = hop->clock.beat;
        status->counted_s = now_s;
        has_moved = true;
      }
      continue;
    }
    status->estimate = hop->estimate;
    status->phase = hop->phase;
    status->findings = hop->findings;
    status->has_played_midi &=
        now_s < status->played_s + IDLE_KEYS_S || estimate->level_db <= SILENCE_DB;
    if (!status->has_played_midi && estimate->level_db > QUIETEST_DB) {
      status->peak_db = fmax(status->peak_db, estimate->level_db - QUIETEST_DB);
      status->heard_s = estimate->level_db > SILENCE_DB ? now_s : status->heard_s;
    }
    has_moved |= hop->phase.rolling || estimate->quarter != before.quarter ||
                 estimate->state != before.state || estimate->piece != before.piece;
  }
  if (status->count && is_count_over(status, now_s)) {
    status->count = 0;
  }
  if (!has_moved && now_s < status->told_s + LEVEL_PERIOD_S) {
    return NULL;
  }
  char* const text = describe(status, now_s);
  status->told_s = now_s;
  status->peak_db = 0;
  return text;
}
