#include "tests/jack_client/listener.h"

#include "tests/support/loopback.h"

#include <jack/midiport.h>
#include <lo/lo.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
  QUEUE_LENGTH = 8192,
  MOMENT_MS = 10,
};

static const float SILENT = 0.01F;

static CpMessage message_at(jack_nframes_t time, const char* name, const char* types) {
  CpMessage message = {.frame = time};
  (void)snprintf(message.name, sizeof message.name, "%s", name);
  (void)snprintf(message.types, sizeof message.types, "%s", types);
  return message;
}

static CpMessage read_midi(const jack_midi_event_t* event, jack_nframes_t time) {
  static const char* const names[256] = {
      [0xF8] = "tick", [0xFA] = "start", [0xFB] = "continue", [0xFC] = "stop"};
  const uint8_t* const bytes = event->buffer;
  if (event->size == 1 && names[bytes[0]]) {
    return message_at(time, names[bytes[0]], "");
  }
  if (event->size == 3 && bytes[0] == 0xF2) {
    CpMessage message = message_at(time, "song-position", "i");
    message.numbers[0] = bytes[1] + 128 * bytes[2];
    return message;
  }
  cp_require(event->size == (bytes[0] >> 5U == 6 ? 2 : 3) && bytes[0] >= 0x80 && bytes[0] < 0xF0,
             "an unknown MIDI message came");
  CpMessage message = message_at(time, "midi", event->size == 2 ? "ii" : "iii");
  for (size_t i = 0; i < event->size; ++i) {
    message.numbers[i] = bytes[i];
  }
  return message;
}

static void hear_midi(CpListener* listener, void* buffer, jack_nframes_t now) {
  jack_midi_event_t event;
  for (uint32_t i = 0; jack_midi_event_get(&event, buffer, i) == 0; ++i) {
    const CpMessage message = read_midi(&event, now + event.time);
    cp_ring_write(&listener->heard, &message, 1);
  }
}

static void hear_drums(CpListener* listener, jack_nframes_t n_frames, jack_nframes_t now) {
  const float* const samples = jack_port_get_buffer(listener->drums, n_frames);
  CpMessage* const hit = &listener->hit;
  for (jack_nframes_t i = 0; i < n_frames; ++i) {
    if (fabsf(samples[i]) > SILENT) {
      *hit = *hit->name ? *hit : message_at(now + i, "hit", "f");
      hit->numbers[0] = fmax(hit->numbers[0], fabsf(samples[i]));
    } else if (*hit->name) {
      cp_ring_write(&listener->heard, hit, 1);
      *hit->name = '\0';
    }
  }
}

static void watch_transport(CpListener* listener, jack_nframes_t now) {
  jack_position_t at;
  const jack_transport_state_t state = jack_transport_query(listener->client, &at);
  const bool rolls = state == JackTransportRolling;
  CpMessage message = message_at(now, rolls ? "rolling" : "stopped", "iff");
  if (at.valid & JackPositionBBT) {
    message.numbers[0] = at.bar;
    message.numbers[1] = at.beat + at.tick / at.ticks_per_beat;
    message.numbers[2] = at.beats_per_minute;
  }
  const CpMessage* const last = &listener->transport;
  if (rolls || strcmp(last->name, "rolling") == 0 || last->numbers[0] != message.numbers[0] ||
      last->numbers[1] != message.numbers[1]) {
    cp_ring_write(&listener->heard, &message, 1);
  }
  listener->transport = message;
}

static int listen_to_graph(jack_nframes_t n_frames, void* data) {
  CpListener* const listener = data;
  const jack_nframes_t now = jack_last_frame_time(listener->client);
  hear_midi(listener, jack_port_get_buffer(listener->clock, n_frames), now);
  hear_midi(listener, jack_port_get_buffer(listener->notes, n_frames), now);
  hear_drums(listener, n_frames, now);
  watch_transport(listener, now);
  listener->now = now;
  return 0;
}

static void report_latency(jack_latency_callback_mode_t mode, void* data) {
  const CpListener* const listener = data;
  jack_latency_range_t range = {listener->notes_latency_frames, listener->notes_latency_frames};
  if (mode == JackPlaybackLatency) {
    jack_port_set_latency_range(listener->notes, mode, &range);
  }
}

jack_client_t* cp_join_apart(const char* name) {
  char whole[48];
  (void)snprintf(whole, sizeof whole, "%s-%d", name, getpid());
  jack_client_t* client = NULL;
  (void)cp_graph_join(whole, &client, NULL);
  return client;
}

int cp_listen_on_loopback(char endpoint[32]) {
  int port = 0;
  const int descriptor = cp_open_loopback(&port);
  (void)snprintf(endpoint, 32, "127.0.0.1:%d", port);
  return descriptor;
}

static jack_port_t* add_input(const CpListener* listener, const char* name, const char* type) {
  jack_port_t* port = NULL;
  CpError error;
  cp_require(!cp_graph_add_port(listener->client, name, type, JackPortIsInput, &port, &error),
             error.message);
  return port;
}

void cp_listener_open(CpListener* listener) {
  *listener = (CpListener){0};
  cp_require(cp_ring_init(&listener->heard, sizeof(CpMessage), QUEUE_LENGTH), "out of memory");
  listener->socket = cp_listen_on_loopback(listener->osc_destination);
}

void cp_listener_join(CpListener* listener) {
  listener->now = 0;
  listener->client = cp_join_apart("listener");
  cp_require(listener->client != NULL, "the listener cannot join the graph");
  listener->clock = add_input(listener, "clock", JACK_DEFAULT_MIDI_TYPE);
  listener->notes = add_input(listener, "notes", JACK_DEFAULT_MIDI_TYPE);
  listener->drums = add_input(listener, "drums", JACK_DEFAULT_AUDIO_TYPE);
  jack_set_latency_callback(listener->client, report_latency, listener);
  CpError error;
  cp_require(!cp_graph_activate(listener->client, listen_to_graph, listener, &error),
             error.message);
}

void cp_listener_leave(CpListener* listener) {
  if (listener->client) {
    jack_client_close(listener->client);
    listener->client = NULL;
  }
  cp_listener_collect(listener);
}

void cp_listener_close(CpListener* listener) {
  cp_listener_leave(listener);
  free(listener->log.messages);
  cp_ring_clear(&listener->heard);
  close(listener->socket);
}

static void add(CpLog* log, const CpMessage* message) {
  CP_ADD(log->messages, log->n_messages, *message);
}

static void add_osc(CpListener* listener, void* packet, size_t size) {
  lo_message osc = lo_message_deserialise(packet, size, NULL);
  cp_require(osc != NULL, "a malformed OSC message came");
  CpMessage message =
      message_at(listener->now, lo_get_path(packet, (ssize_t)size), lo_message_get_types(osc));
  lo_arg** const arguments = lo_message_get_argv(osc);
  for (size_t i = 0; message.types[i]; ++i) {
    if (message.types[i] == LO_STRING) {
      (void)snprintf(message.text, sizeof message.text, "%s", (const char*)arguments[i]);
    } else {
      message.numbers[i] = (double)lo_hires_val((lo_type)message.types[i], arguments[i]);
    }
  }
  lo_message_free(osc);
  add(&listener->log, &message);
}

void cp_listener_collect(CpListener* listener) {
  poll(&(struct pollfd){.fd = listener->socket, .events = POLLIN}, 1, MOMENT_MS);
  for (CpMessage message; cp_ring_read(&listener->heard, &message, 1);) {
    add(&listener->log, &message);
  }
  char packet[2048];
  for (ssize_t size = 0; (size = recv(listener->socket, packet, sizeof packet, 0)) > 0;) {
    add_osc(listener, packet, (size_t)size);
  }
}

const CpMessage* cp_log_next(const CpLog* log, const CpMessage* previous, const char* name) {
  for (size_t i = previous ? (size_t)(previous - log->messages) + 1 : 0; i < log->n_messages; ++i) {
    if (strcmp(log->messages[i].name, name) == 0) {
      return &log->messages[i];
    }
  }
  return NULL;
}

const CpMessage* cp_log_last(const CpLog* log, const char* name) {
  const CpMessage* last = NULL;
  for (const CpMessage* message = NULL; (message = cp_log_next(log, message, name));) {
    last = message;
  }
  return last;
}

int cp_log_count(const CpLog* log, const char* name) {
  int n = 0;
  for (const CpMessage* message = NULL; (message = cp_log_next(log, message, name));) {
    ++n;
  }
  return n;
}
