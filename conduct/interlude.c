#include "conduct/interlude.h"

#include "base/quarters.h"
#include "conduct/clock.h"

#include <math.h>

static const double FERMATA_LENGTH = 1.6; // Against the written one, where it plays alone

// The shortest rest, as written, after which the accompaniment waits for the soloist. Waiting makes
// it as late as the hearing of a note, so after a breath it is better to play on.
static const double LONG_REST_S = 1.0;
// A note this fresh and this near the entry is the entry, even if the first went unheard.
static const double FRESH_S = 1.0;
static const double ENTRY_QUARTERS = 2;
// Our own held chord can pass for an entry, but creeps up. So the pitch must sound clearly by this
// age, or the level rise this far over the room's, which may fall and rise so much with each hop.
static const double PROMPT_S = 0.07;
static const double LOUDER_DB = 6;
static const double ROOM_FALL_DB = 0.1;
static const double ROOM_RISE_DB = 1;
// Any other may be an echo of the accompaniment. It counts once the next follows, this surely.
static const double SURE = 0.8;
// A last note before a rest that is this overdue, and that the accompaniment doubles, is taken as
// played. It may never be heard, and then both would wait for the other.
static const double HIDDEN_S = 0.12;
// A fermata that is still held is taken to last this much longer.
static const double HELD_AHEAD_S = 0.2;
static const double SAME_CHORD_QUARTERS = 0.05;
static const double ENDS_TOGETHER_QUARTERS = 0.25;

enum {
  HELD_NOTES = 64, // How far back to look for a note that is still held
};

CpInterlude cp_interlude(const CpScore* solo, double quarter, double now_s, double stretch) {
  const size_t entry = cp_score_find_note(solo, quarter - CP_SAME_QUARTER);
  return (CpInterlude){
      .on = true,
      .length = 1,
      .from_quarter = quarter,
      .line = {.next = {cp_score_seconds(solo, quarter), now_s}, .stretch = stretch},
      .entry_quarter = entry < solo->n_notes ? solo->notes[entry].quarter : INFINITY,
      .since_s = now_s,
      .room_db = NAN,
      .hint_quarter = NAN};
}

/// The last end of the notes before the `next`th that have all the `signs`, or 0.
static double last_end(const CpScore* score, size_t next, unsigned signs) {
  double end = 0;
  for (size_t i = next > HELD_NOTES ? next - HELD_NOTES : 0; i < next; ++i) {
    const CpNote* const note = &score->notes[i];
    end = fmax(end, (note->signs & signs) == signs ? note->quarter + note->duration_quarters : 0);
  }
  return end;
}

/// Whether the soloist has a long rest before a place, or has nothing from there on.
static bool rests_before(const CpScore* solo, double quarter) {
  const size_t next = cp_score_find_note(solo, quarter - CP_SAME_QUARTER);
  return next == solo->n_notes || cp_score_seconds(solo, solo->notes[next].quarter) -
                                          cp_score_seconds(solo, last_end(solo, next, 0)) >=
                                      LONG_REST_S;
}

/// Where a fermata on the soloist's latest note ends, or 0.
static double fermata_end(const CpScore* whole, const CpEstimate* estimate) {
  const size_t next = cp_score_find_note(whole, estimate->next_quarter - CP_SAME_QUARTER);
  const double end = last_end(whole, next, CP_NOTE_FERMATA);
  return end > estimate->onset_quarter + CP_SAME_QUARTER &&
                 end < estimate->next_quarter + CP_SAME_QUARTER
             ? end
             : 0;
}

CpHeldChord cp_held_chord(const CpSoloist* player, const CpScore* whole) {
  const CpScore* const solo = player->score;
  const CpEstimate* const estimate = &player->estimate;
  const double own_end =
      last_end(solo, cp_score_find_note(solo, estimate->next_quarter - CP_SAME_QUARTER), 0);
  const bool is_last = cp_soloist_is_on_last_note(player);
  const double end = is_last && own_end > whole->end_quarter - ENDS_TOGETHER_QUARTERS
                         ? whole->end_quarter
                         : fermata_end(whole, estimate);
  const size_t after = cp_score_find_note(whole, end - CP_SAME_QUARTER);
  return after > 0 && own_end > end - ENDS_TOGETHER_QUARTERS
             ? (CpHeldChord){whole->notes[after - 1].quarter, end}
             : (CpHeldChord){0};
}

/// Whether another part strikes the soloist's note at a place, or the octave below it.
static bool is_doubled(const CpScore* solo, const CpScore* whole, double quarter) {
  const CpNote* const own = &solo->notes[cp_score_find_note(solo, quarter - CP_SAME_QUARTER)];
  const size_t end = cp_score_find_note(whole, quarter + SAME_CHORD_QUARTERS);
  for (size_t i = cp_score_find_note(whole, quarter - SAME_CHORD_QUARTERS); i < end; ++i) {
    const int below = own->pitch - whole->notes[i].pitch;
    if (whole->notes[i].part != own->part && (below == 0 || below == 12)) {
      return true;
    }
  }
  return false;
}

/// The soloist's last note keeps their ritardando, until it ends or another part moves.
static void linger(CpInterlude* self, const CpSoloist* player, const CpScore* whole,
                   CpMoment tick) {
  const CpScore* const solo = player->score;
  const size_t entry = cp_score_find_note(solo, self->entry_quarter - CP_SAME_QUARTER);
  const size_t moving = cp_score_find_note(whole, self->from_quarter + SAME_CHORD_QUARTERS);
  self->resume_quarter = fmin(last_end(solo, entry, 0),
                              moving < whole->n_notes ? whole->notes[moving].quarter : INFINITY);
  self->lingering = player->stretch / self->line.stretch;
  self->length = fmax(self->lingering, 1);
  const double passed_s =
      fmin(tick.written_s, cp_score_seconds(solo, self->resume_quarter)) - player->note.written_s;
  self->line.next.written_s += passed_s;
  self->line.next.real_s += passed_s * self->line.stretch * self->length;
}

CpInterlude cp_interlude_after(const CpSoloist* player, const CpScore* whole, bool is_accompanied,
                               bool waits, CpMoment tick, double lead_s) {
  const CpScore* const solo = player->score;
  const double next = player->estimate.next_quarter;
  const bool rests = is_accompanied && rests_before(solo, next);
  CpInterlude interlude = {0};
  if (!player->settling && (rests || fermata_end(whole, &player->estimate) > 0)) {
    interlude = cp_interlude(solo, next, tick.real_s, cp_soloist_going_stretch(player));
    interlude.line.next = (CpMoment){player->note.written_s, player->note.real_s - lead_s};
    interlude.from_quarter = player->estimate.onset_quarter;
    interlude.is_fermata = !rests;
    linger(&interlude, player, whole, tick);
  } else if (is_accompanied && !rests && !waits && tick.written_s > player->next_written_s &&
             cp_soloist_forecast(player).overdue_s > HIDDEN_S &&
             rests_before(solo, next + SAME_CHORD_QUARTERS) && is_doubled(solo, whole, next)) {
    interlude = cp_interlude(solo, next + SAME_CHORD_QUARTERS, tick.real_s, player->usual_stretch);
    interlude.line.next = tick;
  }
  return interlude;
}

double cp_interlude_draw_out(CpInterlude* interlude, const CpSoloist* player, const CpScore* whole,
                             double quarter, double written_tick_s) {
  if (!interlude->on ||
      cp_score_seconds(whole, quarter + CP_SAME_QUARTER) < interlude->released_s) {
    return written_tick_s;
  }
  const size_t next = cp_score_find_note(whole, quarter + CP_SAME_QUARTER);
  const double end = last_end(whole, next, CP_NOTE_FERMATA);
  // Where other parts still move under a fermata, only their last note is drawn out.
  const bool is_still =
      next == whole->n_notes || whole->notes[next].quarter > end - CP_SAME_QUARTER;
  const double pace = cp_soloist_page_pace(player, quarter + 0.5 / CP_TICKS_PER_QUARTER);
  const double length =
      fmax((is_still && end > quarter + CP_SAME_QUARTER ? FERMATA_LENGTH : 1) / pace,
           quarter + CP_SAME_QUARTER < interlude->resume_quarter ? interlude->lingering : 0);
  CpForecast* const line = &interlude->line;
  const double from_s = cp_score_seconds(whole, quarter);
  line->next = (CpMoment){from_s + written_tick_s, cp_forecast_seconds(line, from_s) +
                                                       length * written_tick_s * line->stretch};
  interlude->length = length;
  return length * written_tick_s;
}

void cp_interlude_hold(CpInterlude* interlude, double written_s, double now_s, double release_s) {
  const double end_s = isfinite(release_s) ? release_s : now_s + HELD_AHEAD_S;
  if (interlude->released_s == 0 &&
      (isfinite(release_s) || cp_forecast_seconds(&interlude->line, written_s) < end_s)) {
    interlude->line.next = (CpMoment){written_s, end_s};
    interlude->length = 1;
    interlude->released_s = isfinite(release_s) ? written_s : 0;
  }
}

bool cp_interlude_hear(CpInterlude* interlude, const CpEstimate* estimate, double sounding,
                       double seconds, bool is_due) {
  if (estimate->state != CP_FOLLOWING || seconds - estimate->onset_age_s < interlude->since_s) {
    // At first the limits are NAN, and so none.
    interlude->room_db = cp_clock_clamp(estimate->level_db, interlude->room_db - ROOM_FALL_DB,
                                        interlude->room_db + ROOM_RISE_DB);
    return false;
  }
  const double past_quarters = estimate->onset_quarter - interlude->entry_quarter;
  const bool is_clear = (sounding > CP_CLEARLY_SOUNDING && estimate->onset_age_s < PROMPT_S) ||
                        estimate->level_db > interlude->room_db + LOUDER_DB;
  if (((is_due && is_clear) || interlude->is_fermata) && estimate->onset_age_s < FRESH_S &&
      past_quarters > -CP_SAME_QUARTER && past_quarters < ENTRY_QUARTERS) {
    return true;
  }
  if (estimate->onset_quarter != interlude->hint_quarter) {
    interlude->hint_quarter = estimate->next_quarter;
    return false;
  }
  return estimate->confidence > SURE;
}
