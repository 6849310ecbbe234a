#include "engine/perform.h"

#include <string.h>

static void tell_follower(CpEngine* self, const CpCommand* command) {
  if (self->worker.failover) {
    cp_worker_add_command(&self->worker, command);
  }
}

static void send_note(CpEngine* self, const CpMidiMessage* note) {
  cp_midi_queue_add(&self->outputs[CP_OUTPUT_ACCOMPANIMENT], note->frame, note->midi, note->n_midi);
  if (!self->options.is_unheard) {
    CpCommand discount = {CP_COMMAND_DISCOUNT, note->frame, .n_midi = note->n_midi};
    memcpy(discount.midi, note->midi, sizeof discount.midi);
    tell_follower(self, &discount);
  }
}

/// Sends the accompaniment and the cues that come before `frame`.
static void play_until(CpEngine* self, uint64_t frame) {
  for (CpMidiMessage note;
       self->accompanist && cp_accompanist_advance(self->accompanist, frame, &note);) {
    send_note(self, &note);
  }
  for (CpCueEvent cue; cp_prompter_advance(self->prompter, frame, &cue);) {
    if (cue.n_midi > 0) {
      cp_midi_queue_add(&self->outputs[CP_OUTPUT_CUES], cue.frame, cue.midi, cue.n_midi);
    }
    cp_subscriptions_publish(&self->subscriptions, &(CpEvent){CP_EVENT_CUE, cue.frame, .cue = cue});
  }
}

static void send_clock(CpEngine* self, const CpClockEvent* event) {
  if (event->n_midi > 0) {
    cp_midi_queue_add(&self->outputs[CP_OUTPUT_CLOCK], event->frame, event->midi, event->n_midi);
  }
  self->n_ticks += event->kind == CP_CLOCK_TICK;
  cp_subscriptions_publish(&self->subscriptions,
                           &(CpEvent){CP_EVENT_CLOCK, event->frame, .clock = *event});
}

void cp_perform_until(CpEngine* engine, uint64_t frame) {
  if (frame <= engine->performed_frame) {
    return;
  }
  engine->performed_frame = frame;
  for (CpClockEvent event; cp_conductor_advance(engine->conductor, frame, &event);) {
    play_until(engine, event.frame);
    if (engine->accompanist) {
      cp_accompanist_hear(engine->accompanist, &event);
    }
    cp_prompter_hear(engine->prompter, &event);
    send_clock(engine, &event);
  }
  play_until(engine, frame);
}

void cp_perform_hear(CpEngine* engine, const CpEstimate* estimate) {
  engine->estimate = *estimate;
  cp_conductor_hear(engine->conductor, estimate);
}

void cp_perform_command(CpEngine* engine, const CpCommand* command) {
  cp_perform_until(engine, command->frame);
  switch (command->kind) {
  case CP_COMMAND_LOCATE:
    cp_conductor_locate(engine->conductor, command->piece, command->quarter);
    cp_prompter_locate(engine->prompter, command->piece, command->quarter);
    break;
  case CP_COMMAND_START:
    cp_conductor_start(engine->conductor, command->count_in_bars, command->bpm);
    break;
  case CP_COMMAND_HOLD:
    cp_conductor_hold(engine->conductor);
    break;
  case CP_COMMAND_RESUME:
    cp_conductor_resume(engine->conductor);
    break;
  case CP_COMMAND_FINISH:
    cp_conductor_finish(engine->conductor);
    break;
  default:
    break;
  }
  tell_follower(engine, command);
  cp_subscriptions_publish(&engine->subscriptions,
                           &(CpEvent){CP_EVENT_COMMAND, command->frame, .command = *command});
}
