#include "cli/options/advice.h"

#include "base/error.h"
#include "cli/terminal/message.h"
#include "io/audio/audio_file.h"

#include <string.h>
#include <sys/stat.h>

static bool are_all_followed(const CpScore* score, const bool* followed) {
  for (size_t i = 0; i < score->n_parts; ++i) {
    if (!followed[i]) {
      return false;
    }
  }
  return true;
}

void cp_advise_on_parts(const CpOptions* options, const CpRepertoire* repertoire) {
  if (repertoire->count > 1) {
    return;
  }
  const CpScore* const score = repertoire->scores[0];
  if (!repertoire->followed || options->accompany_to.count + options->sound_to.count == 0) {
    return;
  }
  const bool has_introduction =
      cp_repertoire_solos(repertoire)[0]->notes[0].quarter > score->notes[0].quarter;
  if (are_all_followed(score, repertoire->followed[0])) {
    cp_message("following the whole score leaves no part for the accompaniment; --follow can name "
               "one part or hand");
  } else if (has_introduction && !options->count_in_bars && !options->from) {
    cp_message("to hear the introduction, press s or add --count-in");
  }
}

static bool is_recording(const char* path) {
  struct stat entry;
  CpAudioFile* file = NULL;
  if (stat(path, &entry) != 0 || !S_ISREG(entry.st_mode) || // A pipe could block
      cp_audio_file_open(path, 0, &file, NULL) != CP_OK) {
    return false;
  }
  cp_audio_file_free(file);
  return true;
}

/// Where a file that is no score belongs, or NULL.
static const char* find_its_place(const CpOptions* options, const char* path) {
  static const char* const places[][2] = {
      {".ini", "not a score; a settings file goes after --config"},
      {".cues", "not a score; a cue file goes after --cues"},
      {".csv", "not a score; a list of scores and recordings goes after --list"},
  };
  if (is_recording(path)) {
    return options->list_path ? "a recording, not a score; the score comes first on a line"
                              : "a recording, not a score; replay and align take it as their last "
                                "argument, and live after --input";
  }
  const char* const extension = strrchr(path, '.');
  for (size_t i = 0; extension && i < sizeof places / sizeof *places; ++i) {
    if (strcasecmp(extension, places[i][0]) == 0) {
      return places[i][1];
    }
  }
  return NULL;
}

void cp_advise_on_scores(const CpOptions* options, const char* const* paths, size_t n_paths,
                         CpError* error) {
  for (size_t i = 0; i < n_paths; ++i) {
    const char* const place = find_its_place(options, paths[i]);
    if (place) {
      cp_explain(error, "%s: %s", paths[i], place);
      return;
    }
  }
}

bool cp_advise_on_finding(CpFinding finding, const char* audio_path, CpError* advice) {
  if (finding.following_s == 0) {
    cp_explain(advice, "%s: nothing in the recording fits the score", audio_path);
  } else {
    cp_explain(advice, "%s: the player was followed for %.1f s, and lost for %.1f s", audio_path,
               finding.following_s, finding.searching_s);
  }
  cp_explain_more(advice, "; check SCORE, and any --follow, --transpose or --tuning");
  return finding.following_s <= finding.searching_s;
}
