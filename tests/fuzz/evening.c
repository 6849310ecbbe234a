#include "tests/fuzz/evening.h"

#include "tests/fuzz/fuzz.h"
#include "tests/support/require.h"

#include <math.h>
#include <string.h>

enum {
  RATE = 16000,
  N_HOPS = 2,
  STEP_FRAMES = RATE / 50, // The longest gap between estimates that counts as playing
  PASSAGE_STEPS = 75,
  N_PASSAGES = 3,
};

typedef struct {
  CpConductor* conductor;
  CpAccompanist* accompanist;
  CpPrompter* prompter;
  uint64_t frame, clock_frame, message_frame, cue_frame;
} Stage;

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

static void check_midi(const uint8_t* midi, size_t size, uint64_t frame, uint64_t* last_frame) {
  CP_EXPECT(size <= CP_MAX_MIDI_BYTES && frame >= *last_frame);
  for (size_t i = 0; i < size; ++i) {
    CP_EXPECT((midi[i] >= 0x80) == (i == 0));
  }
  *last_frame = frame;
}

static void send_until(Stage* stage, uint64_t frame) {
  for (CpMidiMessage sent; cp_accompanist_advance(stage->accompanist, frame, &sent);) {
    check_midi(sent.midi, sent.n_midi, sent.frame, &stage->message_frame);
  }
  for (CpCueEvent cue; cp_prompter_advance(stage->prompter, frame, &cue);) {
    check_midi(cue.midi, cue.n_midi, cue.frame, &stage->cue_frame);
  }
}

static void step(Stage* stage) {
  stage->frame += STEP_FRAMES;
  for (CpClockEvent event; cp_conductor_advance(stage->conductor, stage->frame, &event);) {
    check_midi(event.midi, event.n_midi, event.frame, &stage->clock_frame);
    send_until(stage, event.frame);
    cp_accompanist_hear(stage->accompanist, &event);
    cp_prompter_hear(stage->prompter, &event);
  }
  send_until(stage, stage->frame);
}

/// As a follower would tell of someone who plays at the written tempo, from a note on.
static void play(Stage* stage, const CpScore* score, const CpNote* first) {
  for (int i = 0; i < PASSAGE_STEPS; ++i) {
    step(stage);
    const double now_s = cp_score_seconds(score, first->quarter) + (i + 0.5) * STEP_FRAMES / RATE;
    const double quarter = fmin(cp_score_quarter(score, now_s), score->end_quarter);
    const size_t next = cp_score_find_note(score, quarter);
    const double onset = score->notes[next ? next - 1 : 0].quarter;
    const CpEstimate estimate = {.frame = stage->frame,
                                 .state = quarter < score->end_quarter ? CP_FOLLOWING : CP_FINISHED,
                                 .quarter = quarter,
                                 .bpm = cp_score_bpm(score, quarter),
                                 .confidence = 1,
                                 .onset_quarter = onset,
                                 .onset_age_s = now_s - cp_score_seconds(score, onset),
                                 .next_quarter = next < score->n_notes ? score->notes[next].quarter
                                                                       : score->end_quarter};
    cp_conductor_hear(stage->conductor, &estimate);
  }
}

static void perform(Stage* stage, const CpScore* solo, const CpJournal* journal) {
  CpFollower* const follower = journal->count ? new_follower(solo, CP_METHOD_LATTICE) : NULL;
  for (size_t i = 0; follower && i < journal->count; ++i) {
    cp_incident_tell_conductor(&journal->incidents[i], stage->conductor, stage->prompter);
    cp_incident_tell_follower(&journal->incidents[i], follower);
    step(stage);
  }
  if (follower) {
    hear_hops(follower);
    cp_follower_free(follower);
  }
  cp_conductor_start(stage->conductor, 0, 0);
  for (size_t i = 0; i < N_PASSAGES && solo->n_notes; ++i) {
    play(stage, solo, &solo->notes[i * (solo->n_notes - 1) / (N_PASSAGES - 1)]);
  }
  cp_conductor_locate(stage->conductor, 0, solo->bars[solo->n_bars / 2].quarter);
  cp_conductor_start(stage->conductor, 1, 0);
  for (int i = 0; i < 2 * PASSAGE_STEPS; ++i) {
    step(stage);
  }
  cp_conductor_finish(stage->conductor);
  step(stage);
}

void cp_fuzz_conduct(const CpScore* score, const CpCueSheet* cues, const CpJournal* journal) {
  CpScore* selection = NULL;
  CP_EXPECT(score->remas || cp_score_select(score, &(int){0}, 1, &selection, NULL) == CP_OK);
  const CpScore* const solo = selection ? selection : score;
  bool* const followed = cp_allocate(score->n_parts, sizeof *followed);
  followed[0] = true;

  Stage stage = {0};
  const CpConductorOptions options = {RATE, CP_DEFAULT_SMOOTHNESS};
  CP_EXPECT(cp_conductor_new(solo, &options, &stage.conductor, NULL) == CP_OK);
  CP_EXPECT(cp_accompanist_new(&(CpAccompaniment){score, followed}, 1, &(CpAccompanistOptions){0},
                               &stage.accompanist, NULL) == CP_OK);
  CP_EXPECT(cp_prompter_new(&score, 1, cues->cues, cues->count, RATE, &stage.prompter, NULL) ==
            CP_OK);
  if (selection) {
    cp_conductor_accompany(stage.conductor, &score);
  }
  perform(&stage, solo, journal);

  cp_prompter_free(stage.prompter);
  cp_accompanist_free(stage.accompanist);
  cp_conductor_free(stage.conductor);
  free(followed);
  cp_score_free(selection);
}

const CpRepertoire* cp_fuzz_repertoire(void) {
  static const CpScore* score;
  static char name[] = "duet.xml";
  static char* names[] = {name};
  static const CpRepertoire repertoire = {&score, names, 1, &score, NULL};
  CP_EXPECT(score ||
            cp_score_load(CP_SEEDS "/musicxml/duet.xml", (CpScore**)&score, NULL) == CP_OK);
  return &repertoire;
}
