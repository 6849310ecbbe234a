#include "jack_client/graph.h"

#include "base/error.h"
#include "collaparte/score.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>

static void ignore_message(const char* message) {
  (void)message;
}

static bool has_ports(jack_client_t* client, const char* name) {
  const char** const ports = jack_get_ports(client, NULL, NULL, 0);
  const size_t length = strlen(name);
  bool has_any = false;
  for (size_t i = 0; ports && ports[i]; ++i) {
    has_any |= strncmp(ports[i], name, length) == 0 && ports[i][length] == ':';
  }
  jack_free((void*)ports);
  return has_any;
}

CpStatus cp_graph_join(const char* name, jack_client_t** client, CpError* error) {
  // jack2 takes one byte less than it says, counting the terminator.
  const int max_bytes = jack_client_name_size() - 2;
  if (!*name || strchr(name, ':') || strlen(name) > (size_t)max_bytes) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "JACK client name '%s' must have 1 to %d bytes and no colon", name, max_bytes);
  }
  // libjack would print its internals, from the audio thread too.
  jack_set_error_function(ignore_message);
  jack_set_info_function(ignore_message);

  jack_status_t status = 0;
  *client = jack_client_open(name, JackNoStartServer, &status);
  if (!*client && (status & JackServerFailed)) {
    return CP_FAIL(error, CP_ERR_IO,
                   "no JACK server is running. Start one with 'jackd -d alsa' (or "
                   "'jackd -d dummy' with no sound card); under PipeWire, put 'pw-jack' before "
                   "this command");
  }
  if (!*client) {
    return CP_FAIL(error, CP_ERR_IO, "the JACK server refused the client '%s' (status 0x%x)", name,
                   (unsigned)status);
  }
  // With JackUseExactName, jack2 would not tell this failure from others. PipeWire would share the
  // name.
  if (strcmp(jack_get_client_name(*client), name) != 0 || has_ports(*client, name)) {
    jack_client_close(*client);
    *client = NULL;
    return CP_FAIL(error, CP_ERR_IO,
                   "a JACK client named '%s' is already running; choose another with --name", name);
  }
  return CP_OK;
}

CpStatus cp_graph_add_port(jack_client_t* client, const char* name, const char* type,
                           unsigned long flags, jack_port_t** port, CpError* error) {
  *port = jack_port_register(client, name, type, flags, 0);
  return *port ? CP_OK : CP_FAIL(error, CP_ERR_IO, "the JACK server refused the port '%s'", name);
}

CpStatus cp_graph_activate(jack_client_t* client, JackProcessCallback process, void* data,
                           CpError* error) {
  if (jack_set_process_callback(client, process, data) || jack_activate(client)) {
    return CP_FAIL(error, CP_ERR_IO, "the JACK server would not activate the client '%s'",
                   jack_get_client_name(client));
  }
  return CP_OK;
}

static bool is_input(const jack_port_t* port) {
  return jack_port_flags(port) & JackPortIsInput;
}

CpStatus cp_graph_connect(jack_client_t* client, const jack_port_t* port, const char* other,
                          CpError* error) {
  const char* const own = jack_port_name(port);
  const int failure =
      is_input(port) ? jack_connect(client, other, own) : jack_connect(client, own, other);
  return failure == 0 || failure == EEXIST
             ? CP_OK
             : CP_FAIL(error, CP_ERR_IO, "cannot connect %s to '%s'", own, other);
}

/// The one of `ports` that another could be connected to, or NULL.
static const jack_port_t* counterpart(jack_port_t* const* ports, size_t n_ports,
                                      const jack_port_t* other) {
  for (size_t i = 0; other && i < n_ports; ++i) {
    if (is_input(ports[i]) != is_input(other) &&
        strcmp(jack_port_type(ports[i]), jack_port_type(other)) == 0) {
      return ports[i];
    }
  }
  return NULL;
}

CpStatus cp_graph_connect_named(jack_client_t* client, jack_port_t* const* ports, size_t n_ports,
                                const char* name, CpError* error) {
  const jack_port_t* port = counterpart(ports, n_ports, jack_port_by_name(client, name));
  if (port) { // The whole name, or an alias
    return cp_graph_connect(client, port, name, error);
  }
  const char** const names = jack_get_ports(client, NULL, NULL, 0);
  size_t count = 0;
  for (size_t i = 0; names && names[i]; ++i) {
    const jack_port_t* const other = jack_port_by_name(client, names[i]);
    if (counterpart(ports, n_ports, other) && !jack_port_is_mine(client, other)) {
      names[count++] = names[i];
    }
  }
  size_t found = 0;
  CpStatus status = cp_name_find("port", name, names, count, &found, error);
  if (status == CP_OK && names) {
    port = counterpart(ports, n_ports, jack_port_by_name(client, names[found]));
    status = cp_graph_connect(client, port ? port : *ports, names[found], error);
  } else if (error) {
    const CpError cause = *error;
    cp_explain(error, "cannot connect %s: %s", jack_port_name(*ports), cause.message);
  }
  jack_free((void*)names);
  return status ? CP_ERR_IO : CP_OK;
}

jack_nframes_t cp_graph_latency_frames(jack_port_t* port, jack_latency_callback_mode_t side) {
  jack_latency_range_t range = {0};
  jack_port_get_latency_range(port, side, &range);
  return range.max;
}

const char** cp_graph_speakers(jack_client_t* client) {
  return jack_get_ports(client, NULL, JACK_DEFAULT_AUDIO_TYPE,
                        JackPortIsPhysical | JackPortIsInput);
}

jack_nframes_t cp_graph_speaker_latency_frames(jack_client_t* client) {
  const char** const names = cp_graph_speakers(client);
  jack_port_t* const port = names && *names ? jack_port_by_name(client, *names) : NULL;
  jack_free((void*)names);
  return port ? cp_graph_latency_frames(port, JackPlaybackLatency) : 0;
}
