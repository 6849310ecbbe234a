// The course: when an accompanist who plays note by note is to reach each place, as far as the
// conductor knows. Unlike the clock it is not smooth, and changes with each estimate.
// All of it is real-time safe.
#ifndef COLLAPARTE_CONDUCT_COURSE_H
#define COLLAPARTE_CONDUCT_COURSE_H

#include "collaparte/conductor.h"
#include "conduct/soloist.h"

/// Times are those of sending, and INFINITY where something has to be heard first.
typedef struct {
  bool is_on;   ///< Otherwise nothing may sound, and the rest means nothing
  unsigned run; ///< Changes when a command or another piece has broken the music off
  size_t piece;
  const CpScore* score;
  double sample_rate;
  double lead_s;

  double quarter;      ///< The latest note that was heard, or where an interlude began
  double played_s;     ///< When that note was due to be sent; -INFINITY in an interlude
  double join_quarter; ///< Where to set off, if that is needed
  CpForecast line;     ///< What the notes keep to, up to the soloist's next

  double next_quarter; ///< The soloist's next note
  double strike_s;     ///< When to play what goes with it
  double attack_s;     ///< When the level jumped as if it had begun, or INFINITY
  double overdue_s;    ///< From then on it is known to be late, so nothing after it is played

  double still_quarter, held_quarter; ///< What ends between these is held with the soloist,
  double release_s;                   ///< until they let go
  double give_up_s;                   ///< When to end a chord that has waited in vain

  double gain;  ///< For velocities
  bool has_key; ///< The soloist's, which is `semitones` above the score
  int semitones;
  bool is_provisional; ///< Their start, and so their key
} CpCourse;

/// Makes the conductor give CP_CLOCK_NEWS whenever its course may have changed. `performed` are its
/// pieces with the tempos at which to play alone, and must outlive its use, as must the array.
void cp_conductor_give_course(CpConductor* conductor, const CpScore* const* performed);

CpCourse cp_conductor_course(const CpConductor* conductor);

/// When to send a message at a place: a note-on if it `is_stroke`, or else any other.
double cp_course_seconds(const CpCourse* course, double quarter, bool is_stroke);

/// Whether a place lies within a chord that the soloist has let go of, so that a trill there ends.
bool cp_course_has_let_go(const CpCourse* course, double quarter);

/// How long the music from one place to another lasts.
double cp_course_span_s(const CpCourse* course, double from_quarter, double to_quarter);

#endif
