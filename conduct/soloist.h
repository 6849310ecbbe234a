// What the conductor knows of the player, and when it expects their next note.
// All of it is real-time safe.
#ifndef COLLAPARTE_CONDUCT_SOLOIST_H
#define COLLAPARTE_CONDUCT_SOLOIST_H

#include "collaparte/follower.h"
#include "conduct/expectation.h"
#include "conduct/pulse.h"

enum {
  CP_HABITS = 509, ///< A prime, since it is the size of a hash table
  CP_RECENT_WAITS = 48,
};

/// The `sounding` of the findings above which a note is surely the player's.
static const double CP_CLEARLY_SOUNDING = 0.6;

/// Set the first three fields, and leave the rest zero.
typedef struct {
  const CpScore* score;
  const CpScore* performed; ///< With the tempos that the page's directions ask for; may be `score`
  const CpRehearsals* rehearsals; ///< May be NULL
  CpEstimate estimate;            ///< The latest
  double heard_s;                 ///< The time of that estimate
  CpMoment note;                  ///< The latest onset
  double dated_s;                 ///< When its time last moved
  bool settling;                  ///< Its time may yet change, so the pulse does not have it
  CpPulse pulse;
  double stretch;       ///< Real seconds a written second, as the follower has it; 0 at first
  double usual_stretch; ///< The same over the last few seconds

  // The wait that ended with the latest note, if it was the expected one.
  CpWait wait;
  CpMoment before; ///< Its start
  double news_s;   ///< When its end was first heard
  CpExpectation expectation;
  CpMoment recent[CP_RECENT_WAITS]; ///< The latest waits as performed and as played, in a ring
  size_t n_waits;

  // The next note. Lateness is a share of the wait for it.
  double next_written_s;
  CpLearnt learnt;
  double lingering;     ///< How late the score makes it likely to be
  size_t place, rhythm; ///< Its entries in the tables

  double place_habits[CP_HABITS], rhythm_habits[CP_HABITS]; ///< How late such notes have been
  double place_holds[CP_HABITS]; ///< 1 where one was held up in the last bar, and fading from there
} CpSoloist;

/// A straight line through the next note.
typedef struct {
  CpMoment next;
  double stretch;
  double overdue_s;       ///< For how long the next note should have been heard, or 0
  double easing_s;        ///< For how long a free player's next note has been near or past
  bool even;              ///< The player has kept time, as far as is known
  bool steady;            ///< The line is the player's pulse, and will hardly move
  double since_written_s; ///< Where that pulse began
} CpForecast;

/// Takes an estimate that follows the player, made at `seconds`.
void cp_soloist_hear(CpSoloist* player, const CpEstimate* estimate, double seconds);

/// The player must have been heard.
CpForecast cp_soloist_forecast(const CpSoloist* player);

/// The line from their latest note to the next. They must have been heard.
CpForecast cp_soloist_line(const CpSoloist* player);

/// See cp_expect_margin_s(). They must have been heard.
double cp_soloist_margin_s(const CpSoloist* player, double lead_s);

/// How much their next note is in doubt, as the length of an ordinary wait that is as much so. It
/// is 0 where it is better not to wait for that note, with such a lead. They must have been heard.
double cp_soloist_suspense_s(const CpSoloist* player, double lead_s);

/// The tempo that the page's directions ask for at a place, over the written one.
double cp_soloist_page_pace(const CpSoloist* player, double quarter);

/// The tempo to play on at without them, in real seconds a second of `performed`. It is not moved
/// by a ritardando, and is 1 at first.
double cp_soloist_going_stretch(const CpSoloist* player);

static inline bool cp_soloist_is_on_last_note(const CpSoloist* player) {
  return player->estimate.next_quarter >= player->score->end_quarter;
}

/// When the player is expected at a place.
static inline double cp_forecast_seconds(const CpForecast* forecast, double written_s) {
  return forecast->next.real_s + (written_s - forecast->next.written_s) * forecast->stretch;
}

#endif
