#include "jack_client/player.h"

#include "base/error.h"
#include "jack_client/graph.h"
#include "jack_client/ring.h"

#include <math.h>
#include <speex/speex_resampler.h>
#include <stdlib.h>
#include <string.h>

enum {
  READ_AHEAD_S = 4,
  BLOCK_FRAMES = 4096,
  N_SPEAKERS = 2,
};

struct CpPlayer {
  jack_client_t* client;
  jack_port_t* port;
  CpRing ring;
  atomic_bool primed;   ///< The ring has been filled once
  atomic_bool all_read; ///< The ring holds the file's last sample
  atomic_bool done;
  _Atomic jack_nframes_t start_time;
  bool started; ///< The callback's own

  CpAudioFile* file;
  SpeexResamplerState* resampler;
  float block[BLOCK_FRAMES]; ///< At the file's rate
  size_t n_block, n_used;
};

/// The process callback. Real-time safe.
static int play(jack_nframes_t n_frames, void* data) {
  CpPlayer* const player = data;
  float* const output = jack_port_get_buffer(player->port, n_frames);
  memset(output, 0, n_frames * sizeof *output);
  if (!player->primed) {
    return 0;
  }
  if (!player->started) {
    player->started = true;
    player->start_time = jack_last_frame_time(player->client);
  }
  const bool all_read = player->all_read;
  player->done = cp_ring_read(&player->ring, output, n_frames) == 0 && all_read;
  return 0;
}

static CpStatus set_up(CpPlayer* player, const char* name, CpError* error) {
  CpStatus status = cp_graph_join(name, &player->client, error);
  if (status) {
    return status;
  }
  const jack_nframes_t rate = jack_get_sample_rate(player->client);
  player->resampler = speex_resampler_init(1, (spx_uint32_t)cp_audio_file_rate(player->file), rate,
                                           SPEEX_RESAMPLER_QUALITY_DESKTOP, NULL);
  if (!player->resampler ||
      !cp_ring_init(&player->ring, sizeof(float), (size_t)READ_AHEAD_S * rate)) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for playing the recording");
  }
  speex_resampler_skip_zeros(player->resampler);
  status = cp_graph_add_port(player->client, "out", JACK_DEFAULT_AUDIO_TYPE,
                             JackPortIsOutput | JackPortIsTerminal, &player->port, error);
  return status ? status : cp_graph_activate(player->client, play, player, error);
}

CpStatus cp_player_new(const char* name, CpAudioFile* file, CpPlayer** player, CpError* error) {
  CpPlayer* const self = calloc(1, sizeof *self);
  if (!self) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for playing the recording");
  }
  self->file = file;
  const CpStatus status = set_up(self, name, error);
  if (status) {
    cp_player_free(self);
    return status;
  }
  *player = self;
  return CP_OK;
}

void cp_player_free(CpPlayer* player) {
  if (!player) {
    return;
  }
  if (player->client) {
    jack_client_close(player->client);
  }
  if (player->resampler) {
    speex_resampler_destroy(player->resampler);
  }
  cp_ring_clear(&player->ring);
  free(player);
}

const char* cp_player_port(const CpPlayer* player) {
  return jack_port_name(player->port);
}

jack_nframes_t cp_player_use_speakers(CpPlayer* player) {
  const char** const names = cp_graph_speakers(player->client);
  for (size_t i = 0; names && i < N_SPEAKERS && names[i]; ++i) {
    (void)cp_graph_connect(player->client, player->port, names[i], NULL);
  }
  jack_free((void*)names);
  return cp_graph_speaker_latency_frames(player->client);
}

/// Moves some of the block to the ring, at JACK's rate.
static void resample(CpPlayer* player) {
  float output[BLOCK_FRAMES];
  spx_uint32_t n_input = (spx_uint32_t)(player->n_block - player->n_used);
  spx_uint32_t n_output = BLOCK_FRAMES;
  speex_resampler_process_float(player->resampler, 0, player->block + player->n_used, &n_input,
                                output, &n_output);
  player->n_used += n_input;
  for (size_t i = 0; i < n_output; ++i) { // A float file can hold what would harm speakers
    output[i] = isfinite(output[i]) ? fminf(fmaxf(output[i], -1), 1) : 0;
  }
  cp_ring_write(&player->ring, output, n_output);
}

CpStatus cp_player_feed(CpPlayer* player, CpError* error) {
  CpStatus status = CP_OK;
  while (!status && !player->all_read && cp_ring_space(&player->ring) >= BLOCK_FRAMES) {
    if (player->n_used < player->n_block) {
      resample(player);
    } else {
      player->n_used = 0;
      status =
          cp_audio_file_read(player->file, player->block, BLOCK_FRAMES, &player->n_block, error);
      player->all_read = player->n_block == 0;
    }
  }
  player->primed = true;
  return status;
}

bool cp_player_is_done(const CpPlayer* player) {
  return player->done;
}

jack_nframes_t cp_player_start_time(const CpPlayer* player) {
  return player->start_time;
}
