#include "cli/status_line.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"
// A line that wrapped in a narrow window could not be redrawn.
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

static const double QUIETEST_DB = -99;

CpStatusLine cp_status_line_start(const CpRepertoire* repertoire, int sample_rate) {
  return (CpStatusLine){
      .repertoire = repertoire, .sample_rate = sample_rate, .on_terminal = isatty(STDERR_FILENO)};
}

static double dropped_s(const CpStatusLine* line, const CpStageReport* report) {
  return (double)report->progress.lost_frames / line->sample_rate;
}

/// The score's very end would read as the start of a bar that it does not have.
static CpPlace place_of(const CpStatusLine* line, const CpEstimate* estimate) {
  const CpScore* const score = line->repertoire->scores[estimate->piece];
  return cp_score_place(score, fmin(estimate->quarter, score->end_quarter - 1e-3));
}

/// Empty with a single score, and until the player starts.
static const char* piece_of(const CpStatusLine* line, const CpEstimate* estimate) {
  char* const* const names = line->repertoire->names;
  return names && estimate->state != CP_WAITING ? names[estimate->piece] : "";
}

void cp_status_line_show(CpStatusLine* line, const CpStageReport* report) {
  const CpEstimate* const estimate = &report->progress.estimate;
  const CpPlace place = place_of(line, estimate);
  const bool is_news = !line->shown || estimate->state != line->state ||
                       estimate->piece != line->piece || place.bar != line->bar;
  if (estimate->frame == 0 || !(is_news || line->on_terminal)) {
    return;
  }
  line->shown = true;
  line->state = estimate->state;
  line->piece = estimate->piece;
  line->bar = place.bar;

  char position[64] = "";
  if (estimate->state != CP_WAITING) {
    (void)snprintf(position, sizeof position, "bar %3d  beat %d  %3.0f bpm  %3.0f%% sure",
                   place.bar, (int)place.beat, estimate->bpm, 100 * estimate->confidence);
  }
  char level[32] = "no input";
  if (report->has_input) {
    (void)snprintf(level, sizeof level, "in %3.0f dB", fmax(report->progress.peak_db, QUIETEST_DB));
  }
  const char* const piece = piece_of(line, estimate);
  fprintf(stderr, "%s%-9s  %-35s  %-9s  dropped %.2f s%s%s%s",
          line->on_terminal ? CLEAR_LINE WRAP_OFF : "", cp_state_name(estimate->state), position,
          level, dropped_s(line, report), *piece ? "  " : "", piece,
          line->on_terminal ? WRAP_ON : "\n");
}

void cp_status_line_finish(const CpStatusLine* line, const CpStageReport* report) {
  const CpEstimate* const estimate = &report->progress.estimate;
  char outcome[64] = "the player did not start";
  if (estimate->state == CP_FINISHED) {
    (void)snprintf(outcome, sizeof outcome, "followed to the end");
  } else if (estimate->state != CP_WAITING) {
    (void)snprintf(outcome, sizeof outcome, "followed to bar %d", place_of(line, estimate).bar);
  }
  const char* const piece = piece_of(line, estimate);
  fprintf(stderr, "%scollaparte: %s%s%s in %.1f s; ticks %ju, xruns %u, dropped %.2f s\n",
          line->on_terminal ? CLEAR_LINE : "", outcome, *piece ? " of " : "", piece,
          (double)estimate->frame / line->sample_rate, (uintmax_t)report->n_ticks, report->n_xruns,
          dropped_s(line, report));
}
