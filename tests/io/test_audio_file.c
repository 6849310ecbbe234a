#include "io/audio/audio_file.h"
#include "tests/scratch.h"
#include "tests/support/random.h"

#include <fcntl.h>
#include <sndfile.h>
#include <sys/stat.h>

enum {
  RATE = 48000,
  N_FRAMES = 3 * RATE + 7,
  WAV = SF_FORMAT_WAV | SF_FORMAT_PCM_16,
  MP3 = 0x230082, // Which libsndfile names, and writes, from version 1.1
  WAV_DATA_LENGTH_AT = 40,
};

static const char path[] = "première take.audio";
static float samples[N_FRAMES + RATE];

/// Each channel, from 1, has its own pitch.
static float sample_at(int frame, int channel) {
  return (float)(0.5 * sin(0.05 * frame * channel + 1e-6 * frame * frame));
}

static bool can_write(int format) {
  return sf_format_check(&(SF_INFO){.samplerate = RATE, .channels = 1, .format = format});
}

static void write_sound(int format, int n_channels, int n_frames) {
  SF_INFO info = {.samplerate = RATE, .channels = n_channels, .format = format};
  SNDFILE* sound = sf_open(path, SFM_WRITE, &info);
  assert_non_null(sound);
  static float values[3 * N_FRAMES];
  for (int i = 0; i < n_frames * n_channels; ++i) {
    values[i] = sample_at(i / n_channels, i % n_channels + 1);
  }
  assert_int_equal(sf_writef_float(sound, values, n_frames), n_frames);
  assert_int_equal(sf_close(sound), 0);
}

static void overwrite(off_t offset, const void* bytes, size_t size) {
  const int file = open(path, O_WRONLY | O_CLOEXEC);
  assert_int_equal(pwrite(file, bytes, size, offset), size);
  close(file);
}

static off_t file_bytes(void) {
  struct stat entry;
  assert_int_equal(stat(path, &entry), 0);
  return entry.st_size;
}

/// Fills `samples`, in pieces of random size.
static CpStatus read_all(const char* name, int channel, size_t* n_frames, CpError* error) {
  CpRandom random = cp_random(1);
  CpAudioFile* file = NULL;
  CpStatus status = cp_audio_file_open(name, channel, &file, error);
  *n_frames = 0;
  for (size_t n_asked = 0, n_read = 0; status == CP_OK && n_read == n_asked; *n_frames += n_read) {
    assert_int_equal(cp_audio_file_rate(file), RATE);
    n_asked = (size_t)cp_random_below(&random, 10000);
    status = cp_audio_file_read(file, samples + *n_frames, n_asked, &n_read, error);
  }
  cp_audio_file_free(file);
  return status;
}

static void assert_whole_and_padded(int channel, size_t most_padding) {
  size_t n_frames = 0;
  CpError error;
  if (read_all(path, channel, &n_frames, &error) != CP_OK) {
    CP_FAIL_TEST("%s", error.message);
  }
  assert_in_range(n_frames, N_FRAMES, N_FRAMES + most_padding);
}

static void assert_whole(int channel) {
  assert_whole_and_padded(channel, 0);
}

static void assert_refused(const char* name, int channel, CpStatus status, const char* cause) {
  size_t n_frames = 0;
  CpError error = {""};
  const CpStatus actual = read_all(name, channel, &n_frames, &error);
  CP_ASSERT_CONTAINS(error.message, cause);
  CP_ASSERT_CONTAINS(error.message, name);
  assert_int_equal(actual, status);
}

static void channels_are_mixed_or_picked(void** state) {
  (void)state;
  write_sound(SF_FORMAT_WAV | SF_FORMAT_FLOAT, 3, N_FRAMES);
  assert_whole(0);
  for (int i = 0; i < N_FRAMES; ++i) {
    CP_ASSERT_NEAR(samples[i], (sample_at(i, 1) + sample_at(i, 2) + sample_at(i, 3)) / 3, 1e-6);
  }
  assert_whole(3);
  for (int i = 0; i < N_FRAMES; ++i) {
    CP_ASSERT_NEAR(samples[i], sample_at(i, 3), 0);
  }
  assert_refused(path, 4, CP_ERR_ARGUMENT, "no channel 4; the file has 3");
}

static void each_format_is_read_whole_and_its_cut_is_noticed(void** state) {
  (void)state;
  static const int formats[] = {
      WAV,
      SF_FORMAT_WAVEX | SF_FORMAT_PCM_24,
      SF_FORMAT_RF64 | SF_FORMAT_FLOAT,
      SF_FORMAT_W64 | SF_FORMAT_PCM_16,
      SF_FORMAT_AIFF | SF_FORMAT_PCM_16,
      SF_FORMAT_AU | SF_FORMAT_PCM_16,
      SF_FORMAT_FLAC | SF_FORMAT_PCM_16,
      SF_FORMAT_OGG | SF_FORMAT_VORBIS,
      SF_FORMAT_OGG | SF_FORMAT_OPUS,
      MP3,
  };
  for (size_t i = 0; i < CP_COUNT(formats); ++i) {
    if (!can_write(formats[i])) {
      continue;
    }
    write_sound(formats[i], 1, N_FRAMES);
    // FFmpeg 4 gives the last block of Vorbis whole.
    assert_whole_and_padded(0, formats[i] == (SF_FORMAT_OGG | SF_FORMAT_VORBIS) ? 1024 : 0);
    CP_ASSERT_NEAR(samples[RATE], sample_at(RATE, 1), 0.1);
    assert_int_equal(truncate(path, file_bytes() * 9 / 10), 0);
    assert_refused(path, 0, CP_ERR_FORMAT, "cut short");
  }
}

static void a_tag_after_the_audio_is_no_fault(void** state) {
  (void)state;
  static const int formats[] = {WAV, SF_FORMAT_FLAC | SF_FORMAT_PCM_16, MP3};
  static const char tag[128] = "TAGA title";
  for (size_t i = 0; i < CP_COUNT(formats); ++i) {
    if (!can_write(formats[i])) {
      continue;
    }
    write_sound(formats[i], 2, N_FRAMES);
    overwrite(file_bytes(), tag, sizeof tag);
    assert_whole(0);
  }
}

static void unfinished_wav_headers(void** state) {
  (void)state;
  write_sound(WAV, 1, N_FRAMES);
  overwrite(WAV_DATA_LENGTH_AT, "\xFF\xFF\xFF\xFF", 4); // As written to a pipe
  assert_whole(0);
  overwrite(WAV_DATA_LENGTH_AT, "\x00\xF0\xFF\x7F", 4);
  assert_whole(0);
  overwrite(WAV_DATA_LENGTH_AT, "\0\0\0\0", 4);
  assert_whole(0);
}

static void long_chunks_and_tags_after_the_samples_are_not_audio(void** state) {
  (void)state;
  static const char tails[][2008] = {"LIST\xD0\x07", "id3 \xD0\x07", "ID3\4", "APETAGEX"};
  for (size_t i = 0; i < CP_COUNT(tails); ++i) {
    write_sound(SF_FORMAT_WAV | SF_FORMAT_PCM_24, 1, N_FRAMES); // Padded to an even length
    overwrite(file_bytes(), tails[i], sizeof tails[i]);
    assert_whole(0);
  }
}

/// Gives a whole take the header that its recorder had written after no frames, or after some.
static void samples_past_the_stated_end_are_read(void** state) {
  (void)state;
  static const int formats[] = {
      WAV,
      SF_FORMAT_WAV | SF_FORMAT_PCM_16 | SF_ENDIAN_BIG,
      SF_FORMAT_WAVEX | SF_FORMAT_PCM_24,
      SF_FORMAT_RF64 | SF_FORMAT_FLOAT,
      SF_FORMAT_W64 | SF_FORMAT_PCM_16,
      SF_FORMAT_AIFF | SF_FORMAT_PCM_24,
      SF_FORMAT_CAF | SF_FORMAT_PCM_16,
      SF_FORMAT_AU | SF_FORMAT_PCM_16,
  };
  for (size_t i = 0; i < 2 * CP_COUNT(formats); ++i) {
    char header[8192];
    write_sound(formats[i / 2], 2, 0);
    const size_t header_bytes = (size_t)file_bytes();
    write_sound(formats[i / 2], 2, i % 2 ? N_FRAMES - 1000 : 0);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    assert_int_equal(read(file, header, header_bytes), header_bytes);
    close(file);
    write_sound(formats[i / 2], 2, N_FRAMES);
    overwrite(0, header, header_bytes);
    assert_whole(2);
    for (int frame = 0; frame < N_FRAMES; frame += 97) {
      CP_ASSERT_NEAR(samples[frame], sample_at(frame, 2), 1e-4);
    }
  }
}

static void a_channel_that_would_cancel_is_turned_over(void** state) {
  (void)state;
  SF_INFO info = {.samplerate = RATE, .channels = 3, .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
  SNDFILE* const sound = sf_open(path, SFM_WRITE, &info);
  for (int frame = 0; frame < N_FRAMES; ++frame) {
    sf_writef_float(sound, (float[]){0, sample_at(frame, 1), -sample_at(frame, 1) / 2}, 1);
  }
  assert_int_equal(sf_close(sound), 0);
  assert_whole(0);
  for (int i = RATE / 100; i < N_FRAMES; ++i) {
    CP_ASSERT_NEAR(samples[i], sample_at(i, 1) / 2, 1e-6);
  }

  CpAudioFile* file = NULL;
  assert_int_equal(cp_audio_file_open(path, 0, &file, NULL), CP_OK);
  cp_audio_file_keep_polarity(file);
  assert_int_equal(cp_audio_file_read(file, samples, RATE, &(size_t){0}, NULL), CP_OK);
  CP_ASSERT_NEAR(samples[RATE - 1], sample_at(RATE - 1, 1) / 6, 1e-6);
  cp_audio_file_free(file);
}

static void a_damaged_header_gives_audio_or_a_message(void** state) {
  (void)state;
  static const int formats[] = {WAV, SF_FORMAT_RF64 | SF_FORMAT_FLOAT,
                                SF_FORMAT_W64 | SF_FORMAT_PCM_16, SF_FORMAT_AIFF | SF_FORMAT_PCM_24,
                                SF_FORMAT_AU | SF_FORMAT_PCM_16};
  CpRandom random = cp_random(2);
  for (size_t i = 0; i < 500; ++i) {
    write_sound(formats[i % CP_COUNT(formats)], 1, 500);
    overwrite(cp_random_below(&random, 64), &(uint8_t){(uint8_t)cp_random_below(&random, 256)}, 1);
    CpAudioFile* file = NULL;
    CpError error = {""};
    size_t n_read = 0;
    if (cp_audio_file_open(path, 0, &file, &error) != CP_OK ||
        cp_audio_file_read(file, samples, RATE, &n_read, &error) != CP_OK) {
      CP_ASSERT_CONTAINS(error.message, path);
    } else {
      assert_true(n_read > 0 && cp_audio_file_rate(file) > 0);
    }
    cp_audio_file_free(file);
  }
}

static void files_with_no_audio(void** state) {
  (void)state;
  assert_refused("absent.wav", 0, CP_ERR_IO, "No such file");
  assert_refused(".", 0, CP_ERR_IO, "folder");
  cp_write_text(path, "");
  assert_refused(path, 0, CP_ERR_FORMAT, "empty");
  static const char text[] = "These are the programme notes.\n";
  cp_write_text(path, text);
  assert_refused(path, 0, CP_ERR_FORMAT, "cannot be read as audio");
  write_sound(WAV, 1, 0);
  assert_refused(path, 0, CP_ERR_FORMAT, "holds no audio");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(channels_are_mixed_or_picked),
      cmocka_unit_test(each_format_is_read_whole_and_its_cut_is_noticed),
      cmocka_unit_test(a_tag_after_the_audio_is_no_fault),
      cmocka_unit_test(unfinished_wav_headers),
      cmocka_unit_test(long_chunks_and_tags_after_the_samples_are_not_audio),
      cmocka_unit_test(samples_past_the_stated_end_are_read),
      cmocka_unit_test(a_channel_that_would_cancel_is_turned_over),
      cmocka_unit_test(a_damaged_header_gives_audio_or_a_message),
      cmocka_unit_test(files_with_no_audio),
  };
  return cmocka_run_group_tests(tests, cp_scratch_enter, cp_scratch_leave);
}
