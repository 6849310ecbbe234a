#include "cli/exports.h"

#include "base/error.h"
#include "io/array_output.h"
#include "io/score_files.h"

#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A slip such as `--midi *.wav` must not cost a recording.
static const char* const EXTENSIONS[CP_EXPORT_KINDS] = {
    [CP_EXPORT_ONSETS] = "csv",        [CP_EXPORT_BARS] = "txt|tsv|lab",
    [CP_EXPORT_BEATS] = "txt|tsv|lab", [CP_EXPORT_MIDI] = "mid|midi",
    [CP_EXPORT_CLICKS] = "wav|flac",   [CP_EXPORT_PICTURE] = "png",
    [CP_EXPORT_FEATURES] = "npy",      [CP_EXPORT_PROBABILITIES] = "npy"};

bool cp_exports_are_wanted(const CpOptions* options) {
  bool is_wanted = false;
  for (int kind = 0; kind < CP_EXPORT_KINDS; ++kind) {
    is_wanted |= options->exports[kind] != NULL;
  }
  return is_wanted;
}

bool cp_exports_need_cpu(const CpOptions* options) {
  return options->exports[CP_EXPORT_FEATURES] || options->exports[CP_EXPORT_PROBABILITIES];
}

static bool is_same_file(const struct stat* a, const struct stat* b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

// Whether two files, which need not exist yet, have one name in one folder.
static bool is_same_entry(const char* a, const char* b) {
  char copies[2][PATH_MAX];
  struct stat folders[2];
  snprintf(copies[0], PATH_MAX, "%s", a);
  snprintf(copies[1], PATH_MAX, "%s", b);
  return strcmp(basename(copies[0]), basename(copies[1])) == 0 &&
         stat(dirname(copies[0]), &folders[0]) == 0 && stat(dirname(copies[1]), &folders[1]) == 0 &&
         is_same_file(&folders[0], &folders[1]);
}

static CpStatus check_one(const CpOptions* options, int kind, const char* audio_path,
                          const CpScoreFiles* scores, CpError* error) {
  const char* const path = options->exports[kind];
  const char* const inputs[] = {audio_path, options->config_path, options->cues_path,
                                options->journal_path};
  CpStatus status = cp_array_output_check(path, inputs, sizeof inputs / sizeof *inputs, error);
  for (size_t i = 0; i < scores->count && status == CP_OK; ++i) {
    status = cp_array_output_check(path, &(const char*){scores->items[i].path}, 1, error);
  }
  if (status != CP_OK) {
    return status;
  }
  char pattern[32];
  snprintf(pattern, sizeof pattern, "*.@(%s)", EXTENSIONS[kind]);
  if (fnmatch(pattern, path, FNM_EXTMATCH | FNM_CASEFOLD) != 0) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%s: the extension of this output must be %s", path,
                   EXTENSIONS[kind]);
  }
  struct stat entry;
  struct stat rows;
  bool is_taken =
      stat(path, &entry) == 0 && fstat(STDOUT_FILENO, &rows) == 0 && is_same_file(&entry, &rows);
  for (int other = 0; other < kind; ++other) {
    is_taken |= options->exports[other] && is_same_entry(path, options->exports[other]);
  }
  return is_taken ? CP_FAIL(error, CP_ERR_ARGUMENT, "%s: two outputs would go to this file", path)
                  : CP_OK;
}

static void already_said(const char* message) {
  (void)message;
}

CpStatus cp_exports_check(const CpOptions* options, const char* audio_path, CpError* error) {
  CpScoreFiles scores = {0};
  CpStatus status =
      cp_score_files_find(options->score_paths, options->n_scores, already_said, &scores, error);
  for (int kind = 0; kind < CP_EXPORT_KINDS && status == CP_OK; ++kind) {
    if (options->exports[kind]) {
      status = check_one(options, kind, audio_path, &scores, error);
    }
  }
  cp_score_files_clear(&scores);
  return status;
}
