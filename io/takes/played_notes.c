#include "io/takes/played_notes.h"

#include "base/error.h"
#include "base/midi.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
  TAIL_S = 2,
  MAX_HOURS = 24,
};

static uint64_t frame_at(const CpScore* take, double quarter) {
  return (uint64_t)llround(cp_score_seconds(take, quarter) * CP_PLAYED_NOTES_RATE);
}

static void add(CpPlayedNotes* played, uint64_t frame, int status, int first, int second) {
  played->messages[played->count++] =
      (CpMidiMessage){frame, {(uint8_t)status, (uint8_t)first, (uint8_t)second}, 3};
}

/// Within a frame, notes end first.
static int compare(const void* first, const void* second) {
  const CpMidiMessage* const a = first;
  const CpMidiMessage* const b = second;
  return a->frame != b->frame ? (a->frame < b->frame ? -1 : 1)
                              : memcmp(a->midi, b->midi, sizeof a->midi);
}

static void add_all(CpPlayedNotes* played, const CpScore* take) {
  for (const CpNote* note = take->notes; note < take->notes + take->n_notes; ++note) {
    const int channel = take->parts[note->part].channel;
    const uint64_t start = frame_at(take, note->quarter);
    const uint64_t end = MAX(frame_at(take, note->quarter + note->duration_quarters), start + 1);
    add(played, start, CP_MIDI_NOTE_ON + channel, note->pitch, note->velocity);
    add(played, end, CP_MIDI_NOTE_OFF + channel, note->pitch, 0);
  }
  for (size_t i = 0; i < take->n_messages; ++i) {
    const CpPartMessage* const message = &take->messages[i];
    if (message->kind == CP_MESSAGE_CONTROLLER) {
      add(played, frame_at(take, message->quarter),
          message->kind + take->parts[message->part].channel, message->data[0], message->data[1]);
    }
  }
}

bool cp_is_midi_take(const char* path) {
  return fnmatch("*.@(mid|midi|smf|rmi)", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

CpStatus cp_played_notes_init(CpPlayedNotes* played, const CpScore* take, CpError* error) {
  *played = (CpPlayedNotes){0};
  if (take->n_notes == 0 || cp_score_seconds(take, take->end_quarter) > MAX_HOURS * 3600) {
    return CP_FAIL(error, CP_ERR_LIMIT,
                   "%s%sa performance must have notes, and last %d hours at most", take->path,
                   *take->path ? ": " : "", MAX_HOURS);
  }
  played->messages = calloc(2 * take->n_notes + take->n_messages, sizeof *played->messages);
  if (!played->messages) {
    return CP_OUT_OF_MEMORY(error);
  }
  add_all(played, take);
  qsort(played->messages, played->count, sizeof *played->messages, compare);
  played->n_frames = frame_at(take, take->end_quarter) + (uint64_t)TAIL_S * CP_PLAYED_NOTES_RATE;
  return CP_OK;
}

void cp_played_notes_clear(CpPlayedNotes* played) {
  free(played->messages);
  *played = (CpPlayedNotes){0};
}
