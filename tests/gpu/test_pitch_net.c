// The pitch network on single synthetic notes, of tones that it was not trained on.
#include "gpu/lattice/match.h"
#include "gpu/pitch_net/network_cpu.h"
#include "gpu/pitch_net/weights.h"
#include "tests/gpu/net_reference.h"
#include "tests/support/sketch.h"
#include "tests/support/sound.h"
#include "tests/support/testing.h"

enum {
  ONSET_HOP = 50
};

// What the pitch network says some hops after a note begins.
static CpPitchEvidence hear_note(int pitch, CpTone tone, int age_hops) {
  CpSketch sketch = {0};
  cp_sketch_note(&sketch, 0, 1, pitch);
  CpScore* const score = cp_sketch_load(&sketch);
  CpPerformance take = {.score = score, .random = cp_random(1)};
  cp_perform_rest(&take, (ONSET_HOP + 0.5) * CP_NET_HOP / CP_NET_RATE);
  cp_perform(&take, 0, 1, (CpPace){.bpm = 60});
  tone.sample_rate = CP_NET_RATE;
  CpSound sound = cp_sound_render(&take, tone);
  cp_sound_add_noise(&sound, tone.gain_db - 65, 1);

  CpPitchNet* const net = cp_net_new();
  CpPitchEvidence heard;
  for (int hop = 0; hop <= ONSET_HOP + age_hops; ++hop) {
    cp_net_hear(net, sound.samples + hop * CP_NET_HOP, 0, &heard);
  }
  cp_net_free(net);
  free(sound.samples);
  cp_performance_clear(&take);
  cp_score_free(score);
  cp_sketch_clear(&sketch);
  return heard;
}

static void assert_likeliest(const CpPitchEvidence* heard, int midi_pitch, int column) {
  float expected[CP_EVIDENCE_COLUMNS];
  cp_pitch_chances(heard, midi_pitch - CP_NET_LOWEST_PITCH, expected);
  for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
    float chances[CP_EVIDENCE_COLUMNS];
    cp_pitch_chances(heard, pitch, chances);
    for (int other = 0; other < CP_NET_HELD; ++other) {
      assert_true(chances[other] <= expected[column]);
    }
    assert_true(chances[column] <= expected[column]);
  }
}

static void hears_the_pitch_and_age_of_an_attack_at_any_level(void** state) {
  (void)state;
  for (int pitch = 45; pitch <= 93; pitch += 12) {
    for (int gain_db = 0; gain_db >= -40; gain_db -= 40) {
      const CpPitchEvidence heard = hear_note(pitch, (CpTone){.gain_db = gain_db}, 7);
      assert_likeliest(&heard, pitch, cp_net_class_of(7));
    }
  }
}

static void hears_a_held_note_with_vibrato(void** state) {
  (void)state;
  const CpPitchEvidence heard = hear_note(72, (CpTone){.instrument = CP_SUSTAINED}, 60);
  assert_likeliest(&heard, 72, CP_SOUNDING);
}

static void hears_whether_a_note_is_sharp_or_flat(void** state) {
  (void)state;
  for (int cents = -30; cents <= 30; cents += 30) {
    const CpPitchEvidence heard =
        hear_note(69, (CpTone){.tuning_hz = 440 * exp2(cents / 1200.)}, 20);
    CP_ASSERT_NEAR(heard.outputs[CP_NET_TUNING][69 - CP_NET_LOWEST_PITCH] * 100, cents, 15);
  }
}

static float music_at_end(const CpSound* sound) {
  CpPitchNet* const net = cp_net_new();
  CpPitchEvidence heard = {0};
  for (size_t first = 0; first + CP_NET_HOP <= sound->n_frames; first += CP_NET_HOP) {
    cp_net_hear(net, sound->samples + first, 0, &heard);
  }
  cp_net_free(net);
  return heard.music;
}

static void tells_music_from_silence_noise_and_clapping(void** state) {
  (void)state;
  assert_true(hear_note(60, (CpTone){0}, 20).music > 0.9);
  assert_true(hear_note(72, (CpTone){.instrument = CP_SUSTAINED}, 60).music > 0.9);

  static float samples[2 * CP_NET_RATE];
  CpSound sound = {CP_NET_RATE, sizeof samples / sizeof *samples, samples};
  assert_true(music_at_end(&sound) < 0.1);
  cp_sound_add_noise(&sound, -50, 1);
  assert_true(music_at_end(&sound) < 0.1);
  CpRandom random = cp_random(1);
  double level = 0;
  for (size_t i = 0; i < sound.n_frames; ++i) {
    level = cp_random_below(&random, CP_NET_RATE / 20) ? 0.99 * level : 0.2;
    samples[i] += (float)(level * cp_random_normal(&random));
  }
  assert_true(music_at_end(&sound) < 0.1);
}

static void has_weights_of_this_version_and_these_sizes(void** state) {
  (void)state;
  const uint32_t sizes[] = {CP_NET_WINDOWS, CP_NET_FEATURES, CP_NET_TAPS,    CP_NET_SEMITONES,
                            CP_NET_PITCHES, CP_NET_KNOTS,    CP_NET_CUES,    CP_NET_PLACES,
                            CP_NET_SCENES,  CP_NET_HIDDEN,   CP_NET_MESSAGE, CP_NET_SOURCES,
                            CP_NET_VERDICT, CP_NET_OUTPUTS};
  assert_memory_equal(cp_net_weights.magic, "CPNW", sizeof cp_net_weights.magic);
  assert_int_equal(cp_net_weights.version, 2);
  assert_memory_equal(cp_net_weights.sizes, sizes, sizeof cp_net_weights.sizes);
}

static void agrees_with_pytorch(void** state) {
  (void)state;
  static CpNetReference reference;
  static CpPitchEvidence heard[CP_REFERENCE_HOPS];
  cp_net_reference_read(&reference);
  CpPitchNet* const net = cp_net_new();
  for (int hop = 0; hop < CP_REFERENCE_HOPS; ++hop) {
    cp_net_hear(net, reference.samples[hop], 0, &heard[hop]);
  }
  cp_net_free(net);
  cp_net_reference_check(&reference, heard);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(has_weights_of_this_version_and_these_sizes),
      cmocka_unit_test(agrees_with_pytorch),
      cmocka_unit_test(hears_the_pitch_and_age_of_an_attack_at_any_level),
      cmocka_unit_test(hears_a_held_note_with_vibrato),
      cmocka_unit_test(hears_whether_a_note_is_sharp_or_flat),
      cmocka_unit_test(tells_music_from_silence_noise_and_clapping),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
