#include "cli/terminal/progress.h"

#include "base/monotonic.h"
#include "cli/terminal/duration.h"
#include "cli/terminal/message.h"

#include <unistd.h>

static const char FULL_BAR[] = "##############################";
static const double DRAW_INTERVAL_S = 0.1;
static const double SHORT_WORK_S = 0.5; // For less, a bar would only flicker

/// Clears the line, if it is time to draw it again.
static bool begin_line(CpProgressBar* progress) {
  const double now_s = cp_now_s();
  if (!progress->is_shown || now_s < progress->next_draw_s) {
    return false;
  }
  progress->next_draw_s = now_s + DRAW_INTERVAL_S;
  progress->is_drawn = true;
  fputs(CP_CLEAR_LINE, stderr);
  return true;
}

static void draw_bar(double share) {
  const int width = sizeof FULL_BAR - 1;
  share = fmin(share, 1);
  fprintf(stderr, " [%-*.*s] %.0f%%", width, (int)(share * width), FULL_BAR, 100 * share);
}

void cp_progress_advance(CpProgressBar* progress, double step_s) {
  progress->done_s += step_s;
  if (!begin_line(progress)) {
    return;
  }
  cp_duration_print(stderr, progress->done_s);
  if (progress->total_s > 0) {
    fputs(" of ", stderr);
    cp_duration_print(stderr, progress->total_s);
    draw_bar(progress->done_s / progress->total_s);
  }
}

static void show_share(void* progress, double share) {
  if (begin_line(progress)) {
    draw_bar(share);
  }
}

CpOnProgress cp_progress_start(CpProgressBar* progress) {
  *progress =
      (CpProgressBar){.is_shown = isatty(STDERR_FILENO), .next_draw_s = cp_now_s() + SHORT_WORK_S};
  return (CpOnProgress){show_share, progress};
}

void cp_progress_clear(CpProgressBar* progress) {
  if (progress->is_drawn) {
    fputs(CP_CLEAR_LINE, stderr);
  }
  progress->is_drawn = false;
  progress->next_draw_s = 0;
}
