// The state and helpers of the reader that turns MusicXML elements into a sheet.
#ifndef COLLAPARTE_SCORE_MUSICXML_READER_H
#define COLLAPARTE_SCORE_MUSICXML_READER_H

#include "score/musicxml/sheet.h"
#include "score/musicxml/xml.h"

enum {
  CP_LINE_NUMBERS = 16, ///< The slurs, trill lines or hairpins of a part that can be open at once
  CP_MAX_REPEATED_BARS = 8,
};

typedef struct {
  char* id;
  int program, drum_key; ///< Either may be CP_UNSTATED
} CpInstrument;

/// How a staff shows its music.
typedef struct {
  bool is_tablature, is_second; ///< The second kind shows another staff's music again
  bool is_percussion, has_slashes, repeats_beats;
  uint16_t plain_voices; ///< A bit for each that is exempt from the slashes
  int repeated_bars;     ///< How far back its bar repeat signs reach, or 0
  int64_t repeated_beat;
} CpStaffStyle;

/// What carries over from one measure of a part to the next.
typedef struct {
  char* id;
  CpInstrument* instruments;
  size_t n_instruments;
  double divisions;
  bool has_divisions;    ///< They have been stated
  bool lacked_divisions; ///< Some note came before that
  int64_t full_length;   ///< By its meter, or 0
  double beat_quarters;
  int n_measures;
  int rest_end; ///< The measure after its latest multi-bar rest
  bool is_over;
  int repeat_times;        ///< What words have said of the repeat that is open, or 0
  bool repeats_after_jump; ///< They have said that too
  bool is_pedal_down;
  int sostenuto_number;            ///< That of the pedal mark which holds it down, or 0
  int64_t last_lengths[CP_VOICES]; ///< Of each voice's latest note or rest
  size_t open_lines[CP_ITEM_TRILL_LINE - CP_ITEM_HAIRPIN + 1][CP_LINE_NUMBERS]; ///< Items, from 1
  CpStaffStyle styles[CP_MAX_STAVES];
  CpItemRange
      recent[CP_MAX_REPEATED_BARS]; ///< Its latest measures' items, by index modulo the size
} CpPartReader;

/// The notes that share a stem.
typedef struct {
  size_t first_item;
  int64_t at;
  uint8_t signs; ///< Those that hold for all of it
  uint16_t touch;
  uint8_t n_strokes;
  int tremolo_of; ///< 1 or 2 in a pair that alternates, otherwise 0
} CpXmlChord;

/// The music of a measure up to the next <backup>.
typedef struct {
  int64_t seen_end; ///< Of its notes, and the rests that are seen
  bool has_notes;
} CpXmlVoice;

/// The first failure stays in `status` and later calls are harmless, so it is checked once a
/// measure.
typedef struct {
  CpSheet* sheet;
  CpPartReader* parts; ///< In step with the sheet's
  CpPartReader* part;
  int measure;
  double quarter;    ///< The cursor, in the measure
  double shown_note; ///< The quarters of the latest note sign among its directions, or 0
  CpXmlChord chord;
  CpXmlVoice voice;
  unsigned resting_staves;  ///< A bit for each that shows a rest for the whole measure
  bool plays_cues;          ///< The file is from a program that marks any small note as a cue
  size_t first_grace;       ///< The item from which grace notes wait for their main note
  int n_graces;             ///< A chord counts once
  CpItemRange appoggiatura; ///< The lone grace note before this chord, if it has no slash
  int64_t grace_length;     ///< As it is written, or 0
  CpStatus status;
  CpError* error;
} CpReader;

// reader.c

__attribute__((format(printf, 4, 5))) void cp_reader_fail(CpReader* reader, const CpXml* element,
                                                          CpStatus status, const char* format, ...);
/// The number in an element, which must be there and in range; `least` after a failure.
double cp_reader_number(CpReader* reader, const CpXml* parent, const char* name, double least,
                        double most);
/// For what can be done without: the number that a text is, if it is in range, or `otherwise`.
double cp_number_or(const char* text, double least, double most, double otherwise);
/// Reads a list such as "1, 2" or "1.-3.", or gives `otherwise` if it holds no number.
CpPasses cp_passes_or(const char* text, CpPasses otherwise);
/// A staff's number as items have it.
uint8_t cp_staff_or(const char* text, int otherwise);
/// A quarter tone goes up.
int8_t cp_nearest_semitone(double alter);
/// From 0 for C, or -1.
int cp_step_of(const char* letter);
/// The <duration> of an element, in quarters.
double cp_reader_duration(CpReader* reader, const CpXml* element);
int64_t cp_ticks_of(double quarters);
/// Moves the cursor past a <note>, <forward> or <backup>, and notes how far the measure reaches.
void cp_reader_advance(CpReader* reader, const CpXml* element, double quarters);
/// Adds an item to the present measure and part. One with no passes is played on all.
void cp_reader_add(CpReader* reader, CpSheetItem item);

/// Adds an item with a value, unless that is 0.
void cp_reader_add_value(CpReader* reader, CpSheetItem item, CpSheetItemKind kind, double value);
void cp_reader_remark(const CpReader* reader, CpRemark remark);
/// Adds a slur, trill line or hairpin, or ends the open one, as the element's type says.
void cp_reader_line(CpReader* reader, const CpXml* element, CpSheetItem line);
/// The quarters of a note value such as "eighth", or 0.
double cp_quarters_of_type(const char* name);

static inline void cp_raise(int64_t* most, int64_t value) {
  *most = value > *most ? value : *most;
}

static inline CpMeasure* cp_reader_measure(const CpReader* reader) {
  return &reader->sheet->measures[reader->measure];
}

// staff_styles.c

/// Reads a <clef>, <staff-details> or <measure-style>.
void cp_read_staff_style(CpReader* reader, const CpXml* element);
/// Adds the notes that a beat repeat sign stands for.
void cp_repeat_beats(CpReader* reader, const CpSheetItem* sign);
/// Settles the cue notes of a part's measure, and fills in its bar repeat signs.
void cp_end_measure(CpReader* reader, size_t first_item);

// harmonics.c

void cp_read_harmonic(CpReader* reader, const CpXml* element, CpSheetNote* note);
/// Makes one note of each harmonic that the latest chord spells.
void cp_settle_harmonic(CpReader* reader);

// words.c

/// A text in small letters without accents, as words with one space before and after each.
typedef struct {
  char text[128];
} CpPhrase;

CpPhrase cp_phrase_of(const char* text);
/// `phrases` have a bar between them. One that ends in no space also stands for longer words.
bool cp_phrase_opens(const char* text, const char* phrases);
/// Where the first of any such phrases starts, or NULL.
const char* cp_phrase_find(const CpPhrase* phrase, const char* phrases);
/// The quarters of the note sign that ends a text, or 0.
double cp_note_of_words(const char* words);
/// Reads what a text says of tempo, swing, dynamics and sections. `sound` may be NULL.
void cp_read_words(CpReader* reader, const char* text, const CpPhrase* phrase, const CpXml* sound,
                   CpSheetItem item);

// measure.c

/// Reads the children of a partwise <measure>, or of a timewise <part>.
void cp_read_measure(CpReader* reader, const CpXml* music);

// notes.c

void cp_read_note(CpReader* reader, const CpXml* element);
/// Completes the latest chord, and any grace notes that no main note follows.
void cp_end_voice(CpReader* reader);

// ornaments.c

void cp_read_ornaments(const CpXml* ornaments, CpSheetNote* note, CpXmlChord* chord);

void cp_read_articulations(CpReader* reader, const CpXml* articulations);

// directions.c

/// Reads a <direction>, or a <sound> that stands alone.
void cp_read_direction(CpReader* reader, const CpXml* element);
/// Tells whether the mark is an accent.
bool cp_read_dynamics(CpReader* reader, const CpXml* dynamics, int64_t at);
/// From a percentage of forte; 0 if there is none.
uint8_t cp_velocity_of(const char* percentage);

// repeat_marks.c

void cp_read_barline(CpReader* reader, const CpXml* barline);
/// Reads jumps and their targets. Either element may be NULL.
void cp_read_jumps(CpReader* reader, const CpXml* direction, const CpXml* sound,
                   const CpPhrase* phrase);

// instruments.c

/// Reads the <midi-instrument>s of a <score-part> or a <sound>.
void cp_read_instruments(CpReader* reader, const CpXml* parent, int64_t at);
/// The instrument with an ID in the present part, or NULL.
CpInstrument* cp_reader_instrument(const CpReader* reader, const char* id);

#endif
