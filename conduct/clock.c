#include "conduct/clock.h"

#include "base/midi.h"

#include <math.h>

enum {
  SONG_POSITIONS = 1 << 14,
  PHRASE_BARS = 16, // The longest loop that stays in step when Song Position wraps
};

// Some receivers take 250 ms without a tick, which is 10 a minute, for a stop.
static const double MIN_BPM = 12;
static const double MAX_BPM = 1000;

static const uint8_t STATUS_BYTES[] = {
    [CP_CLOCK_TICK] = CP_MIDI_TICK,
    [CP_CLOCK_START] = CP_MIDI_START,
    [CP_CLOCK_POSITION] = CP_MIDI_SONG_POSITION,
    [CP_CLOCK_CONTINUE] = CP_MIDI_CONTINUE,
    [CP_CLOCK_STOP] = CP_MIDI_STOP,
};

double cp_clock_playable(double bpm) {
  return cp_clock_clamp(bpm, MIN_BPM, MAX_BPM);
}

double cp_clock_ticks(const CpScore* score, double quarter) {
  return (quarter + score->bars[0].missing_quarters) * CP_TICKS_PER_QUARTER;
}

double cp_clock_quarter(const CpScore* score, int64_t tick) {
  return (double)tick / CP_TICKS_PER_QUARTER - score->bars[0].missing_quarters;
}

int64_t cp_clock_end_tick(const CpScore* score) {
  const double last_onset = score->n_notes ? score->notes[score->n_notes - 1].quarter : 0;
  return llround(
      fmax(cp_clock_ticks(score, score->end_quarter), cp_clock_ticks(score, last_onset) + 1));
}

/// The place half a tick after `tick`, where rounding cannot put it on the wrong side of a beat.
static CpPlace place_after(const CpScore* score, int64_t tick) {
  return cp_score_place(score, cp_clock_quarter(score, tick) + 0.5 / CP_TICKS_PER_QUARTER);
}

bool cp_clock_is_beat(const CpScore* score, int64_t tick) {
  const CpPlace before = place_after(score, tick - 1);
  const CpPlace after = place_after(score, tick);
  return after.beat < before.beat || (int)after.beat > (int)before.beat;
}

/// Past its 14 bits, Song Position wraps by whole phrases of the opening meter, so that a
/// receiver that plays patterns keeps its place in them.
static unsigned song_position(const CpScore* score, int64_t tick) {
  const int64_t sixteenths = tick / CP_TICKS_PER_SIXTEENTH;
  if (sixteenths < SONG_POSITIONS) {
    return (unsigned)sixteenths;
  }
  const int phrase = PHRASE_BARS * 16 * score->bars[0].beats / score->bars[0].beat_type;
  const int spare = phrase > 0 && phrase < SONG_POSITIONS ? SONG_POSITIONS % phrase : 0;
  return (unsigned)(sixteenths % (SONG_POSITIONS - spare));
}

CpClockEvent cp_clock_event(const CpScore* score, CpClockEventKind kind, int64_t tick,
                            uint64_t frame) {
  CpClockEvent event = {.kind = kind, .frame = frame, .quarter = cp_clock_quarter(score, tick)};
  if (kind == CP_CLOCK_BEAT || kind == CP_CLOCK_COUNT) {
    const CpPlace place = place_after(score, tick);
    event.bar = place.bar;
    event.beat = (int)place.beat;
    return event;
  }
  event.midi[event.n_midi++] = STATUS_BYTES[kind];
  if (kind == CP_CLOCK_POSITION) {
    const unsigned position = song_position(score, tick);
    event.midi[event.n_midi++] = (uint8_t)(position & 0x7FU);
    event.midi[event.n_midi++] = (uint8_t)(position >> 7U);
  }
  return event;
}

double cp_clock_frame_at(const CpClockEvent* tick, const CpScore* score, double quarter) {
  double ticks = (quarter - tick->quarter) / (tick->next_quarter - tick->quarter);
  if (score && ticks > 1) {
    const double from_s = cp_score_seconds(score, tick->quarter);
    ticks = (cp_score_seconds(score, quarter) - from_s) /
            (cp_score_seconds(score, tick->next_quarter) - from_s);
  }
  return tick->exact_frame + ticks * (tick->next_frame - tick->exact_frame);
}
