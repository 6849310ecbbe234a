// Every part keeps its instrument in the MIDI that is exported, and in the accompaniment.
#include "tests/cli/takes.h"
#include "tests/inputs/files.h"

enum {
  N_PLAYERS = 20, // Beside the soloist, on two ports
  LOWEST_KEY = 30,
  SNARE = 80,
};

/// A soloist, players whose key is LOWEST_KEY plus their program, and a kit on channel 3.
static int set_up(void** state) {
  const int result = cp_scratch_enter(state);
  static const char solo[] =
      "00 90 48 50 60 80 48 00 00 90 4C 50 60 80 4C 00 00 90 4F 50 60 80 4F 00 "
      "00 90 4A 50 60 80 4A 00 00 90 4D 50 60 80 4D 00 00 90 51 50 60 80 51 00";
  CpBytes bytes = {0};
  cp_bytes_add(&bytes, "'MThd' {00 01 00 %02X 00 60}" TRACK("%s"), N_PLAYERS + 2, solo);
  for (int program = 1; program <= N_PLAYERS; ++program) {
    const int channel = 3 + program % 12 + (program % 12 >= 6);
    const int key = LOWEST_KEY + program;
    cp_bytes_add(&bytes, TRACK("00 FF 21 01 %02X 00 C%X %02X 81 40 9%X %02X 40 60 8%X %02X 00"),
                 program / 12, channel, program, channel, key, channel, key);
  }
  cp_bytes_add(&bytes,
               TRACK("00 F0 0A 41 10 42 12 40 13 15 02 16 F7 81 40 92 %02X 40 60 82 %02X 00"),
               SNARE, SNARE);
  cp_scratch_write("band.mid", bytes.data, bytes.size);
  free(bytes.data);

  cp_bytes_add(memset(&bytes, 0, sizeof bytes), ONE_TRACK("%s"), solo);
  cp_scratch_write("solo.mid", bytes.data, bytes.size);
  free(bytes.data);
  cp_write_take("solo.wav", (const char*[]){"solo.mid", NULL}, 6);
  return result;
}

static CpScore* load(const char* path) {
  CpScore* score = NULL;
  assert_int_equal(cp_score_load(path, &score, NULL), CP_OK);
  return score;
}

static void an_export_keeps_ports_and_drums(void** state) {
  (void)state;
  assert_int_equal(cp_run("align band.mid solo.wav --follow 1 --midi played.mid").status, 0);
  CpScore* const written = load("band.mid");
  CpScore* const played = load("played.mid");
  assert_int_equal(played->n_parts, N_PLAYERS + 2);
  for (size_t i = 0; i < played->n_parts; ++i) {
    assert_int_equal(played->parts[i].port, written->parts[i].port);
    assert_int_equal(played->parts[i].channel, written->parts[i].channel);
    assert_int_equal(played->parts[i].program, written->parts[i].program);
  }
  assert_int_equal(played->parts[N_PLAYERS].port, 1);
  assert_int_equal(played->n_drum_notes, 1);
  cp_score_free(written);
  cp_score_free(played);
}

static void the_accompaniment_fits_them_on_one_port(void** state) {
  (void)state;
  assert_int_equal(cp_run("replay band.mid solo.wav --follow 1 --accompaniment sent.mid").status,
                   0);
  uint8_t bytes[4096];
  FILE* const file = fopen("sent.mid", "re");
  const size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  int programs[16] = {0};
  int n_notes = 0;
  static const char name[] = "Accompaniment";
  for (const uint8_t* at = bytes + 22;
       at < bytes + size - 4;) { // One track, with no running status
    while (*at++ & 0x80) {
    }
    const int kind = at[0] & 0xF0;
    const int channel = at[0] & 0x0F;
    if (kind == 0xC0) {
      programs[channel] = at[1];
    } else if (kind == 0x90) {
      assert_int_equal(at[1], channel == 9 ? SNARE : LOWEST_KEY + programs[channel]);
      ++n_notes;
    }
    at += kind == 0xF0 ? 3 + strlen(name) : kind == 0xC0 || kind == 0xD0 ? 2 : 3;
  }
  assert_int_equal(n_notes, N_PLAYERS + 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_export_keeps_ports_and_drums),
      cmocka_unit_test(the_accompaniment_fits_them_on_one_port),
  };
  return cmocka_run_group_tests(tests, set_up, cp_scratch_leave);
}
