#include "offline/exports/accompaniment.h"

#include "base/grow.h"
#include "base/limiter.h"
#include "io/audio/writer.h"
#include "io/midi_file.h"

#include <fnmatch.h>
#include <sys/param.h>

enum {
  TICKS_PER_S = 2 * CP_MIDI_TICKS, // At the tempo that a file has if it names none
  BLOCK_NOTES = 8192,              // All that an engine queues
  WRITTEN_FRAMES = 4096,
};

struct CpAccompanimentFiles {
  const CpWholeFile* notes_file; ///< May be NULL
  CpMidiFile notes;
  CpAudioWriter alone, mix; ///< Either may be closed
  double sample_rate;
  uint64_t frame;
  CpStatus status;
  CpError error;

  // For a block.
  CpMidiMessage messages[BLOCK_NOTES];
  float* sound; ///< The left channel, and then the right
  size_t sound_room;
};

bool cp_accompaniment_is_sound(const char* path) {
  return path && fnmatch("*.@(wav|flac)", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static CpStatus open_sound(CpAudioWriter* writer, const CpWholeFile* file, int sample_rate,
                           CpError* error) {
  *writer = (CpAudioWriter){file->path, sample_rate, .n_channels = 2};
  return file->stream ? cp_audio_writer_open(writer, fileno(file->stream), error) : CP_OK;
}

CpStatus cp_accompaniment_open(const CpWholeFile* alone, const CpWholeFile* mix, int sample_rate,
                               CpAccompanimentFiles** files, CpError* error) {
  CpAccompanimentFiles* const self = *files = calloc(1, sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  self->sample_rate = sample_rate;
  self->notes_file = alone->stream && !cp_accompaniment_is_sound(alone->path) ? alone : NULL;
  const CpStatus status =
      self->notes_file ? CP_OK : open_sound(&self->alone, alone, sample_rate, error);
  return status ? status : open_sound(&self->mix, mix, sample_rate, error);
}

void cp_accompaniment_free(CpAccompanimentFiles* files) {
  if (files) {
    (void)cp_audio_writer_close(&files->alone, CP_OK, NULL);
    (void)cp_audio_writer_close(&files->mix, CP_OK, NULL);
    free(files->notes.items);
    free(files->sound);
    free(files);
  }
}

static void add_notes(CpAccompanimentFiles* self, const CpMidiBuffer* notes) {
  for (size_t i = 0; i < notes->count; ++i) {
    const CpMidiMessage* const message = &notes->messages[i];
    const double seconds = (double)(self->frame + message->frame) / self->sample_rate;
    CpMidiItem item = {.tick = llround(seconds * TICKS_PER_S), .keeps_order = true};
    memcpy(item.bytes, message->midi, message->n_midi);
    cp_midi_file_add(&self->notes, item);
  }
}

/// `sound` and `player` may each be NULL for silence.
static void add_sound(CpAccompanimentFiles* self, const CpAudioWriter* writer, float* const* sound,
                      const float* player, uint64_t n_frames) {
  for (uint64_t done = 0, count = 0; writer->file && !self->status && done < n_frames;
       done += count) {
    float samples[2 * WRITTEN_FRAMES];
    count = MIN(n_frames - done, WRITTEN_FRAMES);
    for (size_t i = 0; i < 2 * count; ++i) {
      const float sample = sound ? sound[i % 2][done + i / 2] : 0;
      samples[i] = player ? cp_limit(sample + cp_clip(player[done + i / 2])) : sample;
    }
    self->status = cp_audio_writer_add(writer, samples, count, &self->error);
  }
}

void cp_accompaniment_process(CpAccompanimentFiles* files, CpEngine* engine, CpBlock* block) {
  CpMidiBuffer notes = {files->messages, .capacity = BLOCK_NOTES};
  CpBlock own = *block;
  own.midi_out[CP_OUTPUT_ACCOMPANIMENT] = files->notes_file ? &notes : NULL;
  if (files->alone.file || files->mix.file) {
    if (CP_GROW(files->sound, files->sound_room, 2 * (size_t)own.n_frames + 1)) {
      own.audio_out[0] = files->sound;
      own.audio_out[1] = files->sound + own.n_frames;
    } else {
      files->status = CP_OUT_OF_MEMORY(&files->error);
    }
  }
  cp_engine_process(engine, &own);
  files->frame += own.n_missed_frames;
  add_notes(files, &notes);
  add_sound(files, &files->alone, NULL, NULL, own.n_missed_frames);
  add_sound(files, &files->mix, NULL, NULL, own.n_missed_frames);
  add_sound(files, &files->alone, own.audio_out, NULL, own.n_frames);
  add_sound(files, &files->mix, own.audio_out, own.audio_in, own.n_frames);
  files->frame += own.n_frames;
  own.midi_out[CP_OUTPUT_ACCOMPANIMENT] = NULL;
  *block = own;
}

CpStatus cp_accompaniment_finish(CpAccompanimentFiles* files, CpError* error) {
  CpStatus status = cp_audio_writer_close(&files->alone, files->status, &files->error);
  status = cp_audio_writer_close(&files->mix, status, &files->error);
  if (status != CP_OK) {
    return CP_FAIL(error, status, "%s", files->error.message);
  }
  if (!files->notes_file) {
    return CP_OK;
  }
  cp_midi_file_add(&files->notes,
                   (CpMidiItem){.bytes = {CP_MIDI_META, CP_META_NAME}, .text = "Accompaniment"});
  return cp_midi_file_write(&files->notes, files->notes_file->stream)
             ? CP_OK
             : CP_FAIL(error, CP_ERR_IO, "%s: %m", files->notes_file->path);
}
