#include "follow/align/summary.h"

#include "base/quarters.h"
#include "gpu/formula.h"

enum {
  MAX_CENTS = 2400,
  OWN_HOPS = 30,     // On each side of an onset, in which attacks are its own
  LEAST_ATTACKS = 3, // Fewer are a cough or a slip
};

static double median_offset(const CpPath* path) {
  int counts[2 * MAX_CENTS + 1] = {0};
  for (int i = 0; i < path->count; ++i) {
    ++counts[(int)roundf(cp_clamp(100 * path->steps[i].offset, -MAX_CENTS, MAX_CENTS)) + MAX_CENTS];
  }
  int cents = -MAX_CENTS;
  for (int below = counts[0]; 2 * below < path->count;) {
    below += counts[++cents + MAX_CENTS];
  }
  return path->count ? cents / 100.0 : 0;
}

const CpChain* cp_path_summarise(const CpEvents* events, const CpPath* path, double* offset) {
  *offset = median_offset(path);
  // Boyer and Moore's vote, which finds a majority if there is one.
  const CpChain* leader = events->chains;
  for (int i = 0, lead = 0; i < path->count; ++i) {
    const CpChain* const chain = cp_events_chain(events, path->steps[i].event);
    leader = lead ? leader : chain;
    lead += chain == leader ? 1 : -1;
  }
  return leader;
}

static int count_attacks(const CpStoredEvidence* stored, int first, int end) {
  int count = 0;
  for (int hop = first + 1; hop < end; ++hop) {
    count += stored->hops[hop].quiet_hops == 0 && stored->hops[hop - 1].quiet_hops > 0;
  }
  return count;
}

static bool is_shortcut(const CpScore* score, const CpAlignerGap* gap) {
  for (size_t i = 0; i < score->n_shortcuts; ++i) {
    if (fabs(score->shortcuts[i].from_quarter - gap->from_quarter) < CP_SAME_QUARTER &&
        fabs(score->shortcuts[i].to_quarter - gap->to_quarter) < CP_SAME_QUARTER) {
      return true;
    }
  }
  return false;
}

CpAlignerGap cp_path_gap(const CpEvents* events, const CpPath* path, int step) {
  const CpPathStep* const before = step > 0 ? &path->steps[step - 1] : NULL;
  const CpPathStep* const after = step < path->count ? &path->steps[step] : NULL;
  const CpChain* const chain = cp_events_chain(events, path->steps[step - (step > 0)].event);
  const double first = before ? before->hop : 0;
  const double end = after ? after->hop : path->stored->count;
  CpAlignerGap gap = {.size = sizeof gap,
                      .has_notes =
                          count_attacks(path->stored, (int)first + (before ? OWN_HOPS : 0),
                                        (int)end - (after ? OWN_HOPS : 0)) >= LEAST_ATTACKS,
                      .from_s = first / CP_HOPS_PER_S,
                      .to_s = end / CP_HOPS_PER_S,
                      .piece = chain->piece};
  const int next = before ? before->event + 1 : chain->first;
  const bool stays = after && cp_events_chain(events, after->event)->piece == chain->piece;
  gap.from_quarter = next <= chain->last ? events->quarters[next] : chain->score->end_quarter;
  gap.to_quarter = stays ? events->quarters[after->event] : chain->score->end_quarter;
  if (gap.to_quarter < gap.from_quarter || is_shortcut(chain->score, &gap)) {
    gap.to_quarter = gap.from_quarter;
  }
  return gap;
}
