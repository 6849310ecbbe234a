// Offers a report on the music stand after each run of a rehearsal.
#ifndef COLLAPARTE_CLI_LIVE_RUN_REPORTS_H
#define COLLAPARTE_CLI_LIVE_RUN_REPORTS_H

#include "cli/options/options.h"
#include "remote/web/stand.h"

typedef struct CpRunReports CpRunReports;

/// The options and the repertoire must outlive it. Free it even after a failure.
CpStatus cp_run_reports_new(const CpOptions* options, const CpRepertoire* repertoire,
                            CpEngine* engine, int sample_rate, CpRunReports** reports,
                            CpError* error);

// These accept NULL.

/// Call it every few seconds at least. A fault is said, and does not end the rehearsal.
void cp_run_reports_poll(CpRunReports* reports, CpStand* stand);
void cp_run_reports_free(CpRunReports* reports);

#endif
