#include "jack_client/hardware.h"

#include "jack_client/graph.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/// JACK lists a card's ports in order, and PipeWire lists the default device's first.
static void find(jack_client_t* client, const char* pattern, const char* type, unsigned long flags,
                 size_t limit, CpPortNames* ports) {
  const char** const names = jack_get_ports(client, pattern, type, flags);
  ports->count = 0;
  for (size_t i = 0; names && names[i] && ports->count < limit; ++i) {
    if (!strcasestr(names[i], "through")) { // ALSA's loopback, which may carry our own notes
      snprintf(ports->names[ports->count++], CP_PORT_NAME_BYTES, "%s", names[i]);
    }
  }
  jack_free((void*)names);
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
  const unsigned long source = JackPortIsOutput | JackPortIsPhysical;
  // A desktop's microphone may be virtual, as when it cancels echo, and is then known by its name.
  find(client, ":capture_", JACK_DEFAULT_AUDIO_TYPE, JackPortIsOutput, 1, &hardware->microphone);
  if (hardware->microphone.count == 0) {
    find(client, NULL, JACK_DEFAULT_AUDIO_TYPE, source, 1, &hardware->microphone);
  }
  find(client, NULL, JACK_DEFAULT_MIDI_TYPE, source, CP_MAX_HARDWARE_PORTS, &hardware->keyboards);
  find(client, NULL, JACK_DEFAULT_AUDIO_TYPE, JackPortIsInput | JackPortIsPhysical, 2, speakers);
  speakers->count -=
      speakers->count == 2 && !is_same_device(speakers->names[0], speakers->names[1]);
  jack_client_close(client);
  return true;
}
