// The score model. Positions are in quarter notes from the score's start, with every repeat taken.
#ifndef COLLAPARTE_SCORE_H
#define COLLAPARTE_SCORE_H

#include "collaparte/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

CP_BEGIN_DECLS

/// A score past one of these limits is refused.
enum {
  CP_MAX_SMF_BYTES = 16 << 20,
  CP_MAX_XML_BYTES = 256 << 20, ///< Also of any other file, and once unpacked
  CP_MAX_NOTES = 1000000,
  CP_MAX_BARS = 100000,
  CP_MAX_MARKERS = 100000,
  CP_MAX_QUARTERS = 500000,
};

/// Titles, names and markers are cut to this length. They hold no control characters.
enum {
  CP_MAX_TEXT_BYTES = 255
};

/// What the page says of a note besides its pitch and length. A MIDI file says none of it.
typedef enum {
  CP_NOTE_GRACE = 1 << 0,  ///< It has been given a short time just ahead of its main note
  CP_NOTE_ROLLED = 1 << 1, ///< The chord's notes keep their one onset
  CP_NOTE_FERMATA = 1 << 2,
  CP_NOTE_TRILL = 1 << 3,
  CP_NOTE_UPPER_MORDENT = 1 << 4,
  CP_NOTE_LOWER_MORDENT = 1 << 5,
  CP_NOTE_TURN = 1 << 6,
  CP_NOTE_TREMOLO = 1 << 7,  ///< Struck as fast as can be; two that alternate both span the figure
  CP_NOTE_RESTRUCK = 1 << 8, ///< Not written: a later stroke of those that slashes stand for
} CpNoteSign;

/// A note as it sounds. Tied notes are one.
typedef struct {
  double quarter;
  double duration_quarters; ///< As written, without the pedal; may be 0
  int pitch;                ///< MIDI note number
  int velocity;             ///< 1 to 127
  int part;                 ///< Index into the score's parts
  uint16_t signs;           ///< CpNoteSign bits
  /// How far a trill, mordent or turn goes up and down, by the key and accidentals; otherwise 0
  uint8_t upper_semitones, lower_semitones;
} CpNote;

typedef struct {
  const char* name; ///< UTF-8, empty if the file has none
  int program;      ///< General MIDI program, from 0, at its first note
  int channel;      ///< MIDI channel, from 0; parts may share one
  bool is_drums;    ///< Its notes are in `drum_notes`. Such parts come last
} CpPart;

enum {
  CP_MESSAGE_CONTROLLER = 0xB0,
  CP_MESSAGE_PROGRAM = 0xC0,
  CP_MESSAGE_BEND = 0xE0,
  CP_SUSTAIN_PEDAL = 64, ///< A controller, which is down from the value 64
};

/// A MIDI channel message that neither starts nor ends notes.
typedef struct {
  double quarter;
  int part;
  uint8_t kind;    ///< The status byte without its channel, such as CP_MESSAGE_CONTROLLER
  uint8_t data[2]; ///< As MIDI has them; the second is 0 in a message that has only one
} CpPartMessage;

/// A bar lasts until the next, which in a cadenza or a split bar is not what its meter says.
typedef struct {
  double quarter;          ///< Where the bar's written content starts
  double missing_quarters; ///< What lies before `quarter`, in a pickup or a split bar; otherwise 0
  int number;              ///< As printed, so it comes again in a repeat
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

/// A repeat, D.C. or D.S. that a player may leave out.
typedef struct {
  double from_quarter; ///< The bar line where such a player parts from the score as unrolled
  double to_quarter;   ///< The later one where they go on, which may be the last
} CpShortcut;

enum {
  CP_REMAS_MAX_DESTINATIONS = 5
};

typedef struct {
  const char* host;
  int port; ///< 1 to 65535
} CpOscDestination;

/// What a ReMAS parameter file holds in place of notes.
typedef struct {
  const char* audio_path;   ///< Resolved as the data files' paths are; it need not exist
  const char* const* paths; ///< Of all the files that it names, the audio too
  size_t n_paths;
  CpOscDestination destinations[CP_REMAS_MAX_DESTINATIONS];
  size_t n_destinations;
  const struct CpRemasModel* model; ///< The bases and states, for CP_METHOD_REMAS
} CpRemasFile;

/// Read-only. Lists are in order of time. There is always a bar and a tempo, and unless `remas` is
/// set, a note and a part.
typedef struct {
  const char* title;   ///< UTF-8, empty if the file has none
  const CpNote* notes; ///< The pitched ones
  size_t n_notes;
  const CpNote* drum_notes; ///< For an accompanist; the follower does not listen for them
  size_t n_drum_notes;
  const CpPartMessage* messages; ///< Of all parts
  size_t n_messages;
  const CpPart* parts;
  size_t n_parts;
  const CpBar* bars;
  size_t n_bars;
  const CpTempo* tempos;
  size_t n_tempos;
  const CpMarker* markers;
  size_t n_markers;
  const CpShortcut* shortcuts;
  size_t n_shortcuts;
  double end_quarter; ///< Where the last pitched note ends
  bool has_tempo;     ///< False if the file gives none, so that 120 is assumed
  /// NULL unless the score is a ReMAS parameter file, which counts as 4/4 at 120 quarters a minute
  const CpRemasFile* remas;
} CpScore;

/// A position as a musician counts it.
typedef struct {
  int bar;     ///< The printed number
  double beat; ///< In the meter's lower number, from 1
} CpPlace;

typedef struct {
  char text[2 * CP_MAX_TEXT_BYTES];
} CpNameKey;

/// Reads MusicXML, a MIDI file or a ReMAS parameter file. Music with no pitched notes is refused.
CP_API CpStatus cp_score_load(const char* path, CpScore** score, CpError* error);
CP_API void cp_score_free(CpScore* score);

/// Makes a score of its own with only the notes and messages of some parts, given as indices. All
/// else is the same, the list of parts and `end_quarter` too. A drum part is refused.
CP_API CpStatus cp_score_select(const CpScore* score, const int* parts, size_t n_parts,
                                CpScore** selection, CpError* error);

// If one of the next three finds nothing, its error lists what there is.

/// Finds the index of a part by its number, from 1, or else of the first with a name, or else of
/// the first whose name is alike.
CP_API CpStatus cp_score_find_part(const CpScore* score, const char* name, int* part,
                                   CpError* error);
/// Finds the first marker with a text, or else the first whose text is alike.
CP_API CpStatus cp_score_find_marker(const CpScore* score, const char* text, double* quarter,
                                     CpError* error);
/// Finds where the first bar with a printed number starts.
CP_API CpStatus cp_score_find_bar(const CpScore* score, int number, double* quarter,
                                  CpError* error);

/// A UTF-8 text in small letters and without its accents, whatever the locale. Two names are
/// *alike* if their keys are equal.
CP_API CpNameKey cp_name_key(const char* name);

// The look-ups below are real-time safe, and extend the first and last bar and tempo outwards.

CP_API CpPlace cp_score_place(const CpScore* score, double quarter);
/// The written tempo, in quarters a minute.
CP_API double cp_score_bpm(const CpScore* score, double quarter);
/// When a position is reached at the written tempo.
CP_API double cp_score_seconds(const CpScore* score, double quarter);
/// The inverse of cp_score_seconds().
CP_API double cp_score_quarter(const CpScore* score, double seconds);
/// The bar that holds a position.
CP_API const CpBar* cp_score_bar_at(const CpScore* score, double quarter);
/// The index of the first note that starts at or after a position, or `n_notes`.
CP_API size_t cp_score_find_note(const CpScore* score, double quarter);

CP_END_DECLS

#endif
