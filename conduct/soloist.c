#include "conduct/soloist.h"

#include "conduct/clock.h"

#include <math.h>
#include <sys/param.h>

// The follower goes on correcting the time of an onset. It has settled once that has not moved
// this far in a hop for this long.
static const double MOVED_S = 0.008;
static const double SETTLE_S = 0.1;
// How long a note may take to be heard before it is overdue. Shorter waits better for a late note,
// but brakes for a soft one, which a steady player is spared.
static const double HEARING_S = 0.03;
static const double STEADY_HEARING_S = 0.08;
// A free player is more often far late than far early, so the clock eases from this long before.
static const double EASING_S = 0.06;

// The unevenness at which a player is taken to be half free. What follows applies only so far as
// they are, so a metronome gets none of it.
static const double HALF_FREE_S = 0.019;
// How much of a departure from the usual tempo is expected to pass, and how fast it becomes usual.
static const double RETURN = 0.3;
static const double USUAL_S = 6;
static const double LONGEST_HOP_S = 0.02; // A longer gap between estimates was not playing
// Players linger before a downbeat, and before a note that is longer than the wait for it.
// These are shares of that wait; the second is for each factor of e, up to MAX_LENGTH_RATIO.
static const double BEFORE_DOWNBEAT = 0.09;
static const double BEFORE_LONG_NOTE = 0.14;
static const double MAX_LENGTH_RATIO = 6;
// Each player also has habits: what they did at the same place in other bars, and in the same
// rhythm there. Faster uptake learns these sooner, and takes more accidents for habits.
static const double PLACE_UPTAKE = 0.11;
static const double RHYTHM_UPTAKE = 0.27;
static const double MAX_SURPRISE = 0.23;
static const double HABIT_GAIN = 1.25;
// Lingering grows with the wait, but less and less from about this length on.
static const double LONG_WAIT_S = 1.2;
// Phrases end at the same place in the bar. So where a note was once this late, the wait counts
// this many times over in later bars, though less after each in which it was not.
static const double HOLD_S = 0.5;
static const double HOLD_SUSPENSE = 3;
static const double HOLD_MEMORY = 0.8;

// The going tempo is that of this much music, in written seconds, but for its end, where a phrase
// slows. It is the one that this share of that music exceeds, since players linger more than rush.
static const double GOING_S = 15;
static const double CADENCE_S = 3;
static const double GOING_SHARE = 0.45;

enum {
  GRID = 12, // Steps to a beat or a quarter, which tell sixteenths from triplets
};

static size_t on_grid(double value) {
  return (size_t)lround(value * GRID);
}

/// Reads what the score says of the wait from one onset to the next.
static void look_ahead(CpSoloist* player, double onset, double next) {
  const CpScore* const score = player->score;
  const size_t after = cp_score_find_note(score, next + 0.5 / GRID);
  double longest = 0;
  for (size_t i = cp_score_find_note(score, next); i < after; ++i) {
    longest = fmax(longest, score->notes[i].duration_quarters);
  }
  const double following = after < score->n_notes ? score->notes[after].quarter - next : 0;
  const size_t place = on_grid(cp_score_place(score, next).beat - 1);
  const size_t mix = 37;
  player->place = place % CP_HABITS;
  player->rhythm = ((place * mix + on_grid(next - onset)) * mix + on_grid(following)) % CP_HABITS;
  player->lingering =
      (place == 0 && !score->remas ? BEFORE_DOWNBEAT : 0) +
      BEFORE_LONG_NOTE * log(cp_clock_clamp(longest / (next - onset), 1, MAX_LENGTH_RATIO));
  player->note.written_s = cp_score_seconds(score, onset);
  player->next_written_s = cp_score_seconds(score, next);
  player->learnt = cp_rehearsals_recall(player->rehearsals, onset);
}

static double habit(const CpSoloist* player) {
  return player->place_habits[player->place] + player->rhythm_habits[player->rhythm];
}

/// Learns from the next note's coming at `seconds`.
static void learn_habit(CpSoloist* player, double seconds) {
  const double due_s = (player->next_written_s - player->note.written_s) * player->stretch;
  const double late = (seconds - player->note.real_s) / due_s - 1;
  const double surprise = cp_clock_clamp(late, -MAX_SURPRISE, MAX_SURPRISE) - habit(player);
  player->place_habits[player->place] += PLACE_UPTAKE * surprise;
  player->rhythm_habits[player->rhythm] += RHYTHM_UPTAKE * surprise;
  double* const holds = &player->place_holds[player->place];
  *holds = late * due_s > HOLD_S ? 1 : HOLD_MEMORY * *holds;
}

static double overdue_s(const CpSoloist* player, double deadline_s) {
  return cp_soloist_is_on_last_note(player) ? 0 : fmax(player->heard_s - deadline_s, 0);
}

static CpForecast steady_forecast(const CpSoloist* player) {
  const double next_s = cp_pulse_seconds(&player->pulse, player->next_written_s);
  const double late_s = overdue_s(player, next_s + STEADY_HEARING_S);
  return (CpForecast){.next = {player->next_written_s, next_s},
                      .stretch = cp_pulse_stretch(&player->pulse),
                      .overdue_s = late_s,
                      .even = true,
                      .steady = late_s == 0,
                      .since_written_s = player->pulse.first_written_s};
}

static CpForecast free_forecast(const CpSoloist* player) {
  const double freedom = player->pulse.unevenness_s / (player->pulse.unevenness_s + HALF_FREE_S);
  const double stretch =
      player->stretch * pow(player->usual_stretch / player->stretch, freedom * RETURN);
  const double wait_s = (player->next_written_s - player->note.written_s) * stretch;
  const double lingering = freedom * (player->lingering + HABIT_GAIN * habit(player));
  const double due_s = player->note.real_s + wait_s;
  return (CpForecast){
      .next = {player->next_written_s, due_s + lingering * wait_s / (1 + wait_s / LONG_WAIT_S)},
      .stretch = stretch,
      .overdue_s = overdue_s(player, due_s + HEARING_S),
      .easing_s = freedom * overdue_s(player, due_s - EASING_S),
      .even = cp_pulse_is_even(&player->pulse)};
}

static CpForecast today_forecast(const CpSoloist* player) {
  return cp_pulse_holds(&player->pulse, player->note) ? steady_forecast(player)
                                                      : free_forecast(player);
}

static CpWait coming_wait(const CpSoloist* player, const CpForecast* today) {
  const double quarters = player->estimate.next_quarter - player->estimate.onset_quarter;
  return (CpWait){today->next.real_s - player->note.real_s, player->learnt.pace * quarters,
                  player->learnt.spread};
}

static void settle(CpSoloist* player) {
  if (player->settling) {
    cp_pulse_add(&player->pulse, player->note);
  }
  if (player->settling && player->wait.today_s > 0) {
    const double from = cp_score_quarter(player->score, player->before.written_s);
    const CpMoment played = {cp_score_seconds(player->performed, player->estimate.onset_quarter) -
                                 cp_score_seconds(player->performed, from),
                             player->note.real_s - player->before.real_s};
    player->recent[player->n_waits++ % CP_RECENT_WAITS] = played;
    cp_expectation_learn(&player->expectation, player->wait, played.real_s,
                         player->news_s - player->note.real_s);
  }
  player->settling = false;
}

static void begin_note(CpSoloist* player, const CpEstimate* estimate, double seconds) {
  if (estimate->onset_quarter > player->estimate.onset_quarter) { // Else the note is taken back
    settle(player);
  }
  if (estimate->onset_quarter > player->estimate.next_quarter) {
    cp_pulse_drop_lone_note(&player->pulse);
  }
  player->wait = (CpWait){0};
  if (player->stretch > 0 && estimate->onset_quarter == player->estimate.next_quarter) {
    const CpForecast today = today_forecast(player);
    player->wait = coming_wait(player, &today);
    player->before = player->note;
    player->news_s = seconds;
    learn_habit(player, seconds - estimate->onset_age_s);
  }
  look_ahead(player, estimate->onset_quarter, estimate->next_quarter);
  player->settling = true;
}

void cp_soloist_hear(CpSoloist* player, const CpEstimate* estimate, double seconds) {
  const bool is_first = player->stretch == 0;
  const double onset_s = seconds - estimate->onset_age_s;
  const bool is_new = is_first || estimate->onset_quarter != player->estimate.onset_quarter;
  if (is_new) {
    begin_note(player, estimate, seconds);
  }
  if (is_new || fabs(onset_s - player->note.real_s) > MOVED_S) {
    player->dated_s = seconds;
  }
  const double hop_s = fmin(seconds - player->heard_s, LONGEST_HOP_S);
  player->estimate = *estimate;
  player->heard_s = seconds;
  player->note.real_s = onset_s;
  player->stretch =
      cp_score_bpm(player->score, estimate->quarter) / cp_clock_playable(estimate->bpm);
  const double uptake = is_first ? 1 : hop_s / USUAL_S;
  player->usual_stretch += uptake * (player->stretch - player->usual_stretch);
  if (seconds - player->dated_s > SETTLE_S) {
    settle(player);
  }
}

/// Makes a forecast's line run through the latest note too, with the next note a wait later.
static void join_notes(const CpSoloist* player, double wait_s, CpForecast* forecast) {
  const double written_s = player->next_written_s - player->note.written_s;
  if (written_s > 0 && wait_s > 0) {
    forecast->next.real_s = player->note.real_s + wait_s;
    forecast->stretch = wait_s / written_s;
  }
}

CpForecast cp_soloist_forecast(const CpSoloist* player) {
  CpForecast forecast = today_forecast(player);
  if (player->learnt.pace > 0) {
    const CpWait wait = coming_wait(player, &forecast);
    const double wait_s = cp_expect_seconds(&player->expectation, wait);
    if (!forecast.steady || fabs(wait_s - wait.today_s) > STEADY_HEARING_S) {
      join_notes(player, wait_s, &forecast);
      forecast.overdue_s = overdue_s(player, forecast.next.real_s + HEARING_S);
      forecast.easing_s = 0;
      forecast.steady = false;
    }
  }
  return forecast;
}

CpForecast cp_soloist_line(const CpSoloist* player) {
  CpForecast line = today_forecast(player);
  if (!line.steady || player->learnt.pace > 0) {
    join_notes(player, cp_expect_seconds(&player->expectation, coming_wait(player, &line)), &line);
  }
  return line;
}

double cp_soloist_margin_s(const CpSoloist* player, double lead_s) {
  const CpForecast today = today_forecast(player);
  return cp_expect_margin_s(&player->expectation, coming_wait(player, &today), lead_s);
}

double cp_soloist_suspense_s(const CpSoloist* player, double lead_s) {
  const CpForecast forecast = cp_soloist_forecast(player);
  if (forecast.even || isfinite(cp_soloist_margin_s(player, lead_s))) {
    return 0;
  }
  return (forecast.next.real_s - player->note.real_s) *
         pow(HOLD_SUSPENSE, player->place_holds[player->place]);
}

/// The stretch that GOING_SHARE of the written time of some waits lies below.
static double typical_stretch(const CpMoment* waits, size_t count, double written_s) {
  double typical = INFINITY;
  for (size_t i = 0; i < count; ++i) {
    const double stretch = waits[i].real_s / waits[i].written_s;
    double below_s = 0;
    for (size_t j = 0; j < count; ++j) {
      below_s += j == i || waits[j].real_s <= stretch * waits[j].written_s ? waits[j].written_s : 0;
    }
    typical = below_s >= GOING_SHARE * written_s ? fmin(typical, stretch) : typical;
  }
  return typical;
}

double cp_soloist_page_pace(const CpSoloist* player, double quarter) {
  return cp_score_bpm(player->performed, quarter) / cp_score_bpm(player->score, quarter);
}

double cp_soloist_going_stretch(const CpSoloist* player) {
  if (player->stretch == 0) {
    return 1;
  }
  CpMoment waits[CP_RECENT_WAITS];
  size_t count = 0;
  double back_s = 0;
  double written_s = 0;
  for (size_t i = 1; i <= MIN(player->n_waits, CP_RECENT_WAITS) && back_s < GOING_S; ++i) {
    const CpMoment wait = player->recent[(player->n_waits - i) % CP_RECENT_WAITS];
    if (wait.real_s > 0 && (back_s >= CADENCE_S || 2 * i > MIN(player->n_waits, CP_RECENT_WAITS))) {
      waits[count++] = wait;
      written_s += wait.written_s;
    }
    back_s += wait.written_s;
  }
  const CpForecast today = today_forecast(player);
  const double pace = cp_soloist_page_pace(player, player->estimate.onset_quarter);
  if (today.steady && player->note.written_s - today.since_written_s >= CADENCE_S) {
    return today.stretch * pace;
  }
  return count > 0 ? typical_stretch(waits, count, written_s) : player->usual_stretch * pace;
}
