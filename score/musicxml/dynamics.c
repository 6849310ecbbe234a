// Velocities from dynamic marks, accents such as sf, and hairpins.
#include "base/error.h"
#include "score/musicxml/sheet.h"

#include <math.h>
#include <stdlib.h>

enum {
  MEZZO_FORTE = 76,
  STEP = 16,      // How far a hairpin goes that leads to no mark: a little more than from p to mp
  MAX_DRIFT = 24, // From the last mark, over several of those
  QUIETEST = 12,
};

/// A mark this long after a hairpin is still where it leads.
static const int64_t REACH = 2 * CP_QUARTER;
/// A cresc. or dim. lasts until a mark or hairpin that is this near, or else for the short time.
static const int64_t WORD_REACH = 32 * CP_QUARTER, WORD_LENGTH = 8 * CP_QUARTER;

/// The level moves from `from` to `to` between two times, and stays there.
typedef struct {
  double marked, from, to;
  int64_t start, end;
  const CpSheetItem* accent;
} Part;

static double level_at(const Part* part, int64_t time) {
  const double share =
      time >= part->end ? 1 : (double)(time - part->start) / (double)(part->end - part->start);
  return part->from + share * (part->to - part->from);
}

/// `next` is the part's next mark or hairpin at a later time, or NULL.
static void open_hairpin(const CpSheet* sheet, Part* part, const CpSheetItem* item,
                         const CpSheetItem* next) {
  const int64_t start = cp_item_time(sheet, item);
  const int64_t next_time = next ? cp_item_time(sheet, next) : INT64_MAX;
  int64_t end = cp_line_end(sheet, item);
  if (end <= start) {
    end = next_time <= start + WORD_REACH ? next_time : start + WORD_LENGTH;
  }
  const int way = item->line.way > 0 ? 1 : -1;
  double from = level_at(part, start);
  from = way * (from - part->marked) > MAX_DRIFT - STEP / 2.0
             ? part->marked + way * (MAX_DRIFT - STEP)
             : from;
  double to = fmin(fmax(from + way * STEP, part->marked - MAX_DRIFT), part->marked + MAX_DRIFT);
  if (next && next->kind == CP_ITEM_DYNAMIC && next_time <= end + REACH &&
      way * (next->value - from) > 0) {
    to = next->value;
  }
  part->from = from;
  part->to = fmin(fmax(to, fmin(from, QUIETEST)), INT8_MAX);
  part->start = start;
  part->end = end < next_time ? end : next_time;
}

/// For each item, the index of its part's next mark or hairpin at a later time, or 0.
static uint32_t* new_links(const CpSheet* sheet) {
  uint32_t* const links = calloc(sheet->n_items + sheet->n_parts + 1, sizeof *links);
  for (size_t i = sheet->n_items; links && i-- > 0;) {
    const CpSheetItem* const item = &sheet->items[i];
    uint32_t* const next = &links[sheet->n_items + item->part];
    if (item->kind == CP_ITEM_DYNAMIC || item->kind == CP_ITEM_HAIRPIN) {
      const bool is_same =
          *next && cp_item_time(sheet, &sheet->items[*next]) == cp_item_time(sheet, item);
      links[i] = is_same ? links[*next] : *next;
      // Of marks at one time the last holds, and before any hairpin.
      *next = is_same && sheet->items[*next].kind == CP_ITEM_DYNAMIC ? *next : (uint32_t)i;
    }
  }
  return links;
}

static uint8_t velocity_of(const CpSheet* sheet, const Part* part, const CpSheetItem* item) {
  const bool is_accented = part->accent && part->accent->measure == item->measure &&
                           part->accent->at == item->at && !(item->note.signs & CP_NOTE_GRACE);
  return (uint8_t)fmax(
      round(is_accented ? part->accent->value : level_at(part, cp_item_time(sheet, item))), 1);
}

CpStatus cp_sheet_apply_dynamics(CpSheet* sheet, CpError* error) {
  Part* const parts = calloc(sheet->n_parts + 1, sizeof *parts);
  uint32_t* const links = parts ? new_links(sheet) : NULL;
  for (size_t i = 0; links && i < sheet->n_parts; ++i) {
    parts[i] = (Part){.marked = MEZZO_FORTE, .to = MEZZO_FORTE};
  }
  for (size_t i = 0; links && i < sheet->n_items; ++i) {
    CpSheetItem* const item = &sheet->items[i];
    Part* const part = &parts[item->part];
    if (item->kind == CP_ITEM_DYNAMIC) {
      *part = (Part){.marked = item->value, .to = item->value, .accent = part->accent};
    } else if (item->kind == CP_ITEM_ACCENT) {
      part->accent = item;
    } else if (item->kind == CP_ITEM_HAIRPIN) {
      open_hairpin(sheet, part, item, links[i] ? &sheet->items[links[i]] : NULL);
    } else if (cp_item_is_note(item) && !item->note.velocity) {
      item->note.velocity = velocity_of(sheet, part, item);
    }
    const int64_t time = cp_item_time(sheet, item);
    item->level = (uint8_t)round(level_at(part, time));
    item->goal = (uint8_t)round(part->to);
    item->goal_quarters = (float)fmax(cp_sheet_quarters(part->end - time), 0);
  }
  const CpStatus status = links ? CP_OK : CP_OUT_OF_MEMORY(error);
  free(links);
  free(parts);
  return status;
}
