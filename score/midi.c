#include "score/midi.h"

#include "score/array.h"
#include "score/midi_drums.h"
#include "score/smf.h"

enum {
  ALL_SOUND_OFF = 120,
  ALL_NOTES_OFF = 123, // The mode changes above it end all notes too
  MAX_BEAT_TYPE_LOG2 = 8,
};

/// The notes that sound on one key, as a queue. Notes count from 1 here, so that 0 is none.
typedef struct {
  uint32_t oldest, newest;
} Key;

/// One channel of one track. It becomes a part if it has notes.
typedef struct {
  Key keys[CP_MIDI_PITCHES];
  size_t n_sounding;
  bool has_notes;
  bool has_program;
  int program;
  int part;
} Voice;

typedef struct {
  Voice voices[CP_MIDI_CHANNELS];
  CpRawText name, instrument;
} Track;

typedef struct {
  const CpSmf* smf;
  CpDraft* draft;
  Track* tracks;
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
  const CpTempo* tempo = &reader->draft->tempos[reader->draft->score.n_tempos - 1];
  const double since_s = (double)tick / smf->ticks_per_s - tempo->seconds;
  return tempo->quarter + (since_s > CP_SAME_QUARTER ? since_s * tempo->bpm / 60 : 0);
}

static Voice* voice_of(const Reader* reader, const CpSmfEvent* event) {
  return &reader->tracks[event->track].voices[event->channel];
}

static CpStatus start_note(Reader* reader, const CpSmfEvent* event, CpError* error) {
  if (reader->drums.on_channel[event->channel]) {
    return CP_OK;
  }
  const CpNote note = {
      .quarter = reader->quarter,
      .pitch = event->data[0],
      .velocity = event->data[1],
      .part = event->track * CP_MIDI_CHANNELS + event->channel, // Until add_parts() numbers them
  };
  const CpStatus status = cp_draft_add_note(reader->draft, note, error);
  if (status != CP_OK) {
    return status;
  }

  Voice* voice = voice_of(reader, event);
  if (!voice->has_notes && !voice->has_program) {
    voice->program = reader->programs[event->channel];
  }
  voice->has_notes = true;
  ++voice->n_sounding;
  Key* key = &voice->keys[note.pitch];
  const uint32_t number = (uint32_t)reader->draft->score.n_notes;
  *(key->oldest ? &reader->next_on_key[key->newest] : &key->oldest) = number;
  key->newest = number;
  return CP_OK;
}

/// Ends the oldest note on a key, so that a repeated note may start before the last one's end.
static void end_note(Reader* reader, Voice* voice, int pitch) {
  Key* key = &voice->keys[pitch];
  if (key->oldest) {
    CpNote* note = &reader->draft->notes[key->oldest - 1];
    note->duration_quarters = reader->quarter - note->quarter;
    key->oldest = reader->next_on_key[key->oldest];
    --voice->n_sounding;
  }
}

static void end_all_notes(Reader* reader, Voice* voice) {
  for (int pitch = 0; voice->n_sounding; ++pitch) {
    while (voice->keys[pitch].oldest) {
      end_note(reader, voice, pitch);
    }
  }
}

/// A part keeps the program of its first note.
static void change_program(Reader* reader, const CpSmfEvent* event) {
  Voice* voice = voice_of(reader, event);
  reader->programs[event->channel] = event->data[0];
  if (!voice->has_notes) {
    voice->has_program = true;
    voice->program = event->data[0];
  }
}

static CpStatus read_tempo(Reader* reader, const CpSmfEvent* event, CpError* error) {
  const uint8_t* data = event->data;
  const int quarter_us = event->size < 3 ? 0 : data[0] << 16 | data[1] << 8 | data[2];
  if (!quarter_us) {
    return CP_FAIL(error, CP_ERR_FORMAT,
                   "track %d is corrupt at quarter %g: a tempo that gives a quarter no time",
                   event->track + 1, reader->quarter);
  }
  return cp_draft_add_tempo(reader->draft, reader->quarter, 60e6 / quarter_us, error);
}

static CpStatus read_meter(Reader* reader, const CpSmfEvent* event, CpError* error) {
  if (event->size < 2 || !event->data[0] || event->data[1] > MAX_BEAT_TYPE_LOG2) {
    return CP_FAIL(error, CP_ERR_FORMAT,
                   "track %d is corrupt at quarter %g: an impossible time signature",
                   event->track + 1, reader->quarter);
  }
  const CpMeter meter = {reader->quarter, event->data[0], 1 << event->data[1]};
  return cp_draft_add_meter(reader->draft, meter, error);
}

static CpStatus read_meta(Reader* reader, const CpSmfEvent* event, CpError* error) {
  Track* track = &reader->tracks[event->track];
  const CpRawText text = {event->data, event->size};
  switch (event->meta) {
  case CP_META_TEMPO:
    return read_tempo(reader, event, error);
  case CP_META_METER:
    return read_meter(reader, event, error);
  case CP_META_MARKER:
    return text.size ? cp_draft_add_marker(reader->draft, reader->quarter, text, error) : CP_OK;
  case CP_META_TRACK_NAME:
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
  case CP_SMF_META:
    return read_meta(reader, event, error);
  case CP_SMF_NOTE_ON:
  case CP_SMF_NOTE_OFF:
    if (event->kind == CP_SMF_NOTE_ON && event->data[1]) {
      return start_note(reader, event, error);
    }
    end_note(reader, voice_of(reader, event), event->data[0]);
    return CP_OK;
  case CP_SMF_CONTROLLER:
    if (event->data[0] == ALL_SOUND_OFF || event->data[0] >= ALL_NOTES_OFF) {
      end_all_notes(reader, voice_of(reader, event));
    }
    return CP_OK;
  case CP_SMF_PROGRAM:
    change_program(reader, event);
    return CP_OK;
  default:
    return CP_OK;
  }
}

/// The first track's name is the title, unless that track is one of several that play together.
static CpStatus take_title(Reader* reader, CpError* error) {
  Track* first = &reader->tracks[0];
  for (int channel = 0; channel < CP_MIDI_CHANNELS; ++channel) {
    if (first->voices[channel].has_notes && reader->smf->format == 1) {
      return CP_OK;
    }
  }
  const CpRawText title = first->name;
  first->name.size = 0;
  return cp_draft_set_title(reader->draft, title, error);
}

/// Numbers the parts in the file's order, whenever they enter.
static CpStatus add_parts(Reader* reader, CpError* error) {
  CpDraft* draft = reader->draft;
  CpStatus status = CP_OK;
  for (size_t i = 0; i < reader->smf->n_tracks; ++i) {
    Track* track = &reader->tracks[i];
    const CpRawText name = track->name.size ? track->name : track->instrument;
    for (int channel = 0; channel < CP_MIDI_CHANNELS && status == CP_OK; ++channel) {
      Voice* voice = &track->voices[channel];
      if (voice->has_notes) {
        voice->part = (int)draft->score.n_parts;
        status = cp_draft_add_part(draft, name, voice->program, error);
      }
    }
  }
  for (size_t i = 0; i < draft->score.n_notes; ++i) {
    int* part = &draft->notes[i].part;
    *part = reader->tracks[*part / CP_MIDI_CHANNELS].voices[*part % CP_MIDI_CHANNELS].part;
  }
  return status;
}

static CpStatus read_events(const CpSmf* smf, CpDraft* draft, CpError* error) {
  Reader reader = {
      .smf = smf,
      .draft = draft,
      .tracks = calloc(smf->n_tracks, sizeof(Track)),
      .next_on_key = calloc(smf->n_events + 1, sizeof(uint32_t)),
      .drums = cp_drums_default(),
  };
  CpStatus status = reader.tracks && reader.next_on_key ? CP_OK : CP_OUT_OF_MEMORY(error);
  for (size_t i = 0; i < smf->n_events && status == CP_OK; ++i) {
    status = read_event(&reader, &smf->events[i], error);
  }
  if (status == CP_OK) {
    status = take_title(&reader, error);
  }
  if (status == CP_OK) {
    status = add_parts(&reader, error);
  }
  free(reader.tracks);
  free(reader.next_on_key);
  return status;
}

CpStatus cp_midi_read(const uint8_t* bytes, size_t size, CpDraft* draft, CpError* error) {
  CpSmf smf;
  CpStatus status = cp_smf_parse(bytes, size, &smf, error);
  if (status == CP_OK && smf.n_tracks) {
    status = read_events(&smf, draft, error);
  }
  free(smf.events);
  return status;
}
