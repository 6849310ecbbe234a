// Repeats: where their signs lead, which endings belong together, and how many passes they make.
#include "base/error.h"
#include "score/musicxml/segments.h"

#include <stdlib.h>

/// The first segment from `first` on that starts an ending, a repeat or a section, or else the
/// count.
static int next_opening(const CpSegments* segments, int first) {
  while (first < segments->count && !segments->items[first].is_ending &&
         !segments->items[first].is_forward && !segments->items[first].section) {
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

/// The highest number is the last time through. But a repeat sign that only that pass comes to must
/// be meant too, so one more pass skips the endings: if there is music to go on to, or no other.
static int count_passes(const CpSegments* segments, int last, CpPasses all) {
  const CpSegment* const ending = &segments->items[last];
  const int highest = CHAR_BIT * (int)sizeof all - __builtin_clz(all | 1);
  const bool goes_on =
      ending->ending_end < segments->count && !segments->items[ending->ending_end].opens_movement;
  return highest + (segments->items[ending->ending_end - 1].closes_ending &&
                    cp_has_pass(ending->passes, highest) && (goes_on || highest == 1));
}

/// Links the row of endings that starts at `first`.
static void link_endings(CpSegments* segments, int first) {
  CpPasses seen = 0;
  int at = first;
  int latest = first;
  for (bool has_next = true; has_next; at = segments->items[at].ending_end) {
    CpSegment* ending = &segments->items[at];
    ending->passes = ending->passes ? ending->passes : ~seen & (seen + 1); // The first unseen
    seen |= ending->passes;
    latest = at;
    ending->ending_end = find_ending_end(segments, at, seen, &has_next);
    CpSegment* last = &segments->items[ending->ending_end - 1];
    // A last ending that opens a repeat of its own does not go back to its row's start.
    const bool is_own = ending->is_forward && at > first && !has_next;
    last->closes_ending = last->backward && !is_own;
  }
  segments->items[first].endings_end = at;
  segments->items[first].n_passes = count_passes(segments, latest, seen);
}

/// A row has a first ending, although that may be printed after the second. A second ending that
/// lacks its first is ordinary music.
static bool starts_row(const CpSegments* segments, int first) {
  const CpSegment* const items = segments->items;
  if (!items[first].passes || cp_has_pass(items[first].passes, 1)) {
    return true;
  }
  const int next = next_opening(segments, first + 1);
  int last = first;
  while (last < next && !items[last].backward && !items[last].stops_ending) {
    ++last;
  }
  return last + 1 == next && next < segments->count && !items[next].is_forward &&
         cp_has_pass(items[next].passes, 1) && !(first && items[first - 1].backward);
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

/// Repeat signs nest as brackets do, and an unwritten one opens a section or follows a final bar
/// line, unless a written one follows at once or after a pickup. With none open, a repeat starts
/// where the last one ended.
static void pair_signs(const CpSheet* sheet, CpSegments* segments, int* open) {
  int n_open = 0;
  int after_last = 0;
  int row_start = 0; // Where the present row of endings goes back to
  for (int i = 0; i < segments->count; ++i) {
    CpSegment* segment = &segments->items[i];
    const bool is_inside = segment->section == CP_SECTION_DOUBTFUL && !segment->is_forward &&
                           !segment[-1].jump && segment[-1].bar_line != CP_LINE_FINAL && n_open &&
                           segments->items[open[n_open - 1]].is_forward;
    const bool follows_end = i && segment[-1].bar_line == CP_LINE_FINAL && !segment[-1].fine &&
                             !(n_open && segments->items[open[n_open - 1]].is_forward);
    if (segment->section ? !is_inside : follows_end) {
      const bool is_pickup =
          segment->length < cp_measure_full_length(&sheet->measures[segment->measure]);
      open[0] = after_last = i;
      n_open =
          !segment->is_forward && !(is_pickup && i + 1 < segments->count && segment[1].is_forward);
    }
    if (segment->is_forward) {
      open[n_open++] = i;
    }
    if (segment->endings_end && (segments->items[segment->ending_end - 1].closes_ending ||
                                 segments->items[segment->endings_end - 1].closes_ending)) {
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

CpStatus cp_link_repeats(const CpSheet* sheet, CpSegments* segments, CpError* error) {
  join_brackets(segments);
  for (int i = 0; i < segments->count; ++i) {
    const CpSegment* segment = &segments->items[i];
    if (segment->is_ending && !segment->ending_end && starts_row(segments, i)) {
      link_endings(segments, i);
    }
  }
  int* open = calloc((size_t)segments->count + 1, sizeof *open);
  if (!open) {
    return CP_OUT_OF_MEMORY(error);
  }
  pair_signs(sheet, segments, open);
  free(open);
  return CP_OK;
}
