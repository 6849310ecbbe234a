// A sheet: a score as it stands on the page, before its repeats are unrolled.
#ifndef COLLAPARTE_SCORE_MUSICXML_SHEET_H
#define COLLAPARTE_SCORE_MUSICXML_SHEET_H

#include "score/builder.h"

#include <limits.h>

/// Ticks in a quarter. Whole numbers keep voices together; this one is exact for common tuplets.
#define CP_QUARTER (INT64_C(1024) * 27 * 25 * 7 * 11 * 13)
/// How far off a file's rounding of tuplets can put a note.
#define CP_ROUNDING (CP_QUARTER / 33)
/// A time that stands for the end of a measure, whose length depends on all parts.
#define CP_MEASURE_END INT64_MAX

enum {
  CP_MAX_ITEMS = 2 * CP_MAX_NOTES, ///< As written, and again as played
  CP_VOICES = 16,                  ///< Those of a part that are told apart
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
  CP_ITEM_ACCENT,  ///< Such as sf: the velocity of the notes at its time alone
  CP_ITEM_HAIRPIN, ///< Or cresc. or dim.
  CP_ITEM_SLUR,
  CP_ITEM_TRILL_LINE,
  CP_ITEM_SWING,
  CP_ITEM_DIRECTION,
  CP_ITEM_TEMPO_WORD,
  CP_ITEM_TEMPO_RATIO,
  CP_ITEM_METRONOME,
  CP_ITEM_TEMPO,
  // What is played
  CP_ITEM_MARK,
  CP_ITEM_CONTROLLER,
  CP_ITEM_TIED_NOTE, ///< Ends a tie, on some pass
  CP_ITEM_NOTE,
  CP_ITEM_PAUSE, ///< A fermata over a rest or a bar line
  CP_ITEM_UNPLAYED,
} CpSheetItemKind;

typedef struct {
  int64_t length;
  int64_t lead;         ///< How long before its item's time it starts
  int64_t appoggiatura; ///< The time that a grace note takes on the beat, from its main note
  CpPasses tie_starts, tie_stops;
  uint16_t touch;
  bool is_drum : 1, is_cue : 1, is_tablature : 1;
  bool is_touched : 1;        ///< Its pitch is where a finger touches the string, for a harmonic
  bool is_diamond : 1;        ///< It may be
  bool is_sounding : 1;       ///< It is given as the pitch of its chord's harmonic
  bool is_settled : 1;        ///< As part of a harmonic
  uint8_t string;             ///< From 1, or 0
  uint8_t overtone_semitones; ///< From its written pitch up to a harmonic's
  uint8_t voice;
  uint8_t degree;                         ///< In steps from C0
  int8_t alter, upper_alter, lower_alter; ///< The neighbours' may be CP_UNSTATED
  uint8_t signs;
  uint8_t n_strokes; ///< Of the repeated notes that its slashes stand for, or 0
  // cp_sheet_interpret() completes the rest.
  uint8_t pitch, velocity, upper_semitones, lower_semitones;
  int8_t program, doubling;
} CpSheetNote;

/// Where the words of a D.C. or D.S. say that it ends.
typedef enum {
  CP_GOAL_UNSTATED,
  CP_GOAL_FINE,
  CP_GOAL_CODA,
} CpGoal;

enum {
  CP_TEMPO_WORDS = 64, ///< At most
  CP_TEMPO_PRIMO = CP_TEMPO_WORDS,
};

typedef struct {
  int64_t at; ///< In its measure
  int measure;
  int order; ///< In the file
  CpPasses passes;
  uint16_t part;
  uint8_t kind;  ///< A CpSheetItemKind
  uint8_t staff; ///< From 1, or 0 for all
  // From cp_sheet_apply_dynamics(): its part's velocity, and where a hairpin takes that, how soon
  uint8_t level, goal;
  float goal_quarters;
  union {
    CpSheetNote note;
    struct {
      int times;
      bool after_jump;
    } repeat;
    struct {
      uint32_t label; ///< Pairs a jump with its target; never 0
      uint32_t coda;  ///< Labels the number that its words give a coda, or 0
      CpGoal goal;
      bool has_repeats; ///< Its words say that the replay takes them
      bool is_words;    ///< The file does not say that it is to be played
    } sign;
    struct {
      int64_t end_at;
      int end_measure; ///< -1 if the file gives no end
      uint8_t voice;
      int8_t way; ///< Of a hairpin: 1 or -1
    } line;
    struct {
      int64_t unit; ///< Two of these make a pair
      double share; ///< The first one's, of the pair's time
    } swing;
    struct {
      double bpm; ///< First, so that it is `value`
      int index;  ///< Equal for equal words, or CP_TEMPO_PRIMO
    } word;
    CpDirection direction;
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
  size_t first, end;
} CpItemRange;

/// In order of weight.
typedef enum {
  CP_LINE_PLAIN,
  CP_LINE_OPENING, ///< A repeat starts after it
  CP_LINE_DOUBLE,  ///< Or under a fermata
  CP_LINE_FINAL,
  CP_LINE_REPEAT,
} CpBarLine;

/// What a measure opens. No repeat leads out of a section, and a jump only with good reason.
typedef enum {
  CP_SECTION_NONE,
  CP_SECTION_TRIO,     ///< Or another middle part, which belongs to the section before it
  CP_SECTION_DOUBTFUL, ///< It may be either
  CP_SECTION_MOVEMENT,
} CpSection;

typedef struct {
  // How far its music reaches, as read
  int64_t notes_end;
  int64_t voices_end;  ///< With the rests that are seen, in voices that have notes
  int64_t rests_end;   ///< With all rests
  int64_t rest_length; ///< Of its whole-bar rests, which count only if there is nothing else
  bool is_filled;      ///< Some voice ends just where the meter says

  int number;
  int beats, beat_type; ///< 0 if it states no meter, until cp_sheet_arrange()
  bool is_free;         ///< Senza misura
  bool is_implicit;     ///< Not counted, as a pickup is
  bool has_meter, has_key, has_tempo, has_tempo_word, has_heading, has_trio_heading,
      has_movement_heading, starts_ending;
  CpBarLine bar_line; ///< At its end

  // What cp_sheet_arrange() finds
  int64_t start, length; ///< On the page
  CpSection section;
} CpMeasure;

typedef struct {
  char* name;
  int program, channel; ///< The channel may be CP_UNSTATED
  bool has_staves;      ///< More than one
} CpSheetPart;

typedef struct {
  char* title;
  CpSheetPart* parts;
  size_t n_parts;
  CpMeasure* measures;
  size_t n_measures;
  CpSheetItem* items;
  size_t n_items;
  CpRemarks* remarks; ///< The builder's
} CpSheet;

static inline bool cp_item_is_note(const CpSheetItem* item) {
  return item->kind == CP_ITEM_NOTE || item->kind == CP_ITEM_TIED_NOTE;
}

static inline bool cp_item_is_tempo(const CpSheetItem* item) {
  return item->kind >= CP_ITEM_TEMPO_WORD && item->kind <= CP_ITEM_TEMPO;
}

/// From the start of the page, with no repeat taken.
static inline int64_t cp_item_time(const CpSheet* sheet, const CpSheetItem* item) {
  return sheet->measures[item->measure].start + item->at;
}

/// Where a slur, trill line or hairpin ends, or -1.
static inline int64_t cp_line_end(const CpSheet* sheet, const CpSheetItem* item) {
  return item->line.end_measure < 0
             ? -1
             : sheet->measures[item->line.end_measure].start + item->line.end_at;
}

/// The MIDI pitch of a degree, as CpSheetNote counts them.
static inline int cp_pitch_of(int degree, int alter) {
  static const int semitones[CP_STEPS] = {0, 2, 4, 5, 7, 9, 11};
  const int from_lowest_octave = degree + CP_STEPS; // MIDI starts an octave below C0
  return 12 * (from_lowest_octave / CP_STEPS) + semitones[from_lowest_octave % CP_STEPS] + alter;
}

static inline double cp_sheet_quarters(int64_t ticks) {
  return (double)ticks / CP_QUARTER;
}

/// The length that a measure's meter asks for.
static inline int64_t cp_measure_full_length(const CpMeasure* measure) {
  return measure->is_free ? measure->length : 4 * CP_QUARTER * measure->beats / measure->beat_type;
}

/// Reads a partwise or timewise document into a sheet that has only its `remarks`. Clear the sheet
/// even after a failure.
CpStatus cp_sheet_read(const uint8_t* bytes, size_t size, CpSheet* sheet, CpError* error);

/// Settles each measure's meter, length and section, and sorts the items by time.
CpStatus cp_sheet_arrange(CpSheet* sheet, CpError* error);

/// Applies keys, accidentals, transpositions, programs, slurs and trill lines to the notes of an
/// arranged sheet, and gives every kind of tempo its quarters a minute.
CpStatus cp_sheet_interpret(CpSheet* sheet, CpError* error);

/// Gives the notes of an arranged sheet their velocities.
CpStatus cp_sheet_apply_dynamics(CpSheet* sheet, CpError* error);

/// Leaves out the tablature of an interpreted sheet, where it doubles a staff of notes.
CpStatus cp_sheet_drop_tablature(CpSheet* sheet, CpError* error);

static inline void cp_sheet_remark(const CpSheet* sheet, CpRemark remark, int measure) {
  cp_remarks_add(sheet->remarks, remark, sheet->measures[measure].number);
}

void cp_sheet_clear(CpSheet* sheet);

#endif
