// A real Hydrogen that follows the timebase master, with one hit a quarter and a louder downbeat.
#ifndef COLLAPARTE_TESTS_JACK_CLIENT_HYDROGEN_H
#define COLLAPARTE_TESTS_JACK_CLIENT_HYDROGEN_H

#include "tests/jack_client/rig.h"

/// Writes its settings, drum kit and song of 4/4 in the present folder, starts it, and connects it
/// to the rig's listener, whose log is then empty.
pid_t cp_hydrogen_start(CpRig* rig);

#endif
