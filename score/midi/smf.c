#include "score/midi/smf.h"

#include "base/grow.h"
#include "collaparte/score.h"

#include <string.h>

enum {
  TAG_BYTES = 4,
  CHUNK_HEADER_BYTES = 8,
  MAX_NUMBER_BYTES = 4,
  HIGH_BIT = 0x80, // Marks a status byte, or a number that goes on
};

/// Unread bytes. Reading past the end yields zeros and sets `overrun`, to be checked afterwards.
typedef struct {
  const uint8_t* at;
  size_t left;
  bool overrun;
} Cursor;

static Cursor take(Cursor* cursor, size_t size) {
  cursor->overrun |= size > cursor->left;
  const Cursor taken = {.at = cursor->at, .left = cursor->overrun ? cursor->left : size};
  cursor->at += taken.left;
  cursor->left -= taken.left;
  return taken;
}

static uint8_t peek(const Cursor* cursor) {
  return cursor->left ? *cursor->at : 0;
}

static uint8_t take_byte(Cursor* cursor) {
  const Cursor byte = take(cursor, 1);
  return peek(&byte);
}

static uint32_t take_big_endian(Cursor* cursor, int n_bytes) {
  uint32_t value = 0;
  for (int i = 0; i < n_bytes; ++i) {
    value = value << 8 | take_byte(cursor);
  }
  return value;
}

/// Takes a variable-length number, or returns false if it is too long to be one.
static bool take_number(Cursor* cursor, uint32_t* number) {
  *number = 0;
  for (int i = 0; i < MAX_NUMBER_BYTES; ++i) {
    const uint8_t byte = take_byte(cursor);
    *number = *number << 7 | (byte & (HIGH_BIT - 1U));
    if (byte < HIGH_BIT) {
      return true;
    }
  }
  return false;
}

static bool starts_with(const Cursor* cursor, const char* tag) {
  return cursor->left >= TAG_BYTES && memcmp(cursor->at, tag, TAG_BYTES) == 0;
}

static Cursor take_chunk(Cursor* file) {
  take(file, TAG_BYTES);
  return take(file, take_big_endian(file, 4));
}

/// An .rmi file keeps the MIDI file in a RIFF chunk named "data".
static Cursor unwrap(Cursor file) {
  Cursor riff = file;
  take(&riff, CHUNK_HEADER_BYTES);
  if (!starts_with(&file, "RIFF") || !starts_with(&riff, "RMID")) {
    return file;
  }
  take(&riff, TAG_BYTES);
  while (riff.left) {
    const bool is_data = starts_with(&riff, "data");
    take(&riff, TAG_BYTES);
    const size_t size = __builtin_bswap32(take_big_endian(&riff, 4));
    const Cursor chunk = take(&riff, size + size % 2);
    if (is_data) {
      return chunk;
    }
  }
  return file;
}

/// Takes an event and moves `event->tick` on. Returns what is wrong with it, or NULL.
/// Running status outlives meta and system events, as some programs rely on.
static const char* take_event(Cursor* track, uint8_t* running, CpSmfEvent* event) {
  static const char* const long_number = "a number longer than four bytes";
  uint32_t delta = 0;
  if (!take_number(track, &delta)) {
    return long_number;
  }
  event->tick += delta;

  const uint8_t status = peek(track) & HIGH_BIT ? take_byte(track) : *running;
  const bool on_channel = status && status < CP_SMF_SYSEX;
  if (on_channel) {
    *running = status;
    event->kind = (uint8_t)cp_midi_kind(&status);
    event->channel = (uint8_t)cp_midi_channel(&status);
    event->size = (uint32_t)cp_midi_size(&status) - 1;
  } else if (status == CP_MIDI_META || status == CP_SMF_SYSEX || status == CP_SMF_ESCAPE) {
    event->kind = status;
    event->meta = status == CP_MIDI_META ? take_byte(track) : 0;
    if (!take_number(track, &event->size)) {
      return long_number;
    }
  } else {
    return status ? "a system message that cannot be in a file" : "data with no status byte";
  }

  event->data = take(track, event->size).at;
  if (track->overrun) {
    return "an event that is cut short";
  }
  if (on_channel && (event->data[0] | event->data[event->size - 1]) & HIGH_BIT) {
    return "a pitch, velocity or other value above 127";
  }
  return NULL;
}

static CpStatus parse_track(Cursor track, const uint8_t* file_start, CpSmf* smf, CpError* error) {
  if (smf->n_tracks == CP_MAX_TRACKS) {
    return CP_FAIL(error, CP_ERR_LIMIT, "more than the limit of %d tracks", CP_MAX_TRACKS);
  }
  const bool follows_on = smf->format == 2 && smf->n_events;
  CpSmfEvent event = {
      .tick = follows_on ? smf->events[smf->n_events - 1].tick : 0,
      .track = (uint16_t)smf->n_tracks++,
  };
  uint8_t running = 0;
  while (track.left) {
    const ptrdiff_t offset = track.at - file_start;
    const char* fault = take_event(&track, &running, &event);
    if (fault) {
      return CP_FAIL(error, CP_ERR_FORMAT, "track %zu is corrupt at byte %td: %s", smf->n_tracks,
                     offset, fault);
    }
    if (event.kind == CP_MIDI_META && event.meta == CP_META_END_OF_TRACK) {
      break;
    }
    if (CP_APPEND(smf->events, smf->n_events, event, error) != CP_OK) {
      return CP_ERR_MEMORY;
    }
  }
  const CpSmfEvent end = {.tick = event.tick,
                          .data = track.at,
                          .track = event.track,
                          .kind = CP_MIDI_META,
                          .meta = CP_META_END_OF_TRACK};
  return CP_APPEND(smf->events, smf->n_events, end, error);
}

/// A header may count too few tracks, but sequencers also keep their settings in an unstated one.
static CpStatus parse_extra_track(Cursor track, const uint8_t* file_start, CpSmf* smf,
                                  CpError* error) {
  const size_t n_events = smf->n_events;
  const CpStatus status = parse_track(track, file_start, smf, error);
  if (status != CP_ERR_FORMAT) {
    return status;
  }
  smf->n_events = n_events;
  smf->has_foreign_track = true;
  return CP_OK;
}

static CpStatus parse_header(Cursor* file, CpSmf* smf, size_t* n_tracks, CpError* error) {
  Cursor header = take_chunk(file);
  smf->format = (int)take_big_endian(&header, 2);
  *n_tracks = take_big_endian(&header, 2);
  const int high = take_byte(&header);
  const int low = take_byte(&header);
  if (file->overrun || header.overrun) {
    return CP_FAIL(error, CP_ERR_FORMAT, "the file is cut short in its header");
  }
  if (smf->format > 2) {
    return CP_FAIL(error, CP_ERR_FORMAT, "MIDI file format %d is unknown; 0, 1 and 2 are read",
                   smf->format);
  }
  if (high & HIGH_BIT) {
    const int frames_per_s = 256 - high; // Stored negated; 29 stands for drop-frame time
    smf->ticks_per_s = low * (frames_per_s == 29 ? 30000.0 / 1001.0 : frames_per_s);
  } else {
    smf->ticks_per_quarter = high << 8 | low;
  }
  if (smf->ticks_per_s + smf->ticks_per_quarter == 0) {
    return CP_FAIL(error, CP_ERR_FORMAT, "the header is corrupt: its time division is 0 ticks");
  }
  return CP_OK;
}

/// Chunks of unknown kinds are skipped, and so is whatever trails the last track.
static CpStatus parse_tracks(Cursor file, const uint8_t* file_start, size_t n_stated, CpSmf* smf,
                             CpError* error) {
  CpStatus status = CP_OK;
  while (status == CP_OK && (smf->n_tracks < n_stated || starts_with(&file, "MTrk"))) {
    const bool is_track = starts_with(&file, "MTrk");
    const Cursor chunk = take_chunk(&file);
    if (smf->n_tracks >= n_stated && n_stated) {
      status = parse_extra_track(chunk, file_start, smf, error);
    } else if (file.overrun) {
      return CP_FAIL(error, CP_ERR_FORMAT,
                     "the file is cut short: track %zu is %s (the header promises %zu)",
                     smf->n_tracks + 1, is_track ? "incomplete" : "missing", n_stated);
    } else if (is_track) {
      status = parse_track(chunk, file_start, smf, error);
    }
  }
  return status;
}

static int compare_events(const void* first, const void* second) {
  const CpSmfEvent* a = first;
  const CpSmfEvent* b = second;
  if (a->tick != b->tick) {
    return a->tick < b->tick ? -1 : 1;
  }
  if (a->data != b->data) {
    return a->data < b->data ? -1 : 1;
  }
  // An end-of-track shares its address with an empty event just before it.
  return (a->meta == CP_META_END_OF_TRACK) - (b->meta == CP_META_END_OF_TRACK);
}

CpStatus cp_smf_parse(const uint8_t* bytes, size_t size, CpSmf* smf, CpError* error) {
  *smf = (CpSmf){0};
  Cursor file = unwrap((Cursor){.at = bytes, .left = size});
  if (!starts_with(&file, "MThd")) {
    return CP_FAIL(error, CP_ERR_FORMAT,
                   "not a Standard MIDI File, MusicXML or a ReMAS parameter file; export the score "
                   "as MusicXML");
  }
  if (size > CP_MAX_SMF_BYTES) {
    return CP_FAIL(error, CP_ERR_LIMIT, "larger than the limit of %d MiB", CP_MAX_SMF_BYTES >> 20);
  }
  size_t n_stated = 0;
  CpStatus status = parse_header(&file, smf, &n_stated, error);
  if (status == CP_OK) {
    status = parse_tracks(file, bytes, n_stated, smf, error);
  }
  if (status == CP_OK && smf->events) {
    qsort(smf->events, smf->n_events, sizeof *smf->events, compare_events);
  }
  return status;
}
