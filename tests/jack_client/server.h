// A private JACK server with no sound card, which this program and its children then use.
#ifndef COLLAPARTE_TESTS_JACK_CLIENT_SERVER_H
#define COLLAPARTE_TESTS_JACK_CLIENT_SERVER_H

#include <stdbool.h>
#include <sys/types.h>

/// All zero is one that has never run.
typedef struct {
  pid_t pid; ///< 0 while it is stopped
  int claim; ///< On its name, which it keeps from one start to the next
  char name[32];
} CpServer;

/// Starts a program that cannot outlive this one, with no stdin or stdout. `prepare` may be NULL.
pid_t cp_spawn(const char* const* command, void (*prepare)(void));

/// Sets the status as a shell gives it.
bool cp_has_exited(pid_t child, int* exit_status);

/// Whether this program runs under pw-jack. The server is then a pipewire, in the present folder.
bool cp_server_is_pipewire(void);

/// Returns once it takes clients.
void cp_server_start(CpServer* server, int sample_rate, int period_frames);
void cp_server_stop(CpServer* server, int signal);

/// Stops it, and gives up its name.
void cp_server_close(CpServer* server);

#endif
