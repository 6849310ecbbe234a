#include "score/midi/midi.h"

#include "base/error.h"
#include "score/midi/drums.h"
#include "score/midi/parts.h"

#include <stdlib.h>

enum {
  ALL_SOUND_OFF = 120,
  ALL_NOTES_OFF = 123, // The mode changes above it end all notes too
  MAX_BEAT_TYPE_LOG2 = 8,
};

typedef struct {
  const CpSmf* smf;
  CpScoreBuilder* builder;
  CpMidiTrack* tracks;
  uint32_t* next_on_key; ///< For each note, the one behind it in its key's queue
  CpDrums drums;
  int programs[CP_MIDI_CHANNELS]; ///< For tracks that leave the choice to another track
  double quarter;                 ///< Of the event being read
} Reader;

/// In SMPTE time a tick is a share of a second, so its worth in quarters depends on the tempo.
static double quarter_at(const Reader* reader, uint64_t tick) {
  const CpSmf* smf = reader->smf;
  if (smf->ticks_per_quarter > 0) {
    return (double)tick / smf->ticks_per_quarter;
  }
  const CpTempo* tempo = &reader->builder->tempos[reader->builder->score.n_tempos - 1];
  const double since_s = (double)tick / smf->ticks_per_s - tempo->seconds;
  return tempo->quarter + (since_s > CP_SAME_QUARTER ? since_s * tempo->bpm / 60 : 0);
}

static CpMidiVoice* voice_of(const Reader* reader, const CpSmfEvent* event) {
  return &reader->tracks[event->track].voices[event->channel];
}

static CpStatus start_note(Reader* reader, const CpSmfEvent* event, CpError* error) {
  const bool is_drums = reader->drums.on_channel[event->channel];
  const CpNote note = {
      .quarter = reader->quarter,
      .pitch = event->data[0],
      .velocity = event->data[1],
      .part = cp_midi_source(event, is_drums),
  };
  const CpStatus status = cp_builder_add_note(reader->builder, note, error);
  if (status != CP_OK) {
    return status;
  }

  CpMidiVoice* voice = voice_of(reader, event);
  if (!voice->has_notes && !voice->has_program) {
    voice->program = reader->programs[event->channel];
  }
  voice->has_notes = voice->is_part[is_drums] = true;
  ++voice->n_sounding;
  CpMidiKey* key = &voice->keys[note.pitch];
  const uint32_t number = (uint32_t)reader->builder->score.n_notes;
  *(key->oldest ? &reader->next_on_key[key->newest] : &key->oldest) = number;
  key->newest = number;
  return CP_OK;
}

/// Ends the oldest note on a key, so that a repeated note may start before the last one's end.
static void end_note(Reader* reader, CpMidiVoice* voice, int pitch) {
  CpMidiKey* key = &voice->keys[pitch];
  if (key->oldest) {
    CpNote* note = &reader->builder->notes[key->oldest - 1];
    note->duration_quarters = reader->quarter - note->quarter;
    key->oldest = reader->next_on_key[key->oldest];
    --voice->n_sounding;
  }
}

static void end_all_notes(Reader* reader, CpMidiVoice* voice) {
  for (int pitch = 0; voice->n_sounding; ++pitch) {
    while (voice->keys[pitch].oldest) {
      end_note(reader, voice, pitch);
    }
  }
}

/// A part keeps the program of its first note.
static void change_program(Reader* reader, const CpSmfEvent* event) {
  CpMidiVoice* voice = voice_of(reader, event);
  reader->programs[event->channel] = event->data[0];
  if (!voice->has_notes) {
    voice->has_program = true;
    voice->program = event->data[0];
  }
}

static CpStatus keep_message(Reader* reader, const CpSmfEvent* event, CpError* error) {
  const CpPartMessage message = {reader->quarter,
                                 cp_midi_source(event, false),
                                 event->kind,
                                 {event->data[0], event->size > 1 ? event->data[1] : 0}};
  return cp_builder_add_message(reader->builder, message, error);
}

static CpStatus read_tempo(Reader* reader, const CpSmfEvent* event, CpError* error) {
  const uint8_t* data = event->data;
  const int quarter_us = event->size < 3 ? 0 : data[0] << 16 | data[1] << 8 | data[2];
  if (!quarter_us) {
    return CP_FAIL(error, CP_ERR_FORMAT,
                   "track %d is corrupt at quarter %g: a tempo that gives a quarter no time",
                   event->track + 1, reader->quarter);
  }
  return cp_builder_add_tempo(reader->builder, reader->quarter, 60e6 / quarter_us, error);
}

static CpStatus read_meter(Reader* reader, const CpSmfEvent* event, CpError* error) {
  if (event->size < 2 || !event->data[0] || event->data[1] > MAX_BEAT_TYPE_LOG2) {
    return CP_FAIL(error, CP_ERR_FORMAT,
                   "track %d is corrupt at quarter %g: an impossible time signature",
                   event->track + 1, reader->quarter);
  }
  const CpMeter meter = {reader->quarter, event->data[0], 1 << event->data[1]};
  return cp_builder_add_meter(reader->builder, meter, error);
}

static CpStatus read_marker(const Reader* reader, CpRawText raw, CpError* error) {
  char* const text = cp_text_new(raw);
  const CpStatus status = text
                              ? cp_builder_add_marker(reader->builder, reader->quarter, text, error)
                              : CP_OUT_OF_MEMORY(error);
  free(text);
  return status;
}

static CpStatus read_meta(Reader* reader, const CpSmfEvent* event, CpError* error) {
  CpMidiTrack* track = &reader->tracks[event->track];
  const CpRawText text = {event->data, event->size};
  switch (event->meta) {
  case CP_META_TEMPO:
    return read_tempo(reader, event, error);
  case CP_META_METER:
    return read_meter(reader, event, error);
  case CP_META_MARKER:
    return text.size ? read_marker(reader, text, error) : CP_OK;
  case CP_META_NAME:
    track->name = track->name.size ? track->name : text;
    return CP_OK;
  case CP_META_INSTRUMENT:
    track->instrument = track->instrument.size ? track->instrument : text;
    return CP_OK;
  case CP_META_END_OF_TRACK:
    for (int channel = 0; channel < CP_MIDI_CHANNELS; ++channel) {
      end_all_notes(reader, &track->voices[channel]);
    }
    return CP_OK;
  default:
    return CP_OK;
  }
}

static CpStatus read_event(Reader* reader, const CpSmfEvent* event, CpError* error) {
  reader->quarter = quarter_at(reader, event->tick);
  cp_drums_update(&reader->drums, event);
  switch (event->kind) {
  case CP_MIDI_META:
    return read_meta(reader, event, error);
  case CP_MIDI_NOTE_ON:
  case CP_MIDI_NOTE_OFF:
    if (event->kind == CP_MIDI_NOTE_ON && event->data[1]) {
      return start_note(reader, event, error);
    }
    end_note(reader, voice_of(reader, event), event->data[0]);
    return CP_OK;
  case CP_MESSAGE_CONTROLLER:
    if (event->data[0] == ALL_SOUND_OFF || event->data[0] >= ALL_NOTES_OFF) {
      end_all_notes(reader, voice_of(reader, event));
      return CP_OK;
    }
    return keep_message(reader, event, error);
  case CP_MESSAGE_PROGRAM:
    change_program(reader, event);
    return keep_message(reader, event, error);
  default:
    return event->kind < CP_SMF_SYSEX ? keep_message(reader, event, error) : CP_OK;
  }
}

static CpStatus read_events(const CpSmf* smf, CpScoreBuilder* builder, CpError* error) {
  Reader reader = {
      .smf = smf,
      .builder = builder,
      .tracks = calloc(smf->n_tracks, sizeof(CpMidiTrack)),
      .next_on_key = calloc(smf->n_events + 1, sizeof(uint32_t)),
      .drums = cp_drums_default(),
  };
  CpStatus status = reader.tracks && reader.next_on_key ? CP_OK : CP_OUT_OF_MEMORY(error);
  for (size_t i = 0; i < smf->n_events && status == CP_OK; ++i) {
    status = read_event(&reader, &smf->events[i], error);
  }
  status = status ? status : cp_midi_make_parts(smf, reader.tracks, builder, error);

  free(reader.tracks);
  free(reader.next_on_key);
  return status;
}

CpStatus cp_midi_read(const uint8_t* bytes, size_t size, CpScoreBuilder* builder, CpError* error) {
  CpSmf smf;
  CpStatus status = cp_smf_parse(bytes, size, &smf, error);
  if (status == CP_OK && smf.n_tracks) {
    status = read_events(&smf, builder, error);
  }
  free(smf.events);
  return status;
}
