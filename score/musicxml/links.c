// Where repeat signs and jumps lead, and which endings belong together.
#include "base/error.h"
#include "score/musicxml/segments.h"

#include <stdlib.h>

enum {
  MAX_JUMPS = 1000 // Each one searches the score for where it leads
};

/// The first segment from `first` on that starts an ending or a repeat, or else the count.
static int next_opening(const CpSegments* segments, int first) {
  while (first < segments->count && !segments->items[first].is_ending &&
         !segments->items[first].is_forward) {
    ++first;
  }
  return first;
}

/// A bracket may stop short of its repeat sign, or never stop. So an ending that is not the last
/// of its row runs to the next one, and a lone first ending to its repeat sign.
static int find_ending_end(const CpSegments* segments, int first, CpPasses seen, bool* has_next) {
  const CpSegment* items = segments->items;
  const int next = next_opening(segments, first + 1);
  const CpSegment* before = &items[next - 1];
  const bool is_closed = before->backward || before->jump || before->stops_ending;
  *has_next = next < segments->count && items[next].is_ending && is_closed &&
              seen != CP_ALL_PASSES && (!items[next].passes || (items[next].passes & ~seen));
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
static void link_endings(CpSegments* segments, int first) {
  CpPasses seen = 0;
  int at = first;
  for (bool has_next = true; has_next; at = segments->items[at].ending_end) {
    CpSegment* ending = &segments->items[at];
    ending->passes = ending->passes ? ending->passes : ~seen & (seen + 1); // The first unseen
    seen |= ending->passes;
    ending->ending_end = find_ending_end(segments, at, seen, &has_next);
    CpSegment* last = &segments->items[ending->ending_end - 1];
    // A last ending that opens a repeat of its own does not go back to its row's start.
    const bool is_own = ending->is_forward && at > first && !has_next;
    last->closes_ending = last->backward && !is_own;
  }
  segments->items[first].endings_end = at;
}

/// A bracket that is drawn anew after a line break is still one ending.
static void join_brackets(CpSegments* segments) {
  CpPasses open = 0;
  for (int i = 0; i < segments->count; ++i) {
    CpSegment* segment = &segments->items[i];
    if (segment->is_ending && open && segment->passes == open && !segment->is_forward) {
      segment->is_ending = false;
    }
    open = segment->is_ending ? segment->passes : segment->is_forward ? 0 : open;
    const bool goes_on = i + 1 < segments->count && segment[1].is_ending;
    open = segment->backward || segment->jump || (segment->stops_ending && !goes_on) ? 0 : open;
  }
}

/// Bar numbers start again where a movement does.
static bool starts_movement(const CpSheet* sheet, const CpSegments* segments, int index) {
  const CpMeasure* measure = &sheet->measures[segments->items[index].measure];
  return index == 0 || (segments->items[index].from == 0 && measure->number <= 1 &&
                        measure[-1].number > 1 && !segments->items[index].is_ending);
}

/// Repeat signs nest as brackets do, and a movement opens with an unwritten one, unless a written
/// one follows at once or after a pickup. With none open, a repeat starts where the last one ended.
static void link_repeats(const CpSheet* sheet, CpSegments* segments, int* open) {
  int n_open = 0;
  int after_last = 0;
  int row_start = 0; // Where the present row of endings goes back to
  for (int i = 0; i < segments->count; ++i) {
    CpSegment* segment = &segments->items[i];
    if (starts_movement(sheet, segments, i)) {
      const bool is_pickup =
          segment->length < cp_measure_full_length(&sheet->measures[segment->measure]);
      open[0] = after_last = i;
      n_open =
          !segment->is_forward && !(is_pickup && i + 1 < segments->count && segment[1].is_forward);
    }
    if (segment->is_forward) {
      open[n_open++] = i;
    }
    if (segment->endings_end && segments->items[segment->ending_end - 1].closes_ending) {
      row_start = n_open ? open[--n_open] : after_last;
      after_last = segment->endings_end;
    }
    if (segment->closes_ending) {
      segment->repeat_start = row_start;
    } else if (segment->backward) {
      segment->repeat_start = n_open ? open[--n_open] : after_last;
      after_last = i + 1;
    }
    segment->repeat_start = segment->repeat_start < i ? segment->repeat_start : i;
  }
}

/// The latest segno with the jump's label, or else the latest of all.
static int find_segno(const CpSegments* segments, int jump) {
  int found = CP_NO_SEGMENT;
  for (int i = jump; i >= 0; --i) {
    if (segments->items[i].segno == segments->items[jump].jump->label) {
      return i;
    }
    found = found == CP_NO_SEGMENT && segments->items[i].segno ? i : found;
  }
  return found;
}

/// A D.C. leads to the start of the movement that holds its Fine, as a trio may count bars anew.
static CpStatus link_jumps(const CpSheet* sheet, CpSegments* segments, CpError* error) {
  int movement = 0;
  int head = CP_NO_SEGMENT;
  int n_jumps = 0;
  for (int i = 0; i < segments->count; ++i) {
    CpSegment* segment = &segments->items[i];
    movement = starts_movement(sheet, segments, i) ? i : movement;
    head = segment->fine || segment->to_coda ? movement : head;
    segment->jump_target = CP_NO_SEGMENT;
    if ((segment->jump || segment->to_coda || segment->coda) && ++n_jumps > MAX_JUMPS) {
      return CP_FAIL(error, CP_ERR_LIMIT, "more than the limit of %d jumps and codas", MAX_JUMPS);
    }
    if (segment->jump && segment->jump->kind == CP_ITEM_DAL_SEGNO) {
      segment->jump_target = find_segno(segments, i);
    } else if (segment->jump) {
      segment->jump_target = head == CP_NO_SEGMENT ? movement : head;
    }
  }
  return CP_OK;
}

CpStatus cp_segments_link(const CpSheet* sheet, CpSegments* segments, CpError* error) {
  join_brackets(segments);
  for (int i = 0; i < segments->count; ++i) {
    const CpSegment* segment = &segments->items[i];
    // A second ending that lacks its first is ordinary music.
    if (segment->is_ending && !segment->ending_end &&
        (!segment->passes || cp_has_pass(segment->passes, 1))) {
      link_endings(segments, i);
    }
  }
  int* open = calloc((size_t)segments->count + 1, sizeof *open);
  if (!open) {
    return CP_OUT_OF_MEMORY(error);
  }
  link_repeats(sheet, segments, open);
  free(open);
  return link_jumps(sheet, segments, error);
}
