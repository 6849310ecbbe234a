#include "jack_client/process.h"

#include "base/monotonic.h"

#include <jack/jack.h>
#include <jack/midiport.h>
#include <string.h>
#include <sys/param.h>

// After a shorter wait, the follower's own doubt covers where the player may be.
static const double LEAST_GAP_S = 0.25;

enum {
  EVENT_BYTES = 16, // No JACK takes more of a port's buffer for a short message
};

/// The engine's time stands still while the server is away, but the player's does not.
static void report_gap(CpProcess* process, const CpBlock* block) {
  const double now_s = cp_now_s();
  const double counted_s =
      (double)(block->n_missed_frames + block->n_frames) / process->timeline.sample_rate;
  const double gap_s = now_s - process->cycle_s - counted_s;
  if (atomic_exchange(&process->was_away, false) && process->cycle_s > 0 && gap_s > LEAST_GAP_S) {
    cp_engine_command(process->engine, &(CpCommand){CP_COMMAND_GAP, .gap_s = gap_s});
  }
  process->cycle_s = now_s;
}

/// When the cycle began, on the monotonic clock, which JACK's own may not be.
static double cycle_time_s(const CpProcess* process) {
  const jack_time_t began_us =
      jack_frames_to_time(process->client, jack_last_frame_time(process->client));
  return cp_now_s() + (double)(int64_t)(began_us - jack_get_time()) / 1e6;
}

static void read_midi(CpProcess* process, CpBlock* block, jack_nframes_t n_frames) {
  void* const port = jack_port_get_buffer(process->midi_input, n_frames);
  const uint32_t count = MIN(jack_midi_get_event_count(port), CP_MAX_CYCLE_MESSAGES);
  block->midi_in = process->played;
  for (uint32_t i = 0; i < count; ++i) {
    jack_midi_event_t event;
    if (jack_midi_event_get(&event, port, i) == 0 && event.size <= CP_MAX_MIDI_BYTES) {
      CpMidiMessage* const message = &process->played[block->n_midi_in++];
      *message =
          (CpMidiMessage){(uint64_t)event.time * block->n_frames / n_frames, .n_midi = event.size};
      memcpy(message->midi, event.buffer, event.size);
    }
  }
}

static void run_engine(CpProcess* process, CpBlock* block, jack_nframes_t n_frames) {
  void* ports[CP_N_OUTPUTS] = {NULL};
  CpMidiBuffer buffers[CP_N_OUTPUTS] = {0};
  for (int i = 0; i < CP_N_OUTPUTS; ++i) {
    if (process->outputs[i]) {
      ports[i] = jack_port_get_buffer(process->outputs[i], n_frames);
      jack_midi_clear_buffer(ports[i]);
      buffers[i].messages = process->messages[i];
      buffers[i].capacity =
          MIN(jack_midi_max_event_size(ports[i]) / EVENT_BYTES, CP_MAX_CYCLE_MESSAGES);
      block->midi_out[i] = &buffers[i];
    }
  }
  cp_engine_process(process->engine, block);
  for (int i = 0; i < CP_N_OUTPUTS; ++i) {
    for (size_t k = 0; k < buffers[i].count; ++k) {
      const CpMidiMessage* const message = &buffers[i].messages[k];
      const uint64_t offset = message->frame * n_frames / MAX(block->n_frames, 1);
      jack_midi_event_write(ports[i], (jack_nframes_t)offset, message->midi, message->n_midi);
    }
    block->midi_out[i] = NULL;
  }
  for (int side = 0; side < 2 && process->sound[side]; ++side) {
    cp_timeline_play(&process->timeline, block, side,
                     jack_port_get_buffer(process->sound[side], n_frames), n_frames);
  }
  if (block->is_settled && process->unsettled_cycles > 0) {
    process->unsettled_cycles -= 1;
  }
}

int cp_process(jack_nframes_t n_frames, void* data) {
  CpProcess* const process = data;
  CpTimeline* const timeline = &process->timeline;
  process->has_run = true;
  const bool was_interrupted = timeline->last_n_frames == 0;
  CpBlock block;
  if (process->is_freewheeling) {
    process->was_away = true;
    block = cp_timeline_break(timeline);
  } else {
    const jack_nframes_t time = jack_last_frame_time(process->client);
    block = cp_timeline_next(timeline, time, cp_now_s() - process->cycle_s,
                             jack_port_get_buffer(process->input, n_frames), n_frames);
    block.time_s = cycle_time_s(process);
    report_gap(process, &block);
    read_midi(process, &block, n_frames);
  }
  run_engine(process, &block, n_frames);
  if (!(block.is_interruption && was_interrupted)) { // The transport is left to whoever renders
    cp_transport_steer(&process->transport, &block.phase, n_frames, timeline->server_rate);
  }
  return 0;
}

void cp_process_interrupt(CpProcess* process) {
  process->was_away = true;
  CpBlock block = cp_timeline_break(&process->timeline);
  cp_engine_process(process->engine, &block);
}
