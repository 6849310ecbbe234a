// Engines for tests, which end the program if anything fails.
#ifndef COLLAPARTE_TESTS_SUPPORT_ENGINE_H
#define COLLAPARTE_TESTS_SUPPORT_ENGINE_H

#include "collaparte/engine.h"
#include "tests/support/require.h"

/// For the CPU, with the default smoothness.
static inline CpEngineOptions cp_test_options(CpWorkMode work, int sample_rate) {
  return (CpEngineOptions){sizeof(CpEngineOptions), .max_frames = 8192, .work = work,
                           .smoothness = CP_DEFAULT_SMOOTHNESS,
                           .follower = {sample_rate, .device = {.kind = CP_DEVICE_CPU}}};
}

static inline CpEngine* cp_test_engine(const CpRepertoire* repertoire, CpEngineOptions options) {
  CpEngine* engine = NULL;
  CpError error;
  cp_require(cp_engine_new(repertoire, &options, &engine, &error) == CP_OK, error.message);
  return engine;
}

static inline CpSubscription* cp_test_subscribe(CpEngine* engine, unsigned kinds, size_t capacity) {
  CpSubscription* events = NULL;
  CpError error;
  const CpSubscriptionOptions options = {sizeof options, kinds, .capacity = capacity};
  cp_require(cp_engine_subscribe(engine, &options, &events, &error) == CP_OK, error.message);
  return events;
}

/// Runs a block with no MIDI output. NULL is silence.
static inline CpBlock cp_test_process(CpEngine* engine, const float* samples, uint64_t n_frames) {
  CpBlock block = {sizeof block, (uint32_t)n_frames, .audio_in = samples};
  cp_engine_process(engine, &block);
  return block;
}

static inline bool cp_test_command(CpEngine* engine, CpCommandKind kind) {
  return cp_engine_command(engine, &(CpCommand){.kind = kind});
}

static inline bool cp_test_start(CpEngine* engine, int count_in_bars, double bpm) {
  return cp_engine_command(
      engine, &(CpCommand){CP_COMMAND_START, .count_in_bars = count_in_bars, .bpm = bpm});
}

static inline bool cp_test_locate(CpEngine* engine, size_t piece, double quarter) {
  return cp_engine_command(engine,
                           &(CpCommand){CP_COMMAND_LOCATE, .piece = piece, .quarter = quarter});
}

static inline void cp_test_set_lead(CpEngine* engine, double lead_s) {
  cp_engine_set_latencies(engine, &(CpLatencies){sizeof(CpLatencies), .input_s = lead_s});
}

#endif
