#include "cli/scores/sound.h"

#include "base/error.h"

#include <unistd.h>

bool cp_sound_is_asked_for(const CpOptions* options) {
  return options->soundfont_path || options->backing_path || options->sound_to.count ||
         options->volume_db != 0;
}

CpStatus cp_sound_load(const CpOptions* options, const CpRepertoire* repertoire, bool is_needed,
                       CpBacking* backing, CpEngineOptions* engine, CpError* error) {
  engine->volume_db = options->volume_db;
  engine->soundfont = options->soundfont_path ? options->soundfont_path : cp_soundfont_find();
  if (engine->soundfont && access(engine->soundfont, R_OK) != 0) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %m; name a soundfont (.sf2 or .sf3) with --soundfont",
                   engine->soundfont);
  }
  if (options->backing_path) {
    engine->backing = backing;
    return cp_backing_load(options->backing_path, repertoire, &engine->follower, backing, error);
  }
  return engine->soundfont || !is_needed
             ? CP_OK
             : CP_FAIL(error, CP_ERR_IO,
                       "there is no soundfont for the accompaniment; install one, such as the "
                       "package fluid-soundfont-gm, or name one with --soundfont");
}
