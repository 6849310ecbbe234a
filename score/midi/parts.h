// The parts and title of a MIDI file, made from the channels of its tracks.
#ifndef COLLAPARTE_SCORE_MIDI_PARTS_H
#define COLLAPARTE_SCORE_MIDI_PARTS_H

#include "score/builder.h"
#include "score/midi/smf.h"

/// The notes that sound on one key, as a queue. Notes count from 1 here, so that 0 is none.
typedef struct {
  uint32_t oldest, newest;
  uint32_t unended; ///< One apart from the queue, for which no note-off will come
} CpMidiKey;

/// One channel of one track. It becomes a part if it has pitched notes, and one if it has drums.
typedef struct {
  CpMidiKey keys[CP_MIDI_KEYS];
  size_t n_sounding;
  bool has_notes;
  bool has_program;
  uint8_t port; ///< The track's, until its first note
  int program;
  bool is_part[2]; ///< This and the next are indexed by whether the notes are drums
  int parts[2];
} CpMidiVoice;

typedef struct {
  CpMidiVoice voices[CP_MIDI_CHANNELS];
  CpRawText name, instrument;
  uint8_t port;
  bool has_port_number; ///< Which outweighs a device name
} CpMidiTrack;

/// Stands for a part until the parts have been numbered.
static inline int cp_midi_source(const CpSmfEvent* event, bool is_drums) {
  return 2 * (event->track * CP_MIDI_CHANNELS + event->channel) + is_drums;
}

/// Adds the title and the parts once all events are read, and turns each source into its part.
CpStatus cp_midi_make_parts(const CpSmf* smf, CpMidiTrack* tracks, CpScoreBuilder* builder,
                            CpError* error);

#endif
