// A Standard MIDI File of format 1, gathered in any order and then written.
#ifndef COLLAPARTE_IO_MIDI_FILE_H
#define COLLAPARTE_IO_MIDI_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum {
  CP_MIDI_TICKS = 960, ///< In a quarter
  CP_MIDI_NOTE_OFF = 0x80,
  CP_MIDI_NOTE_ON = 0x90,
  CP_MIDI_META = 0xFF,
  CP_META_NAME = 0x03,
  CP_META_MARKER = 0x06,
  CP_META_TEMPO = 0x51,
  CP_META_METER = 0x58,
};

typedef struct {
  int track;
  int64_t tick;
  uint8_t bytes[7]; ///< A whole message; or with a text, only CP_MIDI_META and its type
  const char* text; ///< Must outlive the file
  size_t order;     ///< Is set when it is added
} CpMidiItem;

/// Starts as zeros.
typedef struct {
  CpMidiItem* items; ///< For free()
  size_t count, room;
  bool lacks_memory;
} CpMidiFile;

/// At one tick of a track, notes end first, and the rest keep the order in which they were added.
void cp_midi_file_add(CpMidiFile* file, CpMidiItem item);

/// The stream must be seekable. Returns false, with errno set, if it or memory failed.
bool cp_midi_file_write(CpMidiFile* file, FILE* stream);

#endif
