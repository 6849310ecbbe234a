// The score model. Positions are in quarter notes from the score's start.
#ifndef COLLAPARTE_SCORE_H
#define COLLAPARTE_SCORE_H

#include "collaparte/status.h"

#include <stdbool.h>
#include <stddef.h>

CP_BEGIN_DECLS

/// A score past one of these limits is refused.
enum {
  CP_MAX_SCORE_BYTES = 16 << 20,
  CP_MAX_NOTES = 1000000,
  CP_MAX_BARS = 100000,
  CP_MAX_QUARTERS = 500000,
};

/// Titles, names and markers are cut to this length. They hold no control characters.
enum {
  CP_MAX_TEXT_BYTES = 255
};

/// A sounding, pitched note.
typedef struct {
  double quarter;
  double duration_quarters; ///< As written, without the pedal; may be 0
  int pitch;                ///< MIDI note number
  int velocity;             ///< 1 to 127
  int part;                 ///< Index into the score's parts
} CpNote;

typedef struct {
  const char* name; ///< UTF-8, empty if the file has none
  int program;      ///< General MIDI program, from 0
} CpPart;

typedef struct {
  double quarter;          ///< Where the bar's written content starts
  double missing_quarters; ///< How much of a pickup lies before `quarter`; otherwise 0
  int number;              ///< As printed; a pickup is 0
  int beats;               ///< The meter's upper number
  int beat_type;           ///< The meter's lower number
} CpBar;

typedef struct {
  double quarter;
  double seconds; ///< When it is reached at the written tempo
  double bpm;     ///< Quarters a minute from here on
} CpTempo;

typedef struct {
  double quarter;
  const char* text; ///< UTF-8
} CpMarker;

enum {
  CP_REMAS_MAX_DESTINATIONS = 5
};

typedef struct {
  const char* host;
  int port; ///< 1 to 65535
} CpOscDestination;

/// What a ReMAS parameter file holds in place of notes.
typedef struct {
  const char* audio_path; ///< Resolved as the data files' paths are; it need not exist
  CpOscDestination destinations[CP_REMAS_MAX_DESTINATIONS];
  size_t n_destinations;
  const struct CpRemasModel* model; ///< The bases and states, for CP_METHOD_REMAS
} CpRemasFile;

/// Read-only. Lists are in order of time. There is always a bar and a tempo, and unless `remas` is
/// set, a note and a part.
typedef struct {
  const char* title; ///< UTF-8, empty if the file has none
  const CpNote* notes;
  size_t n_notes;
  const CpPart* parts;
  size_t n_parts;
  const CpBar* bars;
  size_t n_bars;
  const CpTempo* tempos;
  size_t n_tempos;
  const CpMarker* markers;
  size_t n_markers;
  double end_quarter; ///< Where the last note ends
  bool has_tempo;     ///< False if the file gives none, so that 120 is assumed
  /// NULL unless the score is a ReMAS parameter file, which counts as 4/4 at 120 quarters a minute
  const CpRemasFile* remas;
} CpScore;

/// A position as a musician counts it.
typedef struct {
  int bar;     ///< The printed number
  double beat; ///< In the meter's lower number, from 1
} CpPlace;

/// Reads a MIDI file or a ReMAS parameter file. A MIDI file with no pitched notes is refused.
CP_API CpStatus cp_score_load(const char* path, CpScore** score, CpError* error);
CP_API void cp_score_free(CpScore* score);

/// Finds where the first bar with a printed number starts.
CP_API CpStatus cp_score_find_bar(const CpScore* score, int number, double* quarter,
                                  CpError* error);

// The look-ups below are real-time safe, and extend the first and last bar and tempo outwards.

CP_API CpPlace cp_score_place(const CpScore* score, double quarter);
/// The written tempo, in quarters a minute.
CP_API double cp_score_bpm(const CpScore* score, double quarter);
/// When a position is reached at the written tempo.
CP_API double cp_score_seconds(const CpScore* score, double quarter);
/// The inverse of cp_score_seconds().
CP_API double cp_score_quarter(const CpScore* score, double seconds);

CP_END_DECLS

#endif
