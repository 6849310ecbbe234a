#include "jack_client/file_player.h"

#include "base/error.h"
#include "base/limiter.h"
#include "base/ring.h"
#include "jack_client/converter.h"
#include "jack_client/graph.h"

#include <stdlib.h>
#include <string.h>

enum {
  READ_AHEAD_S = 4,
  BLOCK_FRAMES = 4096,
  N_SPEAKERS = 2,
};

struct CpFilePlayer {
  CpAudioFile* file;
  jack_client_t* client;
  jack_port_t* port;
  CpRing ring; ///< At the file's rate
  CpConverter converter;
  atomic_bool primed;   ///< The ring has been filled once
  atomic_bool all_read; ///< The ring holds the file's last sample
  atomic_bool done;
  atomic_bool is_freewheeling;
  _Atomic jack_nframes_t start_time;

  // The callback's own.
  bool started;
  float block[BLOCK_FRAMES];
  size_t n_block, n_used;
};

/// Returns how many frames there were. Real-time safe.
static size_t fill(CpFilePlayer* player, float* output, size_t n_frames) {
  size_t n_filled = 0;
  while (n_filled < n_frames) {
    if (player->n_used == player->n_block) {
      player->n_used = 0;
      if (!(player->n_block = cp_ring_read(&player->ring, player->block, BLOCK_FRAMES))) {
        break;
      }
    }
    size_t n_input = player->n_block - player->n_used;
    size_t n_output = n_frames - n_filled;
    cp_converter_run(&player->converter, player->block + player->n_used, &n_input,
                     output + n_filled, &n_output);
    player->n_used += n_input;
    n_filled += n_output;
  }
  return n_filled;
}

/// The process callback. Real-time safe.
static int play(jack_nframes_t n_frames, void* data) {
  CpFilePlayer* const player = data;
  float* const output = jack_port_get_buffer(player->port, n_frames);
  memset(output, 0, n_frames * sizeof *output);
  if (!player->primed || player->is_freewheeling) {
    return 0;
  }
  if (!player->started) {
    player->started = true;
    player->start_time = jack_last_frame_time(player->client);
  }
  const bool all_read = player->all_read;
  player->done = fill(player, output, n_frames) == 0 && all_read;
  return 0;
}

static int on_rate(jack_nframes_t rate, void* data) {
  CpFilePlayer* const player = data;
  const unsigned file_rate = (unsigned)cp_audio_file_rate(player->file);
  return cp_converter_set(&player->converter, file_rate, rate) ? 0 : -1;
}

static void on_freewheel(int is_starting, void* data) {
  CpFilePlayer* const player = data;
  player->is_freewheeling = is_starting;
}

CpStatus cp_file_player_new(CpAudioFile* file, CpFilePlayer** player, CpError* error) {
  CpFilePlayer* const self = calloc(1, sizeof *self);
  if (!self || !cp_ring_init(&self->ring, sizeof(float),
                             READ_AHEAD_S * (size_t)cp_audio_file_rate(file) + BLOCK_FRAMES)) {
    free(self);
    return CP_OUT_OF_MEMORY(error);
  }
  self->file = file;
  *player = self;
  return CP_OK;
}

void cp_file_player_free(CpFilePlayer* player) {
  if (player) {
    cp_file_player_leave(player);
    cp_converter_clear(&player->converter);
    cp_ring_clear(&player->ring);
    free(player);
  }
}

static CpStatus start(CpFilePlayer* player, CpError* error) {
  if (on_rate(jack_get_sample_rate(player->client), player) != 0) {
    return CP_OUT_OF_MEMORY(error);
  }
  player->is_freewheeling = false;
  jack_set_sample_rate_callback(player->client, on_rate, player);
  jack_set_freewheel_callback(player->client, on_freewheel, player);
  const CpStatus status =
      cp_graph_add_port(player->client, "out", JACK_DEFAULT_AUDIO_TYPE,
                        JackPortIsOutput | JackPortIsTerminal, &player->port, error);
  return status ? status : cp_graph_activate(player->client, play, player, error);
}

CpStatus cp_file_player_join(CpFilePlayer* player, const char* name, CpError* error) {
  CpStatus status = cp_graph_join(name, &player->client, error);
  if (status == CP_OK && (status = start(player, error)) != CP_OK) {
    cp_file_player_leave(player);
  }
  return status;
}

void cp_file_player_leave(CpFilePlayer* player) {
  if (player->client) {
    jack_client_close(player->client);
    player->client = NULL;
  }
}

bool cp_file_player_has_joined(const CpFilePlayer* player) {
  return player->client != NULL;
}

const char* cp_file_player_port(const CpFilePlayer* player) {
  return jack_port_name(player->port);
}

double cp_file_player_use_speakers(CpFilePlayer* player) {
  const char** const names = cp_graph_speakers(player->client);
  for (size_t i = 0; names && i < N_SPEAKERS && names[i]; ++i) {
    (void)cp_graph_connect(player->client, player->port, names[i], NULL);
  }
  jack_free((void*)names);
  return (double)cp_graph_speaker_latency_frames(player->client) /
         jack_get_sample_rate(player->client);
}

CpStatus cp_file_player_feed(CpFilePlayer* player, CpError* error) {
  CpStatus status = CP_OK;
  while (!status && !player->all_read && cp_ring_space(&player->ring) >= BLOCK_FRAMES) {
    float block[BLOCK_FRAMES];
    size_t n_frames = 0;
    status = cp_audio_file_read(player->file, block, BLOCK_FRAMES, &n_frames, error);
    for (size_t i = 0; i < n_frames; ++i) {
      block[i] = cp_clip(block[i]);
    }
    cp_ring_write(&player->ring, block, n_frames);
    player->all_read = n_frames == 0;
  }
  player->primed = true;
  return status;
}

bool cp_file_player_is_done(const CpFilePlayer* player) {
  return player->done;
}

jack_nframes_t cp_file_player_start_time(const CpFilePlayer* player) {
  return player->start_time;
}
