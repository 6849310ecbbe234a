// A Standard MIDI File of format 1, gathered in any order and then written.
#ifndef COLLAPARTE_IO_MIDI_FILE_H
#define COLLAPARTE_IO_MIDI_FILE_H

#include "base/midi.h"
#include "base/midi_meta.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum {
  CP_MIDI_TICKS = 960,       ///< In a quarter
  CP_MIDI_FILE_SYSEX = 0xF0, ///< Before the count of the bytes that follow
};

typedef struct {
  int track;
  int64_t tick;
  uint8_t bytes[12]; ///< A whole event; or with a text, only CP_MIDI_META and its type
  const char* text;  ///< Must outlive the file
  bool keeps_order;  ///< Even if it ends a note
  size_t order;      ///< Is set when it is added
} CpMidiItem;

/// Starts as zeros.
typedef struct {
  CpMidiItem* items; ///< For free()
  size_t count;
  bool lacks_memory;
} CpMidiFile;

/// At one tick of a track, notes end first, and the rest keep the order in which they were added.
void cp_midi_file_add(CpMidiFile* file, CpMidiItem item);

/// The stream must be seekable. Returns false, with errno set, if it or memory failed.
bool cp_midi_file_write(CpMidiFile* file, FILE* stream);

#endif
