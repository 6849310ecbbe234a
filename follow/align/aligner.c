#include "collaparte/aligner.h"

#include "base/error.h"
#include "base/quarters.h"
#include "follow/align/estimate.h"
#include "follow/align/summary.h"
#include "follow/chords.h"
#include "follow/lattice/estimate.h"
#include "follow/lattice/insight.h"
#include "follow/lattice/method.h"
#include "gpu/align/constants.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
  MAX_HOPS = CP_MAX_ALIGNED_HOURS * 3600 * CP_HOPS_PER_S,
  NEAR_STEPS = 8, // On each side of a time, among which a note's event is sought
};

static const double SAME_CHORD_S = 0.05; // As written. A later note is of a part that is not heard

struct CpAligner {
  CpFollower* follower;
  CpObserver* observer;
  const CpEvents* events;
  double delay_s; // Of the path behind the input
  uint64_t sample_rate;
  CpStoredEvidence stored;
  CpBackPointers* pointers; // NULL once it is finished
  CpStatus status;
  CpPath path;
  int hop; // The next to be read
  CpState state;
};

static void see(void* aligner, const CpPitchEvidence* pitches, const CpCpuLattice* lattice,
                const CpBelief* belief) {
  CpAligner* const self = aligner;
  if (self->stored.count == MAX_HOPS) {
    self->status = CP_ERR_LIMIT;
  }
  if (self->status == CP_OK && !(cp_stored_add(&self->stored, &lattice->evidence, belief) &&
                                 cp_back_pointers_add(self->pointers, lattice, belief))) {
    self->status = CP_ERR_MEMORY;
  }
  if (self->observer) {
    cp_insight_show(self->observer, pitches, lattice, belief);
  }
}

static CpStatus lack_memory(CpError* error) {
  return CP_FAIL(error, CP_ERR_MEMORY, "not enough memory for the alignment");
}

CpStatus cp_aligner_new(CpFollower* follower, CpObserver* observer, CpAligner** aligner,
                        CpError* error) {
  *aligner = NULL;
  CpAligner* const self = calloc(1, sizeof *self);
  if (!self) {
    return lack_memory(error);
  }
  self->follower = follower;
  self->observer = observer;
  const CpLatticeParts parts = cp_lattice_method_parts(follower);
  self->events = parts.events;
  self->sample_rate = cp_follower_frames(follower, CP_HOPS_PER_S);
  CpStatus status = cp_insight_watch(follower, (CpWatcher){see, self}, error);
  const CpLattice lattice = cp_lattice_plan(NULL, status ? 0 : self->events->count, 0);
  if (status == CP_OK && !(self->pointers = cp_back_pointers_new(lattice.n_rows))) {
    cp_insight_watch(follower, (CpWatcher){0}, NULL);
    status = lack_memory(error);
  }
  if (status == CP_OK) {
    *aligner = self;
  } else {
    free(self);
  }
  return status;
}

static void stop_listening(CpAligner* self) {
  if (self->pointers) {
    cp_insight_watch(self->follower, (CpWatcher){0}, NULL);
    cp_back_pointers_free(self->pointers);
    self->pointers = NULL;
  }
}

void cp_aligner_free(CpAligner* aligner) {
  if (aligner) {
    stop_listening(aligner);
    cp_path_clear(&aligner->path);
    free(aligner->stored.hops);
    free(aligner);
  }
}

CpStatus cp_aligner_finish(CpAligner* aligner, CpError* error) {
  if (!aligner->pointers) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "the alignment is already finished");
  }
  if (aligner->status == CP_OK) {
    const CpEvents* const events = aligner->events;
    aligner->delay_s = cp_lattice_method_parts(aligner->follower).delay_s + CP_ALIGN_NET_LAG_S;
    cp_stored_close(&aligner->stored);
    aligner->path = (CpPath){.events = events->list,
                             .quarters = events->quarters,
                             .n_chords = events->n_chords,
                             .stored = &aligner->stored};
    aligner->status = cp_path_find(&aligner->path, aligner->pointers) ? CP_OK : CP_ERR_MEMORY;
  }
  stop_listening(aligner);
  if (aligner->status == CP_OK) {
    return CP_OK;
  }
  cp_path_clear(&aligner->path);
  if (aligner->status == CP_ERR_MEMORY) {
    return lack_memory(error);
  }
  return CP_FAIL(error, CP_ERR_LIMIT, "a recording of over %d hours cannot be aligned",
                 CP_MAX_ALIGNED_HOURS);
}

size_t cp_aligner_onsets(const CpAligner* aligner) {
  return (size_t)aligner->path.count;
}

bool cp_aligner_next(CpAligner* aligner, CpEstimate* estimate, float* chances) {
  if (!aligner->path.stored || aligner->hop == aligner->stored.count) {
    return false;
  }
  const int hop = aligner->hop++;
  *estimate = (CpEstimate){.frame = (uint64_t)aligner->hop * aligner->sample_rate / CP_HOPS_PER_S,
                           .level_db = NAN};
  cp_estimate_from_path(aligner->events, &aligner->path, hop, aligner->delay_s, aligner->state,
                        estimate);
  aligner->state = estimate->state;
  if (chances) {
    memset(chances, 0, (size_t)aligner->events->n_chords * sizeof *chances);
    cp_chances_from_path(&aligner->path, hop, chances);
  }
  return true;
}

// The pitch at which a step holds a note, or -1.
static int played_pitch(const CpEvents* events, const CpPathStep* step, size_t piece,
                        const CpNote* note) {
  const CpChain* const chain = cp_events_chain(events, step->event);
  const uint8_t* const struck = events->list[step->event].struck;
  const uint8_t* const found =
      memchr(struck, cp_net_pitch(note->pitch + events->transpose), CP_EVENT_NOTES);
  const double after_s = cp_score_seconds(chain->score, note->quarter) -
                         cp_score_seconds(chain->score, events->quarters[step->event]);
  const bool is_latest = step->event == chain->last ||
                         events->quarters[step->event + 1] > note->quarter + CP_SAME_QUARTER;
  const bool is_own = chain->piece == piece &&
                      (chain->part == CP_ALL_PARTS || chain->part / CP_PART_STAVES == note->part);
  return found && is_own && is_latest && after_s > -CP_SAME_QUARTER && after_s <= SAME_CHORD_S
             ? step->played.struck[found - struck]
             : -1;
}

double cp_aligner_note_seconds(const CpAligner* aligner, size_t piece, const CpNote* note,
                               double near_s) {
  const CpPath* const path = &aligner->path;
  const int near = cp_path_step_at(path, (near_s + aligner->delay_s) * CP_HOPS_PER_S);
  for (int i = 0; i <= 2 * NEAR_STEPS; ++i) {
    const int step = near + (i % 2 ? (i + 1) / 2 : -i / 2);
    const int pitch = step >= 0 && step < path->count
                          ? played_pitch(aligner->events, &path->steps[step], piece, note)
                          : -1;
    if (pitch >= 0) {
      return cp_path_note_hop(path, step, pitch) / CP_HOPS_PER_S - aligner->delay_s;
    }
  }
  return NAN;
}

size_t cp_aligner_findings(const CpAligner* aligner, CpFindings* findings) {
  double offset = 0;
  const CpChain* const chain = cp_path_summarise(aligner->events, &aligner->path, &offset);
  offset += cp_lattice_method_parts(aligner->follower).hinted_semitones;
  CpFindings found = {.semitones = (int)round(offset), .cents = 100 * (offset - round(offset))};
  cp_findings_set_part(&found, chain->part);
  cp_findings_copy(findings, found);
  return chain->piece;
}

bool cp_aligner_next_gap(const CpAligner* aligner, size_t* cursor, CpAlignerGap* gap) {
  const CpPath* const path = &aligner->path;
  while (path->count > 0 && *cursor <= (size_t)path->count) {
    const int step = (int)(*cursor)++;
    if (step < path->count && !path->steps[step].is_first) {
      continue;
    }
    CpAlignerGap found = cp_path_gap(aligner->events, path, step);
    if (found.has_notes || found.to_quarter > found.from_quarter) {
      found.size = MIN(gap->size, found.size);
      memcpy(gap, &found, found.size);
      return true;
    }
  }
  return false;
}
