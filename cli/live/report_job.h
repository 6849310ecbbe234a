// `collaparte align --report` as a process of its own, at the lowest priority, so that neither its
// work nor its memory disturbs the music.
#ifndef COLLAPARTE_CLI_LIVE_REPORT_JOB_H
#define COLLAPARTE_CLI_LIVE_REPORT_JOB_H

#include "cli/options/options.h"

#include <limits.h>
#include <sys/types.h>

/// Starts as zeros.
typedef struct {
  char folder[PATH_MAX - 32]; ///< Private and temporary
  char take[PATH_MAX];
  char page[PATH_MAX];
  pid_t process;
} CpReportJob;

/// Ends any earlier job, and sets `take` to where the caller is to write one of that name.
CpStatus cp_report_job_prepare(CpReportJob* job, const char* name, CpError* error);

/// The take begins at `from_quarter`. `rehearsals_path` may be NULL.
CpStatus cp_report_job_start(CpReportJob* job, const CpOptions* options, const CpScore* score,
                             double from_quarter, const char* rehearsals_path, CpError* error);

/// Returns true once, when the job has ended. `page` is then the open report, or -1.
bool cp_report_job_poll(CpReportJob* job, int* page);

/// Ends the process, and removes its files.
void cp_report_job_clear(CpReportJob* job);

#endif
