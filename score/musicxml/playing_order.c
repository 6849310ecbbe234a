#include "score/musicxml/playing_order.h"

#include "base/grow.h"

enum {
  MAX_SHORTCUTS = 2 * (CP_MAX_BARS + 1) // One can open at each end of a visit
};

/// Shortcuts that wait to learn where they lead: the number of the latest, from 1, or 0.
typedef size_t Waiting;

typedef struct {
  int n_plays;
  int n_repeats;   ///< How often its repeat sign has sent the order of playing back in this round
  int ending_pass; ///< How often its row of endings has been reached in this round
  bool is_due;     ///< Its repeat sign closes an ending that has been chosen
  bool has_jumped, has_left_for_coda;
  Waiting at_repeat, at_endings;
} Counts;

typedef struct {
  const CpSegments* segments;
  CpPlayingOrder* order;
  Counts* counts;
  Waiting* earlier; ///< For each shortcut, the one that waits behind it
  Waiting at_jump;
  int replay_end; ///< After a D.C. or D.S., the segment that follows it; otherwise 0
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

/// Where the order of playing goes on from the row of endings at `first`.
static int choose_ending(Walk* walk, int first) {
  const CpSegment* segments = walk->segments->items;
  Counts* counts = &walk->counts[first];
  const CpSheetItem* repeat = segments[segments[first].ending_end - 1].backward;
  // A D.C. or D.S. goes straight to the way out, unless endings are numbered for it.
  const bool hurries =
      first < walk->replay_end && !counts->ending_pass && !(repeat && repeat->repeat.after_jump);
  const int pass = ++counts->ending_pass;
  ++walk->n_items; // So that passing endings by cannot go on without limit
  int last = first;
  int chosen = CP_NO_SEGMENT;
  CpPasses all = 0;
  for (int i = first; i < segments[first].endings_end; i = segments[i].ending_end) {
    chosen =
        chosen == CP_NO_SEGMENT && !hurries && cp_has_pass(segments[i].passes, pass) ? i : chosen;
    all |= segments[i].passes;
    last = i;
  }
  const int end = chosen == CP_NO_SEGMENT ? CP_NO_SEGMENT : segments[chosen].ending_end - 1;
  if (end != CP_NO_SEGMENT && segments[end].closes_ending) {
    walk->counts[end].is_due = true;
    open_shortcut(walk, &counts->at_endings);
    return chosen;
  }
  close_shortcuts(walk, &counts->at_endings);
  const bool has_later_pass = pass < CHAR_BIT * (int)sizeof all && all >> pass;
  if (end == CP_NO_SEGMENT || !(has_later_pass || segments[end].jump)) {
    counts->ending_pass = 0;
  }
  const bool is_way_out = last > first && !segments[segments[last].ending_end - 1].closes_ending;
  return chosen != CP_NO_SEGMENT ? chosen : is_way_out ? last : segments[first].endings_end;
}

static bool takes_repeat(Walk* walk, int index) {
  const CpSegment* segment = &walk->segments->items[index];
  Counts* counts = &walk->counts[index];
  if (!segment->backward || segment->closes_ending) {
    const bool is_due = counts->is_due;
    counts->is_due = false;
    return is_due;
  }
  const bool is_wanted = index >= walk->replay_end || segment->backward->repeat.after_jump;
  if (is_wanted && ++counts->n_repeats < segment->backward->repeat.times) {
    open_shortcut(walk, &counts->at_repeat);
    return true;
  }
  counts->n_repeats = 0;
  close_shortcuts(walk, &counts->at_repeat);
  return false;
}

/// A sign holds on the passes that it names, or else as is usual for its kind.
static bool holds(const CpSheetItem* sign, int pass, bool usually) {
  return sign && (sign->passes == CP_ALL_PASSES ? usually : cp_has_pass(sign->passes, pass));
}

/// The first coda from `first` on with a label, or else the first of all, or else `otherwise`.
static int find_coda(const CpSegments* segments, int first, uint32_t label, int otherwise) {
  for (int i = segments->count - 1, has_label = false; i >= first; --i) {
    const uint32_t coda = segments->items[i].coda;
    if (coda && (coda == label || !has_label)) {
      otherwise = i;
      has_label = coda == label;
    }
  }
  return otherwise;
}

/// Where a replay leaves for the coda after the segment at `index`, or CP_NO_SEGMENT. Without a "To
/// Coda", the first of two coda signs stands for one.
static int leave_for_coda(Walk* walk, int index) {
  const CpSegment* segment = &walk->segments->items[index];
  Counts* counts = &walk->counts[index];
  const bool may_leave = index < walk->replay_end && !counts->has_left_for_coda;
  const bool is_told = holds(segment->to_coda, counts->n_plays, may_leave);
  if (!is_told &&
      (segment->to_coda || !may_leave || index + 1 == walk->replay_end || !segment[1].coda)) {
    return CP_NO_SEGMENT;
  }
  counts->has_left_for_coda = true;
  const int first = index < walk->replay_end ? walk->replay_end : index + 1;
  return is_told ? find_coda(walk->segments, first, segment->to_coda->label, first)
                 : find_coda(walk->segments, first, segment[1].coda, CP_NO_SEGMENT);
}

static int follow_signs(Walk* walk, int index) {
  const CpSegment* segment = &walk->segments->items[index];
  Counts* counts = &walk->counts[index];
  if (takes_repeat(walk, index)) {
    return segment->repeat_start;
  }
  const bool is_replay = index < walk->replay_end;
  if (holds(segment->fine, counts->n_plays, is_replay)) {
    return is_replay ? walk->replay_end : walk->segments->count; // Another movement may follow
  }
  const int coda = leave_for_coda(walk, index);
  if (coda != CP_NO_SEGMENT) {
    return coda;
  }
  if (segment->jump_target != CP_NO_SEGMENT &&
      holds(segment->jump, counts->n_plays, !counts->has_jumped)) {
    counts->has_jumped = true;
    walk->replay_end = is_replay ? walk->replay_end : index + 1;
    open_shortcut(walk, &walk->at_jump);
    return segment->jump_target;
  }
  return index + 1;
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

CpStatus cp_playing_order_find(const CpSegments* segments, CpPlayingOrder* order, CpError* error) {
  *order = (CpPlayingOrder){0};
  Walk walk = {segments, order, calloc((size_t)segments->count + 1, sizeof(Counts)),
               calloc(MAX_SHORTCUTS, sizeof(Waiting)), .error = error};
  walk.status = walk.counts && walk.earlier ? CP_OK : CP_OUT_OF_MEMORY(error);
  for (int at = 0; at < segments->count && walk.status == CP_OK;) {
    const int row_end = segments->items[at].endings_end;
    at = row_end ? choose_ending(&walk, at) : at;
    if (at >= walk.replay_end) {
      walk.replay_end = 0;
      close_shortcuts(&walk, &walk.at_jump);
    }
    if (walk.status == CP_OK && (!row_end || at < row_end)) {
      walk.status = play(&walk, at);
      at = walk.status == CP_OK ? follow_signs(&walk, at) : at;
    }
  }
  close_shortcuts(&walk, &walk.at_jump);
  keep_closed_shortcuts(order);
  free(walk.counts);
  free(walk.earlier);
  return walk.status;
}
