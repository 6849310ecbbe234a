// Where repeat signs and jumps lead, and which endings belong together.
#include "base/error.h"
#include "score/musicxml/spans.h"

#include <stdlib.h>

enum {
  MAX_JUMPS = 1000 // Each one searches the score for where it leads
};

/// The first span from `first` on that starts an ending or a repeat, or else the count.
static int next_opening(const CpSpans* spans, int first) {
  while (first < spans->count && !spans->items[first].is_ending &&
         !spans->items[first].is_forward) {
    ++first;
  }
  return first;
}

/// A bracket may stop short of its repeat sign, or never stop. So an ending that is not the last
/// of its row runs to the next one, and a lone first ending to its repeat sign.
static int find_ending_end(const CpSpans* spans, int first, CpPasses seen, bool* has_next) {
  const CpSpan* items = spans->items;
  const int next = next_opening(spans, first + 1);
  const CpSpan* before = &items[next - 1];
  const bool is_closed = before->backward || before->jump || before->stops_ending;
  *has_next = next < spans->count && items[next].is_ending && is_closed && seen != CP_ALL_PASSES &&
              (!items[next].passes || (items[next].passes & ~seen));
  if (*has_next) {
    return next;
  }
  const bool is_lone = cp_has_pass(items[first].passes, 1);
  for (int i = first; i < next; ++i) {
    if (items[i].backward || items[i].jump || (items[i].stops_ending && !is_lone)) {
      return i + 1;
    }
  }
  return first + 1;
}

/// Links the row of endings that starts at `first`.
static void link_endings(CpSpans* spans, int first) {
  CpPasses seen = 0;
  int at = first;
  for (bool has_next = true; has_next; at = spans->items[at].ending_end) {
    CpSpan* ending = &spans->items[at];
    ending->passes = ending->passes ? ending->passes : ~seen & (seen + 1); // The first unseen
    seen |= ending->passes;
    ending->ending_end = find_ending_end(spans, at, seen, &has_next);
    CpSpan* last = &spans->items[ending->ending_end - 1];
    // A last ending that opens a repeat of its own does not go back to its row's start.
    const bool is_own = ending->is_forward && at > first && !has_next;
    last->closes_ending = last->backward && !is_own;
  }
  spans->items[first].endings_end = at;
}

/// A bracket that is drawn anew after a line break is still one ending.
static void join_brackets(CpSpans* spans) {
  CpPasses open = 0;
  for (int i = 0; i < spans->count; ++i) {
    CpSpan* span = &spans->items[i];
    if (span->is_ending && open && span->passes == open && !span->is_forward) {
      span->is_ending = false;
    }
    open = span->is_ending ? span->passes : span->is_forward ? 0 : open;
    const bool goes_on = i + 1 < spans->count && span[1].is_ending;
    open = span->backward || span->jump || (span->stops_ending && !goes_on) ? 0 : open;
  }
}

/// Bar numbers start again where a movement does.
static bool starts_movement(const CpSheet* sheet, const CpSpans* spans, int index) {
  const CpMeasure* measure = &sheet->measures[spans->items[index].measure];
  return index == 0 || (spans->items[index].from == 0 && measure->number <= 1 &&
                        measure[-1].number > 1 && !spans->items[index].is_ending);
}

/// Repeat signs nest as brackets do, and a movement opens with an unwritten one, unless a written
/// one follows at once or after a pickup. With none open, a repeat starts where the last one ended.
static void link_repeats(const CpSheet* sheet, CpSpans* spans, int* open) {
  int n_open = 0;
  int after_last = 0;
  int row_start = 0; // Where the present row of endings goes back to
  for (int i = 0; i < spans->count; ++i) {
    CpSpan* span = &spans->items[i];
    if (starts_movement(sheet, spans, i)) {
      const bool is_pickup = span->length < cp_measure_full_length(&sheet->measures[span->measure]);
      open[0] = after_last = i;
      n_open = !span->is_forward && !(is_pickup && i + 1 < spans->count && span[1].is_forward);
    }
    if (span->is_forward) {
      open[n_open++] = i;
    }
    if (span->endings_end && spans->items[span->ending_end - 1].closes_ending) {
      row_start = n_open ? open[--n_open] : after_last;
      after_last = span->endings_end;
    }
    if (span->closes_ending) {
      span->repeat_start = row_start;
    } else if (span->backward) {
      span->repeat_start = n_open ? open[--n_open] : after_last;
      after_last = i + 1;
    }
    span->repeat_start = span->repeat_start < i ? span->repeat_start : i;
  }
}

/// The latest segno with the jump's label, or else the latest of all.
static int find_segno(const CpSpans* spans, int jump) {
  int found = CP_NO_SPAN;
  for (int i = jump; i >= 0; --i) {
    if (spans->items[i].segno == spans->items[jump].jump->label) {
      return i;
    }
    found = found == CP_NO_SPAN && spans->items[i].segno ? i : found;
  }
  return found;
}

/// A D.C. leads to the start of the movement that holds its Fine, as a trio may count bars anew.
static CpStatus link_jumps(const CpSheet* sheet, CpSpans* spans, CpError* error) {
  int movement = 0;
  int head = CP_NO_SPAN;
  int n_jumps = 0;
  for (int i = 0; i < spans->count; ++i) {
    CpSpan* span = &spans->items[i];
    movement = starts_movement(sheet, spans, i) ? i : movement;
    head = span->fine || span->to_coda ? movement : head;
    span->jump_target = CP_NO_SPAN;
    if ((span->jump || span->to_coda || span->coda) && ++n_jumps > MAX_JUMPS) {
      return CP_FAIL(error, CP_ERR_LIMIT, "more than the limit of %d jumps and codas", MAX_JUMPS);
    }
    if (span->jump && span->jump->kind == CP_ITEM_DAL_SEGNO) {
      span->jump_target = find_segno(spans, i);
    } else if (span->jump) {
      span->jump_target = head == CP_NO_SPAN ? movement : head;
    }
  }
  return CP_OK;
}

CpStatus cp_spans_link(const CpSheet* sheet, CpSpans* spans, CpError* error) {
  join_brackets(spans);
  for (int i = 0; i < spans->count; ++i) {
    const CpSpan* span = &spans->items[i];
    // A second ending that lacks its first is ordinary music.
    if (span->is_ending && !span->ending_end && (!span->passes || cp_has_pass(span->passes, 1))) {
      link_endings(spans, i);
    }
  }
  int* open = calloc((size_t)spans->count + 1, sizeof *open);
  if (!open) {
    return CP_OUT_OF_MEMORY(error);
  }
  link_repeats(sheet, spans, open);
  free(open);
  return link_jumps(sheet, spans, error);
}
