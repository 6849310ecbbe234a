// The follower: a hop of audio in, a place in the score out. It does no I/O and owns no thread.
#ifndef COLLAPARTE_FOLLOWER_H
#define COLLAPARTE_FOLLOWER_H

#include "collaparte/device.h"
#include "collaparte/score.h"

#include <stdint.h>

CP_BEGIN_DECLS

enum {
  CP_HOPS_PER_S = 100,
  CP_MIN_SAMPLE_RATE = 4000,
  CP_MAX_SAMPLE_RATE = 768000,
  CP_MAX_HOP_FRAMES = 10000, ///< With either method
  CP_MAX_MIDI_BYTES = 3,
};

typedef enum {
  CP_WAITING, ///< The player has not started, so there is no position
  CP_FOLLOWING,
  CP_PAUSED,    ///< The next note is long overdue
  CP_SEARCHING, ///< What is played does not fit here; the position is the last known, or a guess
  CP_FINISHED,  ///< The last note is over
} CpState;

typedef enum {
  CP_METHOD_LATTICE, ///< The default: a probability and a tempo for every place in the score
  CP_METHOD_REMAS,   ///< The online DTW of ReMAS, whose hop is 12.9 ms
} CpMethod;

#define CP_DEFAULT_BETA 1.5

/// What is known at the end of a hop.
typedef struct {
  uint64_t frame; ///< Input frames heard or skipped so far
  CpState state;
  size_t piece;      ///< Which of the follower's scores the rest refers to
  double quarter;    ///< Stays short of the next onset until that is heard
  double bpm;        ///< Quarters a minute
  double confidence; ///< The probability that `quarter` is within 300 ms of the player
  double level_db;   ///< The hop's RMS level, relative to full scale

  // The evidence behind `quarter`, for those who predict from it.
  double onset_quarter; ///< The latest onset that was heard
  double onset_age_s;   ///< How long before `frame` it was played
  double next_quarter;  ///< The onset after it, or the score's end

  int64_t score_frame; ///< For CP_METHOD_REMAS, the frame of its score that the path has reached
} CpEstimate;

/// What has been found out about the player, apart from their place.
typedef struct {
  uint32_t size; ///< The caller sets this to sizeof(CpFindings)
  /// They sound this far above the score at A = 440 Hz, hints included. It holds while they drift
  /// by up to 70 cents
  int semitones;
  double cents; ///< And this much further
  int part;     ///< The one part that is played alone, or -1 for all that are followed
  int staff;    ///< The one staff of that part that is played alone, from 1; or 0 for all
  /// The start has yet to be borne out by further notes. If it is not, the state is CP_WAITING
  /// again
  bool is_provisional;
  double sounding; ///< From 0 to 1, how much of the present event is still heard
} CpFindings;

/// Zero is the default for all but the sample rate.
typedef struct {
  int sample_rate;
  CpDevice device;
  double tuning_hz;    ///< A hint of the player's A; 440 by default
  int transpose;       ///< A hint of the semitones that the player sounds above the score
  double bpm;          ///< A hint of the opening tempo; the score's by default
  double from_quarter; ///< Where the player is expected to start
  CpMethod method;
  double beta; ///< The divergence of CP_METHOD_REMAS. Here 0 means 0; see CP_DEFAULT_BETA
} CpFollowerOptions;

typedef struct {
  uint64_t frame; ///< In the follower's count of input frames
  uint8_t midi[CP_MAX_MIDI_BYTES];
  size_t n_midi;
} CpMidiMessage;

typedef struct CpFollower CpFollower;

/// Allocates everything and warms the device up. The score must outlive the follower.
CP_API CpStatus cp_follower_new(const CpScore* score, const CpFollowerOptions* options,
                                CpFollower** follower, CpError* error);
/// Follows whichever of several scores is played. `from_quarter` and `bpm` refer to the first.
CP_API CpStatus cp_follower_new_repertoire(const CpScore* const* scores, size_t n_scores,
                                           const CpFollowerOptions* options, CpFollower** follower,
                                           CpError* error);
CP_API void cp_follower_free(CpFollower* follower);

/// The device in use; never CP_DEVICE_AUTO.
CP_API CpDevice cp_follower_device(const CpFollower* follower);

/// How many frames the next hop takes. It varies by one if the rate is not a multiple of 100.
CP_API size_t cp_follower_hop_frames(const CpFollower* follower);

/// Hears cp_follower_hop_frames() mono samples. Those that are not finite count as silence.
CP_API CpStatus cp_follower_hear(CpFollower* follower, const float* samples, CpEstimate* estimate,
                                 CpError* error);

/// How many frames the next `n_hops` hops take.
CP_API size_t cp_follower_frames(const CpFollower* follower, size_t n_hops);

/// Hears cp_follower_frames() samples, and gives the estimates that hearing them hop by hop would.
/// On a GPU this is several times faster, best at 1000 hops or more a call. Followers in different
/// threads share the GPU.
CP_API CpStatus cp_follower_hear_many(CpFollower* follower, const float* samples, size_t n_hops,
                                      CpEstimate* estimates, CpError* error);

/// Expects the player's next note at or after `quarter` of the present piece. A `bpm` of 0 keeps
/// the present tempo.
CP_API void cp_follower_locate(CpFollower* follower, double quarter, double bpm);
/// The same in any of its pieces. In another than the present, a `bpm` of 0 is the written tempo.
CP_API void cp_follower_locate_piece(CpFollower* follower, size_t piece, double quarter,
                                     double bpm);

/// Goes on from another follower's estimate of the same scores, without waiting for a note.
CP_API void cp_follower_take_up(CpFollower* follower, const CpEstimate* estimate);

/// Tells the follower of a message that went to a synth which the microphone may hear, so that it
/// does not take those notes for the player's. Messages come in order, each before the hop that
/// holds its frame. CP_METHOD_REMAS makes no use of them.
CP_API void cp_follower_discount(CpFollower* follower, const CpMidiMessage* message);

/// Tells the follower of a message from the player's MIDI instrument. Messages come in order, each
/// before the hop that holds its frame. From a note until none has been held for 3 s, the hops'
/// samples give only the level, and nothing is discounted. Its keys are taken to have the options'
/// tuning. CP_METHOD_REMAS makes no use of them.
CP_API void cp_follower_play(CpFollower* follower, const CpMidiMessage* message);

/// Gives the findings as of the last hop. CP_METHOD_REMAS finds nothing: its `part` is -1, and the
/// rest 0.
CP_API void cp_follower_findings(const CpFollower* follower, CpFindings* findings);

/// Takes over the offset and part that another follower of the same scores has found. Call it just
/// before cp_follower_take_up().
CP_API void cp_follower_adopt(CpFollower* follower, const CpFindings* findings);

/// Tells the follower that `frames` of input were lost just before the next hop.
CP_API void cp_follower_skip(CpFollower* follower, uint64_t frames);

/// Tells the follower of a gap before the next hop, which takes no frames, and in which the player
/// may have waited or played on. CP_METHOD_REMAS makes no use of it.
CP_API void cp_follower_miss(CpFollower* follower, double seconds);

/// "waiting", "following" and so on.
CP_API const char* cp_state_name(CpState state);

CP_END_DECLS

#endif
