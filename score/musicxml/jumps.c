// Jumps: what each D.C. and D.S. replays, and which sections that joins into one movement.
#include "base/error.h"
#include "score/musicxml/segments.h"

enum {
  MAX_JUMPS = 1000, // Each one searches the score for where it leads
  WORDS_REACH = 2,  // The bars by which a text may start ahead of the bar line that it means
};

static int section_start(const CpSegment* all, int index) {
  while (!all[index].section) {
    --index;
  }
  return index;
}

/// The next jump of a movement, if it is of the same kind.
static const CpSheetItem* later_twin(const CpSegments* segments, int index) {
  const CpSegment* const all = segments->items;
  for (int i = index + 1; i < segments->count && all[i].section <= CP_SECTION_TRIO; ++i) {
    if (all[i].jump) {
      return all[i].jump->kind == all[index].jump->kind ? all[i].jump : NULL;
    }
  }
  return NULL;
}

/// Whether the music from a segno to a bare D.S. has no exit, but gains one before its later twin.
static bool precedes_its_exit(const CpSegment* all, int index) {
  for (int i = index; i >= 0 && !all[i].fine && !all[i].to_coda; --i) {
    if (all[i].segno) {
      do {
        ++index;
      } while (!all[index].jump && !all[index].segno && !all[index].fine && !all[index].to_coda);
      return !all[index].jump && !all[index].segno;
    }
  }
  return false;
}

static bool closes(const CpSegments* segments, int index) {
  return segments->items[index].bar_line ||
         (index + 1 < segments->count && segments->items[index + 1].section);
}

/// The next closing bar line, however far, if the music before it cannot follow the jump: the piece
/// has stopped at its Fine, or the coda only starts there.
static int find_far_close(const CpSegments* segments, int jump) {
  const CpSegment* const all = segments->items;
  const CpGoal goal = all[jump].jump->sign.goal;
  for (int i = jump + 1; i < segments->count && !all[i].coda && !all[i].is_ending && !all[i].jump;
       ++i) {
    if (closes(segments, i)) {
      const bool has_coda = i + 1 < segments->count && all[i + 1].coda;
      return goal == CP_GOAL_FINE || (goal == CP_GOAL_CODA && has_coda) ? i : CP_NO_SEGMENT;
    }
  }
  return CP_NO_SEGMENT;
}

static void move_words(const CpSheet* sheet, CpSegment* from, CpSegment* to) {
  to->jump = to->jump ? to->jump : from->jump;
  from->jump = NULL;
  cp_sheet_remark(sheet, CP_REMARK_JUMP_MOVED, to->measure);
}

/// Words stand where their text begins, so a jump in mid-passage belongs to a closing bar line
/// ahead. They only speak of a jump still to come if there is no such line, or if that jump says
/// more.
static void settle_words(const CpSheet* sheet, CpSegments* segments, int index) {
  CpSegment* const all = segments->items;
  const CpSheetItem* const jump = all[index].jump;
  if (!jump->sign.is_words) {
    return;
  }
  const CpSheetItem* const twin = jump->sign.goal ? NULL : later_twin(segments, index);
  const bool is_early = twin && jump->kind == CP_ITEM_DAL_SEGNO && precedes_its_exit(all, index);
  if (!is_early && (closes(segments, index) || all[index].stops_ending)) {
    return;
  }
  const bool is_outdone = is_early || (twin && (twin->sign.goal || !twin->sign.is_words));
  for (int i = index + 1; i <= index + WORDS_REACH && !is_outdone; ++i) {
    if (i == segments->count || all[i].coda || all[i].is_ending) {
      return;
    }
    const bool has_coda = i + 1 < segments->count && !all[i + 1].opens_movement;
    if (closes(segments, i) && (jump->sign.goal != CP_GOAL_CODA || has_coda)) {
      move_words(sheet, &all[index], &all[i]);
      return;
    }
  }
  const int far = find_far_close(segments, index);
  if (far != CP_NO_SEGMENT) {
    move_words(sheet, &all[index], &all[far]);
    return;
  }
  all[index].jump = twin ? NULL : jump;
  cp_sheet_remark(sheet, twin ? CP_REMARK_JUMP_MENTIONED : CP_REMARK_JUMP_UNMOVED,
                  all[index].measure);
}

/// A D.C. stays in its section, unless that is a middle part: it says so, or an exit before it
/// still waits for a jump, or it has no exit of its own and may not be a movement.
static int find_head(const CpSegment* all, int jump) {
  int head = section_start(all, jump);
  if (all[head].section == CP_SECTION_TRIO) {
    while (all[head].section == CP_SECTION_TRIO) {
      head = section_start(all, head - 1);
    }
    return head;
  }
  int at = jump;
  while (at >= 0 && !all[at].fine && !all[at].to_coda && (at >= head || !all[at].jump)) {
    --at;
  }
  if (at >= head || (at >= 0 && !all[at].jump)) {
    return section_start(all, at);
  }
  while (all[head].section == CP_SECTION_DOUBTFUL && at < section_start(all, head - 1)) {
    head = section_start(all, head - 1);
  }
  return head;
}

/// The latest segno with the jump's label, or else the latest of all. One in an earlier movement
/// counts only if no jump there has had it, and one beside the jump's words only if it is alone.
static int find_segno(const CpSegment* all, int jump, const CpSheetItem* item) {
  const int head = find_head(all, jump);
  int found = CP_NO_SEGMENT;
  for (int i = jump; i >= head || (i >= 0 && found == CP_NO_SEGMENT && !all[i].jump); --i) {
    if (all[i].segno == item->sign.label && (i < jump || !item->sign.is_words)) {
      return i;
    }
    found = found == CP_NO_SEGMENT && all[i].segno ? i : found;
  }
  return found;
}

/// The coda that an exit names: best with its label, and best after the jump. It is in no later
/// movement, although it may look like one itself.
static int find_coda(const CpSegments* segments, int exit, int jump, uint32_t label) {
  const CpSegment* const all = segments->items;
  int found = CP_NO_SEGMENT;
  int best = 0;
  for (int i = exit + 2 - (exit == jump);
       i < segments->count && (i <= jump || all[i].coda || !all[i].opens_movement); ++i) {
    const int rank = !all[i].coda ? 0 : (all[i].coda == label ? 2 : 0) + (i > jump);
    found = rank > best ? i : found;
    best = rank > best ? rank : best;
  }
  return found;
}

static bool has_jump_within(const CpSegment* all, int first, int end) {
  while (first < end && !all[first].jump) {
    ++first;
  }
  return first < end;
}

static bool has_same_number(const CpSheetItem* jump, const CpSheetItem* to_coda) {
  return to_coda && jump->sign.coda && to_coda->sign.coda == jump->sign.coda;
}

/// The To Coda with the jump's number, or the first that no jump has had, or else the first coda
/// sign that may stand for one.
static int find_way_to_coda(const CpSegment* all, int jump, int target) {
  for (int i = target; i <= jump; ++i) {
    if (has_same_number(all[jump].jump, all[i].to_coda)) {
      return i;
    }
  }
  for (int i = target; i <= jump; ++i) {
    if (all[i].to_coda && !all[i].is_exit) {
      return i;
    }
  }
  for (int i = target; i < jump; ++i) {
    if (all[i + 1].coda && !all[i].jump && !all[i].is_exit) {
      return i;
    }
  }
  return CP_NO_SEGMENT;
}

/// A bare sign needs its twin after the jump or the words "al Coda", and a coda that lies beyond
/// another jump is that one's, unless numbers say otherwise.
static CpReplay leave_for_coda(const CpSegments* segments, int jump, CpReplay replay) {
  const CpSegment* const all = segments->items;
  const int exit = find_way_to_coda(all, jump, replay.target);
  if (exit == CP_NO_SEGMENT) {
    return replay;
  }
  const CpSheetItem* const sign = all[exit].to_coda;
  const int coda = find_coda(segments, exit, jump, sign ? sign->sign.label : all[exit + 1].coda);
  const bool is_promised = coda == CP_NO_SEGMENT && all[jump].jump->sign.goal == CP_GOAL_CODA &&
                           jump + 1 < segments->count;
  const bool leaves =
      (sign || coda > jump || is_promised) &&
      (has_same_number(all[jump].jump, sign) || !has_jump_within(all, jump + 1, coda));
  return leaves ? (CpReplay){replay.target, exit, coda == CP_NO_SEGMENT ? jump + 1 : coda} : replay;
}

/// The first Fine; or the last, where endings that follow one another each have one.
static int find_fine(const CpSegment* all, int jump, int target) {
  int found = CP_NO_SEGMENT;
  for (int i = target; i <= jump; ++i) {
    found = all[i].fine ? i : found;
    if (found != CP_NO_SEGMENT &&
        (i == found ? i == jump || !all[i + 1].is_ending : all[i].stops_ending)) {
      break;
    }
  }
  return found;
}

/// Where an unwritten Fine stands: before the middle part, or else at a final bar line. If the
/// words promise one, a closing bar line will do: best before a new key, or else a double one, or
/// else that before the third repeated strain, as a minuet has two.
static int guess_fine(const CpSheet* sheet, const CpSegment* all, int jump, int target) {
  const bool is_promised = all[jump].jump->sign.goal == CP_GOAL_FINE;
  int found = CP_NO_SEGMENT;
  int best = 0;
  for (int i = target, n_strains = 0; i < jump; ++i) {
    n_strains += all[i].backward != NULL;
    const bool is_new_key = all[i].bar_line && sheet->measures[all[i + 1].measure].has_key;
    const bool holds[] = {is_promised && n_strains == 2 && !all[i + 1].is_ending && all[i].bar_line,
                          is_promised && all[i].bar_line == CP_LINE_DOUBLE,
                          is_promised && is_new_key,
                          all[i].bar_line == CP_LINE_FINAL && !all[i].jump, all[i + 1].section};
    for (int rank = best; rank < (int)(sizeof holds / sizeof *holds); ++rank) {
      found = holds[rank] ? i : found;
      best = holds[rank] ? rank + 1 : best;
    }
  }
  return found;
}

/// Of a Fine and a way to the coda, the words choose; if they do not, the first counts.
static CpReplay find_exit(const CpSheet* sheet, const CpSegments* segments, int jump, int target) {
  const CpSegment* const all = segments->items;
  const CpGoal goal = all[jump].jump->sign.goal;
  const CpReplay whole = {target, CP_NO_SEGMENT, jump + 1};
  const CpReplay coda = leave_for_coda(segments, jump, whole);
  const int fine = find_fine(all, jump, target);
  if (coda.exit != CP_NO_SEGMENT &&
      (fine == CP_NO_SEGMENT || (goal ? goal == CP_GOAL_CODA : coda.exit < fine))) {
    if (coda.resume < segments->count && !all[coda.resume].coda) {
      cp_sheet_remark(sheet, CP_REMARK_CODA, all[coda.resume].measure);
    }
    return coda;
  }
  const int exit = fine == CP_NO_SEGMENT ? guess_fine(sheet, all, jump, target) : fine;
  if (exit != fine) {
    cp_sheet_remark(sheet, CP_REMARK_FINE, all[exit].measure);
  }
  return (CpReplay){target, exit, jump + 1};
}

static void link_jump(const CpSheet* sheet, CpSegments* segments, int jump) {
  CpSegment* const all = segments->items;
  const int target = all[jump].jump->kind == CP_ITEM_DA_CAPO
                         ? find_head(all, jump)
                         : find_segno(all, jump, all[jump].jump);
  if (target == CP_NO_SEGMENT) {
    all[jump].jump = NULL;
    cp_sheet_remark(sheet, CP_REMARK_JUMP_LOST, all[jump].measure);
    return;
  }
  const CpReplay replay = all[jump].replay = find_exit(sheet, segments, jump, target);
  if (replay.exit != CP_NO_SEGMENT) {
    all[replay.exit].is_exit = true;
  }
  for (int i = target + 1; i <= jump; ++i) {
    all[i].opens_movement = false;
  }
}

CpStatus cp_link_jumps(const CpSheet* sheet, CpSegments* segments, CpError* error) {
  CpSegment* const all = segments->items;
  for (int i = 0, n_jumps = 0; i < segments->count; ++i) {
    all[i].opens_movement = all[i].section > CP_SECTION_TRIO && !all[i].coda;
    if ((all[i].jump || all[i].to_coda || all[i].coda) && ++n_jumps > MAX_JUMPS) {
      return CP_FAIL(error, CP_ERR_LIMIT, "more than the limit of %d jumps and codas", MAX_JUMPS);
    }
  }
  for (int i = 0; i < segments->count; ++i) {
    if (all[i].to_coda) {
      all[i].coda_start = find_coda(segments, i, i, all[i].to_coda->sign.label);
    }
    if (all[i].jump) {
      settle_words(sheet, segments, i);
    }
    if (all[i].jump) {
      link_jump(sheet, segments, i);
    }
  }
  return CP_OK;
}
