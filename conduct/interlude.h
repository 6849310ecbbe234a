// Where the soloist rests and the conductor leads: an introduction, an interlude or an ending. A
// fermata is a short one, since it too ends by waiting for the soloist.
// All of it is real-time safe.
#ifndef COLLAPARTE_CONDUCT_INTERLUDE_H
#define COLLAPARTE_CONDUCT_INTERLUDE_H

#include "conduct/soloist.h"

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

/// The one that begins at a tick, if any: once the player's last note before a rest or on a fermata
/// has settled. Without an accompaniment there are only fermatas.
CpInterlude cp_interlude_after(const CpSoloist* player, const CpScore* whole, bool is_accompanied,
                               CpMoment tick, double lead_s);

/// The written length of the tick at a place, which in an interlude a fermata draws out.
double cp_interlude_draw_out(CpInterlude* interlude, const CpScore* whole, double quarter,
                             double written_tick_s);

/// Takes an estimate made at `seconds`, and tells whether the soloist has come in. `is_due` says
/// that the clock is at their entry, or close to it.
bool cp_interlude_hear(CpInterlude* interlude, const CpEstimate* estimate, double seconds,
                       bool is_due);

#endif
