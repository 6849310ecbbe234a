// A run goes from a start to the end of the piece, or to the next start. A stop within it brings a
// report too, which a later one replaces if the player goes on.
#include "cli/live/run_reports.h"

#include "base/grow.h"
#include "cli/live/report_job.h"
#include "cli/live/status_line.h"
#include "io/audio/writer.h"
#include "io/midi_file.h"
#include "io/takes/rehearsals_file.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

enum {
  BACKLOG_S = 10,
  LEAD_IN_S = 2,       // What is kept from before a run, in which the follower was finding it
  LEAST_PLAYED_S = 3,  // Less is a false start
  RING_S = 1,          // After the end
  STOP_S = 4,          // Brings a report
  GIVE_UP_S = 30,      // Ends the run
  MAX_RUN_S = 20 * 60, // Its sound is in memory
  MIDI_TICKS_PER_S = 2 * CP_MIDI_TICKS,
};

struct CpRunReports {
  const CpOptions* options;
  const CpRepertoire* repertoire;
  int sample_rate;
  CpSubscription* events;
  CpReportJob job;

  float* samples; ///< Up to the latest hop
  size_t n_samples, room;
  CpMidiFile played; ///< From a MIDI instrument; its ticks count from the rehearsal's start
  uint64_t frame;

  bool is_running;
  CpEstimate first;
  double unreported_s; ///< For which the player was followed
  double idle_s;       ///< Since then
};

CpStatus cp_run_reports_new(const CpOptions* options, const CpRepertoire* repertoire,
                            CpEngine* engine, int sample_rate, CpRunReports** reports,
                            CpError* error) {
  CpRunReports* const self = *reports = calloc(1, sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  *self = (CpRunReports){options, repertoire, .sample_rate = sample_rate};
  const CpSubscriptionOptions events = {sizeof events, CP_EVENT_HOP | CP_EVENT_JOURNAL,
                                        .capacity = (size_t)2 * BACKLOG_S * CP_HOPS_PER_S,
                                        .audio_s = BACKLOG_S};
  return cp_engine_subscribe(engine, &events, &self->events, error);
}

void cp_run_reports_free(CpRunReports* reports) {
  if (reports) {
    cp_report_job_clear(&reports->job);
    free(reports->samples);
    free(reports->played.items);
    free(reports);
  }
}

static int64_t tick_at(const CpRunReports* self, uint64_t frame) {
  return (int64_t)(frame * MIDI_TICKS_PER_S / (uint64_t)self->sample_rate);
}

static int64_t first_tick(const CpRunReports* self) {
  return tick_at(self, self->frame - MIN(self->n_samples, self->frame));
}

static void keep_lead_in(CpRunReports* self) {
  const size_t n_kept = MIN(self->n_samples, (size_t)LEAD_IN_S * (size_t)self->sample_rate);
  memmove(self->samples, self->samples + self->n_samples - n_kept, n_kept * sizeof *self->samples);
  self->n_samples = n_kept;
  size_t count = 0;
  for (size_t i = 0; i < self->played.count; ++i) {
    self->played.items[count] = self->played.items[i];
    count += self->played.items[i].tick >= first_tick(self);
  }
  self->played.count = count;
}

static CpStatus write_notes(const CpRunReports* self, FILE* file, CpError* error) {
  CpMidiFile take = {0};
  for (size_t i = 0; i < self->played.count; ++i) {
    CpMidiItem item = self->played.items[i];
    item.tick = MAX(item.tick - first_tick(self), 0);
    cp_midi_file_add(&take, item);
  }
  const bool is_written = cp_midi_file_write(&take, file);
  free(take.items);
  return is_written ? CP_OK : CP_FAIL(error, CP_ERR_IO, "%s: %m", self->job.take);
}

static CpStatus write_sound(const CpRunReports* self, FILE* file, CpError* error) {
  CpAudioWriter writer = {self->job.take, self->sample_rate, .n_channels = 1};
  CpStatus status = cp_audio_writer_open(&writer, fileno(file), error);
  status = status ? status : cp_audio_writer_add(&writer, self->samples, self->n_samples, error);
  return cp_audio_writer_close(&writer, status, error);
}

static CpStatus write_take(CpRunReports* self, CpError* error) {
  bool has_notes = false;
  for (size_t i = 0; i < self->played.count; ++i) {
    has_notes |= cp_midi_starts_note(self->played.items[i].bytes);
  }
  char name[32];
  struct tm now;
  localtime_r(&(time_t){time(NULL)}, &now);
  (void)strftime(name, sizeof name, has_notes ? "%F %H.%M.%S.mid" : "%F %H.%M.%S.wav", &now);
  CpStatus status = cp_report_job_prepare(&self->job, name, error);
  FILE* const file = status ? NULL : fopen(self->job.take, "we");
  if (!file) {
    return status ? status : CP_FAIL(error, (CpStatus)CP_ERR_IO, "%s: %m", self->job.take);
  }
  status = (has_notes ? write_notes : write_sound)(self, file, error);
  return fclose(file) == 0 ? status : CP_FAIL(error, (CpStatus)CP_ERR_IO, "%s: %m", self->job.take);
}

/// The history's own file has this run in it already.
static CpStatus write_earlier_takes(const CpRunReports* self, char path[PATH_MAX], CpError* error) {
  CpRehearsals* const* const rehearsals = self->repertoire->rehearsals;
  if (!rehearsals || !rehearsals[self->first.piece]) {
    return CP_OK;
  }
  (void)snprintf(path, PATH_MAX, "%s/earlier.txt", self->job.folder);
  return cp_rehearsals_file_save(path, rehearsals[self->first.piece], error);
}

static void report(CpRunReports* self) {
  const size_t piece = self->first.piece;
  CpError error;
  char earlier[PATH_MAX] = "";
  if (write_take(self, &error) != CP_OK || write_earlier_takes(self, earlier, &error) != CP_OK ||
      cp_report_job_start(&self->job, self->options, self->repertoire->scores[piece],
                          fmax(self->first.onset_quarter, 0), *earlier ? earlier : NULL,
                          &error) != CP_OK) {
    cp_status_line_say("%s; this run has no report", error.message);
  }
  self->unreported_s = 0;
}

static void add_hop(CpRunReports* self, const CpEvent* hop) {
  if (!hop->samples || !CP_GROW(self->samples, self->room, self->n_samples + hop->n_samples)) {
    return;
  }
  memcpy(self->samples + self->n_samples, hop->samples, hop->n_samples * sizeof *hop->samples);
  self->n_samples += hop->n_samples;
  self->frame = hop->frame;

  const CpEstimate* const estimate = &hop->estimate;
  const bool plays = estimate->state == CP_FOLLOWING;
  if (plays && !self->is_running) {
    self->is_running = true;
    self->first = *estimate;
    self->unreported_s = 0;
  }
  const double hop_s = (double)hop->n_samples / self->sample_rate;
  const double length_s = (double)self->n_samples / self->sample_rate;
  self->unreported_s += plays ? hop_s : 0;
  self->idle_s = plays ? 0 : self->idle_s + hop_s;
  const bool ends = estimate->state == CP_WAITING || estimate->piece != self->first.piece ||
                    self->idle_s > (estimate->state == CP_FINISHED ? RING_S : GIVE_UP_S) ||
                    length_s > MAX_RUN_S;
  if (self->unreported_s > LEAST_PLAYED_S && (ends || self->idle_s > STOP_S)) {
    report(self);
  }
  if (self->is_running ? ends : length_s > 2 * LEAD_IN_S) {
    self->is_running = false;
    keep_lead_in(self);
  }
}

void cp_run_reports_poll(CpRunReports* reports, CpStand* stand) {
  for (const CpEvent* event = NULL; reports && (event = cp_subscription_next(reports->events));) {
    if (event->kind == CP_EVENT_HOP) {
      add_hop(reports, event);
    } else if (event->command.kind == CP_COMMAND_PLAY) {
      CpMidiItem item = {.tick = tick_at(reports, event->frame)};
      memcpy(item.bytes, event->command.midi, sizeof event->command.midi);
      cp_midi_file_add(&reports->played, item);
    }
  }
  int page = -1;
  if (reports && cp_report_job_poll(&reports->job, &page)) {
    if (page >= 0) {
      cp_stand_offer_report(stand, page);
    }
    cp_status_line_say(page >= 0
                           ? "the report on that run is on the music stand"
                           : "that run has no report; `align --report` on a recording says why");
  }
}
