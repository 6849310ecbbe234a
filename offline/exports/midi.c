// The file is a row of takes: stretches of the score with no jump or long pause in them. Empty bars
// fill the time between takes, and a bar that a take enters or leaves midway gets a shorter meter.
#include "offline/exports/midi.h"

#include "base/quarters.h"
#include "base/search.h"
#include "io/midi_file.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
  SIXTEENTH = CP_MIDI_TICKS / 4,
  N_CONTROLLERS = 128,
  FASTEST_US = 62500,    // A quarter at 960 a minute, which is as fast as sequencers go
  SLOWEST_US = 0xFFFFFF, // All that the format holds
};

static const double SLOW_QUARTER_S = 3;  // Some sequencers go no slower than 20 quarters a minute
static const double LONG_PAUSE_S = 0.75; // What even that tempo leaves over, before a take ends
static const double LEAST_GAP_S = 0.25;  // A shorter wait gets no bar of its own

typedef struct {
  CpMidiFile file;
  int64_t tick; // Up to which the tempo map is written
  double seconds;
  int beats, beat_type;
  bool has_ports;
  bool is_switched[UINT8_MAX + 1][CP_MIDI_CHANNELS]; // From drums or to them, against General MIDI
} Writer;

typedef struct {
  const CpScore* score;
  double from, until; // Quarters
  int64_t offset;     // The file's tick for the score's start
} Take;

static int64_t tick_of(const Take* take, double quarter) {
  return take->offset + llround(quarter * CP_MIDI_TICKS);
}

// What rounding or the tempo's limits lose here is made up for by the next call.
static void reach(Writer* writer, int64_t tick, double seconds) {
  if (tick > writer->tick) {
    const double quarters = (double)(tick - writer->tick) / CP_MIDI_TICKS;
    const uint32_t us = (uint32_t)round(
        fmin(fmax(1e6 * (seconds - writer->seconds) / quarters, FASTEST_US), SLOWEST_US));
    cp_midi_file_add(&writer->file,
                     (CpMidiItem){.tick = writer->tick,
                                  .bytes = {CP_MIDI_META, CP_META_TEMPO, 3, (uint8_t)(us >> 16U),
                                            (uint8_t)(us >> 8U), (uint8_t)us}});
    writer->tick = tick;
    writer->seconds += quarters * us / 1e6;
  }
}

static void set_meter(Writer* writer, int64_t tick, int beats, int beat_type) {
  if (beats != writer->beats || beat_type != writer->beat_type) {
    writer->beats = beats;
    writer->beat_type = beat_type;
    cp_midi_file_add(
        &writer->file,
        (CpMidiItem){.tick = tick,
                     .bytes = {CP_MIDI_META, CP_META_METER, 4, (uint8_t)MIN(beats, UINT8_MAX),
                               (uint8_t)ilogb(beat_type), 24, 8}}); // A click on each quarter
  }
}

static void add_text(Writer* writer, int track, int64_t tick, uint8_t type, const char* text) {
  if (*text) {
    cp_midi_file_add(&writer->file, (CpMidiItem){track, tick, {CP_MIDI_META, type}, .text = text});
  }
}

// Fills the time until a take with empty bars, at about its tempo.
static void wait_until(Writer* writer, double seconds, double quarter_s) {
  if (seconds - writer->seconds > LEAST_GAP_S) {
    const int64_t quarters = MAX(llround((seconds - writer->seconds) / quarter_s), 1);
    if (quarters % 4) {
      set_meter(writer, writer->tick, (int)(quarters % 4), 4);
    }
    if (quarters >= 4) {
      set_meter(writer, writer->tick + quarters % 4 * CP_MIDI_TICKS, 4, 4);
    }
    reach(writer, writer->tick + quarters * CP_MIDI_TICKS, seconds);
  }
}

static void add_meters(Writer* writer, const Take* take, int64_t start, int64_t end) {
  const CpBar* const last = &take->score->bars[take->score->n_bars - 1];
  for (const CpBar* bar = cp_score_bar_at(take->score, take->from); start < end; ++bar) {
    const int64_t whole = 4LL * CP_MIDI_TICKS * bar->beats / bar->beat_type;
    const int64_t until = bar < last ? MIN(tick_of(take, bar[1].quarter), end) : end;
    int beats = (int)MAX((until - start + SIXTEENTH / 2) / SIXTEENTH, 1);
    int beat_type = 16;
    for (; beats % 2 == 0 && beat_type > 4; beat_type /= 2) {
      beats /= 2;
    }
    const bool is_whole =
        until - start == whole && __builtin_popcount((unsigned)bar->beat_type) == 1;
    set_meter(writer, start, is_whole ? bar->beats : beats, is_whole ? bar->beat_type : beat_type);
    start = until;
  }
}

static void add_message(Writer* writer, const Take* take, int64_t tick, CpPartMessage message) {
  const uint8_t status = message.kind | (uint8_t)take->score->parts[message.part].channel;
  cp_midi_file_add(
      &writer->file,
      (CpMidiItem){message.part + 1, tick, .bytes = {status, message.data[0], message.data[1]}});
}

// Roland's GS message "use for rhythm part", which numbers its parts from channel 10.
static CpMidiItem use_for_drums(const CpPart* part) {
  const int channel = part->channel;
  const uint8_t block =
      (uint8_t)(0x10 + (channel == CP_MIDI_DRUMS ? 0 : channel + (channel < CP_MIDI_DRUMS)));
  const uint8_t kit = !part->is_drums ? 0 : channel == CP_MIDI_DRUMS ? 1 : 2;
  const uint8_t checksum = (uint8_t)(-(0x40 + block + 0x15 + kit) & 0x7F);
  return (CpMidiItem){.bytes = {CP_MIDI_FILE_SYSEX, 10, 0x41, 0x10, 0x42, 0x12, 0x40, block, 0x15,
                                kit, checksum, 0xF7}};
}

// Says on which port each part plays, and whether its channel is for drums.
static void add_routes(Writer* writer, const CpScore* score, int64_t start) {
  for (size_t i = 0; i < score->n_parts; ++i) {
    writer->has_ports |= score->parts[i].port > 0;
  }
  for (int i = 0; i < (int)score->n_parts; ++i) {
    const CpPart* const part = &score->parts[i];
    if (writer->has_ports) {
      cp_midi_file_add(
          &writer->file,
          (CpMidiItem){i + 1, start, .bytes = {CP_MIDI_META, CP_META_PORT, 1, part->port}});
    }
    bool* const is_switched = &writer->is_switched[part->port][part->channel];
    if (*is_switched != (part->is_drums != (part->channel == CP_MIDI_DRUMS))) {
      *is_switched = !*is_switched;
      CpMidiItem item = use_for_drums(part);
      item.track = i + 1;
      item.tick = start;
      cp_midi_file_add(&writer->file, item);
    }
  }
}

// Which setting a message changes. Those of parameters only mean something as a series, and are 0.
static size_t setting_of(const CpPartMessage* message) {
  const unsigned controller = message->data[0];
  if (message->kind != CP_MESSAGE_CONTROLLER) {
    return 1 + N_CONTROLLERS + (message->kind >> 4U);
  }
  return cp_midi_is_of_parameter((int)controller) ? 0 : 1 + controller;
}

// A take starts with the last value that each setting had before it.
static void add_messages(Writer* writer, const Take* take, int64_t start) {
  const CpScore* const score = take->score;
  size_t(*const latest)[1 + N_CONTROLLERS + 16] = calloc(score->n_parts + 1, sizeof *latest);
  writer->file.lacks_memory |= !latest;
  for (int part = 0; part < (int)score->n_parts; ++part) {
    const uint8_t program = (uint8_t)score->parts[part].program;
    add_message(writer, take, start, (CpPartMessage){0, part, CP_MESSAGE_PROGRAM, {program}});
    add_message(writer, take, start,
                (CpPartMessage){0, part, CP_MESSAGE_CONTROLLER, {CP_SUSTAIN_PEDAL, 0}});
  }
  for (size_t i = 0; latest && i < score->n_messages && score->messages[i].quarter < take->from;
       ++i) {
    latest[score->messages[i].part][setting_of(&score->messages[i])] = i;
  }
  // The pedal is often lifted only after the last note.
  const double until = take->until < score->end_quarter ? take->until : INFINITY;
  for (size_t i = 0; latest && i < score->n_messages && score->messages[i].quarter < until; ++i) {
    const CpPartMessage* const message = &score->messages[i];
    const size_t setting = setting_of(message);
    if (message->quarter >= take->from) {
      add_message(writer, take, tick_of(take, fmin(message->quarter, take->until)), *message);
    } else if (setting == 0 || latest[message->part][setting] == i) {
      add_message(writer, take, start, *message);
    }
  }
  free(latest);
}

static void add_notes(Writer* writer, const Take* take, const CpNote* notes, size_t count) {
  for (size_t i = CP_FIRST_FROM(notes, count, quarter, take->from - CP_SAME_QUARTER);
       i < count && notes[i].quarter < take->until - CP_SAME_QUARTER; ++i) {
    const CpNote note = notes[i];
    const int64_t on = tick_of(take, note.quarter);
    const int64_t off = tick_of(take, fmin(note.quarter + note.duration_quarters, take->until));
    const uint8_t pitch = (uint8_t)note.pitch;
    add_message(writer, take, on,
                (CpPartMessage){0, note.part, CP_MIDI_NOTE_ON, {pitch, (uint8_t)note.velocity}});
    add_message(writer, take, MAX(off, on + 1),
                (CpPartMessage){0, note.part, CP_MIDI_NOTE_OFF, {pitch, 64}});
  }
}

static void add_markers(Writer* writer, const Take* take, double from, int64_t start) {
  const CpMarker* const markers = take->score->markers;
  const size_t count = take->score->n_markers;
  for (size_t i = CP_FIRST_FROM(markers, count, quarter, from - CP_SAME_QUARTER);
       i < count && markers[i].quarter < take->until - CP_SAME_QUARTER; ++i) {
    add_text(writer, 0, MAX(tick_of(take, markers[i].quarter), start), CP_META_MARKER,
             markers[i].text);
  }
}

// An introduction or interlude is one span, in which the written tempo may change.
static void add_tempos(Writer* writer, const CpTimeMap* time_map, const Take* take,
                       const CpPlayedSpan* span) {
  reach(writer, tick_of(take, span->quarter), span->seconds);
  const CpTempo* const tempos = take->score->tempos;
  const size_t count = span->has_halted ? 0 : take->score->n_tempos;
  for (size_t i = CP_FIRST_ABOVE(tempos, count, quarter, span->quarter);
       i < count && tempos[i].quarter < span->end_quarter; ++i) {
    const double quarter = tempos[i].quarter;
    reach(writer, tick_of(take, quarter), cp_time_map_seconds(time_map, span, quarter));
  }
}

static double slowest_end_s(const CpPlayedSpan* span) {
  return span->seconds + SLOW_QUARTER_S * (span->end_quarter - span->quarter);
}

static void add_take(Writer* writer, const CpTimeMap* time_map, const CpPlayedSpan* first,
                     const CpPlayedSpan* last) {
  Take take = {time_map->repertoire->scores[first->piece], first->quarter, last->end_quarter, 0};
  const CpScore* const score = take.score;
  // Its edges move out to whole sixteenths of their bars.
  const double first_bar = cp_score_bar_at(score, take.from)->quarter;
  const double last_bar = cp_score_bar_at(score, take.until)->quarter;
  const double from = first_bar + floor((take.from - first_bar) * 4 + CP_SAME_QUARTER) / 4;
  const double until = last_bar + ceil((take.until - last_bar) * 4 - CP_SAME_QUARTER) / 4;
  const double quarter_s =
      fmin(60 * first->stretch / cp_score_bpm(score, take.from), SLOW_QUARTER_S / 2);

  wait_until(writer, first->seconds - (take.from - from) * quarter_s, quarter_s);
  const int64_t start = writer->tick;
  take.offset = start - llround(from * CP_MIDI_TICKS);
  for (const CpPlayedSpan* span = first; span <= last; ++span) {
    add_tempos(writer, time_map, &take, span);
  }
  const bool has_gap = last + 1 == time_map->spans + time_map->count ||
                       last[1].seconds > fmin(last->end_seconds, slowest_end_s(last)) + LEAST_GAP_S;
  reach(writer, tick_of(&take, until),
        has_gap ? fmin(last->end_seconds, slowest_end_s(last)) : last[1].seconds);

  add_meters(writer, &take, start, writer->tick);
  add_routes(writer, score, start);
  add_messages(writer, &take, start);
  add_notes(writer, &take, score->notes, score->n_notes);
  add_notes(writer, &take, score->drum_notes, score->n_drum_notes);
  add_markers(writer, &take, from, start);
}

bool cp_export_midi(FILE* stream, const CpTimeMap* time_map) {
  Writer writer = {0};
  const CpPlayedSpan* const spans = time_map->spans;
  const CpScore* const score = time_map->repertoire->scores[time_map->count ? spans->piece : 0];
  add_text(&writer, 0, 0, CP_META_NAME, score->title);
  for (size_t part = 0; part < score->n_parts; ++part) {
    add_text(&writer, (int)part + 1, 0, CP_META_NAME, score->parts[part].name);
  }
  for (size_t first = 0, i = 0; i < time_map->count; ++i) {
    if (i + 1 == time_map->count || spans[i + 1].is_first ||
        spans[i + 1].seconds > slowest_end_s(&spans[i]) + LONG_PAUSE_S) {
      add_take(&writer, time_map, &spans[first], &spans[i]);
      first = i + 1;
    }
  }
  if (time_map->count == 0) {
    set_meter(&writer, 0, 4, 4);
  }
  const bool is_written = cp_midi_file_write(&writer.file, stream);
  free(writer.file.items);
  return is_written;
}
