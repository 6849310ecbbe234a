// The notes of a take: when each was due, whether it was played, and how well in tune.
#ifndef COLLAPARTE_OFFLINE_EXPORTS_REPORT_NOTES_H
#define COLLAPARTE_OFFLINE_EXPORTS_REPORT_NOTES_H

#include "offline/exports/report/evidence.h"
#include "offline/exports/report/sound.h"
#include "offline/exports/time_map.h"

/// All that is known of a take, and the piece that most of it is of.
typedef struct {
  const CpTimeMap* time_map;
  const CpTakeEvidence* evidence;
  const CpTakeSound* sound;
  CpFindings findings;
  size_t piece;
  const CpScore* solo; ///< The followed parts of that piece
} CpTake;

typedef enum {
  CP_NOTE_UNSURE,
  CP_NOTE_RIGHT,
  CP_NOTE_WRONG,
  CP_NOTE_MISSED,
} CpVerdict;

typedef struct {
  const CpNote* note;
  const CpPlayedSpan* span;
  double seconds, end_s;
  bool is_alone;    ///< In a take that is a melody
  bool is_at_pitch; ///< Its cents are nearer the drift than a wrong note's
  double struck;    ///< The probability that its pitch was, at about its time
  CpVerdict verdict;
  int semitones;      ///< Of a wrong note, above the right one
  double cents;       ///< Above equal temperament at A = 440 Hz, in the player's key; or NAN
  double drift_cents; ///< The median of those around it; or NAN
} CpTakeNote;

typedef struct {
  CpTakeNote* items; ///< Each time that a note was due, in order; for free()
  size_t count;
} CpTakeNotes;

/// Whether a note of the solo is of the part and staff that were played.
bool cp_take_has_note(const CpTake* take, const CpNote* note);

/// Lists the notes, with their cents if they are a melody, and with no verdicts.
CpStatus cp_take_notes_list(const CpTake* take, CpTakeNotes* notes, CpError* error);

/// Gives them their verdicts.
void cp_take_notes_judge(const CpTake* take, CpTakeNotes* notes);

/// The median of some numbers, which it sorts; NAN if there are none.
double cp_report_median(double* values, size_t count);

#endif
