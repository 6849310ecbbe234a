// The engine: follower, conductor, accompanist, sound and cues as one object, for any audio host.
//
// A host moves buffers and reports latencies. For each block of audio it calls
//
//     CpBlock block = {.size = sizeof block, .n_frames = n, .audio_in = samples};
//     block.midi_out[CP_OUTPUT_CLOCK] = &clock;
//     cp_engine_process(engine, &block);
//
// The engine reads no clock: its time is the count of frames that blocks have brought or missed.
// A struct that starts with `size` may grow at its end; set that field to its sizeof.
#ifndef COLLAPARTE_ENGINE_H
#define COLLAPARTE_ENGINE_H

#include "collaparte/accompanist.h"
#include "collaparte/cues.h"
#include "collaparte/repertoire.h"
#include "collaparte/sound.h"

CP_BEGIN_DECLS

typedef struct CpEngine CpEngine;

/// Who runs the follower, which is too slow for an audio thread.
typedef enum {
  CP_WORK_THREAD,  ///< A thread of the engine's own
  CP_WORK_HOST,    ///< The host, by cp_engine_work()
  CP_WORK_OFFLINE, ///< cp_engine_process() itself, so the same input always gives the same output
  CP_WORK_NONE,    ///< Nobody: the host has a follower of its own, and calls cp_engine_hear()
} CpWorkMode;

/// A key or pedal of the player's, on any channel, that gives a command. All zero is none.
typedef struct {
  uint8_t kind;   ///< 0x90 for a key, or CP_MESSAGE_CONTROLLER
  uint8_t number; ///< Of the note or controller
} CpTrigger;

/// Zero is the default for all but `size`, `max_frames`, `smoothness` and the sample rate.
typedef struct {
  uint32_t size;
  uint32_t max_frames; ///< In a block. Offline, a GPU is fastest with ten seconds
  CpWorkMode work;
  int priority;      ///< Real-time priority of the engine's threads, if the system allows it
  double smoothness; ///< As in CpConductorOptions
  const CpCue* cues; ///< Copied
  size_t n_cues;
  const uint16_t* cue_states; ///< NULL, or as cp_prompter_set_states() takes them; copied
  CpTrigger start_trigger;
  CpTrigger hold_trigger; ///< Resumes if the engine is held
  int count_in_bars;      ///< Of the start trigger
  bool has_idle_ticks;    ///< The clock ticks while stopped too, so that hardware learns the tempo
  bool is_unheard; ///< The input has none of our accompaniment, so its notes are not discounted
  CpFollowerOptions follower; ///< The sample rate, the device and the hints

  const char* soundfont; ///< For the synthesiser, which is left out if it is NULL
  /// Is played in place of the accompanist's notes. Its samples and points must outlive the engine
  const CpBacking* backing;
  double volume_db; ///< Of both, from CP_MIN_VOLUME_DB to CP_MAX_VOLUME_DB
} CpEngineOptions;

/// The repertoire must outlive the engine. Live, a follower on a GPU has a standby on the CPU.
CP_API CpStatus cp_engine_new(const CpRepertoire* repertoire, const CpEngineOptions* options,
                              CpEngine** engine, CpError* error);

/// After the last block: hears the audio that is left, and ends the engine's thread. No event comes
/// after it, so subscribers can then read their last and go. It accepts NULL.
CP_API void cp_engine_stop(CpEngine* engine);

/// Stops the engine, and frees it with its subscriptions.
CP_API void cp_engine_free(CpEngine* engine);

// Processing

typedef enum {
  CP_OUTPUT_CLOCK,
  CP_OUTPUT_ACCOMPANIMENT,
  CP_OUTPUT_CUES,
  CP_N_OUTPUTS,
} CpOutput;

/// The host's room for a block's messages, whose frames count from the block's start. What does not
/// fit comes in the next block.
typedef struct {
  CpMidiMessage* messages;
  size_t capacity;
  size_t count; ///< Set by the engine
} CpMidiBuffer;

typedef struct {
  uint32_t size;
  uint32_t n_frames;            ///< Up to `max_frames`; may be 0
  uint64_t n_missed_frames;     ///< Since the last block, as after an xrun
  const float* audio_in;        ///< Mono; NULL is silence
  const CpMidiMessage* midi_in; ///< The player's, in order. From the first note, audio is ignored
  size_t n_midi_in;
  CpMidiBuffer* midi_out[CP_N_OUTPUTS]; ///< The messages of one that is NULL are dropped
  /// The synthesiser and the backing, left and right. Either may be NULL; neither may be the input
  float* audio_out[2];

  double time_s; ///< When it begins, on any clock of the host's. It only dates the clock's events

  /// There is no player and no real time, as while JACK freewheels. The outputs stop at once and
  /// time stands still. A second after the next ordinary block, they join the player again.
  bool is_interruption;

  // Set by the engine, as of the block's end.
  bool is_settled; ///< No message waits for a later block, and the sound has died away
  CpPhase phase;
  CpEstimate estimate; ///< The latest that the worker has delivered
  CpFindings findings; ///< Of the same hop
} CpBlock;

/// For one thread at a time, the audio thread. Unless the engine is offline it never allocates,
/// locks or waits. Returns whether the host should now have cp_engine_work() called.
CP_API bool cp_engine_process(CpEngine* engine, CpBlock* block);

/// With CP_WORK_HOST: hears the audio that has come. For one thread at a time.
CP_API CpStatus cp_engine_work(CpEngine* engine, CpError* error);

/// With CP_WORK_NONE: takes an estimate, between blocks on the audio thread.
CP_API void cp_engine_hear(CpEngine* engine, const CpEstimate* estimate);

/// The follower, for an observer or aligner of an offline engine; NULL with CP_WORK_NONE.
CP_API CpFollower* cp_engine_follower(CpEngine* engine);

// Control. All of this is real-time safe, and for any thread.

typedef enum {
  // These mean what the conductor's calls of the same names do.
  CP_COMMAND_LOCATE,
  CP_COMMAND_START, ///< A `bpm` of 0 also stands for the tempo that was set or hinted, if any
  CP_COMMAND_HOLD,
  CP_COMMAND_RESUME,
  CP_COMMAND_FINISH,

  CP_COMMAND_DISCOUNT, ///< `midi` went to a synth that the microphone may hear
  CP_COMMAND_PLAY,     ///< The player played `midi`, as if it were in a block
  CP_COMMAND_GAP,      ///< The host was away for `gap_s`, which take no frames
  CP_COMMAND_LOST,     ///< Only in a journal: the follower never heard `n_lost` frames

  /// Goes back to the place last located, and sounds the player's first note there. A start that
  /// comes meanwhile waits until that is over
  CP_COMMAND_NOTE,

  // Settings, which hold from the moment that they are given, and are in no event.
  CP_COMMAND_VOLUME,  ///< `volume_db`, as in CpEngineOptions
  CP_COMMAND_TEMPO,   ///< `tempo_scale` times the written: of starts here, and of an interlude now
  CP_COMMAND_LOOP,    ///< `loop`, in this piece
  CP_COMMAND_GUIDE,   ///< `has_guide`: the accompanist softly plays the player's part too
  CP_COMMAND_LEAD_IN, ///< A start is `lead_in_bars` before the located place
} CpCommandKind;

#define CP_STARTING_NOTE_S 1.8 ///< How long CP_COMMAND_NOTE takes

enum {
  CP_MAX_LEAD_IN_BARS = 16
};

/// On reaching the end, the engine locates at the beginning and starts. All zero is no loop.
typedef struct {
  double from_quarter, to_quarter;
  int count_in_bars; ///< Before each further pass
} CpLoop;

typedef struct {
  CpCommandKind kind;
  uint64_t frame; ///< When it took effect. Leave it 0, unless a journal is being played back
  union {
    struct { // To locate
      size_t piece;
      double quarter;
      double expected_bpm; ///< Leave it 0: the engine gives its follower this hint at a start
    };
    struct { // To start
      int count_in_bars;
      double bpm;
    };
    struct {
      uint8_t midi[CP_MAX_MIDI_BYTES];
      size_t n_midi;
    };
    double gap_s;
    uint64_t n_lost;
    double volume_db, tempo_scale;
    CpLoop loop;
    bool has_guide;
    int lead_in_bars;
    double reserved[4];
  };
} CpCommand;

/// Queues a command for the start of the next block. Returns false, and changes nothing, if too
/// many are waiting or its values are out of range.
CP_API bool cp_engine_command(CpEngine* engine, const CpCommand* command);

typedef struct {
  uint32_t size;
  double input_s;              ///< From the player to the engine. More makes every output earlier
  double midi_s[CP_N_OUTPUTS]; ///< From the engine to the ear
  double phase_s;              ///< The same for whatever follows a block's phase
  double audio_s;              ///< And for its `audio_out`
} CpLatencies;

/// Makes every output sound with the player: the phase leads by the input and the slowest output,
/// and quicker outputs are held back. Returns how long to hold back what follows the phase.
CP_API double cp_engine_set_latencies(CpEngine* engine, const CpLatencies* latencies);

/// Says that an output has a receiver which has missed messages. It is silenced, and then given the
/// place and the instruments.
CP_API void cp_engine_connected(CpEngine* engine, CpOutput output);

/// Says that blocks have stopped coming, so that subscribers do not take the player to play on.
CP_API void cp_engine_stalled(CpEngine* engine);

/// The first four fields after `size` reflect a command as soon as it is queued.
typedef struct {
  uint32_t size;
  bool is_held;
  size_t piece;         ///< The one being played, or the one last located in
  size_t located_piece; ///< Where the follower was last told to wait, or else where it began
  double located_quarter;
  CpDevice device;        ///< The one that it began on
  uint64_t n_ticks;       ///< Of MIDI clock
  uint64_t n_lost_frames; ///< That the follower never heard
  const char* gpu_fault;  ///< Why the standby has taken over, or NULL
  bool has_sound;         ///< Whether it has a synthesiser or a backing

  // The settings.
  double volume_db;
  double tempo_scale;                        ///< If none was given, that of a start
  double loop_from_quarter, loop_to_quarter; ///< Equal if there is no loop
  bool has_guide;
  int lead_in_bars;
} CpEngineStatus;

/// Replaces the options' cues while the engine runs, as cp_prompter_take_over() does. It allocates,
/// so it is not for the audio thread. Events with the old cues' `data` may still come.
CP_API CpStatus cp_engine_replace_cues(CpEngine* engine, const CpCue* cues, const uint16_t* states,
                                       size_t n_cues, CpError* error);

/// It fails once the follower has failed, but fills in `status` even then.
CP_API CpStatus cp_engine_status(const CpEngine* engine, CpEngineStatus* status, CpError* error);

// Events

/// Each is a bit, so that kinds can be joined with `|`.
typedef enum {
  CP_EVENT_HOP = 1 << 0, ///< `estimate`, with the `findings`, `phase` and any `samples` of its hop
  CP_EVENT_CLOCK = 1 << 1,   ///< `clock`
  CP_EVENT_CUE = 1 << 2,     ///< `cue`
  CP_EVENT_PHASE = 1 << 3,   ///< `phase`, up to a hundred times a second
  CP_EVENT_COMMAND = 1 << 4, ///< `command` has taken effect, in order with the clock's events
  /// `command` has reached the follower, in order with the hops. With their samples, these are all
  /// that an offline engine needs to give the same estimates.
  CP_EVENT_JOURNAL = 1 << 5,
  CP_EVENT_INTERRUPTION = 1 << 6, ///< No hop will come for a while
  /// The audio output's `samples`, left and right in turn. `frame` is that of the input which is
  /// played to the first. A subscription cannot have the samples of both these and hops
  CP_EVENT_SOUND = 1 << 7,
} CpEventKind;

typedef struct {
  CpEventKind kind;
  uint64_t frame;
  CpPhase phase;
  const float* samples; ///< NULL unless they were asked for
  size_t n_samples;
  bool is_after_loss; ///< This subscription has lost an earlier event
  CpFindings findings;
  double time_s; ///< When a clock event is to be heard, in the blocks' time
  union {
    CpEstimate estimate;
    CpClockEvent clock;
    CpCueEvent cue;
    CpCommand command;
  };
} CpEvent;

typedef struct CpSubscription CpSubscription;

typedef struct {
  uint32_t size;
  unsigned kinds;  ///< Of CpEventKind
  size_t capacity; ///< Events that can wait to be read. Later ones are lost, to this reader alone
  double audio_s;  ///< How many seconds' worth of mono samples can wait; 0 if they are not wanted

  /// If set, it is called after each event, on the audio thread or the worker's, so it must be
  /// real-time safe. With an offline engine it may do anything, such as read the event.
  void (*wake)(void* context);
  void* context;
} CpSubscriptionOptions;

enum {
  CP_MAX_SUBSCRIPTIONS = 16
};

/// For one thread at a time, also while the engine runs. It lasts as long as the engine.
CP_API CpStatus cp_engine_subscribe(CpEngine* engine, const CpSubscriptionOptions* options,
                                    CpSubscription** subscription, CpError* error);

/// The oldest event, which lasts until the next call, or NULL. For one reader; real-time safe.
CP_API const CpEvent* cp_subscription_next(CpSubscription* subscription);

/// How many events have found it full.
CP_API uint64_t cp_subscription_lost(const CpSubscription* subscription);

CP_END_DECLS

#endif
