// An alignment: the events that were played, in order of time, in passages without a jump.
#ifndef COLLAPARTE_GPU_ALIGN_PATH_H
#define COLLAPARTE_GPU_ALIGN_PATH_H

#include "gpu/align/back_pointers.h"
#include "gpu/align/stored_evidence.h"

/// One playing of an event. Times are in hops of the pitch network's input, so a hop's middle is at
/// .5.
typedef struct {
  int event;
  CpLatticeEvent played; ///< That event, at the pitches that it was played at
  float offset;          ///< Semitones above those written
  bool is_first;         ///< Of a passage; the others follow the event before them in the score
  double hop;
  float stretch;         ///< The log of played over written duration, around here
  float confidence;      ///< That the passage is the right one
  int first_hop, n_hops; ///< The band in which its onset lies
  size_t band;           ///< Where that starts in the path's `begun`
} CpPathStep;

typedef struct {
  const CpLatticeEvent* events;
  const double* quarters; ///< Of each event
  int n_chords;
  const CpStoredEvidence* stored;
  CpPathStep* steps;
  int count;
  size_t room;
  float* begun; ///< For each hop of a band, the probability that its event has begun by the end
} CpPath;

/// Whether an event is the last of its piece, or of its part.
static inline bool cp_path_ends_chain(const CpPath* path, int event) {
  return path->events[event].written_hops >= CP_NEVER_HOPS;
}

static inline bool cp_path_ends_passage(const CpPath* path, int step) {
  return step + 1 == path->count || path->steps[step + 1].is_first;
}

/// The step after the last of the passage that `step` is in.
static inline int cp_path_passage_end(const CpPath* path, int step) {
  while (!cp_path_ends_passage(path, step)) {
    ++step;
  }
  return step + 1;
}

// In the order in which they are called. Those that return false have run out of memory.

/// Joins the back-pointers' marks into passages, with a rough time for each event. It reorders the
/// marks.
bool cp_path_from_marks(CpPath* path, CpMark* marks, int n_marks);

/// Sets each step's stretch from the onsets on both sides of it.
void cp_path_measure_tempo(CpPath* path);

/// Moves each onset to its median given the whole passage, and fills in the bands.
bool cp_path_smooth(CpPath* path);

/// Moves each onset to the median of its notes' attacks, which are finer than a hop.
void cp_path_sharpen(CpPath* path);

/// All of the above.
bool cp_path_find(CpPath* path, const CpBackPointers* pointers);
void cp_path_clear(CpPath* path);

/// When a pitch of a step was struck, or NAN if that was not heard.
double cp_path_note_hop(const CpPath* path, int step, int pitch);

/// The last step that has begun by a time, or -1.
int cp_path_step_at(const CpPath* path, double hop);

/// The probability that a step has begun by the end of a hop.
float cp_path_begun(const CpPath* path, int step, int hop);

#endif
