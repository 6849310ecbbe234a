#include "cli/history/history.h"

#include "base/error.h"
#include "cli/live/status_line.h"
#include "cli/terminal/message.h"
#include "io/takes/rehearsals_file.h"

#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

enum {
  OPENING_NOTES = 16 // With the title and the length, they tell one piece from another
};

CpStatus cp_history_find(const CpRepertoire* repertoire, CpDataPath* path, CpError* error) {
  const CpScore* const solo = cp_repertoire_solos(repertoire)[0];
  uint32_t key[2 + OPENING_NOTES] = {(uint32_t)solo->n_bars};
  for (size_t i = 0; i < solo->n_parts; ++i) {
    key[1] = 31 * key[1] + repertoire->followed[0][i];
  }
  for (size_t i = 0; i < MIN(solo->n_notes, OPENING_NOTES); ++i) {
    key[2 + i] = (uint32_t)solo->notes[i].pitch;
  }
  return cp_data_path("rehearsals", *solo->title ? solo->title : "untitled", key, sizeof key, path,
                      error);
}

/// Prints the bar that holds `onset`, if anything is known of it, and returns the next bar's first.
static const CpRehearsedOnset* show_bar(const CpScore* score, const CpRehearsedOnset* onset,
                                        const CpRehearsedOnset* end) {
  const CpBar* const bar = cp_score_bar_at(score, onset->quarter);
  int n_takes = 0;
  double quarters = 0;
  double seconds = 0;
  for (; onset < end && cp_score_bar_at(score, onset->quarter) == bar; ++onset) {
    const double length =
        (onset + 1 < end ? onset[1].quarter : score->end_quarter) - onset->quarter;
    n_takes = MAX(n_takes, onset->n_paces);
    for (int i = 0; i < onset->n_paces; ++i) {
      quarters += length;
      seconds += length * onset->paces[i];
    }
  }
  if (seconds > 0) {
    printf("bar %3d  %d run%s  %3.0f bpm\n", bar->number, n_takes, n_takes == 1 ? " " : "s",
           60 * quarters / seconds);
  }
  return onset;
}

CpStatus cp_history_show(const char* path, CpRepertoire* repertoire, CpError* error) {
  if (access(path, F_OK) != 0) {
    cp_message("nothing is remembered of this part yet");
    return CP_OK;
  }
  const CpStatus status = cp_rehearsals_file_load(path, true, repertoire, error);
  if (status != CP_OK) {
    return status;
  }
  size_t count = 0;
  const CpRehearsedOnset* const onsets = cp_rehearsals_onsets(repertoire->rehearsals[0], &count);
  for (const CpRehearsedOnset* onset = onsets; onset < onsets + count;) {
    onset = show_bar(repertoire->scores[0], onset, onsets + count);
  }
  fflush(stdout);
  cp_status_line_say("this is kept in %s", path);
  return CP_OK;
}

CpStatus cp_history_forget(const char* path, CpError* error) {
  const bool was_there = unlink(path) == 0;
  if (!was_there && errno != ENOENT) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %m", path);
  }
  cp_message(was_there ? "your timing in this part is forgotten"
                       : "nothing is remembered of this part yet");
  return CP_OK;
}
