#include "tests/support/sound.h"

#include "tests/support/require.h"

#include <complex.h>
#include <sndfile.h>
#include <string.h>

enum {
  N_PARTIALS = 12,
  BLOCK_FRAMES = 32, // Pitch and decay are steady for this long
};

static const double NOTE_AMPLITUDE = 0.06;
static const double RELEASES_TO_SILENCE = 8;
static const double VIBRATO_HZ = 5.5;
static const double NOISE_CORNER_HZ = 500;

typedef struct {
  double attack_s, release_s; ///< Time constants
  double decay_per_s;         ///< Of middle C's fundamental; higher partials die sooner
  double rolloff;             ///< Partial h starts at h^-rolloff
  double strike_point;        ///< Along the string; partials with a node there are weak
  double stiffness;           ///< Partial h lies at h * sqrt(1 + stiffness * h^2)
  double vibrato_cents;
} Timbre;

static const Timbre TIMBRES[] = {
    [CP_STRUCK] = {0.002, 0.06, 1.2, 1.1, 0.12, 4e-4, 0},
    [CP_SUSTAINED] = {0.025, 0.04, 0, 1.3, 0, 0, 25},
};

static double from_db(double level_db) {
  return pow(10, level_db / 20);
}

/// The part of a note's level that all its partials share, `age_s` after it starts.
static double envelope(const Timbre* timbre, const CpPlayedNote* note, double age_s) {
  const double released_s = fmax(age_s - (note->end_s - note->start_s), 0);
  return (1 - exp(-age_s / timbre->attack_s)) * exp(-released_s / timbre->release_s);
}

static void add_partial(CpSound* sound, const Timbre* timbre, const CpPlayedNote* note, double hz,
                        double amplitude) {
  const double rate = sound->sample_rate;
  const double decay_per_s = timbre->decay_per_s * sqrt(hz / 262);
  const double silent_s = note->end_s + RELEASES_TO_SILENCE * timbre->release_s;
  const size_t end = (size_t)fmin(silent_s * rate, (double)sound->n_frames);
  const size_t start = (size_t)lround(note->start_s * rate);

  double complex wave = amplitude;
  for (size_t block = start; block < end; block += BLOCK_FRAMES) {
    const double age_s = (double)(block - start) / rate;
    const double cents = timbre->vibrato_cents * sin(2 * M_PI * VIBRATO_HZ * age_s);
    const double complex turn = cexp((2 * M_PI * hz * exp2(cents / 1200) * I - decay_per_s) / rate);
    double level = envelope(timbre, note, age_s);
    const double slope =
        (envelope(timbre, note, age_s + BLOCK_FRAMES / rate) - level) / BLOCK_FRAMES;
    for (size_t i = block; i < block + BLOCK_FRAMES && i < end; ++i) {
      sound->samples[i] += (float)(level * cimag(wave));
      wave *= turn;
      level += slope;
    }
  }
}

static void add_note(CpSound* sound, CpTone tone, const CpPlayedNote* note) {
  const Timbre* const timbre = &TIMBRES[tone.instrument];
  const double pitch_hz =
      (tone.tuning_hz > 0 ? tone.tuning_hz : 440) * exp2((note->pitch - 69) / 12.0);
  const double amplitude = NOTE_AMPLITUDE * from_db(tone.gain_db) * note->loudness;
  for (int h = 1; h <= N_PARTIALS; ++h) {
    const double hz = pitch_hz * h * sqrt(1 + timbre->stiffness * h * h);
    const double comb =
        timbre->strike_point > 0 ? 0.5 + fabs(sin(M_PI * h * timbre->strike_point)) / 2 : 1;
    if (hz < 0.45 * sound->sample_rate) {
      add_partial(sound, timbre, note, hz, amplitude * comb * pow(h, -timbre->rolloff));
    }
  }
}

CpSound cp_sound_render(const CpPerformance* performance, CpTone tone) {
  CpSound sound = {.sample_rate = tone.sample_rate,
                   .n_frames = (size_t)lround(performance->seconds * tone.sample_rate)};
  sound.samples = cp_allocate(sound.n_frames, sizeof *sound.samples);
  for (size_t i = 0; i < performance->n_notes; ++i) {
    add_note(&sound, tone, &performance->notes[i]);
  }
  return sound;
}

void cp_sound_add_noise(CpSound* sound, double level_db, unsigned seed) {
  CpRandom random = cp_random(seed);
  const double pole = exp(-2 * M_PI * NOISE_CORNER_HZ / sound->sample_rate);
  const double gain = from_db(level_db) * sqrt(1 - pole * pole);
  double noise = 0;
  for (size_t i = 0; i < sound->n_frames; ++i) {
    noise = pole * noise + gain * cp_random_normal(&random);
    sound->samples[i] += (float)noise;
  }
}

void cp_sound_write(const CpSound* sound, const char* path) {
  const char* const extension = strrchr(path, '.');
  const bool is_ogg = extension && strcmp(extension, ".ogg") == 0;
  SF_INFO info = {.samplerate = sound->sample_rate,
                  .channels = 1,
                  .format =
                      is_ogg ? SF_FORMAT_OGG | SF_FORMAT_VORBIS : SF_FORMAT_WAV | SF_FORMAT_FLOAT};
  SNDFILE* const file = sf_open(path, SFM_WRITE, &info);
  cp_require(file != NULL, sf_strerror(NULL));
  const sf_count_t n_frames = (sf_count_t)sound->n_frames;
  const bool written = sf_writef_float(file, sound->samples, n_frames) == n_frames;
  cp_require(sf_close(file) == 0 && written, "cannot write the audio file");
}
