// Writes the files in examples/: make-example FOLDER
#include "tests/support/require.h"
#include "tests/support/sketch.h"
#include "tests/support/sound.h"

#include <unistd.h>

// The first 16 bars of Christian Petzold's Minuet in G (BWV Anh. 114), without ornaments.
static const char RIGHT_HAND[] = "D5:1 G4:0.5 A4 B4 C5   D5:1 G4 G4   E5 C5:0.5 D5 E5 F#5 "
                                 "G5:1 G4 G4   C5 D5:0.5 C5 B4 A4   B4:1 C5:0.5 B4 A4 G4 "
                                 "F#4:1 G4:0.5 A4 B4 G4   A4:3 "
                                 "D5:1 G4:0.5 A4 B4 C5   D5:1 G4 G4   E5 C5:0.5 D5 E5 F#5 "
                                 "G5:1 G4 G4   C5 D5:0.5 C5 B4 A4   B4:1 C5:0.5 B4 A4 G4 "
                                 "A4:1 B4:0.5 A4 G4 F#4   G4:3";
static const char LEFT_HAND[] = "G3+B3+D4:2 A3:1   B3:3   C4   B3   A3   G3   D4:1 B3 G3 "
                                "D4 D3:0.5 C4 B3 A3 "
                                "B3:2 A3:1   G3 B3 G3   C4:3   B3:1 C4:0.5 B3 A3 G3 "
                                "A3:2 F#3:1   G3:2 B3:1   C4 D4 D3   G3:2 G2:1";

enum {
  FLUTE = 73
};

static void write_performance(const CpSketch* sketch, CpInstrument instrument, const char* path) {
  CpScore* const score = cp_sketch_load(sketch);
  const double end = score->end_quarter;
  CpPerformance take = {.score = score, .random = cp_random(1)};
  CpPace pace = {.bpm = 132, .rubato = 0.14, .phrase_quarters = 12, .jitter_s = 0.006};
  cp_perform_rest(&take, 1);
  cp_perform(&take, 0, end - 6, pace);
  pace.end_bpm = 100;
  cp_perform(&take, end - 6, end, pace);
  cp_perform_rest(&take, 1);

  CpSound sound = cp_sound_render(&take, (CpTone){24000, instrument, .gain_db = 4});
  cp_sound_add_noise(&sound, -66, 1);
  cp_sound_write(&sound, path);
  free(sound.samples);
  cp_performance_clear(&take);
  cp_score_free(score);
}

int main(int argc, char** argv) {
  cp_require(argc == 2 && chdir(argv[1]) == 0, "usage: make-example FOLDER");
  CpSketch piano = {.title = "Minuet in G", .bpm = 126, .beats = 3};
  CpSketch duet = piano;
  const double end = cp_sketch_enter(&piano, 0, RIGHT_HAND);
  cp_require(cp_sketch_enter(&piano, 0, LEFT_HAND) == end, "the hands differ in length");
  cp_sketch_write(&piano, "minuet.mid");
  write_performance(&piano, CP_STRUCK, "minuet.ogg");

  cp_sketch_message(&duet, 0, CP_MESSAGE_PROGRAM, FLUTE, 0);
  cp_sketch_enter(&duet, 0, RIGHT_HAND);
  write_performance(&duet, CP_SUSTAINED, "flute.ogg");
  duet.channel = 1;
  cp_sketch_enter(&duet, 0, LEFT_HAND);
  cp_sketch_write(&duet, "duet.mid");
  cp_sketch_clear(&piano);
  cp_sketch_clear(&duet);
  return 0;
}
