#include "cli/rehearse/solo_part.h"

#include "base/quarters.h"

#include <math.h>
#include <string.h>

// A part with a smaller share of the busiest one's onsets is a cue or an ossia.
static const double LEAST_SHARE = 0.05;
// A line may have a few chords.
static const double MAX_NOTES_PER_ONSET = 1.2;

static bool is_named_as_soloist(const CpPart* part) {
  static const char* const words[] = {"solo",   "principal", "melod",  "voice", "vocal",
                                      "voix",   "voce",      "voz",    "canto", "chant",
                                      "gesang", "stimme",    "singer", "sopran"};
  const CpNameKey key = cp_name_key(part->name);
  bool is_named = false;
  for (size_t i = 0; i < sizeof words / sizeof *words; ++i) {
    is_named |= strstr(key.text, words[i]) != NULL;
  }
  return is_named;
}

/// Pianos, organs, accordions, guitars, basses and the harp, by their General MIDI programs.
static bool mostly_accompanies(int program) {
  return program < 8 || (program >= 16 && program < 22) || (program >= 24 && program < 40) ||
         program == 46;
}

/// A violin, viola or cello has a line, however many double stops are in it.
static bool is_bowed(int program) {
  return program >= 40 && program < 43;
}

static size_t count_onsets(const CpScore* score, size_t part, size_t* n_notes) {
  size_t n_onsets = *n_notes = 0;
  double last_quarter = -INFINITY;
  for (const CpNote* note = score->notes; note < score->notes + score->n_notes; ++note) {
    if ((size_t)note->part == part) {
      *n_notes += 1;
      n_onsets += note->quarter > last_quarter + CP_SAME_QUARTER;
      last_quarter = note->quarter;
    }
  }
  return n_onsets;
}

// The name counts most, then the instrument, then having one note at a time, then coming first.
size_t cp_solo_part_guess(const CpScore* score) {
  size_t n_notes = 0;
  double most_onsets = 0;
  for (size_t i = 0; i < score->n_parts; ++i) {
    most_onsets = fmax(most_onsets, (double)count_onsets(score, i, &n_notes));
  }
  size_t best = 0;
  int best_rank = -1;
  for (size_t i = 0; i < score->n_parts; ++i) {
    const double n_onsets = (double)count_onsets(score, i, &n_notes);
    const int rank =
        4 * is_named_as_soloist(&score->parts[i]) +
        2 * !mostly_accompanies(score->parts[i].program) +
        (is_bowed(score->parts[i].program) || (double)n_notes <= MAX_NOTES_PER_ONSET * n_onsets);
    if (rank > best_rank && n_onsets > LEAST_SHARE * most_onsets) {
      best = i;
      best_rank = rank;
    }
  }
  return best;
}
