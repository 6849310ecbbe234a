#include "engine/backing_aim.h"

#include <math.h>

// A little more than the stretcher's delay. What is due within it has to be begun now.
static const double HORIZON_S = 0.08;
static const double FINEST_QUARTERS = 1e-4;
static const double RING_QUARTERS = 32; // How far past the last note a recording may go on

/// The last place that is due by a time, from where the course has come to.
static double place_at(const CpCourse* course, double seconds) {
  double due = course->quarter;
  double not_due = course->score->end_quarter + RING_QUARTERS;
  while (not_due - due > FINEST_QUARTERS) {
    const double middle = (due + not_due) / 2;
    *(cp_course_seconds(course, middle, true) <= seconds ? &due : &not_due) = middle;
  }
  return due;
}

CpBackingAim cp_backing_aim(const CpCourse* course, uint64_t frame, double end_quarter) {
  const double now_s = (double)frame / course->sample_rate;
  const double then_s = now_s + HORIZON_S;
  if (!course->is_on || course->piece > 0 || now_s > course->give_up_s ||
      cp_course_seconds(course, course->quarter, true) > then_s) {
    return (CpBackingAim){0};
  }
  const double then = place_at(course, then_s);
  const double bpm = cp_score_bpm(course->score, then) / course->line.stretch;
  CpBackingAim aim = {true, then - HORIZON_S * bpm / 60, bpm, end_quarter};
  if (course->strike_s > then_s) {
    aim.wait_quarter = fmin(course->next_quarter, end_quarter);
    aim.quarter = place_at(course, now_s);
  }
  // The middle of a held chord is where the recording surely still sounds.
  if (now_s < course->release_s) {
    aim.wait_quarter = fmin((course->still_quarter + course->held_quarter) / 2, aim.wait_quarter);
  }
  return aim;
}
