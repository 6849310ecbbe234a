// The meta events of a Standard MIDI File, which are read from scores and written by exports.
#ifndef COLLAPARTE_BASE_MIDI_META_H
#define COLLAPARTE_BASE_MIDI_META_H

enum {
  CP_MIDI_META = 0xFF, ///< Stands where a status byte would, before one of the types below
  CP_META_NAME = 0x03, ///< Of a track
  CP_META_INSTRUMENT = 0x04,
  CP_META_MARKER = 0x06,
  CP_META_DEVICE = 0x09,
  CP_META_PORT = 0x21, ///< Of the events that follow in a track
  CP_META_END_OF_TRACK = 0x2F,
  CP_META_TEMPO = 0x51,
  CP_META_METER = 0x58,
};

#endif
