#include "io/takes/midi_take.h"

#include "base/error.h"
#include "base/midi.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
  RATE = 48000,
  TAIL_S = 2, // In which the follower hears that the last note is over
  MAX_HOURS = 24,
};

bool cp_is_midi_take(const char* path) {
  return fnmatch("*.@(mid|midi|smf|rmi)", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static uint64_t frame_at(const CpScore* take, double quarter) {
  return (uint64_t)llround(cp_score_seconds(take, quarter) * RATE);
}

static bool add(CpJournal* journal, uint64_t frame, int status, int first, int second) {
  return cp_journal_add(journal,
                        &(CpCommand){CP_COMMAND_PLAY, frame, .n_midi = 3,
                                     .midi = {(uint8_t)status, (uint8_t)first, (uint8_t)second}});
}

/// Within a frame, notes end first.
static int compare(const void* first, const void* second) {
  const CpCommand* const a = first;
  const CpCommand* const b = second;
  return a->frame != b->frame ? (a->frame < b->frame ? -1 : 1)
                              : memcmp(a->midi, b->midi, sizeof a->midi);
}

static bool add_all(const CpScore* take, CpJournal* journal) {
  bool has_memory = true;
  for (const CpNote* note = take->notes; note < take->notes + take->n_notes; ++note) {
    const int channel = take->parts[note->part].channel;
    const uint64_t start = frame_at(take, note->quarter);
    const uint64_t end = MAX(frame_at(take, note->quarter + note->duration_quarters), start + 1);
    has_memory &= add(journal, start, CP_MIDI_NOTE_ON + channel, note->pitch, note->velocity) &&
                  add(journal, end, CP_MIDI_NOTE_OFF + channel, note->pitch, 0);
  }
  for (size_t i = 0; i < take->n_messages; ++i) {
    const CpPartMessage* const message = &take->messages[i];
    if (message->kind == CP_MESSAGE_CONTROLLER) {
      has_memory &= add(journal, frame_at(take, message->quarter),
                        message->kind + take->parts[message->part].channel, message->data[0],
                        message->data[1]);
    }
  }
  return has_memory;
}

CpStatus cp_midi_take_load(const char* path, CpAudioFile** silence, CpJournal* journal,
                           CpError* error) {
  CpScore* take = NULL;
  CpStatus status = cp_score_load(path, &take, error);
  if (status != CP_OK) {
    return status;
  }
  if (take->n_notes == 0 || cp_score_seconds(take, take->end_quarter) > MAX_HOURS * 3600) {
    status =
        CP_FAIL(error, CP_ERR_LIMIT, "%s: a performance must have notes, and last %d hours at most",
                path, MAX_HOURS);
  } else if (!add_all(take, journal)) {
    status = CP_OUT_OF_MEMORY(error);
  } else {
    qsort(journal->commands, journal->count, sizeof *journal->commands, compare);
    const uint64_t n_frames = frame_at(take, take->end_quarter) + (uint64_t)TAIL_S * RATE;
    status = cp_audio_file_new_silence(RATE, n_frames, silence, error);
  }
  cp_score_free(take);
  return status;
}
