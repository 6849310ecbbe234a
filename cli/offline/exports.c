#include "cli/offline/exports.h"

#include "base/error.h"
#include "io/arrays/output.h"
#include "io/scores/score_files.h"

#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// A slip such as `--midi *.wav` must not cost a recording.
static const char* const EXTENSIONS[CP_EXPORT_KINDS] = {
    [CP_EXPORT_ONSETS] = "csv",        [CP_EXPORT_BARS] = "txt|tsv|lab",
    [CP_EXPORT_BEATS] = "txt|tsv|lab", [CP_EXPORT_MIDI] = "mid|midi",
    [CP_EXPORT_CLICKS] = "wav|flac",   [CP_EXPORT_PICTURE] = "png",
    [CP_EXPORT_REPORT] = "html|htm",   [CP_EXPORT_FEATURES] = "npy",
    [CP_EXPORT_PROBABILITIES] = "npy", [CP_EXPORT_ACCOMPANIMENT] = "mid|midi|wav|flac",
    [CP_EXPORT_MIX] = "wav|flac"};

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

CpStatus cp_exports_spare_inputs(const CpOptions* options, const CpRepertoire* repertoire,
                                 const char* path, CpError* error) {
  const char* const inputs[] = {options->config_path, options->cues_path, options->journal_path,
                                options->backing_path, options->soundfont_path};
  CpStatus status = cp_array_output_check(path, inputs, sizeof inputs / sizeof *inputs, error);
  for (size_t i = 0; i < repertoire->count && status == CP_OK; ++i) {
    const CpRemasFile* const file = repertoire->scores[i]->remas;
    status = file ? cp_array_output_check(path, file->paths, file->n_paths, error) : CP_OK;
  }
  return status;
}

static bool is_stdout(const char* path) {
  struct stat entry;
  struct stat rows;
  return stat(path, &entry) == 0 && fstat(STDOUT_FILENO, &rows) == 0 &&
         entry.st_dev == rows.st_dev && entry.st_ino == rows.st_ino;
}

static CpStatus check_one(const CpOptions* options, int kind, const char* audio_path,
                          const CpScoreFiles* scores, CpError* error) {
  const char* const path = options->exports[kind];
  CpStatus status = cp_array_output_check(path, &audio_path, 1, error);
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
  bool is_taken = is_stdout(path);
  for (int other = 0; other < kind; ++other) {
    is_taken |= options->exports[other] && cp_array_outputs_collide(path, options->exports[other]);
  }
  return is_taken ? CP_FAIL(error, CP_ERR_ARGUMENT, "%s: two outputs would go to this file", path)
                  : CP_OK;
}

CpStatus cp_exports_check(const CpOptions* options, const CpRepertoire* repertoire,
                          const char* audio_path, CpError* error) {
  CpScoreFiles scores = {0};
  CpStatus status =
      cp_score_files_find(options->score_paths, options->n_scores, cp_already_said, &scores, error);
  for (int kind = 0; kind < CP_EXPORT_KINDS && status == CP_OK; ++kind) {
    if (options->exports[kind]) {
      status = cp_exports_spare_inputs(options, repertoire, options->exports[kind], error);
      status = status == CP_OK ? check_one(options, kind, audio_path, &scores, error) : status;
    }
  }
  cp_score_files_clear(&scores);
  return status;
}
