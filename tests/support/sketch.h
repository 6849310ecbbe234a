// Scores for tests, entered note by note and written as MIDI files.
//
//     CpSketch sketch = {.bpm = 90, .beats = 3};
//     cp_sketch_enter(&sketch, 0, "D5:1 G4:0.5 A4 r G3+B3+D4:2");
//     CpScore* score = cp_sketch_load(&sketch);
//     cp_sketch_clear(&sketch);
#ifndef COLLAPARTE_TESTS_SUPPORT_SKETCH_H
#define COLLAPARTE_TESTS_SUPPORT_SKETCH_H

#include "collaparte/score.h"

typedef struct {
  const char* title; ///< May be NULL
  double bpm;        ///< 0 writes no tempo
  int beats;         ///< Quarters in a bar; 0 writes no meter
  int channel;       ///< Of what is entered next. Each becomes a part
  CpNote* notes;
  size_t n_notes;
  CpPartMessage* messages;
  size_t n_messages;
} CpSketch;

/// Frees the notes and messages.
void cp_sketch_clear(CpSketch* sketch);

void cp_sketch_note(CpSketch* sketch, double quarter, double duration_quarters, int pitch);

/// `kind` is as in CpPartMessage.
void cp_sketch_message(CpSketch* sketch, double quarter, uint8_t kind, uint8_t first,
                       uint8_t second);

/// Enters one voice from `quarter` on, and returns where it ends. Each word is a note (C4 is middle
/// C; F#4, Bb3), a chord (C4+E4) or a rest (r), then ":QUARTERS" if its length is not the last's.
double cp_sketch_enter(CpSketch* sketch, double quarter, const char* voice);

/// Makes up a tune in varied rhythm from one place to another, with a bass below it if asked.
void cp_sketch_invent(CpSketch* sketch, double from_quarter, double to_quarter, bool with_bass,
                      unsigned seed);

void cp_sketch_write(const CpSketch* sketch, const char* path);

/// The score that the product reads from the sketch's file. Free it with cp_score_free().
CpScore* cp_sketch_load(const CpSketch* sketch);

#endif
