#include "io/takes/recorder.h"

#include "base/error.h"
#include "io/audio/writer.h"
#include "io/folders.h"
#include "io/takes/duet.h"
#include "io/takes/journal.h"
#include "io/takes/position_csv.h"
#include "io/takes/rehearsals_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sndfile.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

/// In the order of flushing, so that every row on the disk can be replayed from what is there.
typedef enum {
  REHEARSALS,
  SETTINGS,
  JOURNAL,
  AUDIO,
  POSITIONS,
  DUET,
  N_FILES,
} Kind;

static const char* const EXTENSIONS[N_FILES] = {"rehearsals", "ini", "journal",
                                                "wav",        "csv", "duet.wav"};

enum {
  BUFFER_BYTES = 1 << 16, // More than comes between flushes, so that lines are written whole
  SILENCE_FRAMES = 4096,
  SOUND_EVENTS_PER_S = 1000, // One for each period and note
};

typedef struct {
  char path[PATH_MAX + sizeof ".rehearsals"];
  FILE* stream;
  off_t flushed_bytes;
  char buffer[BUFFER_BYTES];
} File;

struct CpRecorder {
  const CpRepertoire* repertoire;
  double sample_rate;
  char stem[PATH_MAX];
  File files[N_FILES];
  SNDFILE* sound;           ///< Writes to the descriptor of files[AUDIO]
  CpRehearsals* rehearsals; ///< May be NULL
  Kind first_file, n_files;
  CpDuet duet;
  CpAudioWriter duet_writer;
  CpStatus status;
  CpError error;
};

static void fail(CpRecorder* self, Kind kind) {
  if (self->status == CP_OK) {
    self->status = CP_FAIL(&self->error, CP_ERR_IO, "%s: %m", self->files[kind].path);
  }
}

static bool create(CpRecorder* self, Kind kind) {
  File* const file = &self->files[kind];
  snprintf(file->path, sizeof file->path, "%s.%s", self->stem, EXTENSIONS[kind]);
  file->stream = fopen(file->path, "wxe");
  return file->stream && setvbuf(file->stream, file->buffer, _IOFBF, sizeof file->buffer) == 0;
}

static void close_files(CpRecorder* self, bool keep) {
  for (Kind kind = 0; kind < N_FILES; ++kind) {
    File* const file = &self->files[kind];
    if (!file->stream) {
      continue;
    }
    if (!keep) {
      unlink(file->path);
    }
    __fpurge(file->stream);
    fclose(file->stream);
    file->stream = NULL;
  }
}

/// Tries the time of day, and then that with -2, -3 and so on.
static CpStatus create_files(CpRecorder* self, const char* folder, CpError* error) {
  char now[32];
  strftime(now, sizeof now, "%F_%H-%M-%S", localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
  const size_t length = strlen(folder);
  if (length == 0 || length + 2 * sizeof now > sizeof self->stem) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "cannot record in a folder named '%s'", folder);
  }
  char* const end = self->stem + snprintf(self->stem, sizeof self->stem, "%s%s%s", folder,
                                          folder[length - 1] == '/' ? "" : "/", now);
  cp_make_folders(self->stem, 0777);
  for (int take = 2;; ++take) {
    Kind kind = self->first_file;
    while (kind < self->n_files && create(self, kind)) {
      ++kind;
    }
    if (kind == self->n_files) {
      return CP_OK;
    }
    if (errno != EEXIST) {
      return CP_FAIL(error, CP_ERR_IO, "cannot record in %s: %m", folder);
    }
    close_files(self, false);
    snprintf(end, sizeof now, "-%d", take);
  }
}

/// The file is a plain WAV until it passes 4 GiB, and RF64 from then on.
static CpStatus write_headers(CpRecorder* self, const CpRecorderOptions* options, CpError* error) {
  SF_INFO info = {.samplerate = options->sample_rate,
                  .channels = 1,
                  .format = SF_FORMAT_RF64 | SF_FORMAT_FLOAT};
  const File* const audio = &self->files[AUDIO];
  self->sound =
      sf_open_fd(fcntl(fileno(audio->stream), F_DUPFD_CLOEXEC, 0), SFM_WRITE, &info, true);
  if (!self->sound) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %s", audio->path, sf_strerror(NULL));
  }
  sf_command(self->sound, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
  const char* const name = strrchr(self->stem, '/') + 1;
  fprintf(self->files[SETTINGS].stream, "%saudio = %s.%s\njournal = %s.%s\n", options->settings,
          name, EXTENSIONS[AUDIO], name, EXTENSIONS[JOURNAL]);
  if (self->rehearsals) { // Their own file changes with later runs
    cp_rehearsals_file_put(self->files[REHEARSALS].stream, self->rehearsals);
    fprintf(self->files[SETTINGS].stream, "rehearsals = %s.%s\n", name, EXTENSIONS[REHEARSALS]);
  }
  cp_position_csv_header(self->files[POSITIONS].stream, self->repertoire);
  self->duet_writer =
      (CpAudioWriter){self->files[DUET].path, options->sample_rate, 2, .is_16_bit = true};
  const CpStatus status =
      options->has_duet
          ? cp_audio_writer_open(&self->duet_writer, fileno(self->files[DUET].stream), error)
          : CP_OK;
  return status ? status : cp_recorder_flush(self, error);
}

CpStatus cp_recorder_new(const CpRecorderOptions* options, CpRecorder** recorder, CpError* error) {
  CpRecorder* const self = calloc(1, sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  self->repertoire = options->repertoire;
  self->sample_rate = options->sample_rate;
  for (size_t i = 0; self->repertoire->rehearsals && i < self->repertoire->count; ++i) {
    self->rehearsals = self->rehearsals ? self->rehearsals : self->repertoire->rehearsals[i];
  }
  self->first_file = self->rehearsals ? REHEARSALS : SETTINGS;
  self->n_files = options->has_duet ? N_FILES : DUET;
  CpStatus status = create_files(self, options->folder, error);
  if (status == CP_OK) {
    status = write_headers(self, options, error);
  }
  if (status != CP_OK) {
    cp_recorder_free(self, false);
    return status;
  }
  *recorder = self;
  return CP_OK;
}

void cp_recorder_free(CpRecorder* recorder, bool keep) {
  if (recorder) {
    if (recorder->sound) {
      sf_close(recorder->sound);
    }
    (void)cp_audio_writer_close(&recorder->duet_writer, CP_OK, NULL);
    close_files(recorder, keep);
    free(recorder);
  }
}

const char* cp_recorder_stem(const CpRecorder* recorder) {
  return recorder->stem;
}

CpStatus cp_recorder_subscribe_to_sound(CpRecorder* recorder, CpEngine* engine, int backlog_s,
                                        CpError* error) {
  const CpSubscriptionOptions sound = {sizeof sound, CP_EVENT_SOUND,
                                       .capacity = (size_t)backlog_s * SOUND_EVENTS_PER_S,
                                       .audio_s = 2 * backlog_s};
  return recorder->duet_writer.file
             ? cp_engine_subscribe(engine, &sound, &recorder->duet.sound, error)
             : CP_OK;
}

static void add_samples(CpRecorder* self, const float* samples, size_t n_frames) {
  if (self->status == CP_OK &&
      sf_writef_float(self->sound, samples, (sf_count_t)n_frames) != (sf_count_t)n_frames) {
    fail(self, AUDIO);
  }
  if (self->status == CP_OK && self->duet.sound) {
    float mix[2 * CP_MAX_HOP_FRAMES];
    cp_duet_mix(&self->duet, samples, n_frames, mix);
    self->status = cp_audio_writer_add(&self->duet_writer, mix, n_frames, &self->error);
  }
}

void cp_recorder_add_hop(CpRecorder* recorder, const float* samples, size_t n_frames,
                         const CpEstimate* estimate, const CpPhase* phase) {
  add_samples(recorder, samples, n_frames);
  if (recorder->status == CP_OK) {
    cp_position_csv_row(recorder->files[POSITIONS].stream, recorder->repertoire,
                        (double)estimate->frame / recorder->sample_rate, estimate, phase);
  }
}

void cp_recorder_add_command(CpRecorder* recorder, const CpCommand* command) {
  static const float silence[SILENCE_FRAMES];
  if (recorder->status == CP_OK) {
    cp_journal_put(recorder->files[JOURNAL].stream, command);
  }
  for (uint64_t done = 0; command->kind == CP_COMMAND_LOST && done < command->n_lost;
       done += SILENCE_FRAMES) {
    add_samples(recorder, silence, MIN(command->n_lost - done, SILENCE_FRAMES));
  }
}

static void flush_text(CpRecorder* self, Kind kind) {
  File* const file = &self->files[kind];
  if (fflush(file->stream) == 0 && !ferror(file->stream)) {
    file->flushed_bytes = ftello(file->stream);
    return;
  }
  fail(self, kind);
  if (ftruncate(fileno(file->stream), file->flushed_bytes) != 0) { // Half a line would mislead
    fail(self, kind);
  }
}

CpStatus cp_recorder_flush(CpRecorder* recorder, CpError* error) {
  for (Kind kind = recorder->first_file; kind < recorder->n_files && recorder->status == CP_OK;
       ++kind) {
    if (kind == AUDIO) {
      sf_command(recorder->sound, SFC_UPDATE_HEADER_NOW, NULL, 0);
    } else if (kind == DUET) {
      cp_audio_writer_flush(&recorder->duet_writer);
    } else {
      flush_text(recorder, kind);
    }
  }
  return recorder->status ? CP_FAIL(error, recorder->status, "%s", recorder->error.message) : CP_OK;
}
