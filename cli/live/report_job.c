#include "cli/live/report_job.h"

#include "base/error.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  MAX_FIXED_WORDS = 16,
  LOWEST_PRIORITY = 19,
};

CpStatus cp_report_job_prepare(CpReportJob* job, const char* name, CpError* error) {
  cp_report_job_clear(job);
  const char* const temporary = getenv("TMPDIR");
  (void)snprintf(job->folder, sizeof job->folder, "%s/collaparte-XXXXXX",
                 temporary ? temporary : P_tmpdir);
  if (!mkdtemp(job->folder)) {
    cp_explain(error, "%s: %m", job->folder);
    *job->folder = '\0';
    return CP_ERR_IO;
  }
  (void)snprintf(job->take, sizeof job->take, "%s/%.30s", job->folder, name);
  (void)snprintf(job->page, sizeof job->page, "%s/report.html", job->folder);
  return CP_OK;
}

/// It leads a group of its own, so that the engraver ends with it. Returns an errno.
static int spawn(CpReportJob* job, const char** words) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int cause =
      posix_spawn(&job->process, "/proc/self/exe", &actions, &attributes, (char**)words, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (cause == 0) {
    setpriority(PRIO_PGRP, (id_t)job->process, LOWEST_PRIORITY);
  }
  return cause;
}

CpStatus cp_report_job_start(CpReportJob* job, const CpOptions* options, const CpScore* score,
                             double from_quarter, const char* rehearsals_path, CpError* error) {
  const char** const words =
      (const char**)calloc(MAX_FIXED_WORDS + 2 * options->follow.count, sizeof *words);
  if (!words) {
    return CP_OUT_OF_MEMORY(error);
  }
  char from[48];
  char tuning[48];
  char transpose[48];
  (void)snprintf(from, sizeof from, "--from=q%.6f", from_quarter);
  (void)snprintf(tuning, sizeof tuning, "--tuning=%g",
                 options->tuning_hz > 0 ? options->tuning_hz : 440);
  (void)snprintf(transpose, sizeof transpose, "--transpose=%d", options->transpose);
  const char* const first[] = {"collaparte", "align", "--report", job->page,
                               from,         tuning,  transpose};
  const char** next = (const char**)mempcpy((void*)words, (const void*)first, sizeof first);
  for (size_t i = 0; i < options->follow.count; ++i) {
    *next++ = "--follow";
    *next++ = options->follow.items[i];
  }
  if (rehearsals_path) {
    *next++ = "--rehearsals";
    *next++ = rehearsals_path;
  }
  *next++ = "--";
  *next++ = score->path;
  *next = job->take;
  const int cause = spawn(job, words);
  free((void*)words);
  return cause ? CP_FAIL(error, CP_ERR_IO, "cannot start align: %s", strerror(cause)) : CP_OK;
}

bool cp_report_job_poll(CpReportJob* job, int* page) {
  if (!job->process || waitpid(job->process, NULL, WNOHANG) == 0) {
    return false;
  }
  job->process = 0;
  *page = open(job->page, O_RDONLY | O_CLOEXEC);
  cp_report_job_clear(job);
  return true;
}

static int remove_entry(const char* path, const struct stat* entry, int kind, struct FTW* walk) {
  (void)entry, (void)kind, (void)walk;
  return remove(path);
}

void cp_report_job_clear(CpReportJob* job) {
  if (job->process) {
    kill(-job->process, SIGKILL);
    waitpid(job->process, NULL, 0);
  }
  if (*job->folder) {
    nftw(job->folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
  }
  *job = (CpReportJob){0};
}
