// The syntax of a Standard MIDI File: bytes in, one list of events out.
#ifndef COLLAPARTE_SCORE_SMF_H
#define COLLAPARTE_SCORE_SMF_H

#include "collaparte/status.h"

#include <stddef.h>
#include <stdint.h>

enum {
  CP_MIDI_CHANNELS = 16,
  CP_DRUM_CHANNEL = 9, ///< In General MIDI
  CP_MIDI_PITCHES = 128,
  CP_MAX_TRACKS = 1024,
};

typedef enum {
  CP_SMF_NOTE_OFF = 0x80,
  CP_SMF_NOTE_ON = 0x90,
  CP_SMF_CONTROLLER = 0xB0,
  CP_SMF_PROGRAM = 0xC0,
  CP_SMF_PRESSURE = 0xD0,
  CP_SMF_SYSEX = 0xF0,
  CP_SMF_ESCAPE = 0xF7,
  CP_SMF_META = 0xFF,
} CpSmfKind;

typedef enum {
  CP_META_TRACK_NAME = 0x03,
  CP_META_INSTRUMENT = 0x04,
  CP_META_MARKER = 0x06,
  CP_META_END_OF_TRACK = 0x2F,
  CP_META_TEMPO = 0x51,
  CP_META_METER = 0x58,
} CpSmfMeta;

typedef struct {
  uint64_t tick;
  const uint8_t* data; ///< Points into the file, past the status and any length
  uint32_t size;
  uint16_t track;
  uint8_t kind; ///< A CpSmfKind, or another channel message's status without its channel
  union {
    uint8_t channel;
    uint8_t meta; ///< For CP_SMF_META
  };
} CpSmfEvent;

typedef struct {
  int format;
  double ticks_per_quarter; ///< 0 in a file that counts SMPTE time
  double ticks_per_s;       ///< 0 in a file that counts quarters
  size_t n_tracks;
  CpSmfEvent* events; ///< In order of time, and within a tick in the file's order
  size_t n_events;
} CpSmf;

/// Parses a file, bare or in a RIFF wrapper. Every track's last event is an end-of-track, and
/// those of format 2 follow one another. Free `smf->events` afterwards, also on failure.
CpStatus cp_smf_parse(const uint8_t* bytes, size_t size, CpSmf* smf, CpError* error);

#endif
