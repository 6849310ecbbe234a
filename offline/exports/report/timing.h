// The timing of a take, as the JSON that page/take.js describes. NULL means no memory.
#ifndef COLLAPARTE_OFFLINE_EXPORTS_REPORT_TIMING_H
#define COLLAPARTE_OFFLINE_EXPORTS_REPORT_TIMING_H

#include "offline/exports/report/notes.h"

#include <jansson.h>

/// Each time through a bar, with its tempo.
json_t* cp_take_visits(const CpTake* take);

/// Where the player stopped, went back or skipped ahead.
json_t* cp_take_breaks(const CpTake* take);

/// The tempo of each bar in the takes that the piece's rehearsals remember, oldest first.
json_t* cp_take_earlier_tempos(const CpTake* take);

#endif
