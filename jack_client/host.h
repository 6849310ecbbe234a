// The JACK host of an engine: its ports, their connections and latencies, and the transport.
#ifndef COLLAPARTE_JACK_CLIENT_HOST_H
#define COLLAPARTE_JACK_CLIENT_HOST_H

#include "jack_client/connection.h"

typedef struct {
  const CpRepertoire* repertoire;
  bool has_cue_port, has_sound_ports;
  bool is_timebase_master;
  CpBpmUnit bpm_unit;
  double from_quarter; ///< Where the transport waits
} CpHostOptions;

typedef struct {
  CpServerState server;
  int server_rate;
  unsigned n_xruns;
  bool has_input; ///< Whether anything is connected to the audio input
  bool has_midi_input;
  bool is_deposed;       ///< Another client has made itself the timebase master
  const char* lost_port; ///< One that was connected and has gone, until the next poll; or NULL
} CpHostStatus;

typedef struct CpHost CpHost;

/// Joins the JACK server, with no ports yet. The name must outlive the host.
CpStatus cp_host_new(const char* name, CpHost** host, CpError* error);

/// Stops the receivers, waits until they have been told, and leaves the graph. With a server that
/// hangs, this hangs too. It accepts NULL.
void cp_host_free(CpHost* host);

/// Fills in the rate, block size and priority that an engine needs here. The rate is that of the
/// first server; the input of a later one is converted to it.
void cp_host_fit(const CpHost* host, CpEngineOptions* options);

/// Opens the ports and starts to run the engine, which must outlive the host.
CpStatus cp_host_open(CpHost* host, CpEngine* engine, const CpHostOptions* options, CpError* error);

/// Stops the receivers and leaves the graph, so that the engine can be freed. It accepts NULL.
void cp_host_leave(CpHost* host);

/// Comes back with another engine, made with the same options, and restores the connections. If the
/// server does not let it in, that counts as gone.
CpStatus cp_host_return(CpHost* host, CpEngine* engine, const CpHostOptions* options,
                        CpError* error);

// A port is named by any piece of its name that fits it alone.

/// Takes a port of audio or of MIDI.
CpStatus cp_host_listen_to(CpHost* host, const char* port, CpError* error);
CpStatus cp_host_send_to(CpHost* host, CpOutput output, const char* port, CpError* error);

/// Connects the sound's left and right in turn, or to a single port, both.
CpStatus cp_host_play_on(CpHost* host, const char* const* ports, size_t n_ports, CpError* error);

/// Call it about ten times a second. It keeps up the connections, notices that the server has gone,
/// and leads the outputs by the graph's present latencies and `offset_s`.
void cp_host_poll(CpHost* host, double offset_s);

/// Call it as often while the server is gone, until it returns true. Close the program's other
/// clients first: libjack would free them.
bool cp_host_rejoin(CpHost* host);

/// Gives the engine a command, and waits until the receivers have what it causes.
void cp_host_command_and_wait(CpHost* host, CpCommandKind kind);

CpHostStatus cp_host_status(const CpHost* host);

#endif
