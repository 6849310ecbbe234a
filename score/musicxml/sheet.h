// A sheet: a score as it stands on the page, before its repeats are unrolled.
#ifndef COLLAPARTE_SCORE_MUSICXML_SHEET_H
#define COLLAPARTE_SCORE_MUSICXML_SHEET_H

#include "score/bars.h"

#include <limits.h>

/// Ticks in a quarter. Whole numbers keep voices together; this one is exact for common tuplets.
#define CP_QUARTER (INT64_C(1024) * 27 * 25 * 7 * 11 * 13)
/// How far off a file's rounding of tuplets can put a note.
#define CP_ROUNDING (CP_QUARTER / 33)
/// A time that stands for the end of a measure, whose length depends on all parts.
#define CP_MEASURE_END INT64_MAX

enum {
  CP_MAX_ITEMS = 2 * CP_MAX_NOTES, ///< As written, and again as played
  CP_MAX_PARTS = 1024,
  CP_STAVES = 8, ///< Those of a part that can differ in key and transposition
  CP_STEPS = 7,
  CP_OCTAVES = 10,
  CP_UNSTATED = INT8_MIN,
};

/// A set of times through a passage, with the first in the lowest bit.
typedef uint32_t CpPasses;
#define CP_ALL_PASSES UINT32_MAX

static inline bool cp_has_pass(CpPasses passes, int pass) {
  return pass <= CHAR_BIT * (int)sizeof passes ? passes >> (pass - 1) & 1 : passes == CP_ALL_PASSES;
}

/// Items at one time take effect in this order.
typedef enum {
  // The repeat marks
  CP_ITEM_BACKWARD,
  CP_ITEM_ENDING_STOP,
  CP_ITEM_FORWARD,
  CP_ITEM_ENDING,
  CP_ITEM_SEGNO,
  CP_ITEM_CODA,
  CP_ITEM_TO_CODA,
  CP_ITEM_FINE,
  CP_ITEM_DA_CAPO,
  CP_ITEM_DAL_SEGNO,
  // What holds for later notes
  CP_ITEM_KEY,
  CP_ITEM_TRANSPOSITION,
  CP_ITEM_PROGRAM,
  CP_ITEM_DYNAMIC,
  CP_ITEM_ACCENT, ///< Such as sf: the velocity of the notes at its time alone
  CP_ITEM_TEMPO_RATIO,
  CP_ITEM_METRONOME,
  CP_ITEM_TEMPO,
  // What is played
  CP_ITEM_MARK,
  CP_ITEM_CONTROLLER,
  CP_ITEM_TIED_NOTE, ///< Ends a tie, on some pass
  CP_ITEM_NOTE,
  CP_ITEM_PAUSE, ///< A fermata over a rest or a bar line
} CpSheetItemKind;

typedef struct {
  int64_t length;
  int64_t lead; ///< How long before its item's time it starts
  CpPasses tie_starts, tie_stops;
  bool is_drum;
  uint8_t voice;
  uint8_t degree;                         ///< In steps from C0
  int8_t alter, upper_alter, lower_alter; ///< The neighbours' may be CP_UNSTATED
  uint8_t signs;
  uint8_t n_strokes; ///< Of the repeated notes that its slashes stand for, or 0
  // cp_sheet_interpret() completes the rest.
  uint8_t pitch, velocity, upper_semitones, lower_semitones;
  int8_t program, doubling;
} CpSheetNote;

typedef struct {
  int64_t at; ///< In its measure
  int measure;
  int order; ///< In the file
  CpPasses passes;
  uint16_t part;
  uint8_t kind;  ///< A CpSheetItemKind
  uint8_t staff; ///< From 1, or 0 for all
  union {
    CpSheetNote note;
    struct {
      int times;
      bool after_jump;
    } repeat;
    uint32_t label; ///< Pairs a jump with its target; never 0
    int8_t key[CP_STEPS];
    struct {
      int semitones, doubling;
    } transposition;
    double value; ///< A program, velocity, ratio or quarters a minute
    char* text;   ///< A mark's
    uint8_t controller[2];
  };
} CpSheetItem;

typedef struct {
  int64_t length;
  int64_t rest_length; ///< Of its whole-bar rests, which count only if there is nothing else
  int number;
  int beats, beat_type; ///< 0 if it states no meter, until cp_sheet_arrange()
  bool is_free;         ///< Senza misura
} CpMeasure;

typedef struct {
  char* name;
  int program, channel; ///< The channel may be CP_UNSTATED
} CpSheetPart;

typedef struct {
  char* title;
  CpSheetPart* parts;
  size_t n_parts;
  CpMeasure* measures;
  size_t n_measures;
  CpSheetItem* items;
  size_t n_items;
} CpSheet;

static inline bool cp_item_is_note(const CpSheetItem* item) {
  return item->kind == CP_ITEM_NOTE || item->kind == CP_ITEM_TIED_NOTE;
}

static inline double cp_sheet_quarters(int64_t ticks) {
  return (double)ticks / CP_QUARTER;
}

/// The length that a measure's meter asks for.
static inline int64_t cp_measure_full_length(const CpMeasure* measure) {
  return measure->is_free ? measure->length : 4 * CP_QUARTER * measure->beats / measure->beat_type;
}

/// Reads a partwise or timewise document. Clear the sheet even after a failure.
CpStatus cp_sheet_read(const uint8_t* bytes, size_t size, CpSheet* sheet, CpError* error);

/// Settles each measure's meter and length, and sorts the items by time.
void cp_sheet_arrange(CpSheet* sheet);

/// Applies keys, accidentals, transpositions, programs and dynamics to the notes of an arranged
/// sheet, and turns every kind of tempo into a CP_ITEM_TEMPO.
CpStatus cp_sheet_interpret(CpSheet* sheet, CpError* error);

void cp_sheet_clear(CpSheet* sheet);

#endif
