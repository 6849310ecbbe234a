#include "score/midi/midi.h"

#include "base/error.h"
#include "score/midi/note_ends.h"
#include "score/midi/parts.h"
#include "score/midi/port.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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
  uint8_t* pairings;     ///< For each event
  CpMidiPort* ports;
  const CpSmfEvent* devices[CP_MIDI_PORTS]; ///< The events that have named ports
  double quarter;                           ///< Of the event being read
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

static CpMidiPort* port_of(const Reader* reader, const CpSmfEvent* event) {
  return &reader->ports[reader->tracks[event->track].port];
}

/// Notes count from 1 here, and 0 is none.
static void end_note(const Reader* reader, CpMidiVoice* voice, uint32_t number) {
  if (number) {
    CpNote* note = &reader->builder->notes[number - 1];
    note->duration_quarters = reader->quarter - note->quarter;
    --voice->n_sounding;
  }
}

/// Ends the oldest note on a key, so that a repeated note may start before the last one's end.
static void release(const Reader* reader, CpMidiVoice* voice, CpMidiKey* key) {
  end_note(reader, voice, key->oldest);
  key->oldest = reader->next_on_key[key->oldest];
}

static void end_all_notes(const Reader* reader, CpMidiVoice* voice) {
  for (CpMidiKey* key = voice->keys; voice->n_sounding; ++key) {
    end_note(reader, voice, key->unended);
    key->unended = 0;
    while (key->oldest) {
      release(reader, voice, key);
    }
  }
}

/// Makes the latest note sound. One with no note-off lasts until its key is struck again.
static void press(const Reader* reader, CpMidiVoice* voice, CpMidiKey* key, CpNotePairing pairing) {
  const uint32_t number = (uint32_t)reader->builder->score.n_notes;
  end_note(reader, voice, key->unended);
  key->unended = pairing == CP_NOTE_UNENDED ? number : 0;
  voice->n_sounding += pairing != CP_NOTE_REVERSED;
  if (pairing == CP_NOTE_PAIRED) {
    *(key->oldest ? &reader->next_on_key[key->newest] : &key->oldest) = number;
    key->newest = number;
  }
}

static CpStatus start_note(Reader* reader, const CpSmfEvent* event, CpError* error) {
  const CpMidiPort* port = port_of(reader, event);
  const CpMidiChannel* channel = &port->channels[event->channel];
  const CpNote note = {
      .quarter = reader->quarter,
      .pitch = cp_midi_port_pitch(port, event->channel, event->data[0]),
      .velocity = event->data[1],
      .part = cp_midi_source(event, channel->is_drums),
  };
  const CpStatus status = cp_builder_add_note(reader->builder, note, error);
  if (status != CP_OK) {
    return status;
  }

  CpMidiVoice* voice = voice_of(reader, event);
  if (!voice->has_notes && !voice->has_program) { // Another track may have chosen it
    voice->program = channel->program;
  }
  voice->has_notes = voice->is_part[channel->is_drums] = true;
  const CpNotePairing pairing = reader->pairings[event - reader->smf->events];
  press(reader, voice, &voice->keys[event->data[0]], pairing);
  if (pairing != CP_NOTE_PAIRED && !channel->is_drums) {
    cp_remarks_add(&reader->builder->remarks, CP_REMARK_NOTE_OFF, reader->quarter);
  }
  return CP_OK;
}

/// A part keeps the program of its first note.
static void change_program(Reader* reader, const CpSmfEvent* event) {
  CpMidiVoice* voice = voice_of(reader, event);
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
  reader->builder->score.has_tempo = true;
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

/// A file does not name its encoding. Before UTF-8, most sequencers wrote that of Western Windows.
static CpRawText text_of(const Reader* reader, const CpSmfEvent* event) {
  if (cp_is_utf8(event->data, event->size)) {
    return (CpRawText){event->data, event->size, NULL};
  }
  cp_remarks_add(&reader->builder->remarks, CP_REMARK_ENCODING, NAN);
  return (CpRawText){event->data, event->size, "WINDOWS-1252"};
}

/// Each device name stands for a port, in the order in which they come.
static int port_of_device(Reader* reader, const CpSmfEvent* name) {
  int port = 0;
  for (const CpSmfEvent* known = NULL; port + 1 < CP_MIDI_PORTS && (known = reader->devices[port]);
       ++port) {
    if (known->size == name->size && memcmp(known->data, name->data, name->size) == 0) {
      break;
    }
  }
  reader->devices[port] = name;
  return port;
}

static void change_port(CpMidiTrack* track, int port) {
  track->port = (uint8_t)port;
  for (CpMidiVoice* voice = track->voices; voice < track->voices + CP_MIDI_CHANNELS; ++voice) {
    voice->port = voice->has_notes ? voice->port : track->port;
  }
}

static CpStatus read_meta(Reader* reader, const CpSmfEvent* event, CpError* error) {
  CpMidiTrack* track = &reader->tracks[event->track];
  switch (event->meta) {
  case CP_META_TEMPO:
    return read_tempo(reader, event, error);
  case CP_META_METER:
    return read_meter(reader, event, error);
  case CP_META_MARKER:
    return event->size ? read_marker(reader, text_of(reader, event), error) : CP_OK;
  case CP_META_NAME:
    track->name = track->name.size ? track->name : text_of(reader, event);
    return CP_OK;
  case CP_META_INSTRUMENT:
    track->instrument = track->instrument.size ? track->instrument : text_of(reader, event);
    return CP_OK;
  case CP_META_PORT:
    track->has_port_number = true;
    change_port(track, event->size ? event->data[0] % CP_MIDI_PORTS : 0);
    return CP_OK;
  case CP_META_DEVICE:
    change_port(track, track->has_port_number ? track->port : port_of_device(reader, event));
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
  if (cp_midi_port_update(port_of(reader, event), event)) {
    return CP_OK; // The pitches have it, so a synthesiser must not apply it again
  }
  switch (event->kind) {
  case CP_MIDI_META:
    return read_meta(reader, event, error);
  case CP_MIDI_NOTE_ON:
  case CP_MIDI_NOTE_OFF:
    if (event->kind == CP_MIDI_NOTE_ON && event->data[1]) {
      return start_note(reader, event, error);
    }
    release(reader, voice_of(reader, event), &voice_of(reader, event)->keys[event->data[0]]);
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
      .pairings = cp_note_pairings_new(smf),
      .ports = calloc(CP_MIDI_PORTS, sizeof(CpMidiPort)),
  };
  CpStatus status = reader.tracks && reader.next_on_key && reader.pairings && reader.ports
                        ? CP_OK
                        : CP_OUT_OF_MEMORY(error);
  for (int i = 0; i < CP_MIDI_PORTS && status == CP_OK; ++i) {
    reader.ports[i] = cp_midi_port_default();
  }
  for (size_t i = 0; i < smf->n_events && status == CP_OK; ++i) {
    status = read_event(&reader, &smf->events[i], error);
  }
  status = status ? status : cp_midi_make_parts(smf, reader.tracks, builder, error);

  free(reader.tracks);
  free(reader.next_on_key);
  free(reader.pairings);
  free(reader.ports);
  return status;
}

CpStatus cp_midi_read(const uint8_t* bytes, size_t size, CpScoreBuilder* builder, CpError* error) {
  CpSmf smf;
  CpStatus status = cp_smf_parse(bytes, size, &smf, error);
  builder->remarks.counts_quarters = true;
  if (smf.has_foreign_track) {
    cp_remarks_add(&builder->remarks, CP_REMARK_EXTRA_TRACK, NAN);
  }
  if (status == CP_OK && smf.n_tracks) {
    status = read_events(&smf, builder, error);
  }
  free(smf.events);
  return status;
}
