#include "io/audio/audio_file.h"

#include "base/error.h"

#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <sndfile.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  BLOCK_FRAMES = 4096,         // Large enough that the cost of a call to libsndfile vanishes
  MAX_OVERHEAD_BYTES = 4096,   // More than this is not a bare header or a closing tag
  MAX_UNSTATED_S = 5,          // A tag with a picture, or what a recorder wrote last, is less
  MP3_SLACK_FRAMES = 4 * 1152, // Encoders differ over whether header and padding packets count
};

struct CpAudioFile {
  char* path;
  int descriptor;
  off_t n_bytes; ///< 0 for a pipe
  SNDFILE* sound;
  SF_INFO info;
  int channel;
  uint64_t n_decoded;
  bool failed;        ///< The decoder gave up after the present block
  size_t next, count; ///< The block's unread mono samples are those from `next` up to `count`
  float* block;       ///< Interleaved as decoded, then mixed to mono in place
};

/// Programs that write to a pipe state a length near 2 or 4 GiB, meaning "to the end".
static bool is_placeholder(uint64_t n_bytes) {
  return n_bytes == UINT32_MAX || (n_bytes >= 0x7F000000 && n_bytes <= 0x80000000);
}

/// libsndfile shortens a cut file to what is there, and says so only in its log.
static bool log_shows_cut(SNDFILE* sound) {
  char log[16384] = "";
  sf_command(sound, SFC_GET_LOG_INFO, log, sizeof log);
  static const char* const lengths[] = {
      "\ndata :", "\n SSND :", "\n  Data Size   :", "\nriff :", "\n  Riff size :"};
  static const char remark[] = " (should be ";
  for (size_t i = 0; i < sizeof lengths / sizeof *lengths; ++i) {
    char* at = strstr(log, lengths[i]);
    const uint64_t stated = at ? strtoull(at + strlen(lengths[i]), &at, 10) : 0;
    if (stated && !is_placeholder(stated) && strncmp(at, remark, strlen(remark)) == 0 &&
        strtoull(at + strlen(remark), NULL, 10) < stated) {
      return true;
    }
  }
  return false;
}

static bool has_format(const CpAudioFile* file, int format) {
  return (file->info.format & SF_FORMAT_TYPEMASK) == format;
}

static CpStatus open_sound(CpAudioFile* file, const char* path, CpError* error) {
  struct stat entry;
  file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (file->descriptor < 0 || fstat(file->descriptor, &entry) != 0) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %m", path);
  }
  if (S_ISDIR(entry.st_mode)) {
    return CP_FAIL(error, CP_ERR_IO, "%s: a folder, not a recording", path);
  }
  if (S_ISREG(entry.st_mode) && entry.st_size == 0) {
    return CP_FAIL(error, CP_ERR_FORMAT, "%s: the file is empty", path);
  }
  file->n_bytes = entry.st_size;
  // libsndfile keeps the cause of a failure to open in one place for all threads.
  static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&opening);
  // It gets a copy, since on failure it closes the descriptor whatever it is told.
  file->sound =
      sf_open_fd(fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0), SFM_READ, &file->info, true);
  if (!file->sound && sf_error(NULL) == SF_ERR_UNRECOGNISED_FORMAT) {
    cp_explain(error, "%s: cannot be read as audio; convert it to WAV or FLAC, as ffmpeg does",
               path);
  } else if (!file->sound) {
    cp_explain(error, "%s: cannot be read as audio: %s", path, sf_strerror(NULL));
  }
  pthread_mutex_unlock(&opening);
  return file->sound ? CP_OK : CP_ERR_FORMAT;
}

/// How long a WAV goes on past the end that its header states, at a rough count.
static double unstated_s(const CpAudioFile* file) {
  struct {
    char tag[4];
    uint32_t n_bytes;
  } riff;
  const double bytes_per_s = sf_current_byterate(file->sound);
  if (bytes_per_s <= 0 || pread(file->descriptor, &riff, sizeof riff, 0) != sizeof riff ||
      memcmp(riff.tag, "RIFF", sizeof riff.tag) != 0) {
    return 0;
  }
  return fmin((double)(file->n_bytes - riff.n_bytes) / bytes_per_s,
              (double)file->n_bytes / bytes_per_s - cp_audio_file_seconds(file));
}

static CpStatus check_header(const CpAudioFile* file, const char* path, CpError* error) {
  static const char advice[] =
      "as after an interrupted recording; repair it with `sox --ignore-length IN OUT`";
  if (file->info.frames == 0 && (!file->n_bytes || file->n_bytes > MAX_OVERHEAD_BYTES)) {
    return CP_FAIL(error, CP_ERR_FORMAT, "%s: its header states no audio, %s", path, advice);
  }
  const double more_s = unstated_s(file);
  if (more_s > MAX_UNSTATED_S) {
    const double stated_s = cp_audio_file_seconds(file);
    return CP_FAIL(error, CP_ERR_FORMAT, "%s: its header states %.2f s of about %.0f s, %s", path,
                   stated_s, stated_s + more_s, advice);
  }
  if (log_shows_cut(file->sound)) {
    return CP_FAIL(error, CP_ERR_FORMAT,
                   "%s: the file is cut short after %.2f s; `sox IN OUT` saves what is left", path,
                   (double)file->info.frames / file->info.samplerate);
  }
  if (has_format(file, SF_FORMAT_OGG) && file->n_bytes && file->info.frames == SF_COUNT_MAX) {
    return CP_FAIL(
        error, CP_ERR_FORMAT,
        "%s: the file is cut short, in the middle of an Ogg page; `sox IN OUT` saves what is left",
        path);
  }
  if (file->info.frames == 0) {
    return CP_FAIL(error, CP_ERR_FORMAT, "%s: the file holds no audio", path);
  }
  if (file->channel < 0 || file->channel > file->info.channels) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%s: there is no channel %d; the file has %d", path,
                   file->channel, file->info.channels);
  }
  return CP_OK;
}

static CpStatus prepare(CpAudioFile* file, const char* path, CpError* error) {
  CpStatus status = open_sound(file, path, error);
  if (status == CP_OK) {
    status = check_header(file, path, error);
  }
  if (status != CP_OK) {
    return status;
  }
  file->path = strdup(path);
  file->block = calloc((size_t)file->info.channels * BLOCK_FRAMES, sizeof *file->block);
  if (!file->path || !file->block) {
    return CP_FAIL(error, CP_ERR_MEMORY, "%s: out of memory", path);
  }
  return CP_OK;
}

CpStatus cp_audio_file_open(const char* path, int channel, CpAudioFile** file, CpError* error) {
  *file = calloc(1, sizeof **file);
  if (!*file) {
    return CP_FAIL(error, CP_ERR_MEMORY, "%s: out of memory", path);
  }
  (*file)->channel = channel;
  const CpStatus status = prepare(*file, path, error);
  if (status != CP_OK) {
    cp_audio_file_free(*file);
    *file = NULL;
  }
  return status;
}

void cp_audio_file_free(CpAudioFile* file) {
  if (file) {
    if (file->sound) {
      sf_close(file->sound);
    }
    if (file->descriptor >= 0) {
      close(file->descriptor);
    }
    free(file->block);
    free(file->path);
    free(file);
  }
}

int cp_audio_file_rate(const CpAudioFile* file) {
  return file->info.samplerate;
}

uint64_t cp_audio_file_frames(const CpAudioFile* file) {
  return file->info.seekable && file->info.frames != SF_COUNT_MAX ? (uint64_t)file->info.frames : 0;
}

double cp_audio_file_seconds(const CpAudioFile* file) {
  return (double)cp_audio_file_frames(file) / file->info.samplerate;
}

bool cp_audio_file_has_exact_length(const CpAudioFile* file) {
  return cp_audio_file_frames(file) && !has_format(file, SF_FORMAT_MPEG);
}

static void mix_to_mono(float* block, size_t n_frames, size_t n_channels, int channel) {
  const size_t first = channel ? (size_t)channel - 1 : 0;
  const size_t n_mixed = channel ? 1 : n_channels;
  const float gain = 1.0F / (float)n_mixed;
  for (size_t frame = 0; frame < n_frames; ++frame) {
    const float* samples = &block[frame * n_channels + first];
    float sum = 0;
    for (size_t i = 0; i < n_mixed; ++i) {
      sum += samples[i];
    }
    block[frame] = sum * gain;
  }
}

static void decode_block(CpAudioFile* file) {
  file->next = 0;
  file->count = file->failed ? 0 : (size_t)sf_readf_float(file->sound, file->block, BLOCK_FRAMES);
  file->failed |= sf_error(file->sound) != SF_ERR_NO_ERROR;
  file->n_decoded += file->count;
  if (file->info.channels > 1) {
    mix_to_mono(file->block, file->count, (size_t)file->info.channels, file->channel);
  }
}

/// An MP3 without a length header passes for one of constant bit rate, and gets an estimate.
static bool length_is_estimated(const CpAudioFile* file) {
  return has_format(file, SF_FORMAT_MPEG) &&
         sf_command(file->sound, SFC_GET_BITRATE_MODE, NULL, 0) == SF_BITRATE_MODE_CONSTANT;
}

static CpStatus check_end(const CpAudioFile* file, CpError* error) {
  const double decoded_s = (double)file->n_decoded / file->info.samplerate;
  uint64_t n_stated = cp_audio_file_frames(file);
  if (length_is_estimated(file)) {
    // libsndfile stops at the estimate even if there is more. Tags may take the last 1%.
    const off_t n_unread = file->n_bytes - lseek(file->descriptor, 0, SEEK_CUR);
    if (file->n_decoded == n_stated && n_unread > MAX_OVERHEAD_BYTES + file->n_bytes / 100) {
      return CP_FAIL(error, CP_ERR_FORMAT,
                     "%s: decoding stopped after %.2f s, since this MP3 has a varying bit rate and "
                     "no length header; convert it to FLAC",
                     file->path, decoded_s);
    }
    n_stated = 0;
  }
  // A decoder may trip over a tag that follows the audio, so the count has the last word.
  const uint64_t n_slack = has_format(file, SF_FORMAT_MPEG) ? MP3_SLACK_FRAMES : 0;
  if (n_stated ? file->n_decoded + n_slack < n_stated : file->failed) {
    return CP_FAIL(error, CP_ERR_FORMAT, "%s: the file is cut short or corrupt after %.2f s",
                   file->path, decoded_s);
  }
  return CP_OK;
}

CpStatus cp_audio_file_read(CpAudioFile* file, float* samples, size_t n_frames, size_t* n_read,
                            CpError* error) {
  for (*n_read = 0; *n_read < n_frames;) {
    if (file->next == file->count) {
      decode_block(file);
      if (!file->count) {
        return check_end(file, error);
      }
    }
    const size_t n_ready = file->count - file->next;
    const size_t n_taken = n_ready < n_frames - *n_read ? n_ready : n_frames - *n_read;
    memcpy(samples + *n_read, file->block + file->next, n_taken * sizeof *samples);
    file->next += n_taken;
    *n_read += n_taken;
  }
  return CP_OK;
}
