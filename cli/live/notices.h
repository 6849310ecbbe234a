// Tells the user of each fault, once, and of its end.
#ifndef COLLAPARTE_CLI_LIVE_NOTICES_H
#define COLLAPARTE_CLI_LIVE_NOTICES_H

#include "cli/live/report.h"

/// Before the first report, `before` is all zero.
void cp_notices_show(const CpReport* before, const CpReport* now);

/// The accompaniment keeps its pitch, which a singer needs; so an instrument's is only suggested.
void cp_notices_suggest_tuning(const CpFindings* findings, double tuning_hz);

#endif
