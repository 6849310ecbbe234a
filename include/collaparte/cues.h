// Cues: messages that fall due when the conductor's phase passes their places in the score.
//
// A cue fires once each time the player passes it, and not when they jump over it. The prompter
// reads no clock, and all but _new and _free are real-time safe. A driver repeats:
//
//     while (cp_conductor_advance(conductor, now, &event)) {
//       while (cp_prompter_advance(prompter, event.frame, &cue)) { send(&cue); }
//       cp_prompter_hear(prompter, &event);
//     }
//     while (cp_prompter_advance(prompter, now, &cue)) { send(&cue); }
#ifndef COLLAPARTE_CUES_H
#define COLLAPARTE_CUES_H

#include "collaparte/conductor.h"

CP_BEGIN_DECLS

enum {
  CP_MAX_CUES = 200000 ///< Of one piece
};

/// A stretch of music, a stretch of real time, or their sum.
typedef struct {
  double quarters;
  double seconds;
} CpCueSpan;

typedef struct {
  size_t piece;                    ///< Index of its score
  double quarter;                  ///< The place that it belongs to
  CpCueSpan early;                 ///< How long before that it fires
  uint8_t midi[CP_MAX_MIDI_BYTES]; ///< A channel message, if `n_midi` is not 0
  size_t n_midi;
  CpCueSpan length; ///< For a note-on: how long after it the note-off follows
  const void* data; ///< The caller's, handed back when it fires
} CpCue;

/// A cue that has fired, or the end of a cue's note.
typedef struct {
  uint64_t frame;
  uint8_t midi[CP_MAX_MIDI_BYTES];
  size_t n_midi;
  const void* data; ///< NULL for the end of a note
} CpCueEvent;

typedef struct CpPrompter CpPrompter;

/// Copies the cues, which may be in any order; those that fall due together keep theirs. The
/// scores are in the conductor's order, with all their parts, and must outlive the prompter.
CP_API CpStatus cp_prompter_new(const CpScore* const* scores, size_t n_scores, const CpCue* cues,
                                size_t n_cues, int sample_rate, CpPrompter** prompter,
                                CpError* error);
CP_API void cp_prompter_free(CpPrompter* prompter);

/// Marks cues to be caught up. `states` has a number for each cue, as they were given: 0, or one
/// that it shares with the others that set the same thing, such as a controller. When the clock
/// joins after a jump or a locate, the last cue of each number that lies behind it fires first.
CP_API void cp_prompter_set_states(CpPrompter* prompter, const uint16_t* states);

/// Makes a new prompter go on from where another of the same scores is, with its sounding notes. It
/// fires no cue whose time has passed, but catches up. Call it just before it hears a tick.
CP_API void cp_prompter_take_over(CpPrompter* prompter, const CpPrompter* from);

/// Takes the conductor's next event, of any kind. Stop ends every note, so cp_conductor_finish()
/// leaves nothing sounding.
CP_API void cp_prompter_hear(CpPrompter* prompter, const CpClockEvent* event);

/// Gives the next event before `frame` and returns true, or returns false. Events come in order of
/// time.
CP_API bool cp_prompter_advance(CpPrompter* prompter, uint64_t frame, CpCueEvent* event);

/// Holds back the cues that belong after a place, such as cp_conductor_sure_quarter(). They fire
/// late once it has moved past them. At first it is INFINITY.
CP_API void cp_prompter_limit(CpPrompter* prompter, double quarter);

/// Begins a new pass from a place, as cp_conductor_locate() does. At first that is the start.
CP_API void cp_prompter_locate(CpPrompter* prompter, size_t piece, double quarter);

CP_END_DECLS

#endif
