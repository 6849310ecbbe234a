// A JACK client that plays a recording, in place of a microphone.
#ifndef COLLAPARTE_JACK_CLIENT_PLAYER_H
#define COLLAPARTE_JACK_CLIENT_PLAYER_H

#include "io/audio_file.h"

#include <jack/types.h>
#include <stdbool.h>

typedef struct CpPlayer CpPlayer;

/// The file must outlive the player.
CpStatus cp_player_new(CpAudioFile* file, CpPlayer** player, CpError* error);
void cp_player_free(CpPlayer* player);

/// Joins the graph with the port NAME:out. The first time it is silent until it is fed; after
/// cp_player_leave() it goes on where it was. It also pauses while the server freewheels.
CpStatus cp_player_join(CpPlayer* player, const char* name, CpError* error);
void cp_player_leave(CpPlayer* player);
bool cp_player_has_joined(const CpPlayer* player);

/// The full name of its port.
const char* cp_player_port(const CpPlayer* player);

/// Plays on the first two speakers too, if there are any. Returns their latency, in seconds.
double cp_player_use_speakers(CpPlayer* player);

/// Reads ahead. The first call starts the sound; then call it at least once a second.
CpStatus cp_player_feed(CpPlayer* player, CpError* error);

/// Whether the last sample has been played.
bool cp_player_is_done(const CpPlayer* player);

/// JACK's time of the first sample, once that has been played.
jack_nframes_t cp_player_start_time(const CpPlayer* player);

#endif
