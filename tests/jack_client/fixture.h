// What the tests of `collaparte live` share: a rig that is closed after each test, the program's
// messages, synthetic takes, and commands by OSC.
#ifndef COLLAPARTE_TESTS_JACK_CLIENT_FIXTURE_H
#define COLLAPARTE_TESTS_JACK_CLIENT_FIXTURE_H

#include "tests/jack_client/rig.h"
#include "tests/scratch.h"
#include "tests/support/sketch.h"
#include "tests/support/sound.h"

#include <signal.h>

/// The program, with the stand-in for the CUDA module beside it.
#define CP_COPY (CP_TOOLS "/collaparte")

/// `collaparte live` with these arguments.
#define CP_LIVE(...) ((const char*[]){CP_COPY, "live", "--device", "cpu", __VA_ARGS__, NULL})

/// The same for the duet, with the first part followed and the second sent to the listener.
#define CP_DUET(...)                                                                               \
  CP_LIVE("duet.mid", "--follow", "1", "--accompany-to", jack_port_name(cp_rig.listener.notes),    \
          ##__VA_ARGS__)

/// Four bars of 3/4.
#define CP_WALTZ "C3+E4:1 G4 C5  F3+A4 F4:0.5 A4 D5:1  G3+B4 D4 F4  C3+E4 G4 C4"

#define CP_FIXTURE_TEST(test) cmocka_unit_test_teardown(test, cp_fixture_close)

enum {
  CP_WALTZ_TICKS = 12 * 24,
};

extern CpRig cp_rig;
extern const CpLog* const cp_log;

/// Opens the rig. What the command says goes to a file.
void cp_fixture_open(int sample_rate, int period_frames);
int cp_fixture_close(void** state);

/// The rig's `prepare`. A test that sets its own calls this from there.
void cp_fixture_prepare(void);

/// Preloads a library of preload/ into the commands of this test.
void cp_fixture_preload(const char* name);

/// Starts or ends one of the troubles of preload/fault_injector.c.
void cp_fixture_trouble(const char* name, bool is_on);

/// All that the command has said. It lasts until the next call.
const char* cp_fixture_said(void);
/// The same, from its closing line on.
const char* cp_fixture_summary(void);
void cp_fixture_await_saying(const char* text);

/// Writes a score of one voice at 120 quarters a minute.
void cp_fixture_write_score(const char* path, int beats, const char* voice);

/// Writes a short rest, a passage of a score file, and `after_s` more. Returns the passage.
CpPassage cp_fixture_write_take(const char* path, const char* score_path, double from_quarter,
                                double to_quarter, CpPace pace, double after_s);

/// Writes waltz.mid; duet.mid, which adds a bass that never rests, on the second channel; and
/// waltz.wav, at 120 quarters a minute. It is a group's set-up.
int cp_fixture_write_waltz(void** state);

/// The next channel message after `previous`, or after NULL, with these first two bytes; or NULL.
const CpMessage* cp_fixture_find_midi(const CpMessage* previous, int status, int first);

/// Returns how many notes there were.
int cp_fixture_check_that_no_note_hangs(void);

/// Checks for one Start, every tick of the waltz, and one Stop.
void cp_fixture_check_unbroken_clock(void);

/// Checks that the clock, by its last Song Position and the ticks since, stopped at the waltz's
/// end.
void cp_fixture_check_clock_reached_the_end(void);

/// A port for --control that was free a moment ago.
const char* cp_fixture_control_port(void);

/// Sends there from the listener's socket, so that answers are logged.
void cp_fixture_send_bytes(const void* bytes, size_t size);
/// The arguments end with LO_ARGS_END.
void cp_fixture_send(const char* path, const char* types, ...);

#endif
