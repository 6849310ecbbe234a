#include "cli/live/cue_watch.h"

#include "cli/live/status_line.h"
#include "cli/scores/following.h"

/// Returns whether the file differs from when it was last seen. A pipe cannot be read again.
static bool look(CpCueWatch* self) {
  const struct stat old = self->file;
  struct stat now;
  if (!self->options->cues_path || stat(self->options->cues_path, &now) != 0 ||
      !S_ISREG(now.st_mode)) {
    return false;
  }
  self->file = now;
  return now.st_ino != old.st_ino || now.st_size != old.st_size ||
         now.st_mtim.tv_sec != old.st_mtim.tv_sec || now.st_mtim.tv_nsec != old.st_mtim.tv_nsec;
}

CpStatus cp_cue_watch_init(CpCueWatch* watch, const CpOptions* options,
                           const CpRepertoire* repertoire, CpError* error) {
  *watch = (CpCueWatch){options, .repertoire = repertoire};
  look(watch);
  const CpStatus status = cp_following_load_cues(options, repertoire, &watch->sheet, error);
  watch->has_port = watch->sheet.n_midi || options->cues_to.count;
  return status;
}

static void reload(CpCueWatch* self, CpEngine* engine) {
  CpCueSheet sheet;
  CpError error;
  if (cp_cue_sheet_load(self->options->cues_path, self->repertoire, &sheet, &error) != CP_OK ||
      cp_engine_replace_cues(engine, sheet.cues, sheet.states, sheet.count, &error) != CP_OK) {
    cp_status_line_say("%s; the cues stay as they were", error.message);
    cp_cue_sheet_clear(&sheet);
    return;
  }
  cp_status_line_say("reloaded the cues: %zu of OSC and %zu of MIDI", sheet.n_osc, sheet.n_midi);
  if (sheet.n_midi && !self->has_port) {
    cp_status_line_say("the MIDI cues go nowhere until a restart gives them a port");
  }
  cp_cue_sheet_replace(&self->sheet, sheet);
}

void cp_cue_watch_poll(CpCueWatch* watch, CpEngine* engine) {
  // An editor may still be writing, so it is read once it has stayed the same.
  const bool was_changed = watch->is_changed;
  watch->is_changed = look(watch);
  if (was_changed && !watch->is_changed) {
    reload(watch, engine);
  }
}
