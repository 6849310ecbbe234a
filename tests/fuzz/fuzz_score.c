// MIDI, MusicXML and .mxl, which one call tells apart. Each has its own seeds.
#include "score/musicxml/musicxml.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/performance.h"

#include <math.h>
#include <string.h>

enum {
  FOLLOW_ONE_IN = 4, // A follower costs a hundred times what reading does
  REMAS_ONE_IN = 32,
};

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  if (!size || !(strchr("MR", *bytes) || cp_is_musicxml(bytes, size))) {
    return 0; // As a ReMAS parameter file, it could name files that are not ours
  }
  CpScore* score = NULL;
  CpError error = {""};
  if (!cp_fuzz_is_taken(cp_score_load_bytes(bytes, size, &score, &error), &error)) {
    return 0;
  }
  cp_fuzz_check_score(score);
  CpScore* performed = NULL;
  CP_EXPECT(cp_score_perform(score, &performed, NULL) == CP_OK);
  CP_EXPECT(performed->n_notes > 0 && isfinite(cp_score_seconds(performed, score->end_quarter)));
  cp_score_free(performed);
  size_t sum = 0;
  for (size_t i = 0; i < size; ++i) {
    sum += bytes[i];
  }
  if (sum % FOLLOW_ONE_IN == 0) {
    cp_fuzz_follow(score, sum % REMAS_ONE_IN ? CP_METHOD_LATTICE : CP_METHOD_REMAS);
  }
  CpCueSheet marks;
  const CpRepertoire repertoire = {.scores = &(const CpScore*){score}, .count = 1};
  CP_EXPECT(cp_cue_sheet_load(NULL, &repertoire, &marks, NULL) == CP_OK);
  cp_fuzz_conduct(score, &marks, &(CpJournal){0});
  cp_cue_sheet_clear(&marks);
  cp_score_free(score);
  return 0;
}
