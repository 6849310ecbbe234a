// The walk through a linked form. All that it keeps is the pass of each repeat, and the replay.
#include "score/musicxml/playing_order.h"

#include "base/grow.h"

enum {
  MAX_SHORTCUTS = 2 * (CP_MAX_BARS + 1) // One can open at each end of a visit
};

/// Shortcuts that wait to learn where they lead: the number of the latest, from 1, or 0.
typedef size_t Waiting;

typedef struct {
  int n_plays;
  int n_repeats;   ///< How often its repeat sign has been taken since the walk last went past it
  int ending_pass; ///< The latest through its row of endings, or 0 if that was the last
  int n_jumps;     ///< How often its jump has been taken
  bool is_due;     ///< Its repeat sign closes an ending that has been chosen, and passes are left
  int row_end;     ///< Where that ending leads otherwise, or 0
  Waiting at_repeat, at_endings;
} Counts;

typedef struct {
  const CpSegments* segments;
  CpPlayingOrder* order;
  Counts* counts;
  Waiting* earlier; ///< For each shortcut, the one that waits behind it
  Waiting at_jump;
  int jump;       ///< The segment whose replay has yet to come to its exit, or CP_NO_SEGMENT
  int replay_end; ///< The segment after the latest jump, while the walk is short of it; otherwise 0
  bool has_repeats; ///< The latest jump asks for them
  int64_t now;
  size_t n_items;
  CpStatus status;
  CpError* error;
} Walk;

static void open_shortcut(Walk* walk, Waiting* waiting) {
  CpPlayingOrder* order = walk->order;
  const CpShortcut shortcut = {.from_quarter = cp_sheet_quarters(walk->now)};
  walk->earlier[order->n_shortcuts] = *waiting;
  if (CP_APPEND(order->shortcuts, order->n_shortcuts, shortcut, walk->error) != CP_OK) {
    walk->status = CP_ERR_MEMORY;
    return;
  }
  *waiting = order->n_shortcuts;
}

static void close_shortcuts(Walk* walk, Waiting* waiting) {
  for (; *waiting; *waiting = walk->earlier[*waiting - 1]) {
    walk->order->shortcuts[*waiting - 1].to_quarter = cp_sheet_quarters(walk->now);
  }
}

/// The ending of the row at `first` that a pass plays. With none, it is the last if that leads on,
/// or else the segment after the row.
static int ending_of(const CpSegment* all, int first, int pass) {
  int last = first;
  for (int i = first; i < all[first].endings_end; i = all[i].ending_end) {
    if (cp_has_pass(all[i].passes, pass)) {
      return i;
    }
    last = i;
  }
  return last > first && !all[all[last].ending_end - 1].closes_ending ? last
                                                                      : all[first].endings_end;
}

/// A replay takes one ending of a row: that which holds its exit, or else the last pass's.
static int ending_in_replay(const Walk* walk, int first) {
  const CpSegment* const all = walk->segments->items;
  const int exit = walk->jump == CP_NO_SEGMENT ? CP_NO_SEGMENT : all[walk->jump].replay.exit;
  for (int i = first; i < all[first].endings_end; i = all[i].ending_end) {
    if (exit >= i && exit < all[i].ending_end) {
      return i;
    }
  }
  return ending_of(all, first, all[first].n_passes);
}

/// Whether a replay leaves out the repeat at a segment. `repeat` may be NULL.
static bool skips_repeat(const Walk* walk, int index, const CpSheetItem* repeat) {
  return index < walk->replay_end && !walk->has_repeats && !(repeat && repeat->repeat.after_jump);
}

/// Where the walk goes on from the row of endings at `first`. Passes that are left when it leaves
/// the row are for the time that a jump brings it back.
static int choose_ending(Walk* walk, int first) {
  const CpSegment* const all = walk->segments->items;
  Counts* const counts = &walk->counts[first];
  const CpSheetItem* const repeat = all[all[first].ending_end - 1].backward;
  ++walk->n_items; // So that passing endings by cannot go on without limit
  const bool is_replay = !counts->ending_pass && skips_repeat(walk, first, repeat);
  const int pass = is_replay ? all[first].n_passes : counts->ending_pass + 1;
  const int chosen = is_replay ? ending_in_replay(walk, first) : ending_of(all, first, pass);
  const bool is_ending = chosen < all[first].endings_end;
  const bool has_more =
      pass < all[first].n_passes && is_ending && cp_has_pass(all[chosen].passes, pass);
  counts->ending_pass = has_more ? pass : 0;
  const int last = is_ending ? all[chosen].ending_end - 1 : first;
  if (is_ending) {
    walk->counts[last].is_due = has_more && all[last].closes_ending;
    walk->counts[last].row_end = all[first].endings_end;
  }
  if (is_ending && walk->counts[last].is_due) {
    open_shortcut(walk, &counts->at_endings);
  } else {
    close_shortcuts(walk, &counts->at_endings);
  }
  return chosen;
}

static bool takes_repeat(Walk* walk, int index) {
  const CpSegment* segment = &walk->segments->items[index];
  Counts* counts = &walk->counts[index];
  if (!segment->backward || segment->closes_ending) {
    const bool is_due = counts->is_due;
    counts->is_due = false;
    return is_due;
  }
  if (!skips_repeat(walk, index, segment->backward) &&
      ++counts->n_repeats < segment->backward->repeat.times) {
    open_shortcut(walk, &counts->at_repeat);
    return true;
  }
  counts->n_repeats = 0;
  close_shortcuts(walk, &counts->at_repeat);
  return false;
}

/// The pass from which a jump is next due, or 0. It is taken once, or once for each pass it names.
static int due_pass(const Walk* walk, int index) {
  const CpSheetItem* const jump = walk->segments->items[index].jump;
  CpPasses passes = !jump ? 0 : jump->passes == CP_ALL_PASSES ? 1 : jump->passes;
  for (int i = 0; i < walk->counts[index].n_jumps; ++i) {
    passes &= passes - 1;
  }
  return __builtin_ffs((int)passes);
}

/// A Fine or To Coda that ends no replay holds only on the passes that it names.
static bool holds_alone(const Walk* walk, int index, const CpSheetItem* sign) {
  return sign && !walk->segments->items[index].is_exit && sign->passes != CP_ALL_PASSES &&
         cp_has_pass(sign->passes, walk->counts[index].n_plays);
}

/// One that names no pass leaves the repeat just before its coda, the last time through.
static bool leaves_for_coda(const Walk* walk, int index) {
  const CpSegment* const segment = &walk->segments->items[index];
  if (!segment->to_coda || segment->coda_start == CP_NO_SEGMENT) {
    return false;
  }
  const CpSheetItem* const repeat = walk->segments->items[segment->coda_start - 1].backward;
  const int n_repeats = walk->counts[segment->coda_start - 1].n_repeats;
  return segment->to_coda->passes != CP_ALL_PASSES
             ? holds_alone(walk, index, segment->to_coda)
             : !segment->is_exit && n_repeats && n_repeats + 1 == repeat->repeat.times;
}

static int next_movement(const CpSegments* segments, int index) {
  while (++index < segments->count && !segments->items[index].opens_movement) {
  }
  return index;
}

/// Where the walk goes from the end of a segment: a repeat comes first, then an exit, then a jump.
static int follow_signs(Walk* walk, int index) {
  const CpSegment* const all = walk->segments->items;
  Counts* const counts = &walk->counts[index];
  if (takes_repeat(walk, index)) {
    return all[index].repeat_start;
  }
  const int jump = walk->jump;
  if (jump != CP_NO_SEGMENT && index == all[jump].replay.exit && !due_pass(walk, jump)) {
    walk->jump = CP_NO_SEGMENT;
    return all[jump].replay.resume;
  }
  if (holds_alone(walk, index, all[index].fine)) {
    return next_movement(walk->segments, index);
  }
  if (leaves_for_coda(walk, index)) {
    return all[index].coda_start;
  }
  const int due = due_pass(walk, index);
  if (due && counts->n_plays >= due) {
    ++counts->n_jumps;
    walk->jump = index;
    walk->has_repeats = all[index].jump->sign.has_repeats;
    walk->replay_end = index < walk->replay_end ? walk->replay_end : index + 1;
    open_shortcut(walk, &walk->at_jump);
    return all[index].replay.target;
  }
  const bool ends_codas = all[index].bar_line == CP_LINE_FINAL && jump == CP_NO_SEGMENT &&
                          index + 1 < walk->replay_end &&
                          all[index + 1].coda; // The next was played before this one
  if (ends_codas) {
    return walk->replay_end;
  }
  return counts->row_end ? counts->row_end : index + 1;
}

static CpStatus play(Walk* walk, int index) {
  const CpSegment* segment = &walk->segments->items[index];
  const CpVisit visit = {segment, walk->now, ++walk->counts[index].n_plays};
  walk->now += segment->length;
  walk->n_items += segment->end_item - segment->first_item;
  const struct {
    bool is_past;
    int limit;
    const char* unit;
  } limits[] = {
      {walk->order->n_visits == CP_MAX_BARS, CP_MAX_BARS, "bars"},
      {walk->now > CP_MAX_QUARTERS * CP_QUARTER, CP_MAX_QUARTERS, "quarter notes"},
      {walk->n_items > CP_MAX_ITEMS, CP_MAX_ITEMS, "notes and directions"},
  };
  for (size_t i = 0; i < sizeof limits / sizeof *limits; ++i) {
    if (limits[i].is_past) {
      return CP_FAIL(walk->error, CP_ERR_LIMIT, "more than the limit of %d %s, with all repeats",
                     limits[i].limit, limits[i].unit);
    }
  }
  return CP_APPEND(walk->order->visits, walk->order->n_visits, visit, walk->error);
}

/// Drops the shortcuts of repeats that a jump left for good.
static void keep_closed_shortcuts(CpPlayingOrder* order) {
  size_t n_kept = 0;
  for (size_t i = 0; i < order->n_shortcuts; ++i) {
    const CpShortcut shortcut = order->shortcuts[i];
    order->shortcuts[n_kept] = shortcut;
    n_kept += shortcut.to_quarter > shortcut.from_quarter;
  }
  order->n_shortcuts = n_kept;
}

CpStatus cp_playing_order_find(const CpSheet* sheet, const CpSegments* segments,
                               CpPlayingOrder* order, CpError* error) {
  *order = (CpPlayingOrder){0};
  Walk walk = {segments,
               order,
               calloc((size_t)segments->count + 1, sizeof(Counts)),
               calloc(MAX_SHORTCUTS, sizeof(Waiting)),
               .jump = CP_NO_SEGMENT,
               .error = error};
  walk.status = walk.counts && walk.earlier ? CP_OK : CP_OUT_OF_MEMORY(error);
  for (int at = 0; at < segments->count && walk.status == CP_OK;) {
    const int row_end = segments->items[at].endings_end;
    at = row_end ? choose_ending(&walk, at) : at;
    if (at >= walk.replay_end) {
      walk.replay_end = 0;
      walk.jump = CP_NO_SEGMENT;
      close_shortcuts(&walk, &walk.at_jump);
    }
    if (walk.status == CP_OK && (!row_end || at < row_end)) {
      walk.status = play(&walk, at);
      at = walk.status == CP_OK ? follow_signs(&walk, at) : at;
    }
  }
  close_shortcuts(&walk, &walk.at_jump);
  keep_closed_shortcuts(order);
  for (int i = 0; i < segments->count && walk.status == CP_OK; ++i) {
    if (!walk.counts[i].n_plays) {
      cp_sheet_remark(sheet, CP_REMARK_BARS_LOST, segments->items[i].measure);
    }
  }
  free(walk.counts);
  free(walk.earlier);
  return walk.status;
}
