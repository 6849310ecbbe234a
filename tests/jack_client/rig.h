// Runs `collaparte live` under a private JACK server, between a player and a listener.
#ifndef COLLAPARTE_TESTS_JACK_CLIENT_RIG_H
#define COLLAPARTE_TESTS_JACK_CLIENT_RIG_H

#include "tests/jack_client/listener.h"

typedef struct {
  int sample_rate, period_frames;
  const char* const* command; ///< Ends with NULL. The rig adds --connect, --clock-to and --osc
  const char* audio_path;     ///< NULL plays nothing, and waits for the command to exit by itself
  double seconds;             ///< How much of the audio to play; 0 for all
  int signal;                 ///< Sent to the command after that
} CpRig;

/// Frames count from the audio's first sample, or with no audio from when the clock was connected.
typedef struct {
  CpMessage* messages; ///< Free them when done
  size_t n_messages;
  int64_t signal_frame;
  int exit_status; ///< As a shell gives it
} CpRigLog;

CpRigLog cp_rig_run(const CpRig* rig);

#endif
