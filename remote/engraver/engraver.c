#include "remote/engraver/engraver.h"

#include "base/error.h"

#include <dlfcn.h>
#include <errno.h>
#include <jansson.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  TICKS = 960 // In a quarter, as in request.py
};

static FILE* new_memory_file(void) {
  const int descriptor = memfd_create("engraving", MFD_CLOEXEC);
  return descriptor < 0 ? NULL : fdopen(descriptor, "w+");
}

static bool write_request(const CpScore* score, CpLayout layout, FILE* file) {
  json_t* const bars = json_array();
  for (const CpBar* bar = score->bars; bar < score->bars + score->n_bars; ++bar) {
    json_array_append_new(bars, json_pack("[ffiiii]", bar->quarter, bar->missing_quarters,
                                          bar->number, bar->beats, bar->beat_type, bar->measure));
  }
  json_t* const parts = json_array();
  for (const CpPart* part = score->parts; part < score->parts + score->n_parts; ++part) {
    json_array_append_new(parts, json_pack("[si]", part->name, part->written_part));
  }
  json_t* const request =
      json_pack("{so so si si si sb sb}", "bars", bars, "parts", parts, "part", layout.part,
                "width", layout.width, "height", layout.height, "is_opening", layout.is_opening,
                "is_gzipped", layout.is_gzipped);
  const bool is_written = json_dumpf(request, file, JSON_COMPACT) == 0;
  json_decref(request);
  for (const CpNote* note = score->notes; note < score->notes + score->n_notes; ++note) {
    fprintf(file, "\n%ld %ld %d %d", lround(TICKS * note->quarter),
            lround(TICKS * (note->quarter + note->duration_quarters)), note->pitch, note->part);
  }
  return is_written && fseek(file, 0, SEEK_SET) == 0;
}

/// Returns an errno.
static int spawn(const char* score_path, FILE* request, CpEngraving* engraving) {
  Dl_info library = {.dli_fname = ""};
  dladdr((void*)cp_score_load, &library);
  char library_path[PATH_MAX];
  char folder[PATH_MAX];
  snprintf(library_path, sizeof library_path, "%s", library.dli_fname);
  snprintf(folder, sizeof folder, "%s/collaparte-engraver", dirname(library_path));
  const char* const arguments[] = {"python3", "-I", "-S", "-B", folder, score_path, NULL};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(request), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(engraving->json), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(engraving->errors), STDERR_FILENO);
  const int cause =
      posix_spawnp(&engraving->process, *arguments, &actions, NULL, (char**)arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  return cause;
}

CpStatus cp_engraving_start(const CpScore* score, CpLayout layout, CpEngraving* engraving,
                            CpError* error) {
  *engraving = (CpEngraving){0};
  if (score->remas) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "a ReMAS parameter file has no notes to engrave");
  }
  engraving->json = new_memory_file();
  engraving->errors = new_memory_file();
  FILE* const request = new_memory_file();
  const bool is_asked =
      engraving->json && engraving->errors && request && write_request(score, layout, request);
  const int cause = is_asked ? spawn(score->path ? score->path : "", request, engraving) : errno;
  if (request) {
    fclose(request);
  }
  return engraving->process
             ? CP_OK
             : CP_FAIL(error, CP_ERR_IO, "cannot start the engraver, python3: %s", strerror(cause));
}

bool cp_engraving_is_ready(const CpEngraving* engraving) {
  siginfo_t end = {0};
  return waitid(P_PID, (id_t)engraving->process, &end, WEXITED | WNOHANG | WNOWAIT) || end.si_pid;
}

CpStatus cp_engraving_finish(CpEngraving* engraving, CpError* error) {
  int status = -1;
  (void)TEMP_FAILURE_RETRY(waitpid(engraving->process, &status, 0));
  engraving->process = 0;
  if (status == 0 && fseek(engraving->json, 0, SEEK_SET) == 0) {
    return CP_OK;
  }
  char cause[CP_MAX_TEXT_BYTES + 1] = {0};
  const bool has_cause =
      !WIFSIGNALED(status) && pread(fileno(engraving->errors), cause, CP_MAX_TEXT_BYTES, 0) > 0;
  cause[strcspn(cause, "\n")] = '\0';
  return CP_FAIL(error, CP_ERR_FORMAT, "the score cannot be engraved: %s",
                 has_cause ? cause : "Verovio broke off; try it exported afresh, or as MIDI");
}

void cp_engraving_clear(CpEngraving* engraving) {
  if (engraving->process) {
    kill(engraving->process, SIGKILL);
    cp_engraving_finish(engraving, NULL);
  }
  if (engraving->json) {
    fclose(engraving->json);
  }
  if (engraving->errors) {
    fclose(engraving->errors);
  }
  *engraving = (CpEngraving){0};
}
