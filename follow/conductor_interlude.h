// Where the soloist rests and the conductor leads: an introduction, an interlude or an ending. A
// fermata is a short one, since it too ends by waiting for the soloist.
// All of it is real-time safe.
#ifndef COLLAPARTE_FOLLOW_CONDUCTOR_INTERLUDE_H
#define COLLAPARTE_FOLLOW_CONDUCTOR_INTERLUDE_H

#include "follow/conductor_player.h"

/// All zero is none.
typedef struct {
  bool on;
  CpForecast line;      ///< What the clock keeps to
  double entry_quarter; ///< The soloist's next note; infinite in an ending
  bool is_fermata;      ///< The soloist does not rest, so their next note is never unexpected
  double since_s;       ///< Notes that were played before this are old news
  double hint_quarter;  ///< The note that would bear out an unexpected one, or NAN
} CpInterlude;

/// One that sets off from `quarter` at `now_s`. `solo` holds the followed parts alone.
CpInterlude cp_interlude(const CpScore* solo, double quarter, double now_s, double stretch);

/// Whether the player's latest note is the last before a long rest, or of all.
bool cp_interlude_is_next(const CpPlayer* player);

/// Whether a fermata of `whole` ends between the player's latest note and their next.
bool cp_interlude_has_fermata(const CpPlayer* player, const CpScore* whole);

/// How many times its written length the music takes at a place: more than 1 in a fermata.
double cp_interlude_lingering(const CpScore* whole, double quarter);

/// Takes an estimate made at `seconds`, and tells whether the soloist has come in. `is_due` says
/// that the clock is at their entry, or close to it.
bool cp_interlude_hear(CpInterlude* interlude, const CpEstimate* estimate, double seconds,
                       bool is_due);

#endif
