// Runs an engine that accompanies, into a strict synth that notes what it gets.
#ifndef COLLAPARTE_TESTS_CONDUCT_DUET_H
#define COLLAPARTE_TESTS_CONDUCT_DUET_H

#include "tests/conduct/transcript.h"
#include "tests/support/engine.h"

enum {
  CP_DUET_PIECES = 2,
  CP_DUET_MESSAGES = 8192,
};

/// A note that the synth got.
typedef struct {
  double seconds;
  double quarter; ///< Its place in the score; NAN for a click
  int channel, key, velocity;
  double end_s; ///< INFINITY while it sounds
} CpStroke;

typedef struct {
  bool keys[128];
  int controllers[128];
  int program;
} CpSynthChannel;

typedef struct {
  int sample_rate;
  const CpScore* wholes[CP_DUET_PIECES];
  CpRepertoire repertoire;
  CpEngine* engine;
  CpSubscription* clock;
  CpMidiMessage messages[CP_DUET_MESSAGES];
  void (*listener)(void* context, const CpMidiMessage* message); ///< May be set
  void* context;

  uint64_t frame, message_frame;
  bool rolling;
  CpClockEvent tick;      ///< The latest
  double reached_quarter; ///< Of the latest stroke
  CpTranscript transport;
  CpSynthChannel channels[16];
  CpStroke* strokes;
  size_t n_strokes;
} CpDuet;

/// The soloist has the first part of each piece. `second` may be NULL. The estimates are the
/// test's.
CpDuet* cp_duet_new(const CpScore* first, const CpScore* second, int sample_rate);
CpDuet* cp_duet_new_with(const CpScore* first, const CpScore* second, CpEngineOptions options);
CpDuet* cp_duet_new_rehearsed(const CpScore* score, CpRehearsals** rehearsals, int sample_rate);
void cp_duet_free(CpDuet* duet);

/// The test fails if a message is out of order, a key goes down or up twice, or a key or pedal is
/// left down in a hold.
void cp_duet_advance(CpDuet* duet, uint64_t frame);
/// The same, by a block of input.
void cp_duet_hear(CpDuet* duet, const float* samples, uint64_t n_frames);

/// Whether every key and pedal is up.
bool cp_duet_is_silent(const CpDuet* duet);

/// The first stroke of a key from a time on, or NULL.
const CpStroke* cp_duet_find(const CpDuet* duet, int key, double from_s);

#endif
