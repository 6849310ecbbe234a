// test_soak [HOURS]: one piece that lasts so long, played without a break, faster than real time.
// It is the same synthetic lap over and over, so its last eighth must come out as its first.
#include "base/midi.h"
#include "tests/support/engine.h"
#include "tests/support/sketch.h"
#include "tests/support/sound.h"
#include "tests/support/testing.h"

#include <stdio.h>
#include <unistd.h>

enum {
  RATE = 48000,
  PERIOD = 4000,
  LAP_QUARTERS = 32,
  QUARTER_FRAMES = RATE / 2,
  TICK_FRAMES = QUARTER_FRAMES / CP_TICKS_PER_QUARTER,
  LAP_FRAMES = LAP_QUARTERS * QUARTER_FRAMES, // A whole number of periods
  N_STRETCHES = 8,
  LAPS_TO_SETTLE = 6,
  DRIFT_FRAMES = RATE / 2000, // The clock goes on fitting its line to minutes of playing
};

// Few notes, since the follower's work grows with the size of the score.
static const char TUNE[] = "C5:2 E5 G5 F#5:1 A5 D5:2 B4 G#4 Eb5 F5 Bb4 C#5 A4 G4 D4 F4:1 B5 E4:2";

typedef struct {
  double sum_of_squares, worst;
  long count;
} Errors;

static CpEngine* engine;
static CpSubscription* hops;
static int laps_per_stretch = 1;
static Errors tick_frames[N_STRETCHES], position_frames[N_STRETCHES];
static long n_ticks, n_starts, n_stops, n_struck, n_released;

static int n_laps(void) {
  return LAPS_TO_SETTLE + N_STRETCHES * laps_per_stretch;
}

/// The piece starts after a lap of silence.
static void add_error(Errors* errors, uint64_t frame, double quarter) {
  const long lap = (long)(frame / LAP_FRAMES) - 1;
  if (lap >= LAPS_TO_SETTLE && lap < n_laps()) {
    const double error = fabs((double)frame - LAP_FRAMES - quarter * QUARTER_FRAMES);
    Errors* const stretch = &errors[(lap - LAPS_TO_SETTLE) / laps_per_stretch];
    *stretch = (Errors){stretch->sum_of_squares + error * error, fmax(stretch->worst, error),
                        stretch->count + 1};
  }
}

static double rms(const Errors* errors) {
  return sqrt(errors->sum_of_squares / (double)errors->count);
}

static void on_midi(uint64_t frame, const uint8_t* midi) {
  if (*midi == CP_MIDI_TICK) {
    add_error(tick_frames, frame, (double)n_ticks++ / CP_TICKS_PER_QUARTER);
  }
  n_starts += *midi == CP_MIDI_START || *midi == CP_MIDI_CONTINUE;
  n_stops += *midi == CP_MIDI_STOP;
  n_struck += *midi == 0x91;
  n_released += *midi == 0x81;
}

/// A tune, and a bass note in each bar.
static CpScore* compose(int laps, CpScore** solo) {
  CpSketch sketch = {.bpm = 110, .beats = 4};
  for (int lap = 0; lap < laps; ++lap) {
    sketch.channel = 0;
    cp_sketch_enter(&sketch, lap * LAP_QUARTERS, TUNE);
    sketch.channel = 1;
    cp_sketch_enter(&sketch, lap * LAP_QUARTERS, "C1:4 F1 G1 C1 A1 D1 G1 C1");
  }
  CpScore* const whole = cp_sketch_load(&sketch);
  assert_int_equal(cp_score_select(whole, (int[]){0}, 1, solo, NULL), CP_OK);
  cp_sketch_clear(&sketch);
  return whole;
}

/// A lap of silence, a first lap, one that follows another, and silence again.
static CpSound render(void) {
  CpScore* solo = NULL;
  CpScore* const whole = compose(2, &solo);
  CpPerformance take = {.score = solo, .random = cp_random(1)};
  cp_perform_rest(&take, (double)LAP_FRAMES / RATE);
  cp_perform(&take, 0, 2 * LAP_QUARTERS, (CpPace){.bpm = 60.0 * RATE / QUARTER_FRAMES});
  cp_perform_rest(&take, (double)LAP_FRAMES / RATE + 1);
  CpSound sound = cp_sound_render(&take, (CpTone){.sample_rate = RATE});
  cp_sound_add_noise(&sound, -70, 1);
  cp_performance_clear(&take);
  cp_score_free(solo);
  cp_score_free(whole);
  return sound;
}

/// The host lends its own thread to the worker, so a busy machine changes nothing.
static void run_block(const float* samples, uint32_t n_frames) {
  static uint64_t frame;
  CpMidiMessage messages[2][64];
  CpMidiBuffer buffers[] = {{messages[0], .capacity = 64}, {messages[1], .capacity = 64}};
  CpBlock block = {sizeof block, n_frames, .audio_in = samples, .midi_out = {buffers, buffers + 1}};
  if (cp_engine_process(engine, &block)) {
    assert_int_equal(cp_engine_work(engine, NULL), CP_OK);
  }
  for (size_t i = 0; i < 2; ++i) {
    for (size_t k = 0; k < buffers[i].count; ++k) {
      on_midi(frame + messages[i][k].frame, messages[i][k].midi);
    }
  }
  for (const CpEvent* hop = NULL; (hop = cp_subscription_next(hops));) {
    add_error(position_frames, hop->frame, hop->estimate.quarter);
  }
  frame += n_frames;
}

static void play_lap(const CpSound* sound, size_t which) {
  for (size_t frame = 0; frame < LAP_FRAMES; frame += PERIOD) {
    run_block(sound->samples + which * LAP_FRAMES + frame, PERIOD);
  }
}

static long resident_kib(void) {
  char text[128] = "";
  FILE* const file = fopen("/proc/self/statm", "re");
  assert_true(file && fgets(text, sizeof text, file) && fclose(file) == 0);
  char* resident = NULL;
  (void)strtol(text, &resident, 10);
  return strtol(resident, NULL, 10) * sysconf(_SC_PAGESIZE) / 1024;
}

static void check_stretches(const long* kib) {
  print_message("eighth  tick error in frames: RMS, worst  position error: RMS, worst  KiB\n");
  for (int i = 0; i < N_STRETCHES; ++i) {
    print_message("%6d  %25.2f %6.0f  %19.2f %6.0f  %ld\n", i + 1, rms(&tick_frames[i]),
                  tick_frames[i].worst, rms(&position_frames[i]), position_frames[i].worst, kib[i]);
  }
  for (int i = 0; i < N_STRETCHES; ++i) {
    assert_true(tick_frames[i].worst < TICK_FRAMES / 2.0); // So none was lost or doubled
    assert_true(rms(&tick_frames[i]) < rms(&tick_frames[0]) + DRIFT_FRAMES);
    assert_true(rms(&position_frames[i]) < rms(&position_frames[0]) + DRIFT_FRAMES);
    CP_ASSERT_NEAR(kib[i], kib[0], 256);
  }
}

static void a_long_piece_ends_as_exactly_as_it_began(void** state) {
  (void)state;
  const CpSound sound = render();
  CpScore* solo = NULL;
  CpScore* const whole = compose(n_laps() + 1, &solo);
  CpRepertoire repertoire = {&(const CpScore*){whole}, .count = 1};
  assert_int_equal(cp_repertoire_follow(&repertoire, &(const char*){"1"}, 1, NULL), CP_OK);
  engine = cp_test_engine(&repertoire, cp_test_options(CP_WORK_HOST, RATE));
  hops = cp_test_subscribe(engine, CP_EVENT_HOP, 16);
  play_lap(&sound, 0);
  play_lap(&sound, 1);
  long kib[N_STRETCHES] = {0};
  for (int lap = 1; lap <= n_laps(); ++lap) {
    play_lap(&sound, 2);
    if (lap >= LAPS_TO_SETTLE && lap < n_laps()) {
      kib[(lap - LAPS_TO_SETTLE) / laps_per_stretch] = resident_kib();
    }
  }
  play_lap(&sound, 3);
  cp_engine_free(engine);
  cp_repertoire_unfollow(&repertoire);

  print_message("%.2f hours, %ld ticks, %ld notes\n", (n_laps() + 1.0) * LAP_FRAMES / RATE / 3600,
                n_ticks, n_struck);
  check_stretches(kib);
  assert_int_equal(n_starts, 1);
  assert_int_equal(n_stops, 1);
  assert_int_equal(n_ticks, (n_laps() + 1) * LAP_QUARTERS * CP_TICKS_PER_QUARTER);
  assert_int_equal(n_struck, (n_laps() + 1) * LAP_QUARTERS / 4);
  assert_int_equal(n_released, n_struck);
  free(sound.samples);
  cp_score_free(solo);
  cp_score_free(whole);
}

int main(int argc, char** argv) {
  if (argc > 1) {
    const double laps = strtod(argv[1], NULL) * 3600 * RATE / LAP_FRAMES;
    laps_per_stretch = (int)fmax(round(laps / N_STRETCHES), 1);
  }
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_long_piece_ends_as_exactly_as_it_began)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
