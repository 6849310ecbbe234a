// The syntax of a Standard MIDI File: bytes in, one list of events out.
#ifndef COLLAPARTE_SCORE_MIDI_SMF_H
#define COLLAPARTE_SCORE_MIDI_SMF_H

#include "base/midi.h"
#include "base/midi_meta.h"

enum {
  CP_MAX_TRACKS = 1024,
  CP_SMF_SYSEX = 0xF0,
  CP_SMF_ESCAPE = 0xF7,
};

typedef struct {
  uint64_t tick;
  const uint8_t* data; ///< Points into the file, past the status and any length
  uint32_t size;
  uint16_t track;
  uint8_t kind; ///< The status byte, without any channel
  union {
    uint8_t channel;
    uint8_t meta; ///< For CP_MIDI_META
  };
} CpSmfEvent;

typedef struct {
  int format;
  double ticks_per_quarter; ///< 0 in a file that counts SMPTE time
  double ticks_per_s;       ///< 0 in a file that counts quarters
  size_t n_tracks;
  CpSmfEvent* events; ///< In order of time, and within a tick in the file's order
  size_t n_events;
  bool has_foreign_track; ///< One past those that the header states was left out, as it is no music
} CpSmf;

/// Parses a file, bare or in a RIFF wrapper. Every track's last event is an end-of-track, and
/// those of format 2 follow one another. Free `smf->events` afterwards, also on failure.
CpStatus cp_smf_parse(const uint8_t* bytes, size_t size, CpSmf* smf, CpError* error);

#endif
