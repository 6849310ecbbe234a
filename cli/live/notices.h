// Tells the user of each fault, once, and of its end.
#ifndef COLLAPARTE_CLI_LIVE_NOTICES_H
#define COLLAPARTE_CLI_LIVE_NOTICES_H

#include "jack_client/stage.h"

/// Before the first report, `before` is all zero.
void cp_news_tell(const CpStageReport* before, const CpStageReport* now);

#endif
