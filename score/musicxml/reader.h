// The state and helpers of the reader that turns MusicXML elements into a sheet.
#ifndef COLLAPARTE_SCORE_MUSICXML_READER_H
#define COLLAPARTE_SCORE_MUSICXML_READER_H

#include "score/musicxml/sheet.h"
#include "score/musicxml/xml.h"

enum {
  CP_VOICES = 16, ///< Those of a part that are told apart
};

typedef struct {
  char* id;
  int program, drum_key; ///< Either may be CP_UNSTATED
} CpInstrument;

/// What carries over from one measure of a part to the next.
typedef struct {
  char* id;
  CpInstrument* instruments;
  size_t n_instruments;
  double divisions;
  int n_measures;
  bool is_over;
  bool is_pedal_down;
  int sostenuto_number;            ///< That of the pedal mark which holds it down, or 0
  int64_t last_lengths[CP_VOICES]; ///< Of each voice's latest note or rest
} CpPartReader;

/// The notes that share a stem.
typedef struct {
  size_t first_item;
  int64_t at;
  uint8_t signs; ///< Those that hold for all of it
  uint8_t n_strokes;
  int tremolo_of; ///< 1 or 2 in a pair that alternates, otherwise 0
} CpXmlChord;

/// The first failure stays in `status` and later calls are harmless, so it is checked once a
/// measure.
typedef struct {
  CpSheet* sheet;
  CpPartReader* parts; ///< In step with the sheet's
  CpPartReader* part;
  int measure;
  double quarter; ///< The cursor, in the measure
  CpXmlChord chord;
  size_t first_grace; ///< The item from which grace notes wait for their main note
  int n_graces;       ///< A chord counts once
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
/// Reads a list such as "1, 2", or gives `otherwise` if it holds no number.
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
/// Moves the cursor, and makes the measure at least that long unless a whole-bar rest moves it.
void cp_reader_advance(CpReader* reader, const CpXml* element, double quarters);
/// Adds an item to the present measure and part. One with no passes is played on all.
void cp_reader_add(CpReader* reader, CpSheetItem item);

// measure.c

/// Reads the children of a partwise <measure>, or of a timewise <part>.
void cp_read_measure(CpReader* reader, const CpXml* music);

// notes.c

void cp_read_note(CpReader* reader, const CpXml* element);
/// Completes the latest chord, and any grace notes that no main note follows.
void cp_end_voice(CpReader* reader);

// ornaments.c

void cp_read_ornaments(const CpXml* ornaments, CpSheetNote* note, CpXmlChord* chord);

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
void cp_read_jumps(CpReader* reader, const CpXml* direction, const CpXml* sound);

// instruments.c

/// Reads the <midi-instrument>s of a <score-part> or a <sound>.
void cp_read_instruments(CpReader* reader, const CpXml* parent, int64_t at);
/// The instrument with an ID in the present part, or NULL.
CpInstrument* cp_reader_instrument(const CpReader* reader, const char* id);

#endif
