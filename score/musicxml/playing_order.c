#include "score/musicxml/playing_order.h"

#include "base/grow.h"

enum {
  MAX_SHORTCUTS = 2 * (CP_MAX_BARS + 1) // One can open at each end of a step
};

/// Shortcuts that wait to learn where they lead: the number of the latest, from 1, or 0.
typedef size_t Waiting;

typedef struct {
  int n_plays;
  int n_repeats;   ///< How often its repeat sign has sent the route back in this round
  int ending_pass; ///< How often its row of endings has been reached in this round
  bool is_due;     ///< Its repeat sign closes an ending that has been chosen
  bool has_jumped, has_left_for_coda;
  Waiting at_repeat, at_endings;
} Visits;

typedef struct {
  const CpSpans* spans;
  CpRoute* route;
  Visits* visits;
  Waiting* earlier; ///< For each shortcut, the one that waits behind it
  Waiting at_jump;
  int replay_end; ///< After a D.C. or D.S., the span that follows it; otherwise 0
  int64_t now;
  size_t n_items;
  CpStatus status;
  CpError* error;
} Walk;

static void open_shortcut(Walk* walk, Waiting* waiting) {
  CpRoute* route = walk->route;
  const CpShortcut shortcut = {.from_quarter = cp_sheet_quarters(walk->now)};
  walk->earlier[route->n_shortcuts] = *waiting;
  if (CP_APPEND(route->shortcuts, route->n_shortcuts, shortcut, walk->error) != CP_OK) {
    walk->status = CP_ERR_MEMORY;
    return;
  }
  *waiting = route->n_shortcuts;
}

static void close_shortcuts(Walk* walk, Waiting* waiting) {
  for (; *waiting; *waiting = walk->earlier[*waiting - 1]) {
    walk->route->shortcuts[*waiting - 1].to_quarter = cp_sheet_quarters(walk->now);
  }
}

/// Where the route goes on from the row of endings at `first`.
static int choose_ending(Walk* walk, int first) {
  const CpSpan* spans = walk->spans->items;
  Visits* visits = &walk->visits[first];
  const CpItem* repeat = spans[spans[first].ending_end - 1].backward;
  // A D.C. or D.S. goes straight to the way out, unless endings are numbered for it.
  const bool hurries =
      first < walk->replay_end && !visits->ending_pass && !(repeat && repeat->repeat.after_jump);
  const int pass = ++visits->ending_pass;
  ++walk->n_items; // So that passing endings by cannot go on without limit
  int last = first;
  int chosen = CP_NO_SPAN;
  CpPasses all = 0;
  for (int i = first; i < spans[first].endings_end; i = spans[i].ending_end) {
    chosen = chosen == CP_NO_SPAN && !hurries && cp_has_pass(spans[i].passes, pass) ? i : chosen;
    all |= spans[i].passes;
    last = i;
  }
  const int end = chosen == CP_NO_SPAN ? CP_NO_SPAN : spans[chosen].ending_end - 1;
  if (end != CP_NO_SPAN && spans[end].closes_ending) {
    walk->visits[end].is_due = true;
    open_shortcut(walk, &visits->at_endings);
    return chosen;
  }
  close_shortcuts(walk, &visits->at_endings);
  const bool has_later_pass = pass < CHAR_BIT * (int)sizeof all && all >> pass;
  if (end == CP_NO_SPAN || !(has_later_pass || spans[end].jump)) {
    visits->ending_pass = 0;
  }
  const bool is_way_out = last > first && !spans[spans[last].ending_end - 1].closes_ending;
  return chosen != CP_NO_SPAN ? chosen : is_way_out ? last : spans[first].endings_end;
}

static bool takes_repeat(Walk* walk, int index) {
  const CpSpan* span = &walk->spans->items[index];
  Visits* visits = &walk->visits[index];
  if (!span->backward || span->closes_ending) {
    const bool is_due = visits->is_due;
    visits->is_due = false;
    return is_due;
  }
  const bool is_wanted = index >= walk->replay_end || span->backward->repeat.after_jump;
  if (is_wanted && ++visits->n_repeats < span->backward->repeat.times) {
    open_shortcut(walk, &visits->at_repeat);
    return true;
  }
  visits->n_repeats = 0;
  close_shortcuts(walk, &visits->at_repeat);
  return false;
}

/// A sign holds on the passes that it names, or else as is usual for its kind.
static bool holds(const CpItem* sign, int pass, bool usually) {
  return sign && (sign->passes == CP_ALL_PASSES ? usually : cp_has_pass(sign->passes, pass));
}

/// The first coda from `first` on with a label, or else the first of all, or else `otherwise`.
static int find_coda(const CpSpans* spans, int first, uint32_t label, int otherwise) {
  for (int i = spans->count - 1, has_label = false; i >= first; --i) {
    const uint32_t coda = spans->items[i].coda;
    if (coda && (coda == label || !has_label)) {
      otherwise = i;
      has_label = coda == label;
    }
  }
  return otherwise;
}

/// Where a replay leaves for the coda after the span at `index`, or CP_NO_SPAN. Without a "To
/// Coda", the first of two coda signs stands for one.
static int leave_for_coda(Walk* walk, int index) {
  const CpSpan* span = &walk->spans->items[index];
  Visits* visits = &walk->visits[index];
  const bool may_leave = index < walk->replay_end && !visits->has_left_for_coda;
  const bool is_told = holds(span->to_coda, visits->n_plays, may_leave);
  if (!is_told && (span->to_coda || !may_leave || index + 1 == walk->replay_end || !span[1].coda)) {
    return CP_NO_SPAN;
  }
  visits->has_left_for_coda = true;
  const int first = index < walk->replay_end ? walk->replay_end : index + 1;
  return is_told ? find_coda(walk->spans, first, span->to_coda->label, first)
                 : find_coda(walk->spans, first, span[1].coda, CP_NO_SPAN);
}

static int follow_signs(Walk* walk, int index) {
  const CpSpan* span = &walk->spans->items[index];
  Visits* visits = &walk->visits[index];
  if (takes_repeat(walk, index)) {
    return span->repeat_start;
  }
  const bool is_replay = index < walk->replay_end;
  if (holds(span->fine, visits->n_plays, is_replay)) {
    return is_replay ? walk->replay_end : walk->spans->count; // Another movement may follow
  }
  const int coda = leave_for_coda(walk, index);
  if (coda != CP_NO_SPAN) {
    return coda;
  }
  if (span->jump_target != CP_NO_SPAN && holds(span->jump, visits->n_plays, !visits->has_jumped)) {
    visits->has_jumped = true;
    walk->replay_end = is_replay ? walk->replay_end : index + 1;
    open_shortcut(walk, &walk->at_jump);
    return span->jump_target;
  }
  return index + 1;
}

static CpStatus play(Walk* walk, int index) {
  const CpSpan* span = &walk->spans->items[index];
  const CpStep step = {span, walk->now, ++walk->visits[index].n_plays};
  walk->now += span->length;
  walk->n_items += span->end_item - span->first_item;
  const struct {
    bool is_past;
    int limit;
    const char* unit;
  } limits[] = {
      {walk->route->n_steps == CP_MAX_BARS, CP_MAX_BARS, "bars"},
      {walk->now > CP_MAX_QUARTERS * CP_QUARTER, CP_MAX_QUARTERS, "quarter notes"},
      {walk->n_items > CP_MAX_ITEMS, CP_MAX_ITEMS, "notes and directions"},
  };
  for (size_t i = 0; i < sizeof limits / sizeof *limits; ++i) {
    if (limits[i].is_past) {
      return CP_FAIL(walk->error, CP_ERR_LIMIT, "more than the limit of %d %s, with all repeats",
                     limits[i].limit, limits[i].unit);
    }
  }
  return CP_APPEND(walk->route->steps, walk->route->n_steps, step, walk->error);
}

/// Drops the shortcuts of repeats that a jump left for good.
static void keep_closed_shortcuts(CpRoute* route) {
  size_t n_kept = 0;
  for (size_t i = 0; i < route->n_shortcuts; ++i) {
    const CpShortcut shortcut = route->shortcuts[i];
    route->shortcuts[n_kept] = shortcut;
    n_kept += shortcut.to_quarter > shortcut.from_quarter;
  }
  route->n_shortcuts = n_kept;
}

CpStatus cp_route_find(const CpSpans* spans, CpRoute* route, CpError* error) {
  *route = (CpRoute){0};
  Walk walk = {spans, route, calloc((size_t)spans->count + 1, sizeof(Visits)),
               calloc(MAX_SHORTCUTS, sizeof(Waiting)), .error = error};
  walk.status = walk.visits && walk.earlier ? CP_OK : CP_OUT_OF_MEMORY(error);
  for (int at = 0; at < spans->count && walk.status == CP_OK;) {
    const int row_end = spans->items[at].endings_end;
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
  keep_closed_shortcuts(route);
  free(walk.visits);
  free(walk.earlier);
  return walk.status;
}
