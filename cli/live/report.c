#include "cli/live/report.h"

#include <math.h>

enum {
  QUEUE_LENGTH = 10 * CP_HOPS_PER_S, // Rides out a terminal that is slow to take its lines
};

CpStatus cp_report_subscribe(CpEngine* engine, CpSubscription** events, CpError* error) {
  const CpSubscriptionOptions options = {sizeof options, CP_EVENT_HOP | CP_EVENT_JOURNAL,
                                         .capacity = QUEUE_LENGTH};
  return cp_engine_subscribe(engine, &options, events, error);
}

void cp_report_read(CpReport* report, CpSubscription* events) {
  double peak_db = -INFINITY;
  for (const CpEvent* event = NULL; (event = cp_subscription_next(events));) {
    if (event->kind == CP_EVENT_JOURNAL) {
      report->is_located |= event->command.kind == CP_COMMAND_LOCATE;
    } else {
      report->estimate = event->estimate;
      report->findings = event->findings;
      report->phase = event->phase;
      report->peak_db = peak_db = fmax(peak_db, event->estimate.level_db);
    }
  }
}
