#include "follow/conductor_interlude.h"

#include "gpu/lattice/constants.h"

#include <math.h>

// The shortest rest, as written, after which the accompaniment waits for the soloist. Waiting makes
// it as late as the hearing of a note, so after a breath it is better to play on.
static const double LONG_REST_S = 1.0;
// A note this fresh and this near the entry is the entry, even if the first went unheard.
static const double FRESH_S = 1.0;
static const double ENTRY_QUARTERS = 2;
// Any other may be an echo of the accompaniment. It counts once the next follows, this surely.
static const double SURE = 0.8;
static const double SAME_QUARTER = 1e-6;

enum {
  HELD_NOTES = 64, // How far back to look for a note that is still held
};

CpInterlude cp_interlude(const CpScore* solo, double quarter, double now_s, double stretch) {
  const size_t entry = cp_score_find_note(solo, quarter - SAME_QUARTER);
  return (CpInterlude){
      .on = true,
      .line = {.next = {cp_score_seconds(solo, quarter), now_s}, .stretch = stretch},
      .entry_quarter = entry < solo->n_notes ? solo->notes[entry].quarter : INFINITY,
      .since_s = now_s,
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

bool cp_interlude_is_next(const CpPlayer* player) {
  const CpScore* const solo = player->score;
  const size_t next = cp_score_find_note(solo, player->estimate.next_quarter - SAME_QUARTER);
  const double silent_s = cp_score_seconds(solo, last_end(solo, next, 0));
  return cp_player_is_on_last_note(player) || player->next_written_s - silent_s >= LONG_REST_S;
}

bool cp_interlude_has_fermata(const CpPlayer* player, const CpScore* whole) {
  const CpEstimate* const estimate = &player->estimate;
  const size_t next = cp_score_find_note(whole, estimate->next_quarter - SAME_QUARTER);
  const double end = last_end(whole, next, CP_NOTE_FERMATA);
  return end > estimate->onset_quarter + SAME_QUARTER &&
         end < estimate->next_quarter + SAME_QUARTER;
}

/// Where other parts still move under a fermata, only their last note is drawn out.
double cp_interlude_lingering(const CpScore* whole, double quarter) {
  const size_t next = cp_score_find_note(whole, quarter + SAME_QUARTER);
  const double end = last_end(whole, next, CP_NOTE_FERMATA);
  const bool is_still = next == whole->n_notes || whole->notes[next].quarter > end - SAME_QUARTER;
  return is_still && end > quarter + SAME_QUARTER ? CP_FERMATA_LENGTH : 1;
}

bool cp_interlude_hear(CpInterlude* interlude, const CpEstimate* estimate, double seconds,
                       bool is_due) {
  if (estimate->state != CP_FOLLOWING || seconds - estimate->onset_age_s < interlude->since_s) {
    return false;
  }
  const double past_quarters = estimate->onset_quarter - interlude->entry_quarter;
  if ((is_due || interlude->is_fermata) && estimate->onset_age_s < FRESH_S &&
      past_quarters > -SAME_QUARTER && past_quarters < ENTRY_QUARTERS) {
    return true;
  }
  if (estimate->onset_quarter != interlude->hint_quarter) {
    interlude->hint_quarter = estimate->next_quarter;
    return false;
  }
  return estimate->confidence > SURE;
}
