// `collaparte score`
#include "collaparte/score.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/terminal/duration.h"
#include "io/printable.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  size_t n_notes;
  int lowest, highest;
} Range;

static bool is_written(const CpNote* note) {
  return !(note->signs & CP_NOTE_RESTRUCK);
}

static int compare_notes(const void* first, const void* second) {
  const CpNote* const a = first;
  const CpNote* const b = second;
  if (a->quarter != b->quarter) {
    return a->quarter < b->quarter ? -1 : 1;
  }
  return a->pitch != b->pitch ? a->pitch - b->pitch : a->part - b->part;
}

/// Prints them as they stand on the page, without swing.
static CpStatus print_notes(const CpScore* score, CpError* error) {
  CpNote* const notes = calloc(score->n_notes, sizeof *notes);
  if (!notes) {
    return CP_OUT_OF_MEMORY(error);
  }
  memcpy(notes, score->notes, score->n_notes * sizeof *notes);
  for (size_t i = 0; score->details && i < score->n_notes; ++i) {
    notes[i].quarter = score->details[i].written_quarter;
    notes[i].duration_quarters = score->details[i].written_duration_quarters;
  }
  qsort(notes, score->n_notes, sizeof *notes, compare_notes);
  puts("quarter,duration,pitch,part,bar");
  for (const CpNote* note = notes; note < notes + score->n_notes; ++note) {
    if (is_written(note)) {
      printf("%.4f,%.4f,%d,%d,%d\n", note->quarter, note->duration_quarters, note->pitch,
             note->part + 1, cp_score_place(score, note->quarter).bar);
    }
  }
  free(notes);
  return CP_OK;
}

/// Lists the runs of printed numbers in the order of playing.
static void print_bars(const CpScore* score) {
  const CpBar* bars = score->bars;
  fputs("Bars     ", stdout);
  for (size_t first = 0, i = 0; i < score->n_bars; ++i) {
    if (i + 1 < score->n_bars &&
        (bars[i + 1].number == bars[i].number + 1 ||
         (bars[i + 1].number == bars[i].number && bars[i + 1].missing_quarters > 0))) {
      continue;
    }
    printf("%s%d", first ? ", " : "", bars[first].number);
    if (bars[i].number != bars[first].number) {
      printf(" to %d", bars[i].number);
    }
    first = i + 1;
  }
  if (bars[0].missing_quarters > 0) {
    printf(" (%d is a pickup)", bars[0].number);
  }
  putchar('\n');
}

static void print_meter(const CpScore* score) {
  const CpBar* bars = score->bars;
  size_t n_changes = 0;
  for (size_t i = 1; i < score->n_bars; ++i) {
    n_changes += bars[i].beats != bars[i - 1].beats || bars[i].beat_type != bars[i - 1].beat_type;
  }

  printf("Meter    %d/%d", bars[0].beats, bars[0].beat_type);
  if (n_changes) {
    printf(" at first, with %zu change%s", n_changes, n_changes == 1 ? "" : "s");
  }
  putchar('\n');
}

static void print_tempo(const CpScore* score) {
  const double first_bpm = score->tempos[0].bpm;
  double slowest = first_bpm;
  double fastest = first_bpm;
  for (size_t i = 1; i < score->n_tempos; ++i) {
    slowest = fmin(slowest, score->tempos[i].bpm);
    fastest = fmax(fastest, score->tempos[i].bpm);
  }
  printf("Tempo    %.4g quarters a minute", first_bpm);
  if (slowest < fastest) {
    printf(" at first, from %.4g to %.4g in all", slowest, fastest);
  }
  puts(score->has_tempo         ? ""
       : score->has_tempo_words ? " (guessed from its words)"
                                : " (assumed: the file gives none)");
}

static void print_pitch(const char* before, int pitch) {
  static const char* const names[] = {"C",  "C#", "D",  "Eb", "E",  "F",
                                      "F#", "G",  "Ab", "A",  "Bb", "B"};
  printf("%s%s%d", before, names[pitch % 12], pitch / 12 - 1);
}

static void print_range(Range range) {
  printf("%zu note%s", range.n_notes, range.n_notes == 1 ? "" : "s");
  print_pitch(", ", range.lowest);
  print_pitch(" to ", range.highest);
}

static void widen(Range* range, const CpNote* note) {
  range->lowest = range->highest && range->lowest < note->pitch ? range->lowest : note->pitch;
  range->highest = range->highest > note->pitch ? range->highest : note->pitch;
  range->n_notes += is_written(note);
}

static CpStatus print_parts(const CpScore* score, const CpStaff* staves, size_t n_staves,
                            CpError* error) {
  Range(*const ranges)[1 + CP_MAX_STAVES] = calloc(score->n_parts, sizeof *ranges);
  if (!ranges) {
    return CP_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; i < score->n_notes; ++i) {
    widen(&ranges[score->notes[i].part][0], &score->notes[i]);
    widen(&ranges[score->notes[i].part][score->details ? score->details[i].staff : 1],
          &score->notes[i]);
  }
  for (size_t i = 0, next = 0; i < score->n_parts; ++i) {
    const CpPart* part = &score->parts[i];
    printf("Part %-3zu %s%s", i + 1, part->name, *part->name ? ": " : "");
    if (part->is_drums) {
      puts("drums, which are not followed");
      continue;
    }
    print_range(ranges[i][0]);
    printf(", program %d\n", part->program + 1);
    for (; next < n_staves && staves[next].part == (int)i; ++next) {
      printf("Part %zu.%d %s: ", i + 1, staves[next].staff, staves[next].name);
      print_range(ranges[i][staves[next].staff]);
      putchar('\n');
    }
  }
  free(ranges);
  return CP_OK;
}

static void print_movements(const CpScore* score) {
  for (size_t i = 0; i < score->n_movements; ++i) {
    printf("Movement %zu: from bar %d, after ", i + 2,
           cp_score_place(score, score->movements[i]).bar);
    cp_duration_print(stdout, cp_score_seconds(score, score->movements[i]));
    putchar('\n');
  }
}

static void print_length(const CpScore* score) {
  printf("Length   %g quarters, ", score->end_quarter);
  cp_duration_print(stdout, cp_score_seconds(score, score->end_quarter));
  puts(" as written");
}

static CpStatus print_text(const char* label, const char* text, CpError* error) {
  char* const printable = cp_printable_new(text);
  if (!printable) {
    return CP_OUT_OF_MEMORY(error);
  }
  printf("%-8s %s", label, printable);
  free(printable);
  return CP_OK;
}

static CpStatus print_parameters(const CpScore* score, CpError* error) {
  const CpRemasFile* const file = score->remas;
  puts("Kind     ReMAS parameter file, counted in 4/4 at 120 quarters a minute");
  print_length(score);
  CpStatus status = print_text("Audio", file->audio_path, error);
  putchar('\n');
  for (size_t i = 0; i < file->n_destinations && status == CP_OK; ++i) {
    status = print_text("OSC", file->destinations[i].host, error);
    printf(", port %d\n", file->destinations[i].port);
  }
  return status;
}

static int compare_lines(const void* a, const void* b) {
  return strcmp(a, b);
}

/// Prints each once, although a repeat brings its marks again.
static CpStatus print_markers(const CpScore* score, CpError* error) {
  void* printed = NULL;
  CpStatus status = CP_OK;
  for (size_t i = 0; i < score->n_markers && status == CP_OK; ++i) {
    const CpPlace place = cp_score_place(score, score->markers[i].quarter);
    char line[CP_MAX_TEXT_BYTES + 64];
    snprintf(line, sizeof line, "Marker   bar %d, beat %g: %s", place.bar, place.beat,
             score->markers[i].text);
    if (tfind(line, &printed, compare_lines)) {
      continue;
    }
    puts(line);
    char* const copy = strdup(line);
    if (!copy || !tsearch(copy, &printed, compare_lines)) {
      free(copy);
      status = CP_OUT_OF_MEMORY(error);
    }
  }
  tdestroy(printed, free);
  return status;
}

static CpStatus print_summary(const CpScore* score, CpError* error) {
  if (*score->title) {
    printf("Title    %s\n", score->title);
  }
  print_length(score);
  size_t n_written = 0;
  for (size_t i = 0; i < score->n_notes; ++i) {
    n_written += is_written(&score->notes[i]);
  }
  printf("Notes    %zu\n", n_written);
  print_bars(score);
  print_meter(score);
  print_tempo(score);
  print_movements(score);
  CpStaff* staves = NULL;
  size_t n_staves = 0;
  CpStatus status = cp_score_list_staves(score, &staves, &n_staves, error);
  status = status ? status : print_parts(score, staves, n_staves, error);
  status = status ? status : print_markers(score, error);
  for (size_t i = 0; i < score->n_remarks && status == CP_OK; ++i) {
    puts(score->remarks[i]);
  }
  free(staves);
  return status;
}

CpStatus cp_score_command(const CpOptions* options, CpError* error) {
  CpScore* score = NULL;
  CpStatus status = cp_score_load(options->score_paths[0], &score, error);
  if (status == CP_OK && score->remas && options->notes) {
    status = CP_FAIL(error, CP_ERR_FORMAT, "%s: a ReMAS parameter file has no notes",
                     options->score_paths[0]);
  } else if (status == CP_OK && score->remas) {
    status = print_parameters(score, error);
  } else if (status == CP_OK && options->notes) {
    status = print_notes(score, error);
  } else if (status == CP_OK) {
    status = print_summary(score, error);
  }
  cp_score_free(score);
  return status;
}
