#include "tests/fuzz/performance.h"

#include "tests/fuzz/fuzz.h"
#include "tests/support/engine.h"

#include <math.h>
#include <string.h>

enum {
  RATE = 16000,
  N_HOPS = 2,
  STEP_FRAMES = RATE / 50, // The longest gap between estimates that counts as playing
  PASSAGE_STEPS = 75,
  N_PASSAGES = 3,
  BLOCK_MESSAGES = 1024,
};

typedef struct {
  CpEngine* engine;
  uint64_t frame;
} Host;

static void check_text(const char* text) {
  CP_EXPECT(strlen(text) <= CP_MAX_TEXT_BYTES && !strpbrk(text, "\t\n\r\033"));
}

static void check_notes(const CpScore* score, const CpNote* notes, size_t count) {
  for (const CpNote* note = notes; count > 0; ++note, --count) {
    CP_EXPECT(note->quarter >= (note > notes ? note[-1].quarter : 0));
    CP_EXPECT(note->duration_quarters >= 0 && isfinite(note->quarter + note->duration_quarters));
    CP_EXPECT(note->pitch >= 0 && note->pitch < 128 && note->velocity > 0 && note->velocity < 128);
    CP_EXPECT((size_t)note->part < score->n_parts);
  }
}

void cp_fuzz_check_score(const CpScore* score) {
  CP_EXPECT(score->n_bars > 0 && score->n_tempos > 0 && (score->n_notes > 0 || score->remas));
  CP_EXPECT(score->end_quarter >= 0 && score->end_quarter <= CP_MAX_QUARTERS);
  check_text(score->title);
  check_notes(score, score->notes, score->n_notes);
  check_notes(score, score->drum_notes, score->n_drum_notes);
  for (size_t i = 0; i < score->n_parts; ++i) {
    check_text(score->parts[i].name);
    CP_EXPECT((unsigned)score->parts[i].channel < 16 && (unsigned)score->parts[i].program < 128);
  }
  for (size_t i = 0; i < score->n_bars; ++i) {
    const CpBar* const bar = &score->bars[i];
    CP_EXPECT(bar->beats > 0 && bar->beat_type > 0 && bar->missing_quarters >= 0);
    CP_EXPECT(i ? bar->quarter > bar[-1].quarter : bar->quarter == 0);
  }
  for (size_t i = 0; i < score->n_tempos; ++i) {
    const CpTempo* const tempo = &score->tempos[i];
    CP_EXPECT(tempo->bpm > 0 && isfinite(tempo->bpm) && isfinite(tempo->seconds));
    CP_EXPECT(i ? tempo->quarter > tempo[-1].quarter : tempo->quarter == 0);
  }
  for (size_t i = 0; i < score->n_messages; ++i) {
    CP_EXPECT(score->messages[i].quarter >= (i ? score->messages[i - 1].quarter : 0));
    CP_EXPECT((size_t)score->messages[i].part < score->n_parts);
  }
  for (size_t i = 0; i < score->n_markers; ++i) {
    check_text(score->markers[i].text);
    CP_EXPECT(score->markers[i].quarter >= (i ? score->markers[i - 1].quarter : 0));
  }
}

static void hear_hops(CpFollower* follower) {
  for (int hop = 0; hop < N_HOPS; ++hop) {
    float samples[CP_MAX_HOP_FRAMES];
    for (size_t i = 0; i < cp_follower_hop_frames(follower); ++i) {
      samples[i] = (float)(i % 40) / 40 - 0.5F;
    }
    CpEstimate estimate;
    CP_EXPECT(cp_follower_hear(follower, samples, &estimate, NULL) == CP_OK);
    CP_EXPECT(isfinite(estimate.quarter) && isfinite(estimate.bpm) && estimate.confidence >= 0);
  }
}

static CpFollower* new_follower(const CpScore* score, CpMethod method) {
  const CpFollowerOptions options = {RATE, {CP_DEVICE_CPU, 0}, .method = method, .beta = 1};
  CpFollower* follower = NULL;
  CpError error = {""};
  CP_EXPECT(cp_follower_new(score, &options, &follower, &error) == CP_OK || *error.message);
  return follower;
}

void cp_fuzz_follow(const CpScore* score, CpMethod method) {
  CpFollower* const follower = new_follower(score, method);
  if (follower) {
    hear_hops(follower);
    cp_follower_locate(follower, score->end_quarter, 0);
    hear_hops(follower);
    cp_follower_free(follower);
  }
}

static void check_midi(const CpMidiBuffer* block) {
  for (const CpMidiMessage* message = block->messages; message < block->messages + block->count;
       ++message) {
    CP_EXPECT(message->n_midi <= CP_MAX_MIDI_BYTES && message->frame < STEP_FRAMES);
    CP_EXPECT(message == block->messages || message->frame >= message[-1].frame);
    for (size_t i = 0; i < message->n_midi; ++i) {
      CP_EXPECT((message->midi[i] >= 0x80) == (i == 0));
    }
  }
}

static void step(Host* host) {
  static CpMidiMessage messages[CP_N_OUTPUTS][BLOCK_MESSAGES];
  CpMidiBuffer buffers[CP_N_OUTPUTS];
  CpBlock block = {sizeof block, .n_frames = STEP_FRAMES};
  for (int i = 0; i < CP_N_OUTPUTS; ++i) {
    buffers[i] = (CpMidiBuffer){messages[i], .capacity = BLOCK_MESSAGES};
    block.midi_out[i] = &buffers[i];
  }
  cp_engine_process(host->engine, &block);
  host->frame += STEP_FRAMES;
  for (int i = 0; i < CP_N_OUTPUTS; ++i) {
    check_midi(&buffers[i]);
  }
}

/// As a follower would tell of someone who plays at the written tempo, from a note on.
static void play(Host* host, const CpScore* score, const CpNote* first) {
  for (int i = 0; i < PASSAGE_STEPS; ++i) {
    step(host);
    const double now_s = cp_score_seconds(score, first->quarter) + (i + 0.5) * STEP_FRAMES / RATE;
    const double quarter = fmin(cp_score_quarter(score, now_s), score->end_quarter);
    const size_t next = cp_score_find_note(score, quarter);
    const double onset = score->notes[next ? next - 1 : 0].quarter;
    const CpEstimate estimate = {.frame = host->frame,
                                 .state = quarter < score->end_quarter ? CP_FOLLOWING : CP_FINISHED,
                                 .quarter = quarter,
                                 .bpm = cp_score_bpm(score, quarter),
                                 .confidence = 1,
                                 .onset_quarter = onset,
                                 .onset_age_s = now_s - cp_score_seconds(score, onset),
                                 .next_quarter = next < score->n_notes ? score->notes[next].quarter
                                                                       : score->end_quarter};
    cp_engine_hear(host->engine, &estimate);
  }
}

static void play_journal(Host* host, const CpJournal* journal) {
  for (const CpCommand* command = journal->commands; command < journal->commands + journal->count;
       ++command) {
    if (command->kind == CP_COMMAND_LOST) {
      cp_engine_process(host->engine,
                        &(CpBlock){sizeof(CpBlock), .n_missed_frames = command->n_lost});
    } else {
      CP_EXPECT(cp_engine_command(host->engine, command));
    }
    step(host);
  }
}

static void perform(Host* host, const CpScore* solo) {
  cp_test_start(host->engine, 0, 0);
  for (size_t i = 0; i < N_PASSAGES && solo->n_notes; ++i) {
    play(host, solo, &solo->notes[i * (solo->n_notes - 1) / (N_PASSAGES - 1)]);
  }
  cp_test_locate(host->engine, 0, solo->bars[solo->n_bars / 2].quarter);
  cp_test_start(host->engine, 1, 0);
  for (int i = 0; i < 2 * PASSAGE_STEPS; ++i) {
    step(host);
  }
}

void cp_fuzz_conduct(const CpScore* score, const CpCueSheet* cues, const CpJournal* journal) {
  CpRepertoire repertoire = {&score, .count = 1};
  CP_EXPECT(score->remas ||
            cp_repertoire_follow(&repertoire, &(const char*){"1"}, 1, NULL) == CP_OK);
  CpEngineOptions options = cp_test_options(journal->count ? CP_WORK_OFFLINE : CP_WORK_NONE, RATE);
  options.cues = cues->cues;
  options.n_cues = cues->count;
  options.cue_states = cues->states;
  Host host = {.engine = cp_test_engine(&repertoire, options)};
  if (journal->count) {
    play_journal(&host, journal);
  } else {
    perform(&host, cp_repertoire_solos(&repertoire)[0]);
  }
  cp_test_command(host.engine, CP_COMMAND_FINISH);
  step(&host);
  cp_engine_free(host.engine);
  cp_repertoire_unfollow(&repertoire);
}

const CpRepertoire* cp_fuzz_repertoire(void) {
  static const CpScore* score;
  static char name[] = "duet.xml";
  static char* names[] = {name};
  static const CpRepertoire repertoire = {&score, names, .count = 1};
  CP_EXPECT(score ||
            cp_score_load(CP_SEEDS "/musicxml/duet.xml", (CpScore**)&score, NULL) == CP_OK);
  return &repertoire;
}
