// What the tests of `collaparte live` share: a rig that is closed after each test, the program's
// messages, synthetic takes, and commands by OSC.
#ifndef COLLAPARTE_TESTS_JACK_CLIENT_SHOW_H
#define COLLAPARTE_TESTS_JACK_CLIENT_SHOW_H

#include "tests/jack_client/rig.h"
#include "tests/scratch.h"
#include "tests/support/sketch.h"
#include "tests/support/sound.h"

#include <signal.h>

/// `collaparte live` with these arguments.
#define CP_LIVE(...) ((const char*[]){CP_PROGRAM, "live", "--device", "cpu", __VA_ARGS__, NULL})

#define CP_SHOW_TEST(test) cmocka_unit_test_teardown(test, cp_show_close)

/// Four bars of 3/4.
#define CP_WALTZ "C3+E4:1 G4 C5  F3+A4 F4:0.5 A4 D5:1  G3+B4 D4 F4  C3+E4 G4 C4"

extern CpRig cp_rig;
extern const CpLog* const cp_log;

/// Opens the rig. What the command says goes to a file.
void cp_show_open(int sample_rate, int period_frames);
int cp_show_close(void** state);

/// All that the command has said. It lasts until the next call.
const char* cp_show_said(void);
void cp_show_await_saying(const char* text);

/// Writes a score of one voice at 120 quarters a minute.
void cp_show_write_score(const char* path, int beats, const char* voice);

/// Writes a short rest, a passage of a score file, and `after_s` more. Returns the passage.
CpPassage cp_show_write_take(const char* path, const char* score_path, double from_quarter,
                             double to_quarter, CpPace pace, double after_s);

/// A port for --control that was free a moment ago.
const char* cp_show_control_port(void);

/// Sends there from the listener's socket, so that answers are logged.
void cp_show_send_bytes(const void* bytes, size_t size);
/// The arguments end with LO_ARGS_END.
void cp_show_send(const char* path, const char* types, ...);

#endif
