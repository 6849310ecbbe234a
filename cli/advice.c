#include "cli/advice.h"

#include "cli/message.h"

static bool has_several_instruments(const CpScore* score) {
  for (size_t i = 1; i < score->n_parts; ++i) {
    if (!score->parts[i].is_drums && score->parts[i].program != score->parts[0].program) {
      return true;
    }
  }
  return false;
}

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
  if (!repertoire->followed && has_several_instruments(score)) {
    cp_message("listening for every instrument; if only one is played, name it with --follow");
  }
  if (!repertoire->followed || !options->accompany_to.count) {
    return;
  }
  const bool has_introduction = repertoire->solos[0]->notes[0].quarter > score->notes[0].quarter;
  if (are_all_followed(score, repertoire->followed[0])) {
    cp_message("--follow leaves no part for the accompaniment");
  } else if (has_introduction && !options->count_in_bars && !options->from) {
    cp_message("to hear the introduction, press s or add --count-in");
  }
}
