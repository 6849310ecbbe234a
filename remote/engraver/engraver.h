// The engraver: a score as SVG pages, with a map from its bars and notes to their IDs. Verovio
// draws them, in a Python process. MusicXML is shown as written, and anything else is transcribed.
//
// An engraving is JSON, which may stand inside a <script>. engraving.js describes and reads it.
#ifndef COLLAPARTE_REMOTE_ENGRAVER_ENGRAVER_H
#define COLLAPARTE_REMOTE_ENGRAVER_ENGRAVER_H

#include "collaparte/score.h"

#include <stdio.h>
#include <sys/types.h>

enum {
  CP_ALL_PARTS = -1,
  CP_MIN_PAGE_SIDE = 300, ///< In units of which a staff is 72 high, and A4 is 2100 by 2970
  CP_MAX_PAGE_SIDE = 8000,
};

typedef struct {
  int part; ///< The index of the one to show alone, or CP_ALL_PARTS
  int width;
  int height;      ///< 0 gives each line of the score a page of its own, as high as it needs
  bool is_opening; ///< Only the first pages of a long score, which take a moment
  bool is_gzipped;
} CpLayout;

/// An engraving, under way or done. Set it to zero before its first use.
typedef struct {
  pid_t process; ///< 0 once it has ended
  FILE* json;    ///< A file in memory
  FILE* errors;
} CpEngraving;

/// Begins to engrave a score. Clear the engraving even after a failure.
CpStatus cp_engraving_start(const CpScore* score, CpLayout layout, CpEngraving* engraving,
                            CpError* error);
bool cp_engraving_is_ready(const CpEngraving* engraving);
/// Waits until it is ready, and leaves `json` at its start.
CpStatus cp_engraving_finish(CpEngraving* engraving, CpError* error);

/// Ends the process, if it still runs.
void cp_engraving_clear(CpEngraving* engraving);

#endif
