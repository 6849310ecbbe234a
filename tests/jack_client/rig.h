// Runs `collaparte live` under a private JACK server, between a player and a listener.
//
//     cp_rig_open(&rig, 48000, 512);
//     cp_rig_launch(&rig, (const char*[]){CP_PROGRAM, "live", "score.mid", NULL});
//     cp_rig_play(&rig, "take.wav", 0);
//     cp_rig_end(&rig, SIGTERM);
//     ... rig.listener.log ...
//     cp_rig_close(&rig);
//
// A step waits for what it needs however busy the machine is, and ends the program if that never
// comes.
#ifndef COLLAPARTE_TESTS_JACK_CLIENT_RIG_H
#define COLLAPARTE_TESTS_JACK_CLIENT_RIG_H

#include "jack_client/file_player.h"
#include "tests/jack_client/listener.h"
#include "tests/jack_client/server.h"

typedef struct {
  int sample_rate;
  CpServer server;
  CpListener listener;

  void (*prepare)(void); ///< May be set: runs in the command's process, just before it starts
  pid_t command;         ///< 0 once it has exited
  int exit_status;       ///< As a shell gives it
  char name[32];         ///< Of its JACK client

  CpAudioFile* audio;
  CpFilePlayer* player;
  int64_t origin; ///< JACK's time of the audio's first sample
  int64_t signal_frame;
} CpRig;

void cp_rig_open(CpRig* rig, int sample_rate, int period_frames);
/// Ends whatever still runs, and frees the log. It accepts a rig that is all zero.
void cp_rig_close(CpRig* rig);

/// The listener and the player leave with the server, and join the next with no connections. The
/// log goes on, in the new server's frames. Let the command notice the loss before starting
/// another.
void cp_rig_stop_server(CpRig* rig, int signal);
void cp_rig_start_server(CpRig* rig, int sample_rate, int period_frames);

/// Adds --name, --clock-to and --osc to a command, and waits until it is connected or has exited.
void cp_rig_launch(CpRig* rig, const char* const* command);

/// Plays audio into the command up to `seconds`, or with 0 to its end. A `path` of NULL goes on
/// with the last. The sound does not stop when this returns.
void cp_rig_play(CpRig* rig, const char* path, double seconds);

/// Lets a moment pass, and logs what came. Call it in a loop, with a time that starts as 0.
void cp_rig_idle(CpRig* rig, time_t* since, const char* awaited);

/// Waits until the log holds `count` messages of a name.
void cp_rig_await(CpRig* rig, const char* name, int count);

/// Lets so much of the server's time pass.
void cp_rig_rest(CpRig* rig, double seconds);

/// Waits for another client's port, and connects it to one of ours.
void cp_rig_connect(CpRig* rig, const jack_port_t* port, const char* other);

/// Sends the command a signal, unless that is 0, and returns its exit status. The log is then
/// complete, and its frames, like `signal_frame`, count from `origin`.
int cp_rig_end(CpRig* rig, int signal);

#endif
