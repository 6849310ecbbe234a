// The notes that cues have begun, and when each ends. All of it is real-time safe.
#ifndef COLLAPARTE_CONDUCT_CUES_NOTES_H
#define COLLAPARTE_CONDUCT_CUES_NOTES_H

#include "base/midi.h"
#include "collaparte/cues.h"

typedef struct {
  uint8_t channel, pitch;
  bool is_timed;      ///< Whether `end_frame` is final, or still waits for the phase
  double end_quarter; ///< The note ends `extra_frames` after the phase gets here
  double extra_frames;
  uint64_t end_frame;
} CpCueNote;

/// All zero is silence. No key sounds twice, so there is room for every one.
typedef struct {
  CpCueNote items[CP_MIDI_CHANNELS * CP_MIDI_KEYS];
  size_t count;
} CpCueNotes;

/// The sounding note that `cue` would strike again, or NULL.
CpCueNote* cp_cue_notes_find(CpCueNotes* notes, const CpCue* cue);

/// The note that ends first, or NULL.
CpCueNote* cp_cue_notes_next(CpCueNotes* notes);

/// Notes a cue that has fired at `frame`, after `tick`. Any but a note-on is passed over.
void cp_cue_notes_begin(CpCueNotes* notes, const CpCue* cue, const CpClockEvent* tick,
                        uint64_t frame, double sample_rate);

/// Forgets a note, and returns its note-off.
CpCueEvent cp_cue_notes_end(CpCueNotes* notes, CpCueNote* note, uint64_t frame);

/// Takes a tick, which times the notes that end with it, or Stop, which ends them all.
void cp_cue_notes_hear(CpCueNotes* notes, const CpClockEvent* event);

#endif
