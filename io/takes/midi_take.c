#include "io/takes/midi_take.h"

#include "base/error.h"
#include "io/takes/played_notes.h"

#include <string.h>

CpStatus cp_midi_take_load(const char* path, CpAudioFile** silence, CpJournal* journal,
                           CpError* error) {
  CpScore* take = NULL;
  CpPlayedNotes played = {0};
  CpStatus status = cp_score_load(path, &take, error);
  status = status ? status : cp_played_notes_init(&played, take, error);
  for (size_t i = 0; i < played.count && status == CP_OK; ++i) {
    const CpMidiMessage* const message = &played.messages[i];
    CpCommand command = {CP_COMMAND_PLAY, message->frame, .n_midi = message->n_midi};
    memcpy(command.midi, message->midi, sizeof command.midi);
    status = cp_journal_add(journal, &command) ? CP_OK : CP_OUT_OF_MEMORY(error);
  }
  if (status == CP_OK) {
    status = cp_audio_file_new_silence(CP_PLAYED_NOTES_RATE, played.n_frames, silence, error);
  }
  cp_played_notes_clear(&played);
  cp_score_free(take);
  return status;
}
