#include "jack_client/graph.h"

#include "base/error.h"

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

static void list_ports(jack_client_t* client, const char* type, unsigned long flags,
                       CpError* error) {
  const char** const names = jack_get_ports(client, NULL, type, flags);
  cp_explain_more(error, "%s", names && *names ? *names : "none");
  for (size_t i = 0; names && names[i] && names[i + 1]; ++i) {
    cp_explain_more(error, ", %s", names[i + 1]);
  }
  jack_free((void*)names);
}

CpStatus cp_graph_connect(jack_client_t* client, const jack_port_t* port, const char* other,
                          CpError* error) {
  const char* const own = jack_port_name(port);
  const bool is_input = jack_port_flags(port) & JackPortIsInput;
  const int failure = jack_connect(client, is_input ? other : own, is_input ? own : other);
  if (failure == 0 || failure == EEXIST) {
    return CP_OK;
  }
  cp_explain(error, "cannot connect %s to '%s'; the JACK ports that fit are: ", own, other);
  list_ports(client, jack_port_type(port), is_input ? JackPortIsOutput : JackPortIsInput, error);
  return CP_ERR_IO;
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
