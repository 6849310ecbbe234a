#include "jack_client/process.h"

#include <jack/jack.h>
#include <jack/midiport.h>

/// This cycle's first frame. JACK's own count has 32 bits, and leaps when cycles are missed.
static uint64_t cycle_start(CpProcess* process) {
  const jack_nframes_t now = jack_last_frame_time(process->client);
  if (process->frame == 0) {
    process->origin = now;
  }
  const int32_t missed = (int32_t)(now - process->origin - (jack_nframes_t)process->frame);
  return process->frame + (missed > 0 ? (uint64_t)missed : 0);
}

static void conduct(CpProcess* process, uint64_t start, jack_nframes_t n_frames) {
  void* const midi = jack_port_get_buffer(process->clock, n_frames);
  jack_midi_clear_buffer(midi);
  for (CpClockEvent event; cp_conductor_advance(process->conductor, start + n_frames, &event);) {
    if (event.n_midi == 0) {
      cp_reporter_add_event(process->reporter, &event);
      continue;
    }
    // Ticks that fell in missed cycles go late, since receivers keep their place by counting.
    const uint64_t offset = event.frame > start ? event.frame - start : 0;
    if (jack_midi_event_write(midi, (jack_nframes_t)offset, event.midi, event.n_midi) == 0) {
      process->n_ticks += event.kind == CP_CLOCK_TICK;
    }
  }
  cp_reporter_add_phase(process->reporter, cp_conductor_phase(process->conductor),
                        start + n_frames);
}

int cp_process(jack_nframes_t n_frames, void* data) {
  CpProcess* const process = data;
  const uint64_t start = cycle_start(process);
  process->frame = start + n_frames;

  for (CpEstimate estimate; cp_worker_take_estimate(process->worker, &estimate);) {
    cp_conductor_hear(process->conductor, &estimate);
  }
  const bool finishing = process->finishing;
  if (finishing) {
    cp_conductor_finish(process->conductor);
  }
  cp_conductor_set_lead(process->conductor, process->lead_s);
  conduct(process, start, n_frames);
  process->finished_cycles += finishing;

  cp_worker_add_audio(process->worker, start, jack_port_get_buffer(process->input, n_frames),
                      n_frames);
  return 0;
}
