#include "remote/web/engravings.h"

#include <stdlib.h>

enum {
  // Of whole scores. As many openings may run beside them, so that a first page never waits long.
  MAX_RUNNING = 2,
};

/// Reads a number in a range, and the character that must follow it.
static bool read_number(const char** text, long low, long high, char after, int* number) {
  char* end = NULL;
  const long value = strtol(*text, &end, 10);
  const bool is_good = end > *text && *end == after && value >= low && value <= high;
  *number = is_good ? (int)value : 0;
  *text = end + is_good;
  return is_good;
}

const CpScore* cp_layout_parse(const char* text, const CpRepertoire* repertoire, CpLayout* layout) {
  int piece = 0;
  int is_opening = 0;
  const bool is_good =
      read_number(&text, 0, (long)repertoire->count - 1, ',', &piece) &&
      read_number(&text, CP_ALL_PARTS,
                  (long)cp_written_score(repertoire, (size_t)piece)->n_parts - 1, ',',
                  &layout->part) &&
      read_number(&text, CP_MIN_PAGE_SIDE, CP_MAX_PAGE_SIDE, ',', &layout->width) &&
      read_number(&text, CP_MIN_PAGE_SIDE, CP_MAX_PAGE_SIDE, ',', &layout->height) &&
      read_number(&text, 0, 1, '\0', &is_opening);
  layout->is_opening = is_opening;
  layout->is_gzipped = true;
  return is_good ? cp_written_score(repertoire, (size_t)piece) : NULL;
}

static bool is_same(const CpKeptEngraving* kept, const CpScore* score, CpLayout layout) {
  return kept->score == score && kept->layout.part == layout.part &&
         kept->layout.width == layout.width && kept->layout.height == layout.height &&
         kept->layout.is_opening == layout.is_opening;
}

/// The one asked for, which is started in the place of the longest unused; or NULL if it must wait.
static CpKeptEngraving* find(CpEngravings* engravings, const CpScore* score, CpLayout layout) {
  CpKeptEngraving* oldest = NULL;
  int n_running = 0;
  for (CpKeptEngraving* kept = engravings->kept; kept < engravings->kept + CP_KEPT_ENGRAVINGS;
       ++kept) {
    if (is_same(kept, score, layout)) {
      return kept;
    }
    if (kept->engraving.process) {
      n_running += kept->layout.is_opening == layout.is_opening;
    } else if (!oldest || kept->last_use < oldest->last_use) {
      oldest = kept;
    }
  }
  if (n_running == MAX_RUNNING || !oldest) {
    return NULL;
  }
  cp_engraving_clear(&oldest->engraving);
  *oldest = (CpKeptEngraving){.score = score, .layout = layout};
  oldest->status = cp_engraving_start(score, layout, &oldest->engraving, &oldest->error);
  return oldest;
}

CpHttpReply cp_engravings_get(CpEngravings* engravings, const CpScore* score, CpLayout layout) {
  CpKeptEngraving* const kept = find(engravings, score, layout);
  if (!kept || kept->engraving.process) {
    return (CpHttpReply){.kind = CP_HTTP_LATER};
  }
  kept->last_use = ++engravings->n_uses;
  if (kept->status != CP_OK) {
    return cp_http_text(500, kept->error.message);
  }
  return (CpHttpReply){CP_HTTP_FILE, 200, .file = fileno(kept->engraving.json), .is_gzipped = true,
                       .type = "application/json"};
}

bool cp_engravings_poll(CpEngravings* engravings) {
  bool has_news = false;
  for (size_t i = 0; i < CP_KEPT_ENGRAVINGS; ++i) {
    CpKeptEngraving* const kept = &engravings->kept[i];
    if (kept->engraving.process && cp_engraving_is_ready(&kept->engraving)) {
      kept->status = cp_engraving_finish(&kept->engraving, &kept->error);
      kept->last_use = ++engravings->n_uses;
      has_news = true;
    }
  }
  return has_news;
}

void cp_engravings_clear(CpEngravings* engravings) {
  for (size_t i = 0; i < CP_KEPT_ENGRAVINGS; ++i) {
    cp_engraving_clear(&engravings->kept[i].engraving);
  }
}
