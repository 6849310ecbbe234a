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

/// Any further staves of a part count as this one.
enum {
  CP_MAX_STAVES = 8
};

/// What the page says of a note besides its pitch and length. A MIDI file says none of it.
typedef enum {
  CP_NOTE_GRACE = 1 << 0,  ///< Just ahead of its main note, or as an appoggiatura in its place
  CP_NOTE_ROLLED = 1 << 1, ///< The chord's notes keep their one onset
  CP_NOTE_FERMATA = 1 << 2,
  CP_NOTE_TRILL = 1 << 3,
  CP_NOTE_UPPER_MORDENT = 1 << 4,
  CP_NOTE_LOWER_MORDENT = 1 << 5,
  CP_NOTE_TURN = 1 << 6,
  CP_NOTE_TREMOLO = 1 << 7,  ///< Struck as fast as can be; two that alternate both span the figure
  CP_NOTE_RESTRUCK = 1 << 8, ///< Not written: a later stroke of those that slashes stand for
} CpNoteSign;

/// A note as it sounds, with any swing. Tied notes are one.
typedef struct {
  double quarter;
  double duration_quarters; ///< Without staccato or the pedal; may be 0
  int pitch;                ///< MIDI note number
  int velocity;             ///< 1 to 127
  int part;                 ///< Index into the score's parts
  uint16_t signs;           ///< CpNoteSign bits
  /// How far a trill, mordent or turn goes up and down, by the key and accidentals; otherwise 0
  uint8_t upper_semitones, lower_semitones;
} CpNote;

/// Signs that only cp_score_perform() acts on.
typedef enum {
  CP_TOUCH_STACCATO = 1 << 0,
  CP_TOUCH_STACCATISSIMO = 1 << 1,
  CP_TOUCH_TENUTO = 1 << 2,
  CP_TOUCH_ACCENT = 1 << 3,
  CP_TOUCH_MARCATO = 1 << 4,
  CP_TOUCH_SLURRED = 1 << 5, ///< To the next note
  CP_TOUCH_SLUR_END = 1 << 6,
  CP_TOUCH_BREATH = 1 << 7,     ///< A breath mark or caesura follows
  CP_TOUCH_REVERSED = 1 << 8,   ///< A turn starts below, a roll above, or a tremolo with the other
  CP_TOUCH_DELAYED = 1 << 9,    ///< A turn comes after its note
  CP_TOUCH_ALTERNATES = 1 << 10 ///< A tremolo is between two notes or chords
} CpTouch;

/// How a note stands on the page.
typedef struct {
  double written_quarter, written_duration_quarters; ///< Before swing or an appoggiatura moved it
  uint16_t touch;                                    ///< CpTouch bits
  uint8_t staff;                                     ///< In its part, from 1
} CpNoteDetail;

typedef struct {
  const char* name;      ///< UTF-8, empty if the file has none
  int program;           ///< General MIDI program, from 0, at its first note
  int channel;           ///< MIDI channel, from 0; parts may share one. Drums need not be on 9
  bool is_drums;         ///< Its notes are in `drum_notes`. Such parts come last
  uint8_t port;          ///< MIDI port, from 0. Each has 16 channels of its own
  uint16_t written_part; ///< Index in MusicXML's list of parts, or else its own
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
  int measure;             ///< Index of the bar on the page that it plays
} CpBar;

typedef struct {
  double quarter;
  double seconds; ///< When it is reached at the written tempo
  double bpm;     ///< Quarters a minute from here on
} CpTempo;

typedef enum {
  CP_TEMPO_MARK, ///< The written tempo holds again
  CP_A_TEMPO,
  CP_TEMPO_STEP, ///< Such as meno mosso
  CP_TEMPO_RAMP, ///< Such as rit.
  CP_CAESURA,
} CpDirectionKind;

/// A change of pace that the written tempo leaves to the player.
typedef struct {
  double quarter;
  CpDirectionKind kind;
  double ratio; ///< Of a step or ramp: the tempo after it, over that before
} CpDirection;

/// How loud a part is marked, as a velocity. It holds until the part's next.
typedef struct {
  double quarter, end_quarter; ///< Of a hairpin; equal for a mark
  uint16_t written_part;       ///< As in CpPart
  uint8_t from, to;
} CpDynamic;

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
  bool has_tempo;     ///< False if the file gives no number, so that the tempos are guesses
  /// NULL unless the score is a ReMAS parameter file, which counts as 4/4 at 120 quarters a minute
  const CpRemasFile* remas;
  const char* path; ///< As it was given; empty if the score was loaded from bytes
  /// One for each of `notes` and then of `drum_notes`, or NULL, as for a MIDI file
  const CpNoteDetail* details;
  const CpDirection* directions;
  size_t n_directions;
  const double* movements;    ///< Where each but the first starts
  size_t n_movements;         ///< The count of those
  const char* const* remarks; ///< What the reader left out or guessed, and in which bars
  size_t n_remarks;
  double last_bar_quarters;  ///< The last bar's length, or 0 for that of its meter
  bool has_tempo_words;      ///< Some tempo is a guess from a word such as Adagio
  const CpDynamic* dynamics; ///< The notes' velocities have them already
  size_t n_dynamics;
} CpScore;

/// A position as a musician counts it.
typedef struct {
  int bar;     ///< The printed number
  double beat; ///< In the meter's lower number, from 1
} CpPlace;

typedef struct {
  char text[2 * CP_MAX_TEXT_BYTES];
} CpNameKey;

/// One staff of a part that has several.
typedef struct {
  int part, staff; ///< The staff counts from 1
  char name[CP_MAX_TEXT_BYTES + sizeof ", right hand"];
} CpStaff;

/// Music in one tempo and one meter.
typedef struct {
  uint32_t size;       ///< The caller sets this to sizeof(CpNoteList)
  const CpNote* notes; ///< In any order. Their signs are not read
  size_t n_notes;
  double bpm; ///< Quarters a minute; 0 if that is not known
  int beats, beat_type;
  double pickup_quarters; ///< Before the first full bar
} CpNoteList;

/// Reads MusicXML, a MIDI file or a ReMAS parameter file. Music with no pitched notes is refused.
CP_API CpStatus cp_score_load(const char* path, CpScore** score, CpError* error);
/// The same for a file that is in memory, unless it is a ReMAS parameter file: no file is opened.
CP_API CpStatus cp_score_load_bytes(const void* bytes, size_t size, CpScore** score,
                                    CpError* error);
/// Makes a score of bare notes. It has a nameless part for each index up to the highest of theirs.
CP_API CpStatus cp_score_from_notes(const CpNoteList* list, CpScore** score, CpError* error);
CP_API void cp_score_free(CpScore* score);

/// Makes a score of its own with only the notes and messages of some parts, given as indices. All
/// else is the same, the list of parts and `end_quarter` too. A drum part is refused.
CP_API CpStatus cp_score_select(const CpScore* score, const int* parts, size_t n_parts,
                                CpScore** selection, CpError* error);

/// Lists the staves with pitched notes, of the parts that have several. Free the list with free().
CP_API CpStatus cp_score_list_staves(const CpScore* score, CpStaff** staves, size_t* n_staves,
                                     CpError* error);

/// Makes the score that an accompanist plays, with the same parts and bars. Its notes have their
/// articulation, with ornaments, rolls and tremolos written out. Its tempos follow the directions,
/// and controller 11 the hairpins of instruments that can swell.
/// All parts are on port 0, drums on channel 9, and those that must share a channel change its
/// program before their notes.
CP_API CpStatus cp_score_perform(const CpScore* score, CpScore** performed, CpError* error);

// If one of the searches below finds nothing, its error lists what there is.

/// Finds the index of a part by its number, from 1, or else by its name as cp_name_find() does.
CP_API CpStatus cp_score_find_part(const CpScore* score, const char* name, int* part,
                                   CpError* error);
/// The same, with `staff` set to 0; or else finds a staff, from 1, by a name such as "2.1" or
/// "Piano, left hand". After a failure, `part` is -1 if nothing fits, and not if several do.
CP_API CpStatus cp_score_find_staff(const CpScore* score, const char* name, int* part, int* staff,
                                    CpError* error);
/// Finds the first marker with a text, or else the first whose text is alike.
CP_API CpStatus cp_score_find_marker(const CpScore* score, const char* text, double* quarter,
                                     CpError* error);
/// Finds where the first bar with a printed number starts. With no `error` it is real-time safe.
CP_API CpStatus cp_score_find_bar(const CpScore* score, int number, double* quarter,
                                  CpError* error);

/// Finds a place as users name it: a bar ("12"), a beat ("12:3"), a mark ("B", or "mark:12"), "end"
/// or a position ("q96.5"). With it, or alone, may stand "movement 2", and "pass 2" or "verse 2"
/// for a later time through than the first.
CP_API CpStatus cp_score_find_place(const CpScore* score, const char* text, double* quarter,
                                    CpError* error);

/// An index of a score's bars and marks, for finding many places. The score must outlive it.
typedef struct CpPlaceIndex CpPlaceIndex;
typedef CpStatus CpOnPlace(void* context, double quarter, CpError* error);

CP_API CpStatus cp_place_index_new(const CpScore* score, CpPlaceIndex** index, CpError* error);
CP_API void cp_place_index_free(CpPlaceIndex* index);
/// Calls `on_place` each time that the score comes to a place, in order. `movement` and `pass`
/// count from 1, with 0 for all, and are not read from the text.
CP_API CpStatus cp_place_index_find(const CpPlaceIndex* index, const char* text, int movement,
                                    int pass, CpOnPlace* on_place, void* context, CpError* error);

/// Finds the one name that is `wanted`, or else is alike, or else holds it as whole words, or else
/// holds it at all. Of equal names it takes the first. `kind`, such as "port", is for the error.
/// After a failure, `index` is `n_names` if none fits, and less if several do.
CP_API CpStatus cp_name_find(const char* kind, const char* wanted, const char* const* names,
                             size_t n_names, size_t* index, CpError* error);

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
