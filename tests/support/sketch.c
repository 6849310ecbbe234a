#include "tests/support/sketch.h"

#include "base/midi_keys.h"
#include "tests/support/random.h"
#include "tests/support/require.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
  TICKS_PER_QUARTER = 480,
  VELOCITY = 80,
};

static const int MAJOR_SCALE[] = {0, 2, 4, 5, 7, 9, 11};

void cp_sketch_clear(CpSketch* sketch) {
  free(sketch->notes);
  free(sketch->messages);
  sketch->notes = NULL;
  sketch->messages = NULL;
  sketch->n_notes = sketch->n_messages = 0;
}

void cp_sketch_note(CpSketch* sketch, double quarter, double duration_quarters, int pitch) {
  CP_ADD(sketch->notes, sketch->n_notes,
         (CpNote){quarter, duration_quarters, pitch, VELOCITY, .part = sketch->channel});
}

void cp_sketch_message(CpSketch* sketch, double quarter, uint8_t kind, uint8_t first,
                       uint8_t second) {
  CP_ADD(sketch->messages, sketch->n_messages,
         (CpPartMessage){quarter, sketch->channel, kind, {first, second}});
}

/// Reads a name such as F#4, and moves past it.
static int read_pitch(const char** text) {
  const char* name = *text;
  cp_require(*name >= 'A' && *name <= 'G', "a note's name starts with A to G");
  int pitch = MAJOR_SCALE[(*name++ - 'A' + 5) % 7];
  if (*name == '#' || *name == 'b') {
    pitch += *name++ == '#' ? 1 : -1;
  }
  cp_require(*name >= '0' && *name <= '8', "a note's name ends with its octave");
  *text = name + 1;
  return pitch + 12 * (*name - '0' + 1);
}

double cp_sketch_enter(CpSketch* sketch, double quarter, const char* voice) {
  double duration = 1;
  for (voice += strspn(voice, " "); *voice; voice += strspn(voice, " ")) {
    const char* const chord_end = voice + strcspn(voice, ": ");
    if (*chord_end == ':') {
      duration = strtod(chord_end + 1, NULL);
    }
    while (voice < chord_end && *voice != 'r') {
      cp_sketch_note(sketch, quarter, duration, read_pitch(&voice));
      voice += *voice == '+';
    }
    voice += strcspn(voice, " ");
    quarter += duration;
  }
  return quarter;
}

/// A degree of C major, counted from middle C upwards.
static int scale_pitch(int degree) {
  return 60 + 12 * (degree / 7) + MAJOR_SCALE[degree % 7];
}

void cp_sketch_invent(CpSketch* sketch, double from_quarter, double to_quarter, bool with_bass,
                      unsigned seed) {
  static const double durations[] = {0.5, 0.5, 0.5, 1, 1, 1.5};
  enum {
    N_DEGREES = 14,
    MAX_LEAP = 4,
  };
  CpRandom random = cp_random(seed);
  int degree = N_DEGREES / 2;
  double quarter = from_quarter;
  while (quarter < to_quarter) {
    const int leap = 1 + cp_random_below(&random, MAX_LEAP);
    const bool up = degree < leap || (degree + leap < N_DEGREES && cp_random_below(&random, 2));
    degree += up ? leap : -leap;
    const double duration = fmin(durations[cp_random_below(&random, 6)], to_quarter - quarter);
    cp_sketch_note(sketch, quarter, duration, scale_pitch(degree));
    quarter += duration;
  }
  quarter = from_quarter;
  while (with_bass && quarter < to_quarter) {
    const int pitch = scale_pitch(3 + cp_random_below(&random, 7)) - 24;
    cp_sketch_note(sketch, quarter, fmin(2, to_quarter - quarter), pitch);
    quarter += 2;
  }
}

typedef struct {
  unsigned tick;
  size_t order; ///< Releases come first, so that a repeated note is not cut off, and strokes last
  uint8_t message[3];
} Key;

static int compare_keys(const void* first, const void* second) {
  const Key* const a = first;
  const Key* const b = second;
  if (a->tick != b->tick) {
    return a->tick < b->tick ? -1 : 1;
  }
  if (a->order != b->order) {
    return a->order < b->order ? -1 : 1;
  }
  return memcmp(a->message, b->message, sizeof a->message);
}

static void put_bytes(FILE* file, const void* bytes, size_t size) {
  cp_require(fwrite(bytes, 1, size, file) == size, "cannot write the MIDI file");
}

static void put_number(FILE* file, unsigned value, unsigned n_bytes) {
  while (n_bytes-- > 0) {
    put_bytes(file, &(uint8_t){(uint8_t)(value >> (8 * n_bytes))}, 1);
  }
}

static void put_quantity(FILE* file, unsigned value) {
  for (unsigned shift = 21; shift > 0; shift -= 7) {
    if (value >> shift) {
      put_number(file, (value >> shift) | 0x80U, 1);
    }
  }
  put_number(file, value & 0x7FU, 1);
}

static void put_meta(FILE* file, unsigned type, unsigned size) {
  put_number(file, 0xFF00U | type, 3);
  put_quantity(file, size);
}

static void put_notes(FILE* file, const CpSketch* sketch) {
  const size_t n_keys = 2 * sketch->n_notes + sketch->n_messages;
  Key* const keys = cp_allocate(n_keys, sizeof *keys);
  for (size_t i = 0; i < 2 * sketch->n_notes; ++i) {
    const CpNote* const note = &sketch->notes[i / 2];
    const bool on = i % 2 == 0;
    const double quarter = note->quarter + (on ? 0 : note->duration_quarters);
    keys[i] = (Key){(unsigned)lround(quarter * TICKS_PER_QUARTER),
                    on ? SIZE_MAX : 0,
                    {(uint8_t)((on ? 0x90 : 0x80) + note->part), (uint8_t)note->pitch,
                     (uint8_t)note->velocity}};
  }
  for (size_t i = 0; i < sketch->n_messages; ++i) {
    const CpPartMessage* const message = &sketch->messages[i];
    keys[2 * sketch->n_notes + i] =
        (Key){(unsigned)lround(message->quarter * TICKS_PER_QUARTER),
              i + 1,
              {(uint8_t)(message->kind + message->part), message->data[0], message->data[1]}};
  }
  qsort(keys, n_keys, sizeof *keys, compare_keys);
  for (size_t i = 0; i < n_keys; ++i) {
    put_quantity(file, keys[i].tick - (i ? keys[i - 1].tick : 0));
    put_bytes(file, keys[i].message, cp_midi_size(keys[i].message));
  }
  free(keys);
}

static void put_track(FILE* file, const CpSketch* sketch) {
  if (sketch->title) {
    put_meta(file, 0x03, (unsigned)strlen(sketch->title));
    put_bytes(file, sketch->title, strlen(sketch->title));
  }
  if (sketch->bpm > 0) {
    put_meta(file, 0x51, 3);
    put_number(file, (unsigned)lround(60e6 / sketch->bpm), 3);
  }
  if (sketch->beats > 0) {
    put_meta(file, 0x58, 4);
    put_bytes(file, (uint8_t[]){(uint8_t)sketch->beats, 2, 24, 8}, 4);
  }
  put_notes(file, sketch);
  put_meta(file, 0x2F, 0);
}

void cp_sketch_write(const CpSketch* sketch, const char* path) {
  char* track = NULL;
  size_t size = 0;
  FILE* const memory = open_memstream(&track, &size);
  cp_require(memory != NULL, "out of memory");
  put_track(memory, sketch);
  cp_require(fclose(memory) == 0, "out of memory");

  FILE* const file = fopen(path, "wb");
  cp_require(file != NULL, "cannot create the MIDI file");
  put_bytes(file, "MThd\0\0\0\6\0\0\0\1", 12); // Format 0, one track
  put_number(file, TICKS_PER_QUARTER, 2);
  put_bytes(file, "MTrk", 4);
  put_number(file, (unsigned)size, 4);
  put_bytes(file, track, size);
  cp_require(fclose(file) == 0, "cannot write the MIDI file");
  free(track);
}

CpScore* cp_sketch_load(const CpSketch* sketch) {
  char path[] = P_tmpdir "/collaparte-sketch-XXXXXX";
  const int descriptor = mkstemp(path);
  cp_require(descriptor >= 0, "cannot create a temporary file");
  close(descriptor);
  cp_sketch_write(sketch, path);
  CpScore* score = NULL;
  CpError error;
  const CpStatus status = cp_score_load(path, &score, &error);
  unlink(path);
  cp_require(status == CP_OK, error.message);
  return score;
}
