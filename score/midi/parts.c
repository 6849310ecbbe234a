#include "score/midi/parts.h"

#include "score/midi/port.h"

static const CpMidiVoice* voice_at(const CpMidiTrack* tracks, int source) {
  return &tracks[source / 2 / CP_MIDI_CHANNELS].voices[source / 2 % CP_MIDI_CHANNELS];
}

/// The first track's name is the title, unless that track is one of several that play together.
static CpStatus take_title(const CpSmf* smf, CpMidiTrack* tracks, CpScoreBuilder* builder,
                           CpError* error) {
  CpMidiTrack* first = &tracks[0];
  for (int channel = 0; channel < CP_MIDI_CHANNELS; ++channel) {
    if (first->voices[channel].has_notes && smf->format == 1) {
      return CP_OK;
    }
  }
  const CpRawText title = first->name;
  first->name.size = 0;
  return cp_builder_set_title(builder, title, error);
}

/// Numbers the parts of one kind in the file's order, whenever they enter.
static CpStatus add_parts(const CpSmf* smf, CpMidiTrack* tracks, CpScoreBuilder* builder,
                          bool is_drums, CpError* error) {
  CpStatus status = CP_OK;
  for (size_t i = 0; i < smf->n_tracks; ++i) {
    CpMidiTrack* track = &tracks[i];
    const CpRawText name = track->name.size ? track->name : track->instrument;
    for (int channel = 0; channel < CP_MIDI_CHANNELS && status == CP_OK; ++channel) {
      CpMidiVoice* voice = &track->voices[channel];
      if (voice->is_part[is_drums]) {
        const CpPart part = {.program = voice->program,
                             .channel = channel,
                             .is_drums = is_drums,
                             .port = voice->port,
                             .written_part = (uint16_t)builder->score.n_parts};
        voice->parts[is_drums] = (int)builder->score.n_parts;
        status = cp_builder_add_part(builder, name, part, error);
      }
    }
  }
  return status;
}

/// Turns sources into parts. A message in a track that has no notes on its channel goes to that
/// channel's first part, if there is one.
static void assign_parts(const CpMidiTrack* tracks, CpScoreBuilder* builder) {
  for (size_t i = 0; i < builder->score.n_notes; ++i) {
    int* part = &builder->notes[i].part;
    *part = voice_at(tracks, *part)->parts[*part % 2];
  }
  int first_numbers[CP_MIDI_PORTS][CP_MIDI_CHANNELS] = {{0}};
  for (int number = (int)builder->score.n_parts; number > 0; --number) {
    first_numbers[builder->parts[number - 1].port][builder->parts[number - 1].channel] = number;
  }
  size_t n_kept = 0;
  for (size_t i = 0; i < builder->score.n_messages; ++i) {
    CpPartMessage message = builder->messages[i];
    const CpMidiVoice* voice = voice_at(tracks, message.part);
    message.part = voice->has_notes
                       ? voice->parts[!voice->is_part[false]]
                       : first_numbers[voice->port][message.part / 2 % CP_MIDI_CHANNELS] - 1;
    builder->messages[n_kept] = message;
    n_kept += message.part >= 0;
  }
  builder->score.n_messages = n_kept;
}

CpStatus cp_midi_make_parts(const CpSmf* smf, CpMidiTrack* tracks, CpScoreBuilder* builder,
                            CpError* error) {
  CpStatus status = take_title(smf, tracks, builder, error);
  status = status ? status : add_parts(smf, tracks, builder, false, error);
  status = status ? status : add_parts(smf, tracks, builder, true, error);
  if (status == CP_OK) {
    assign_parts(tracks, builder);
  }
  return status;
}
