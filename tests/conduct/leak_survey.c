// Prints the table of docs/develop/benchmarks.md#accompaniment. Usage: leak-survey [SOUND_FONT]
#include "tests/conduct/recital.h"

#include <math.h>
#include <stdio.h>

enum {
  TAKES = 14,       // Of each style
  FIRST_SEED = 1000 // The constants were tuned on others
};

static void survey(CpStyle style, CpRoom room) {
  static const char* const styles[] = {"Chords", "Arpeggios", "Band", "Octaves", "Unison"};
  // Flute, violin, clarinet, piano, saxophone, trumpet and voice
  static const int programs[] = {73, 40, 71, 0, 65, 56, 53};
  static const double delays_s[] = {0.01, 0.06, 0.15};
  double close = 0;
  double near = 0;
  int n_waited = 0;
  int n_entries = 0;
  for (unsigned take = 0; take < TAKES; ++take) {
    room.delay_s = room.lead_s = delays_s[take % 3];
    room.is_hall = take % 4 == 3;
    const CpReview got =
        cp_recital((CpRecital){style, programs[take % 7], FIRST_SEED + TAKES * style + take, room});
    close += 100 * got.close_share / TAKES;
    near += 100 * got.near_share / TAKES;
    n_waited += got.run_on_s < 1.3;
    n_entries += got.early_notes == 0;
  }
  printf("| %s | %.0f%% | %.0f%% | %d | %d |\n", styles[style], close, near, n_waited, n_entries);
}

int main(int argc, char** argv) {
  const char* const font = argc > 1 ? argv[1] : NULL;
  for (CpStyle style = 0; style < CP_STYLES; ++style) {
    survey(style, (CpRoom){.sound_font = font});
  }
}
