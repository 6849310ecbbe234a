// A JACK client that plays a recording, in place of a microphone.
#ifndef COLLAPARTE_JACK_CLIENT_FILE_PLAYER_H
#define COLLAPARTE_JACK_CLIENT_FILE_PLAYER_H

#include "io/audio/audio_file.h"

#include <jack/types.h>
#include <stdbool.h>

typedef struct CpFilePlayer CpFilePlayer;

/// The file must outlive the player.
CpStatus cp_file_player_new(CpAudioFile* file, CpFilePlayer** player, CpError* error);
void cp_file_player_free(CpFilePlayer* player);

/// Joins the graph with the port NAME:out. The first time it is silent until it is fed; after
/// cp_file_player_leave() it goes on where it was. It also pauses while the server freewheels.
CpStatus cp_file_player_join(CpFilePlayer* player, const char* name, CpError* error);
void cp_file_player_leave(CpFilePlayer* player);
bool cp_file_player_has_joined(const CpFilePlayer* player);

/// The full name of its port.
const char* cp_file_player_port(const CpFilePlayer* player);

/// Plays on the first two speakers too, if there are any. Returns their latency, in seconds.
double cp_file_player_use_speakers(CpFilePlayer* player);

/// Reads ahead. The first call starts the sound; then call it at least once a second.
CpStatus cp_file_player_feed(CpFilePlayer* player, CpError* error);

/// Whether the last sample has been played.
bool cp_file_player_is_done(const CpFilePlayer* player);

/// JACK's time of the first sample, once that has been played.
jack_nframes_t cp_file_player_start_time(const CpFilePlayer* player);

#endif
