// `replay` with sound: the accompaniment, the mix and a backing, on a synthetic duet.
#include "offline/backing.h"
#include "tests/cli/run.h"
#include "tests/render/measure.h"
#include "tests/scratch.h"
#include "tests/support/sketch.h"

#include <sndfile.h>

#define REPLAY "replay duet.mid solo.wav --device cpu --follow 1 "
#define SYNTH "--soundfont /usr/share/sounds/sf2/TimGM6mb.sf2 "

enum {
  RATE = 16000,
  N_NOTES = 10,
};

static const int BASS[N_NOTES] = {48, 55, 52, 59, 50, 57, 53, 46, 51, 56};

static CpPassage passage;

static CpPassage write_take(const CpSketch* sketch, CpPace pace, CpTone tone, const char* path) {
  CpScore* const score = cp_sketch_load(sketch);
  CpPerformance take = {.score = score, .random = cp_random(1)};
  cp_perform_rest(&take, 0.5);
  cp_perform(&take, 0, N_NOTES, pace);
  cp_perform_rest(&take, 0.3);
  const CpSound sound = cp_sound_render(&take, tone);
  cp_sound_write(&sound, path);
  const CpPassage played = take.passages[0];
  free(sound.samples);
  cp_performance_clear(&take);
  cp_score_free(score);
  return played;
}

static void enter_bass(CpSketch* sketch) {
  sketch->channel = 1;
  for (int i = 0; i < N_NOTES; ++i) {
    cp_sketch_note(sketch, i, 1, BASS[i]);
  }
}

static int set_up(void** state) {
  const int failure = cp_scratch_enter(state);
  CpSketch duet = {.bpm = 120, .beats = 4};
  CpSketch bass = duet;
  cp_sketch_enter(&duet, 0, "C6:1 E6 G6 F6  D6 B5 A5 C#6  E6 G#5");
  const CpPace pace = {.bpm = 110, .end_bpm = 85};
  passage = write_take(&duet, pace, (CpTone){.sample_rate = RATE}, "solo.wav");
  write_take(&duet, pace, (CpTone){RATE, .tuning_hz = 415}, "baroque.wav");
  enter_bass(&duet);
  cp_sketch_write(&duet, "duet.mid");
  enter_bass(&bass);
  write_take(&bass, (CpPace){.bpm = 130}, (CpTone){.sample_rate = 22050}, "backing.wav");
  cp_sketch_clear(&duet);
  cp_sketch_clear(&bass);
  return failure;
}

/// The left channel.
static CpSound read_sound(const char* path, int n_channels) {
  SF_INFO info = {0};
  SNDFILE* const file = sf_open(path, SFM_READ, &info);
  assert_true(file && info.channels == n_channels && info.samplerate == RATE);
  const CpSound sound = {RATE, (size_t)info.frames, calloc((size_t)info.frames, 2 * sizeof(float))};
  sf_readf_float(file, sound.samples, info.frames);
  for (size_t i = 0; i < sound.n_frames; ++i) {
    sound.samples[i] = sound.samples[i * (size_t)n_channels];
  }
  sf_close(file);
  return sound;
}

/// Each bass note is strong just after the soloist's note, and was not just before it.
static void check_together(const CpSound* sound) {
  for (int i = 0; i < N_NOTES; ++i) {
    const double hz = 440 * exp2((BASS[i] - 69) / 12.0);
    const double due_s = cp_passage_seconds(&passage, i);
    const double after = cp_amplitude(sound, hz, due_s + 0.1, due_s + 0.25);
    assert_true(after > 0.002 && after > 2 * cp_amplitude(sound, hz, due_s - 0.25, due_s - 0.1));
  }
  const double end_s = (double)sound->n_frames / RATE;
  assert_true(cp_peak(sound, end_s - 0.02, end_s) < 0.002);
}

static void the_mix_is_the_accompaniment_and_the_recording(void** state) {
  (void)state;
  cp_assert_runs(REPLAY SYNTH "--accompaniment alone.flac --mix both.wav >/dev/null", "following");
  const CpSound solo = read_sound("solo.wav", 1);
  const CpSound alone = read_sound("alone.flac", 2);
  const CpSound both = read_sound("both.wav", 2);
  check_together(&alone);
  assert_true(both.n_frames == alone.n_frames && both.n_frames > solo.n_frames);
  for (size_t i = 0; i < solo.n_frames; ++i) {
    CP_ASSERT_NEAR(both.samples[i], solo.samples[i] + alone.samples[i], 1e-5);
  }
  free(solo.samples);
  free(alone.samples);
  free(both.samples);
}

static void baroque_pitch_is_met_whether_it_is_given_or_found(void** state) {
  (void)state;
  static const char* const hints[] = {"", "--tuning 415", "--tuning 418", "--transpose -1"};
  for (size_t i = 0; i < CP_COUNT(hints); ++i) {
    cp_assert_runs(cp_format("replay duet.mid baroque.wav --device cpu --follow 1 " SYNTH
                             "--accompaniment low.wav %s >/dev/null",
                             hints[i]),
                   "following");
    const CpSound sound = read_sound("low.wav", 2);
    const double due_s = cp_passage_seconds(&passage, 3);
    const double hz = 415 * exp2((BASS[3] - 69) / 12.0);
    assert_true(cp_amplitude(&sound, hz, due_s + 0.1, due_s + 0.4) >
                3 * cp_amplitude(&sound, hz / exp2(1 / 12.0), due_s + 0.1, due_s + 0.4));
    free(sound.samples);
  }
}

static void a_backing_in_strict_time_follows_a_ritardando(void** state) {
  (void)state;
  cp_assert_runs(REPLAY SYNTH "--backing backing.wav --accompaniment out.wav >/dev/null", "follow");
  const CpSound sound = read_sound("out.wav", 2);
  check_together(&sound);
  free(sound.samples);
}

/// Two bars for two parts, of which the first is repeated.
static void write_repeat(const char* path) {
  FILE* const file = fopen(path, "we");
  assert_non_null(file);
  fputs("<score-partwise><part-list><score-part id='1'/><score-part id='2'/></part-list>", file);
  for (int part = 1; part <= 2; ++part) {
    fprintf(file, "<part id='%d'>", part);
    for (int bar = 0; bar < 2; ++bar) {
      fprintf(file, "<measure number='%d'><attributes><divisions>1</divisions></attributes>",
              bar + 1);
      for (int beat = 0; beat < 4; ++beat) {
        fprintf(
            file,
            "<note><pitch><step>%c</step><octave>%d</octave></pitch><duration>1</duration></note>",
            "CGEBDAFC"[4 * bar + beat], part == 1 ? 6 : 3 + bar);
      }
      fputs(bar ? "</measure>" : "<barline><repeat direction='backward'/></barline></measure>",
            file);
    }
    fputs("</part>", file);
  }
  fputs("</score-partwise>", file);
  assert_int_equal(fclose(file), 0);
}

static void a_backing_without_the_repeat_serves_both_passes(void** state) {
  (void)state;
  write_repeat("repeat.musicxml");
  CpSketch once = {.bpm = 120, .beats = 4};
  cp_sketch_enter(&once, 0, "C3:1 G3 E3 B3  D4 A4 F4 C4");
  write_take(&once, (CpPace){.bpm = 120}, (CpTone){.sample_rate = RATE}, "once.wav");
  cp_sketch_clear(&once);
  CpScore* score = NULL;
  assert_int_equal(cp_score_load("repeat.musicxml", &score, NULL), CP_OK);
  CpRepertoire duet = {(const CpScore**)&score, .count = 1};
  assert_int_equal(cp_repertoire_follow(&duet, &(const char*){"1"}, 1, NULL), CP_OK);
  CpBacking backing;
  assert_int_equal(cp_backing_load("once.wav", &duet, &(CpFollowerOptions){0}, &backing, NULL),
                   CP_OK);
  assert_int_equal(backing.n_points, 12);
  for (int i = 0; i < 12; ++i) {
    CP_ASSERT_NEAR(backing.points[i].seconds, 0.5 + 0.5 * (i < 4 ? i : i - 4), 0.03);
  }
  cp_backing_clear(&backing);
  cp_repertoire_unfollow(&duet);
  cp_score_free(score);
}

static void mistakes_are_explained_and_cost_no_file(void** state) {
  (void)state;
  cp_assert_fails(REPLAY "--soundfont none.sf2 --mix new.wav", 1, "none.sf2: No such file");
  cp_assert_fails(REPLAY "--soundfont duet.mid --mix new.wav", 1, "not a whole soundfont");
  cp_assert_fails(REPLAY "--backing solo.wav --mix new.wav", 1, "of the other parts were found");
  cp_assert_fails(REPLAY "--backing backing.wav --mix backing.wav", 2, "backing.wav");
  cp_assert_fails(REPLAY "--mix new.mp3", 2, "wav|flac");
  cp_assert_fails(REPLAY "--loop 2-7", 2, "bar 7");
  cp_assert_fails("replay duet.mid solo.wav --mix new.wav", 2, "--mix needs --follow");
  assert_int_not_equal(access("new.wav", F_OK), 0);
}

static void the_program_starts_without_the_libraries_of_sound(void** state) {
  (void)state;
  const char* const libraries = cp_run_under("ldd", "").out;
  CP_ASSERT_CONTAINS(libraries, "libcollaparte.so");
  assert_null(strstr(libraries, "fluidsynth"));
  assert_null(strstr(libraries, "rubberband"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_mix_is_the_accompaniment_and_the_recording),
      cmocka_unit_test(baroque_pitch_is_met_whether_it_is_given_or_found),
      cmocka_unit_test(a_backing_in_strict_time_follows_a_ritardando),
      cmocka_unit_test(a_backing_without_the_repeat_serves_both_passes),
      cmocka_unit_test(mistakes_are_explained_and_cost_no_file),
      cmocka_unit_test(the_program_starts_without_the_libraries_of_sound),
  };
  return cmocka_run_group_tests(tests, set_up, cp_scratch_leave);
}
