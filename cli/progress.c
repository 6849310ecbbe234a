#include "cli/progress.h"

#include "cli/duration.h"

#include <time.h>

static const char clear_line[] = "\r\033[K";
static const char full_bar[] = "##############################";
static const double draw_interval_s = 0.1;

void cp_progress_advance(CpProgress* progress, double step_s) {
  const double done_s = progress->done_s += step_s;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  const double now_s = (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
  if (!progress->is_shown || now_s < progress->next_draw_s) {
    return;
  }
  progress->next_draw_s = now_s + draw_interval_s;

  fputs(clear_line, stderr);
  cp_duration_print(stderr, done_s);
  if (progress->total_s > 0) {
    const double share = fmin(done_s / progress->total_s, 1);
    const int width = sizeof full_bar - 1;
    fputs(" of ", stderr);
    cp_duration_print(stderr, progress->total_s);
    fprintf(stderr, " [%-*.*s] %.0f%%", width, (int)(share * width), full_bar, 100 * share);
  }
}

void cp_progress_clear(CpProgress* progress) {
  if (progress->next_draw_s > 0) {
    fputs(clear_line, stderr);
  }
  progress->next_draw_s = 0;
}
