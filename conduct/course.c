#include "conduct/course.h"

#include "conduct/conductor_state.h"

// What falls together with the note that it joins on is still played up to this late.
static const double FRESH_NOTE_S = 0.3;
// Notes that are this close in the score, as a file's ragged chord is, go together.
static const double TOGETHER_QUARTERS = 0.02;
// A note that ends this close before a wait is held through it.
static const double LEGATO_QUARTERS = 0.11;
// How long after the soloist's expected note it plays on without having heard that.
static const double UNHEARD_S = 0.08;
static const double SAME_PACE = 1e-6;
// How long a chord waits for a soloist who is silent, and for one who still sounds.
static const double SILENT_PATIENCE_S = 2.5;
static const double SOUNDING_PATIENCE_S = 10;
// And how long it follows them with no estimate at all, as when the follower has stalled.
static const double DEAF_PATIENCE_S = 0.5;
// Before an entry it is much shorter, since their first note is hard to hear through a chord.
static const double ENTRY_PATIENCE_S = 0.25;

void cp_conductor_give_course(CpConductor* conductor, const CpScore* const* performed) {
  conductor->performed = performed;
  conductor->player.performed = performed[conductor->piece];
}

static double line_s(const CpCourse* course, double quarter) {
  return cp_forecast_seconds(&course->line, cp_score_seconds(course->score, quarter));
}

double cp_course_span_s(const CpCourse* course, double from_quarter, double to_quarter) {
  return line_s(course, to_quarter) - line_s(course, from_quarter);
}

bool cp_course_has_let_go(const CpCourse* course, double quarter) {
  return isfinite(course->release_s) && quarter > course->still_quarter + TOGETHER_QUARTERS &&
         quarter < course->held_quarter - TOGETHER_QUARTERS;
}

double cp_course_seconds(const CpCourse* course, double quarter, bool is_stroke) {
  const double on_line_s = line_s(course, quarter);
  if (cp_course_has_let_go(course, quarter)) {
    return fmin(on_line_s, course->release_s);
  }
  if (!is_stroke && quarter > course->still_quarter &&
      quarter < course->held_quarter + TOGETHER_QUARTERS) {
    return fmin(quarter < course->held_quarter - LEGATO_QUARTERS ? on_line_s : INFINITY,
                course->release_s);
  }
  if (quarter < course->quarter + TOGETHER_QUARTERS && isfinite(course->played_s)) {
    return fmin(on_line_s, course->played_s);
  }
  const bool is_held = !is_stroke && isinf(course->strike_s);
  if (quarter < course->next_quarter - (is_held ? LEGATO_QUARTERS : TOGETHER_QUARTERS)) {
    return on_line_s;
  }
  const double due_s = course->strike_s + cp_course_span_s(course, course->next_quarter, quarter);
  return quarter < course->next_quarter + TOGETHER_QUARTERS || due_s < course->overdue_s ? due_s
                                                                                         : INFINITY;
}

/// Keeps to the interlude's line, and waits at the soloist's entry.
static void lead(const CpConductor* self, CpCourse* course) {
  course->quarter = course->join_quarter = self->interlude.from_quarter;
  course->line = self->interlude.line;
  course->line.stretch *= self->interlude.length;
  course->played_s = -INFINITY;
  course->next_quarter = self->interlude.entry_quarter;
}

/// Whether the page frees their next note from the pulse, as by a fermata, a caesura or a rit.
static bool is_left_to_soloist(const CpConductor* self) {
  const CpEstimate* const estimate = &self->player.estimate;
  return self->held_chord.end_quarter > 0 ||
         fabs(cp_soloist_page_pace(&self->player, estimate->next_quarter - TOGETHER_QUARTERS) -
              cp_soloist_page_pace(&self->player, estimate->onset_quarter - TOGETHER_QUARTERS)) >
             SAME_PACE;
}

/// Spreads the notes evenly from the soloist's latest to their next.
static void follow(const CpConductor* self, CpCourse* course) {
  const CpSoloist* const player = &self->player;
  course->quarter = course->join_quarter = player->estimate.onset_quarter;
  course->played_s = player->note.real_s - self->lead_s;
  course->line = cp_soloist_line(player);
  const double expected_s = course->line.next.real_s;
  course->line.next.real_s -= self->lead_s;
  if (now_s(self) - player->note.real_s > FRESH_NOTE_S) {
    course->join_quarter = player->estimate.quarter;
  }
  if (!cp_soloist_is_on_last_note(player)) {
    course->next_quarter = player->estimate.next_quarter;
    if (!is_left_to_soloist(self) && !(self->is_unproven && self->has_proofs)) {
      course->strike_s = course->line.next.real_s + cp_soloist_margin_s(player, self->lead_s);
    }
    course->attack_s = cp_attacks_next_s(&self->attacks);
    course->overdue_s = expected_s + UNHEARD_S;
  }
}

static void wait_with_soloist(const CpConductor* self, CpCourse* course) {
  const double release_s = cp_loudness_release_s(&self->loudness);
  const CpHeldChord* const held = &self->held_chord;
  double until_quarter = course->next_quarter;
  if (held->end_quarter > 0) {
    course->still_quarter = held->still_quarter;
    course->held_quarter = held->end_quarter;
    course->release_s = release_s;
    until_quarter = isinf(release_s) ? held->end_quarter : until_quarter;
  }
  if (isfinite(until_quarter)) {
    const double due_s = line_s(course, until_quarter);
    const double silent_s =
        fmin(self->loudness.n_notes > 0 ? release_s : 0, self->loudness.heard_s);
    course->give_up_s =
        fmin(fmax(due_s, silent_s) + SILENT_PATIENCE_S, due_s + SOUNDING_PATIENCE_S);
    if (self->interlude.on && !self->interlude.is_fermata &&
        until_quarter == course->next_quarter) {
      course->give_up_s = due_s + ENTRY_PATIENCE_S;
    }
  }
  if (isfinite(course->played_s)) {
    course->give_up_s = fmin(course->give_up_s, self->news_s + DEAF_PATIENCE_S);
  }
}

CpCourse cp_conductor_course(const CpConductor* conductor) {
  const CpConductor* const self = conductor;
  CpCourse course = {.is_on = self->is_under_way && !self->held && !self->finished,
                     .run = self->run,
                     .piece = self->piece,
                     .score = self->score,
                     .sample_rate = self->sample_rate,
                     .lead_s = self->lead_s,
                     .next_quarter = INFINITY,
                     .strike_s = INFINITY,
                     .attack_s = INFINITY,
                     .still_quarter = INFINITY,
                     .give_up_s = INFINITY,
                     .gain = cp_loudness_gain(&self->loudness),
                     .has_key = self->believed.size > 0,
                     .semitones = self->believed.semitones,
                     .is_provisional = self->believed.is_provisional};
  if (course.is_on) {
    (self->interlude.on || self->interlude.has_ended_piece ? lead : follow)(self, &course);
    wait_with_soloist(self, &course);
  }
  return course;
}
