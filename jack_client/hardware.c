#include "jack_client/hardware.h"

#include "jack_client/graph.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/// Takes the first ports that match a pattern and have a word in their own names.
static void find(jack_client_t* client, const char* pattern, const char* word, const char* type,
                 unsigned long flags, size_t limit, CpPortNames* ports) {
  const char** const names = jack_get_ports(client, pattern, type, flags);
  ports->count = 0;
  for (size_t i = 0; names && names[i] && ports->count < limit; ++i) {
    // "Through" is ALSA's loopback, which may carry our own notes.
    if (strstr(names[i], word) && !strcasestr(names[i], "through")) {
      snprintf(ports->names[ports->count++], CP_PORT_NAME_BYTES, "%s", names[i]);
    }
  }
  jack_free((void*)names);
}

/// JACK calls its card "system", and PipeWire's default source and sink also answer to that. A
/// virtual one may answer as either, and need not be physical, so its own port names tell which.
static void find_default(jack_client_t* client, const char* word, unsigned long direction,
                         size_t limit, CpPortNames* ports) {
  find(client, "^system:", word, JACK_DEFAULT_AUDIO_TYPE, direction, limit, ports);
  if (ports->count == 0) {
    find(client, NULL, "", JACK_DEFAULT_AUDIO_TYPE, direction | JackPortIsPhysical, limit, ports);
  }
}

static bool is_same_device(const char* port, const char* other) {
  return strncmp(port, other, strcspn(port, ":") + 1) == 0;
}

bool cp_hardware_find(CpHardware* hardware) {
  char name[32];
  snprintf(name, sizeof name, "collaparte-%d", getpid());
  jack_client_t* client = NULL;
  if (cp_graph_join(name, &client, NULL) != CP_OK) {
    return false;
  }
  CpPortNames* const speakers = &hardware->speakers;
  find_default(client, ":capture_", JackPortIsOutput, 1, &hardware->microphone);
  find_default(client, ":playback_", JackPortIsInput, 2, speakers);
  find(client, NULL, "", JACK_DEFAULT_MIDI_TYPE, JackPortIsOutput | JackPortIsPhysical,
       CP_MAX_HARDWARE_PORTS, &hardware->keyboards);
  speakers->count -=
      speakers->count == 2 && !is_same_device(speakers->names[0], speakers->names[1]);
  jack_client_close(client);
  return true;
}
