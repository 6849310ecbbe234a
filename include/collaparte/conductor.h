// The conductor: estimates in, one smooth beat phase out, with the MIDI clock that it implies.
//
// It reads no clock of its own. Time is the follower's count of input frames, so the same
// estimates at the same frames always give the same events. All but _new and _free are real-time
// safe. A driver repeats:
//
//     while (cp_conductor_advance(conductor, now, &event)) { send(&event); }
//     cp_conductor_hear(conductor, &estimate);
#ifndef COLLAPARTE_CONDUCTOR_H
#define COLLAPARTE_CONDUCTOR_H

#include "collaparte/follower.h"
#include "collaparte/rehearsals.h"

CP_BEGIN_DECLS

enum {
  CP_TICKS_PER_QUARTER = 24,
  CP_MAX_COUNT_IN_BARS = 16,
};

#define CP_DEFAULT_SMOOTHNESS 0.5

typedef struct {
  int sample_rate;
  double smoothness; ///< From 0, tight on the player, to 1, calm; see CP_DEFAULT_SMOOTHNESS
} CpConductorOptions;

typedef enum {
  CP_CLOCK_TICK,
  CP_CLOCK_START,    ///< The next tick is the first bar's downbeat
  CP_CLOCK_POSITION, ///< Song Position; sent only while stopped
  CP_CLOCK_CONTINUE, ///< The next tick is at the Song Position
  CP_CLOCK_STOP,
  CP_CLOCK_BEAT,  ///< A beat of the meter. It has no MIDI form
  CP_CLOCK_COUNT, ///< A beat of a count-in, which comes while stopped. It has no MIDI form
  CP_CLOCK_NEWS,  ///< Comes only after cp_accompanist_join(), and is for the accompanist alone
} CpClockEventKind;

typedef struct {
  CpClockEventKind kind;
  uint64_t frame;
  size_t piece;
  double quarter;                  ///< The place in the score that it stands for
  int bar, beat;                   ///< For CP_CLOCK_BEAT and _COUNT, as in CpPlace
  uint8_t midi[CP_MAX_MIDI_BYTES]; ///< The event as a MIDI message
  size_t n_midi;                   ///< 0 if it has no MIDI form

  // For CP_CLOCK_TICK: the phase runs straight from here to the next tick, unless Stop comes first.
  double exact_frame; ///< With its fraction
  double next_quarter, next_frame;

  /// For CP_CLOCK_START and _CONTINUE: the player's note that is joined, if it lies just before
  /// `quarter`, where Song Position could not name it; otherwise `quarter`
  double joined_quarter;
} CpClockEvent;

/// When the phase reaches `quarter`, as known at a tick. That is exact up to the next tick. Beyond
/// it, it is a forecast from the going tempo and the changes that are written in `score`, which may
/// be NULL for none.
CP_API double cp_clock_frame_at(const CpClockEvent* tick, const CpScore* score, double quarter);

/// Where the conductor is now.
typedef struct {
  bool started;   ///< False until it joins this piece; `quarter` and `bpm` mean nothing before
  bool rolling;   ///< Whether the receivers are playing
  double quarter; ///< Never falls while rolling
  double bpm;     ///< Quarters a minute
} CpPhase;

typedef struct CpConductor CpConductor;

/// The score must outlive the conductor.
CP_API CpStatus cp_conductor_new(const CpScore* score, const CpConductorOptions* options,
                                 CpConductor** conductor, CpError* error);
/// Conducts whichever score the estimates name. When that changes, the clock stops, and joins the
/// new piece as it would at the start. The array must outlive the conductor too.
CP_API CpStatus cp_conductor_new_repertoire(const CpScore* const* scores, size_t n_scores,
                                            const CpConductorOptions* options,
                                            CpConductor** conductor, CpError* error);
CP_API void cp_conductor_free(CpConductor* conductor);

/// Makes it lead wherever the soloist rests: through introductions, interludes and endings. Its own
/// scores hold the followed parts alone. `wholes` are the same pieces with all their parts, and
/// must outlive it, as must the array.
CP_API void cp_conductor_accompany(CpConductor* conductor, const CpScore* const* wholes);

/// Makes it expect a piece to be timed as it was rehearsed, so far as today's playing bears that
/// out. The rehearsals are of its own score, and must outlive it. This one is not real-time safe.
CP_API CpStatus cp_conductor_expect(CpConductor* conductor, size_t piece,
                                    const CpRehearsals* rehearsals, CpError* error);

/// Sets how far ahead of its input the phase runs, to cancel latency. It is 0 at first.
CP_API void cp_conductor_set_lead(CpConductor* conductor, double lead_s);

/// Takes the next estimate, which may be of a frame that has passed.
CP_API void cp_conductor_hear(CpConductor* conductor, const CpEstimate* estimate);

/// Takes the findings of the hop whose estimate comes next. Without them no start is provisional,
/// and a joined accompanist keeps its key.
CP_API void cp_conductor_hear_findings(CpConductor* conductor, const CpFindings* findings);

/// While the player's start is provisional, the last note that was surely played of the expected
/// opening, or -INFINITY if they began elsewhere. Otherwise INFINITY.
CP_API double cp_conductor_sure_quarter(const CpConductor* conductor);

/// Moves on to the next event before `frame` and returns true, or to `frame` and returns false.
/// Events come in order of time.
CP_API bool cp_conductor_advance(CpConductor* conductor, uint64_t frame, CpClockEvent* event);

/// Sets off without the player, from the start or the place of the last cp_conductor_locate(), and
/// plays up to their entry. It first counts `count_in_bars`, which may be 0. A `bpm` of 0 is that
/// of cp_conductor_own_tempo(). It ends a hold, and does nothing while rolling.
CP_API void cp_conductor_start(CpConductor* conductor, int count_in_bars, double bpm);

/// The going tempo, or at first the rehearsed one, over the written one.
CP_API double cp_conductor_own_tempo(const CpConductor* conductor);

/// Takes a count-in, introduction or interlude that is under way to `scale` times the written
/// tempo.
CP_API void cp_conductor_change_tempo(CpConductor* conductor, double scale);

/// Makes cp_conductor_start() set off so many bars before its place, which is still where the
/// player enters. It is 0 at first.
CP_API void cp_conductor_set_lead_in(CpConductor* conductor, int bars);

/// Stops the clock, whatever the player does, until cp_conductor_resume() or _start().
CP_API void cp_conductor_hold(CpConductor* conductor);
/// Joins the player again, or goes on with the interlude that was held.
CP_API void cp_conductor_resume(CpConductor* conductor);

/// Stops the clock, and waits at a place for the player or for cp_conductor_start(). Call
/// cp_follower_locate() too: estimates that were on their way from the old place are passed over.
CP_API void cp_conductor_locate(CpConductor* conductor, size_t piece, double quarter);

/// Ends the performance: the next event is Stop, if the receivers are playing, and none follows.
CP_API void cp_conductor_finish(CpConductor* conductor);

CP_API CpPhase cp_conductor_phase(const CpConductor* conductor);

CP_END_DECLS

#endif
