#include "cli/progress.h"

#include "cli/duration.h"

#include <time.h>

static const char clear_line[] = "\r\033[K";
static const char full_bar[] = "##############################";
static const double draw_interval_s = 0.1;

void cp_progress_show(CpProgress* progress, double done_s) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  const double now_s = (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
  if (now_s < progress->next_draw_s) {
    return;
  }
  progress->next_draw_s = now_s + draw_interval_s;

  FILE* terminal = progress->terminal;
  fputs(clear_line, terminal);
  cp_duration_print(terminal, done_s);
  if (progress->total_s > 0) {
    const double share = fmin(done_s / progress->total_s, 1);
    const int width = sizeof full_bar - 1;
    fputs(" of ", terminal);
    cp_duration_print(terminal, progress->total_s);
    fprintf(terminal, " [%-*.*s] %.0f%%", width, (int)(share * width), full_bar, 100 * share);
  }
}

void cp_progress_clear(const CpProgress* progress) {
  if (progress->next_draw_s > 0) {
    fputs(clear_line, progress->terminal);
  }
}
