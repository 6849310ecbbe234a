// A performance as a map from the score to the recording, gathered from estimates.
#ifndef COLLAPARTE_OFFLINE_EXPORTS_TIME_MAP_H
#define COLLAPARTE_OFFLINE_EXPORTS_TIME_MAP_H

#include "collaparte/follower.h"
#include "io/scores/repertoire.h"

/// From one onset to the next. Within it, the written tempo is scaled evenly.
typedef struct {
  size_t piece;
  double quarter, end_quarter;
  double seconds, end_seconds; ///< A pause lies between its end and the next span
  double confidence;
  double stretch;  ///< Played over written time, by the follower's tempo
  bool is_first;   ///< Of a passage; the others start where the span before them ends
  bool has_halted; ///< Whether the player paused or strayed in it
} CpPlayedSpan;

/// Starts as zeros, but for the repertoire.
typedef struct {
  const CpRepertoire* repertoire;
  CpPlayedSpan* spans; ///< In order of time; for free()
  size_t count;
} CpTimeMap;

/// Takes every estimate in turn. Returns false if memory runs out.
bool cp_time_map_add(CpTimeMap* time_map, const CpEstimate* estimate, double heard_s);

/// Settles where each span ends, given the length of the recording. Drops the passages that were
/// mere guesses, and leads into the others from a bar line. Returns false if memory runs out.
bool cp_time_map_close(CpTimeMap* time_map, double length_s);

/// When a position in a span is reached.
double cp_time_map_seconds(const CpTimeMap* time_map, const CpPlayedSpan* span, double quarter);

typedef struct {
  size_t piece;
  double seconds;
  int bar, beat;   ///< As in CpPlace
  bool starts_bar; ///< In a pickup, this is the first beat or part of a beat that there is
  bool is_whole;   ///< False for the start of a pickup between two beats
} CpBeat;

/// Visits the beats and bar lines in order of time.
void cp_time_map_beats(const CpTimeMap* time_map, void (*visit)(void* context, const CpBeat* beat),
                       void* context);

#endif
