#include "jack_client/process.h"

#include <jack/jack.h>
#include <sys/param.h>

// After an interruption, the follower gets this long to hear whether the player is still there.
static const uint64_t SETTLE_S = 1;

static void obey(CpProcess* process, CpIncident order, uint64_t frame) {
  order.frame = frame;
  cp_incident_tell_conductor(&order, process->conductor, process->prompter);
  cp_worker_add_order(process->worker, &order);
  if (order.kind == CP_INCIDENT_LOCATE) {
    cp_transport_locate(&process->transport, order.piece, order.quarter);
  }
}

static void take_orders(CpProcess* process, uint64_t frame) {
  for (CpIncident order; cp_ring_read(&process->orders, &order, 1);) {
    obey(process, order, frame);
    if (order.kind != CP_INCIDENT_LOCATE) {
      process->is_held = order.kind == CP_INCIDENT_HOLD;
    }
  }
  if (process->resume_frame && frame >= process->resume_frame) {
    process->resume_frame = 0;
    if (!process->is_held) {
      obey(process, (CpIncident){.kind = CP_INCIDENT_RESUME}, frame);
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

/// Stops the clock and ends the notes, with no order from the user.
static void halt(CpProcess* process, uint64_t frame, uint64_t n_frames) {
  obey(process, (CpIncident){.kind = CP_INCIDENT_HOLD}, frame);
  conduct(process, frame + 1);
  process->resume_frame = MAX(process->resume_frame, frame + n_frames);
}

void cp_process_interrupt(CpProcess* process) {
  if (process->is_interrupted) {
    return;
  }
  process->is_interrupted = true;
  halt(process, cp_timeline_break(&process->timeline), SETTLE_S * process->timeline.sample_rate);
  cp_worker_interrupt(process->worker);
}

/// A receiver that was cut off may still be rolling or sounding, and does not know the place or the
/// instruments. The clock and the accompaniment give those as they join again.
static void greet_receivers(CpProcess* process, uint64_t frame) {
  for (int i = 0; i < CP_N_OUTLETS; ++i) {
    if (atomic_exchange(&process->outlets[i].was_cut_off, false)) {
      if (i != CP_OUTLET_CUES) {
        halt(process, frame, 1);
      }
      cp_outlet_hush(&process->outlets[i], frame);
    }
  }
}

static void send_midi(CpProcess* process, const CpCycle* cycle) {
  bool is_settled = true;
  for (int i = 0; i < CP_N_OUTLETS; ++i) {
    is_settled &= cp_outlet_send(&process->outlets[i], cycle);
  }
  if (is_settled && process->unsettled_cycles > 0) {
    process->unsettled_cycles -= 1;
  }
}

static void steer_transport(CpProcess* process, jack_nframes_t n_frames) {
  const CpPhase phase = cp_conductor_phase(process->conductor);
  cp_transport_steer(&process->transport, &phase, n_frames, process->timeline.server_rate);
}

/// Freewheeling cycles have no player and no real time. The transport is left to whoever renders.
static void sit_out(CpProcess* process, jack_nframes_t n_frames) {
  if (!process->is_interrupted) {
    cp_process_interrupt(process);
    steer_transport(process, n_frames);
  }
  send_midi(process, &(CpCycle){UINT64_MAX, UINT64_MAX, n_frames}); // All is overdue
}

static void perform(CpProcess* process, jack_nframes_t n_frames) {
  const CpCycle cycle = cp_timeline_next(&process->timeline, jack_last_frame_time(process->client),
                                         jack_port_get_buffer(process->input, n_frames), n_frames);
  process->is_interrupted = false;
  for (CpEstimate estimate; cp_worker_take_estimate(process->worker, &estimate);) {
    cp_conductor_hear(process->conductor, &estimate);
  }
  cp_conductor_set_lead(process->conductor, process->lead_s);
  take_orders(process, cycle.start);
  greet_receivers(process, cycle.start);
  conduct(process, cycle.end);
  send_midi(process, &cycle);
  steer_transport(process, n_frames);

  const CpPeriod period = {cycle.start, cycle.end - cycle.start,
                           cp_conductor_phase(process->conductor)};
  cp_reporter_add_phase(process->reporter, period.phase, cycle.end);
  // Last, so that the worker has this cycle's orders and notes when its audio comes.
  cp_worker_add_audio(process->worker, &period, process->timeline.samples);
}

int cp_process(jack_nframes_t n_frames, void* data) {
  CpProcess* const process = data;
  process->has_run = true;
  if (process->is_freewheeling) {
    sit_out(process, n_frames);
  } else {
    perform(process, n_frames);
  }
  return 0;
}
