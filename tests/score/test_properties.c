// What holds for any file: seeded random scores, whole, cut and damaged.
#include "tests/harness.h"
#include "tests/score/midi_bytes.h"
#include "tests/support/random.h"

enum {
  N_TRACKS = 3,
  N_TRACK_NOTES = 20,
  N_NOTES = N_TRACKS * N_TRACK_NOTES,
  TICKS = 96
};

typedef struct {
  CpBytes bytes;
  CpNote notes[N_NOTES];
} Piece;

/// Sometimes adds an event that is not a note, and tells whether it did.
static bool add_aside(CpBytes* bytes, CpRandom* random) {
  const int value = 1 + cp_random_below(random, 12);
  switch (cp_random_below(random, 12)) {
  case 0:
    cp_bytes_add(bytes, "00 FF 51 03 %02X 12 34", value);
    return true;
  case 1:
    cp_bytes_add(bytes, "00 FF 58 04 %02X %02X 18 08", value, 1 + cp_random_below(random, 4));
    return true;
  case 2:
    cp_bytes_add(bytes, "00 FF 06 03 'A' %02X 'z'", cp_random_below(random, 256));
    return true;
  case 3:
    cp_bytes_add(bytes, "00 F0 03 7D %02X F7 00 CF %02X", value, value);
    return true;
  default:
    return false;
  }
}

/// Adds a melody on channel `part`, spelling each event in any of the ways that MIDI allows.
static void add_track(CpBytes* bytes, int part, CpNote* notes, CpRandom* random) {
  cp_bytes_add(bytes, "'MTrk' {");
  int tick = 0;
  bool running = false;
  for (int i = 0; i < N_TRACK_NOTES; ++i) {
    const int rest = cp_random_below(random, 2) * cp_random_below(random, 300);
    const int length = 1 + cp_random_below(random, 300);
    const int pitch = cp_random_below(random, 128);
    const int velocity = 1 + cp_random_below(random, 127);
    notes[i] = (CpNote){(double)(tick + rest) / TICKS, (double)length / TICKS, pitch, velocity,
                        .part = part};
    tick += rest + length;

    running = !add_aside(bytes, random) && running;
    cp_bytes_add_number(bytes, (uint32_t)rest);
    if (!running) {
      cp_bytes_add(bytes, "9%X", part);
    }
    cp_bytes_add(bytes, "%02X %02X", pitch, velocity);
    cp_bytes_add_number(bytes, (uint32_t)length);
    running = cp_random_below(random, 2);
    if (!running) {
      cp_bytes_add(bytes, "8%X", part);
    }
    cp_bytes_add(bytes, "%02X 00", pitch);
  }
  cp_bytes_add(bytes, "00 FF 2F 00}");
}

static Piece invent(CpRandom* random) {
  Piece piece = {0};
  cp_bytes_add(&piece.bytes, HEADER(1, 3));
  for (int part = 0; part < N_TRACKS; ++part) {
    add_track(&piece.bytes, part, &piece.notes[part * N_TRACK_NOTES], random);
  }
  return piece;
}

/// Checks what score.h promises.
static void assert_sound(const CpScore* score) {
  assert_true(score->n_notes && score->n_parts && score->n_bars && score->n_tempos);
  for (size_t i = 0; i < score->n_notes; ++i) {
    const CpNote* note = &score->notes[i];
    assert_true(note->quarter >= (i ? note[-1].quarter : 0) && note->duration_quarters >= 0);
    assert_true(note->quarter + note->duration_quarters <= score->end_quarter);
    assert_in_range(note->pitch, 0, 127);
    assert_in_range(note->velocity, 1, 127);
    assert_in_range(note->part, 0, score->n_parts - 1);
    CP_ASSERT_NEAR(cp_score_quarter(score, cp_score_seconds(score, note->quarter)), note->quarter,
                   1e-4);

    const CpPlace place = cp_score_place(score, note->quarter);
    const int index = place.bar - score->bars[0].number;
    assert_in_range(index, 0, score->n_bars - 1);
    const CpBar* bar = &score->bars[index];
    assert_true(place.beat >= 1 && place.beat < bar->beats + 1);
    CP_ASSERT_NEAR(bar->quarter - bar->missing_quarters + (place.beat - 1) * 4 / bar->beat_type,
                   note->quarter, 1e-6);
  }
  for (size_t i = 0; i < score->n_markers; ++i) {
    for (const char* at = score->markers[i].text; *at; ++at) {
      assert_true((uint8_t)*at >= ' ');
    }
  }
}

static void written_notes_are_read_back(void** state) {
  (void)state;
  for (unsigned seed = 0; seed < 200; ++seed) {
    CpRandom random = cp_random(seed);
    Piece piece = invent(&random);
    CpScore* score = cp_bytes_to_score(&piece.bytes);
    assert_sound(score);
    assert_int_equal(score->n_notes, N_NOTES);
    assert_int_equal(score->n_parts, N_TRACKS);
    int n_seen[N_TRACKS] = {0};
    for (size_t i = 0; i < N_NOTES; ++i) {
      const CpNote* note = &score->notes[i];
      const CpNote* written = &piece.notes[note->part * N_TRACK_NOTES + n_seen[note->part]++];
      CP_ASSERT_NEAR(note->quarter, written->quarter, 0);
      CP_ASSERT_NEAR(note->duration_quarters, written->duration_quarters, 1e-12);
      assert_int_equal(note->pitch, written->pitch);
      assert_int_equal(note->velocity, written->velocity);
    }
    cp_score_free(score);
  }
}

static void every_cut_is_noticed(void** state) {
  (void)state;
  CpRandom random = cp_random(1);
  const CpBytes bytes = invent(&random).bytes;
  for (size_t size = strlen("MThd"); size < bytes.size; ++size) {
    CpScore* score = NULL;
    CpError error;
    assert_int_equal(cp_score_load_bytes(bytes.data, size, &score, &error), CP_ERR_FORMAT);
    CP_ASSERT_CONTAINS(error.message, "cut short");
  }
  free(bytes.data);
}

static void damage_gives_a_sound_score_or_a_message(void** state) {
  (void)state;
  enum {
    N_TRIALS = 3000
  };
  int n_read = 0;
  for (unsigned seed = 0; seed < N_TRIALS; ++seed) {
    CpRandom random = cp_random(seed);
    const CpBytes bytes = invent(&random).bytes;
    for (int i = cp_random_below(&random, 4); i >= 0; --i) {
      const int at = cp_random_below(&random, (int)bytes.size);
      bytes.data[at] = (uint8_t)cp_random_below(&random, 256);
    }
    CpScore* score = NULL;
    CpError error = {""};
    if (cp_score_load_bytes(bytes.data, bytes.size, &score, &error) == CP_OK) {
      assert_sound(score);
      ++n_read;
    } else {
      assert_true(error.message[0] && !score);
    }
    cp_score_free(score);
    free(bytes.data);
  }
  assert_in_range(n_read, N_TRIALS / 10, N_TRIALS * 9 / 10); // Both outcomes were tried
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(written_notes_are_read_back),
      cmocka_unit_test(every_cut_is_noticed),
      cmocka_unit_test(damage_gives_a_sound_score_or_a_message),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
