#include "cli/live/status_line.h"

#include "cli/live/keys_terminal.h"
#include "cli/scores/findings.h"
#include "cli/terminal/message.h"
#include "remote/shown_place.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

// A line that wrapped in a narrow window could not be redrawn.
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

static const double QUIETEST_DB = -99;

static bool on_terminal(void) {
  return cp_terminal_is_ours(STDERR_FILENO);
}

static double dropped_s(const CpStatusLine* line, const CpReport* report) {
  return (double)report->engine.n_lost_frames / line->sample_rate;
}

static CpPlace place_of(const CpStatusLine* line, size_t piece, double quarter) {
  return cp_shown_place(line->repertoire->scores[piece], quarter);
}

/// Empty with a single score, and until the player starts or a piece is chosen.
static const char* piece_of(const CpStatusLine* line, const CpReport* report) {
  char* const* const names = line->repertoire->names;
  const bool is_known = report->estimate.state != CP_WAITING || report->is_located;
  return names && is_known ? names[report->estimate.piece] : "";
}

static const char* state_of(const CpReport* report, bool leads) {
  if (report->host.server != CP_SERVER_RUNS) {
    return report->host.server == CP_SERVER_FREEWHEELS ? "freewheel" : "no server";
  }
  return report->engine.is_held ? "held"
         : leads                ? "leading"
                                : cp_state_name(report->estimate.state);
}

static void print(const CpStatusLine* line, const CpReport* report, const char* position) {
  char level[32] = "no input";
  if (report->host.has_input) {
    (void)snprintf(level, sizeof level, "in %3.0f dB%s", fmax(report->peak_db, QUIETEST_DB),
                   report->host.has_midi_input ? " + MIDI" : "");
  } else if (report->host.has_midi_input) {
    (void)snprintf(level, sizeof level, "in MIDI");
  }
  const char* const piece = piece_of(line, report);
  const CpFindingsText found =
      cp_findings_text(&report->findings, line->repertoire->scores[report->estimate.piece]);
  const bool redraws = on_terminal();
  fprintf(stderr, "%s%-9s  %-35s  %-9s  dropped %.2f s%s%s%s%s%s",
          redraws ? CP_CLEAR_LINE WRAP_OFF : "", line->state, position, level,
          dropped_s(line, report), *found.text ? "  " : "", found.text, *piece ? "  " : "", piece,
          redraws ? WRAP_ON : "\n");
}

void cp_status_line_show(CpStatusLine* line, const CpReport* report) {
  const CpEstimate* const estimate = &report->estimate;
  const CpPhase* const phase = &report->phase;
  const bool leads = cp_is_leading(line->repertoire, estimate, phase);
  const char* const state = state_of(report, leads);
  const CpPlace place = place_of(line, estimate->piece, leads ? phase->quarter : estimate->quarter);
  const bool is_news =
      state != line->state || estimate->piece != line->piece || place.bar != line->bar;
  if (estimate->frame == 0 || !(is_news || on_terminal())) {
    return;
  }
  line->state = state;
  line->piece = estimate->piece;
  line->bar = place.bar;

  char position[64];
  const size_t used =
      (size_t)snprintf(position, sizeof position, "bar %3d  beat %d", place.bar, (int)place.beat);
  if (leads) {
    (void)snprintf(position + used, sizeof position - used, "  %3.0f bpm", phase->bpm);
  } else if (estimate->state != CP_WAITING) {
    (void)snprintf(position + used, sizeof position - used, "  %3.0f bpm  %3.0f%% sure",
                   estimate->bpm, 100 * estimate->confidence);
  }
  print(line, report, position);
}

void cp_status_line_ask(const char* prompt, const char* typed) {
  if (on_terminal()) {
    fprintf(stderr, CP_CLEAR_LINE WRAP_OFF "%s%s" WRAP_ON, prompt, typed);
  }
}

void cp_status_line_say(const char* format, ...) {
  CpError news;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(news.message, sizeof news.message, format, arguments);
  va_end(arguments);
  fputs(on_terminal() ? CP_CLEAR_LINE : "", stderr);
  cp_message(news.message);
}

void cp_status_line_finish(const CpStatusLine* line, const CpReport* report) {
  const CpEstimate* const estimate = &report->estimate;
  const int bar = place_of(line, estimate->piece, estimate->quarter).bar;
  char outcome[64] = "the player did not start";
  if (estimate->state == CP_FINISHED) {
    (void)snprintf(outcome, sizeof outcome, "followed to the end");
  } else if (estimate->state != CP_WAITING) {
    (void)snprintf(outcome, sizeof outcome, "followed to bar %d", bar);
  } else if (report->is_located) {
    (void)snprintf(outcome, sizeof outcome, "ended at bar %d", bar);
  }
  const char* const piece = piece_of(line, report);
  fprintf(stderr, "%scollaparte: %s%s%s in %.1f s; ticks %ju, xruns %u, dropped %.2f s\n",
          on_terminal() ? CP_CLEAR_LINE : "", outcome, *piece ? " of " : "", piece,
          (double)estimate->frame / line->sample_rate, (uintmax_t)report->engine.n_ticks,
          report->host.n_xruns, dropped_s(line, report));
}
