#include "tests/jack_client/listener.h"

#include "tests/support/require.h"

#include <arpa/inet.h>
#include <jack/midiport.h>
#include <lo/lo.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
  QUEUE_LENGTH = 4096,
  MOMENT_MS = 10,
};

typedef struct {
  jack_nframes_t time;
  size_t size;
  uint8_t bytes[3];
} Midi;

static int queue_midi(jack_nframes_t n_frames, void* data) {
  CpListener* const listener = data;
  const jack_nframes_t now = jack_last_frame_time(listener->client);
  void* const buffer = jack_port_get_buffer(listener->port, n_frames);
  jack_midi_event_t event;
  for (uint32_t i = 0; jack_midi_event_get(&event, buffer, i) == 0; ++i) {
    Midi midi = {.time = now + event.time, .size = event.size};
    memcpy(midi.bytes, event.buffer, event.size <= sizeof midi.bytes ? event.size : 0);
    cp_ring_write(&listener->midi, &midi, 1);
  }
  listener->now = now;
  return 0;
}

/// liblo's own servers would listen on every interface.
static void open_socket(CpListener* listener) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  listener->socket = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  cp_require(listener->socket >= 0 && !bind(listener->socket, (struct sockaddr*)&address, size) &&
                 !getsockname(listener->socket, (struct sockaddr*)&address, &size),
             "cannot listen on loopback");
  (void)snprintf(listener->osc_destination, sizeof listener->osc_destination, "127.0.0.1:%d",
                 ntohs(address.sin_port));
}

void cp_listener_open(CpListener* listener) {
  *listener = (CpListener){0};
  open_socket(listener);
  cp_require(cp_ring_init(&listener->midi, sizeof(Midi), QUEUE_LENGTH), "out of memory");
  CpError error;
  cp_require(!cp_graph_join("listener", &listener->client, &error) &&
                 !cp_graph_add_port(listener->client, "clock", JACK_DEFAULT_MIDI_TYPE,
                                    JackPortIsInput, &listener->port, &error) &&
                 !cp_graph_activate(listener->client, queue_midi, listener, &error),
             error.message);
}

void cp_listener_close(CpListener* listener) {
  jack_client_close(listener->client);
  cp_listener_collect(listener);
  cp_ring_clear(&listener->midi);
  close(listener->socket);
}

static CpMessage* add_message(CpListener* listener, jack_nframes_t time, const char* name,
                              const char* types) {
  listener->messages = cp_make_room(listener->messages, listener->n_messages, sizeof(CpMessage));
  CpMessage* const message = &listener->messages[listener->n_messages++];
  *message = (CpMessage){.frame = time};
  (void)snprintf(message->name, sizeof message->name, "%s", name);
  (void)snprintf(message->types, sizeof message->types, "%s", types);
  return message;
}

static void add_midi(CpListener* listener, Midi midi) {
  static const char* const names[256] = {
      [0xF8] = "tick", [0xFA] = "start", [0xFB] = "continue", [0xFC] = "stop"};
  if (midi.size == 3 && midi.bytes[0] == 0xF2) {
    add_message(listener, midi.time, "song-position", "i")->numbers[0] =
        midi.bytes[1] + 128 * midi.bytes[2];
  } else {
    cp_require(midi.size == 1 && names[midi.bytes[0]], "an unknown MIDI message came");
    add_message(listener, midi.time, names[midi.bytes[0]], "");
  }
}

static void add_osc(CpListener* listener, void* packet, size_t size) {
  lo_message osc = lo_message_deserialise(packet, size, NULL);
  cp_require(osc != NULL, "a malformed OSC message came");
  CpMessage* const message = add_message(
      listener, listener->now, lo_get_path(packet, (ssize_t)size), lo_message_get_types(osc));
  lo_arg** const arguments = lo_message_get_argv(osc);
  for (size_t i = 0; message->types[i]; ++i) {
    if (message->types[i] == LO_STRING) {
      (void)snprintf(message->text, sizeof message->text, "%s", (const char*)arguments[i]);
    } else {
      message->numbers[i] = (double)lo_hires_val((lo_type)message->types[i], arguments[i]);
    }
  }
  lo_message_free(osc);
}

void cp_listener_collect(CpListener* listener) {
  poll(&(struct pollfd){.fd = listener->socket, .events = POLLIN}, 1, MOMENT_MS);
  for (Midi midi; cp_ring_read(&listener->midi, &midi, 1);) {
    add_midi(listener, midi);
  }
  char packet[1024];
  for (ssize_t size = 0; (size = recv(listener->socket, packet, sizeof packet, 0)) > 0;) {
    add_osc(listener, packet, (size_t)size);
  }
}
