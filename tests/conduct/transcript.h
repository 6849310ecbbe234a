// The clock's transport messages as words, such as "start stop 32 continue stop", in which a number
// is a Song Position.
#ifndef COLLAPARTE_TESTS_CONDUCT_TRANSCRIPT_H
#define COLLAPARTE_TESTS_CONDUCT_TRANSCRIPT_H

#include "collaparte/conductor.h"

#include <stdio.h>
#include <string.h>

typedef char CpTranscript[256];

static inline int cp_song_position(const CpClockEvent* event) {
  return event->midi[1] + 128 * event->midi[2];
}

/// It reads the MIDI bytes, and passes over ticks and events that have none.
static inline void cp_transcribe(CpTranscript text, const CpClockEvent* event) {
  static const char* const words[] = {"start", "continue", "stop"};
  const size_t length = strlen(text);
  const size_t room = sizeof(CpTranscript) - length;
  const char* const space = length ? " " : "";
  const int status = event->n_midi ? event->midi[0] : 0;
  if (status == 0xF2) {
    (void)snprintf(text + length, room, "%s%d", space, cp_song_position(event));
  } else if (status >= 0xFA && status <= 0xFC) {
    (void)snprintf(text + length, room, "%s%s", space, words[status - 0xFA]);
  }
}

#endif
