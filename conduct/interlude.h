// Where the soloist rests and the conductor leads: an introduction, an interlude or an ending. A
// fermata is a short one, since it too ends by waiting for the soloist.
// All of it is real-time safe.
#ifndef COLLAPARTE_CONDUCT_INTERLUDE_H
#define COLLAPARTE_CONDUCT_INTERLUDE_H

#include "conduct/soloist.h"

/// All zero is none.
typedef struct {
  bool on;
  bool has_ended_piece; ///< It was the ending, and is over
  double from_quarter;
  CpForecast line;       ///< What the clock keeps to
  double length;         ///< By what factor the tick that ends at its `next` is drawn out
  double lingering;      ///< The least such factor, which is the soloist's ritardando,
  double resume_quarter; ///< up to here
  double entry_quarter;  ///< The soloist's next note; infinite in an ending
  bool is_fermata;       ///< The soloist does not rest, so their next note is never unexpected
  double released_s;     ///< The written end of a fermata that the soloist has let go of, or 0
  double since_s;        ///< Notes that were played before this are old news
  double room_db;        ///< The recent peak of the level without the soloist
  double hint_quarter;   ///< The note that would bear out an unexpected one, or NAN
} CpInterlude;

/// A chord that ends when the soloist lets go: a fermata, or the last one. All zero is none.
typedef struct {
  double still_quarter; ///< Where its last note is struck
  double end_quarter;
} CpHeldChord;

/// The one that the soloist's latest note belongs to.
CpHeldChord cp_held_chord(const CpSoloist* player, const CpScore* whole);

/// One that sets off from `quarter` at `now_s`. `solo` holds the followed parts alone.
CpInterlude cp_interlude(const CpScore* solo, double quarter, double now_s, double stretch);

/// The one that begins at a tick, if any: once the player's last note before a rest or on a fermata
/// has settled. Without an accompaniment there are only fermatas. One that `waits` for
/// their next note cannot hide it.
CpInterlude cp_interlude_after(const CpSoloist* player, const CpScore* whole, bool is_accompanied,
                               bool waits, CpMoment tick, double lead_s);

/// The written length of the tick at a place, which in an interlude the page's directions and
/// fermatas change.
double cp_interlude_draw_out(CpInterlude* interlude, const CpSoloist* player, const CpScore* whole,
                             double quarter, double written_tick_s);

/// Keeps the line short of a fermata's end while the soloist holds it, and lets it go on from there
/// once they let go. It takes `written_s` of that end, and the times as for a CpCourse.
void cp_interlude_hold(CpInterlude* interlude, double written_s, double now_s, double release_s);

/// Takes an estimate made at `seconds`, and tells whether the soloist has come in. `is_due` says
/// that the clock is at their entry, or close to it; `sounding` is that of the findings.
bool cp_interlude_hear(CpInterlude* interlude, const CpEstimate* estimate, double sounding,
                       double seconds, bool is_due);

#endif
