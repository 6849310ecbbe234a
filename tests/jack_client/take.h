// Reads what `live --record` has kept in a folder.
#ifndef COLLAPARTE_TESTS_JACK_CLIENT_TAKE_H
#define COLLAPARTE_TESTS_JACK_CLIENT_TAKE_H

/// The text of the folder's one file with an extension. It lasts until the next call.
const char* cp_take_read(const char* folder, const char* extension);

/// Checks that a replay on the CPU gives every recorded row, but for the clock, which live has
/// latency to lead by. Returns how many there are.
int cp_take_check_replay(const char* folder);

#endif
