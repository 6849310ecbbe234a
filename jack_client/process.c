#include "jack_client/process.h"

#include <jack/jack.h>

/// This cycle's first frame. JACK's own count has 32 bits, and leaps when cycles are missed.
static uint64_t cycle_start(CpProcess* process) {
  const jack_nframes_t now = jack_last_frame_time(process->client);
  if (process->frame == 0) {
    process->origin = now;
  }
  const int32_t missed = (int32_t)(now - process->origin - (jack_nframes_t)process->frame);
  return process->frame + (missed > 0 ? (uint64_t)missed : 0);
}

static void obey(CpProcess* process, uint64_t start) {
  for (CpIncident order; cp_ring_read(&process->orders, &order, 1);) {
    order.frame = start;
    cp_incident_tell_conductor(&order, process->conductor, process->prompter);
    cp_worker_add_order(process->worker, &order);
    if (order.kind == CP_INCIDENT_LOCATE) {
      cp_transport_locate(&process->transport, order.piece, order.quarter);
    }
  }
}

/// Sends the accompaniment and the cues that come before `frame`.
static void play_to(CpProcess* process, uint64_t frame) {
  CpOutlet* const outlets = process->outlets;
  for (CpMidiMessage note;
       process->accompanist && cp_accompanist_advance(process->accompanist, frame, &note);) {
    cp_outlet_add(&outlets[CP_OUTLET_ACCOMPANIMENT], note.frame, note.midi, note.n_midi);
    cp_worker_add_sent(process->worker, &note);
  }
  for (CpCueEvent cue; cp_prompter_advance(process->prompter, frame, &cue);) {
    if (cue.n_midi > 0) {
      cp_outlet_add(&outlets[CP_OUTLET_CUES], cue.frame, cue.midi, cue.n_midi);
    } else {
      cp_reporter_add_cue(process->reporter, &cue);
    }
  }
}

static void conduct(CpProcess* process, uint64_t end) {
  for (CpClockEvent event; cp_conductor_advance(process->conductor, end, &event);) {
    play_to(process, event.frame);
    if (process->accompanist) {
      cp_accompanist_hear(process->accompanist, &event);
    }
    cp_prompter_hear(process->prompter, &event);
    cp_transport_hear(&process->transport, &event);
    if (event.n_midi > 0) {
      cp_outlet_add(&process->outlets[CP_OUTLET_CLOCK], event.frame, event.midi, event.n_midi);
      process->n_ticks += event.kind == CP_CLOCK_TICK;
    } else {
      cp_reporter_add_event(process->reporter, &event);
    }
  }
  play_to(process, end);
}

static void send_midi(CpProcess* process, uint64_t start, jack_nframes_t n_frames) {
  bool is_settled = true;
  for (int i = 0; i < CP_N_OUTLETS; ++i) {
    is_settled &= cp_outlet_send(&process->outlets[i], start, n_frames);
  }
  if (is_settled && process->unsettled_cycles > 0) {
    process->unsettled_cycles -= 1;
  }
}

int cp_process(jack_nframes_t n_frames, void* data) {
  CpProcess* const process = data;
  const uint64_t start = cycle_start(process);
  process->frame = start + n_frames;

  for (CpEstimate estimate; cp_worker_take_estimate(process->worker, &estimate);) {
    cp_conductor_hear(process->conductor, &estimate);
  }
  cp_conductor_set_lead(process->conductor, process->lead_s);
  obey(process, start);
  conduct(process, process->frame);
  send_midi(process, start, n_frames);

  const CpPhase phase = cp_conductor_phase(process->conductor);
  cp_transport_steer(&process->transport, &phase, n_frames);
  cp_reporter_add_phase(process->reporter, phase, process->frame);
  // Last, so that the worker has this cycle's orders and notes when its audio comes.
  cp_worker_add_audio(process->worker, &(CpPeriod){start, n_frames, phase},
                      jack_port_get_buffer(process->input, n_frames));
  return 0;
}
