#include "remote/web/status.h"

#include "remote/shown_place.h"

#include <jansson.h>
#include <math.h>

static const double LEVEL_PERIOD_S = 0.1;
static const double QUIETEST_DB = -99;
static const double SILENCE_DB = -85; // A live microphone in a still room is louder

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
  put(all, "level_db", rounded(QUIETEST_DB + self->peak_db, 1));
  put(all, "silent_s", rounded(now_s - self->heard_s, 10));
  put(all, "semitones", json_integer(self->findings.semitones));
  put(all, "cents", rounded(self->findings.cents, 1));
}

static void put_settings(const CpStandStatus* self, json_t* all) {
  CpEngineStatus now = {.size = sizeof now};
  (void)cp_engine_status(self->handler->engine, &now, NULL);
  const bool has_loop = now.loop_to_quarter > now.loop_from_quarter;
  put(all, "is_held", json_boolean(now.is_held));
  put(all, "tempo_percent", rounded(100 * now.tempo_scale, 1));
  put(all, "volume_db", now.has_sound ? rounded(now.volume_db, 10) : NULL);
  put(all, "loop", has_loop ? json_pack("[ff]", now.loop_from_quarter, now.loop_to_quarter) : NULL);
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

char* cp_stand_status_poll(CpStandStatus* status, double now_s) {
  const CpEstimate before = status->estimate;
  const CpEstimate* const estimate = &status->estimate;
  bool has_moved = false;
  for (const CpEvent* hop; (hop = cp_subscription_next(status->hops));) {
    status->estimate = hop->estimate;
    status->phase = hop->phase;
    status->findings = hop->findings;
    status->peak_db = fmax(status->peak_db, estimate->level_db - QUIETEST_DB);
    if (estimate->level_db > SILENCE_DB || estimate->state == CP_FOLLOWING) {
      status->heard_s = now_s; // A MIDI keyboard has no level
    }
    has_moved |= hop->phase.rolling || estimate->quarter != before.quarter ||
                 estimate->state != before.state || estimate->piece != before.piece;
  }
  if (!has_moved && now_s < status->told_s + LEVEL_PERIOD_S) {
    return NULL;
  }
  char* const text = describe(status, now_s);
  status->told_s = now_s;
  status->peak_db = 0;
  return text;
}
