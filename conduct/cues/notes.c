#include "conduct/cues/notes.h"

#include <math.h>

static bool is_note_on(const CpCue* cue) {
  return cue->n_midi == 3 && cp_midi_starts_note(cue->midi);
}

CpCueNote* cp_cue_notes_find(CpCueNotes* notes, const CpCue* cue) {
  for (size_t i = 0; is_note_on(cue) && i < notes->count; ++i) {
    CpCueNote* const note = &notes->items[i];
    if (note->channel == cp_midi_channel(cue->midi) && note->pitch == cue->midi[1]) {
      return note;
    }
  }
  return NULL;
}

CpCueNote* cp_cue_notes_next(CpCueNotes* notes) {
  CpCueNote* next = NULL;
  for (size_t i = 0; i < notes->count; ++i) {
    CpCueNote* const note = &notes->items[i];
    if (note->is_timed && (!next || note->end_frame < next->end_frame)) {
      next = note;
    }
  }
  return next;
}

static void time_end(CpCueNote* note, const CpClockEvent* tick, uint64_t earliest_frame) {
  if (!note->is_timed && note->end_quarter < tick->next_quarter) {
    const double frame = cp_clock_frame_at(tick, NULL, note->end_quarter) + note->extra_frames;
    note->end_frame = (uint64_t)fmax(frame, (double)earliest_frame);
    note->is_timed = true;
  }
}

void cp_cue_notes_begin(CpCueNotes* notes, const CpCue* cue, const CpClockEvent* tick,
                        uint64_t frame, double sample_rate) {
  if (!is_note_on(cue)) {
    return;
  }
  const double part = ((double)frame - tick->exact_frame) / (tick->next_frame - tick->exact_frame);
  CpCueNote* const note = &notes->items[notes->count++];
  *note = (CpCueNote){
      .channel = (uint8_t)cp_midi_channel(cue->midi),
      .pitch = cue->midi[1],
      .end_quarter =
          tick->quarter + part * (tick->next_quarter - tick->quarter) + cue->length.quarters,
      .extra_frames = cue->length.seconds * sample_rate,
  };
  time_end(note, tick, frame);
}

CpCueEvent cp_cue_notes_end(CpCueNotes* notes, CpCueNote* note, uint64_t frame) {
  const CpCueEvent event = {.frame = frame,
                            .midi = {(uint8_t)(CP_MIDI_NOTE_OFF | note->channel), note->pitch},
                            .n_midi = 3};
  *note = notes->items[--notes->count];
  return event;
}

void cp_cue_notes_hear(CpCueNotes* notes, const CpClockEvent* event) {
  for (size_t i = 0; i < notes->count; ++i) {
    CpCueNote* const note = &notes->items[i];
    if (event->kind == CP_CLOCK_TICK) {
      time_end(note, event, event->frame);
    } else if (event->kind == CP_CLOCK_STOP) {
      note->end_frame = event->frame;
      note->is_timed = true;
    }
  }
}
