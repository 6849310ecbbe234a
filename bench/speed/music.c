#include "bench/speed/music.h"

#include "collaparte/follower.h"
#include "tests/support/require.h"
#include "tests/support/sketch.h"

enum {
  RATE = 48000,
  N_PITCHES = 128,
  N_LENGTHS = 64,
  NOISE_FRAMES = 5 * RATE + 1, // No multiple of a hop, so that no hop is heard twice
};

static const double LEAD_IN_S = 0.5;
static const double SEARCH_S = 3; // What a follower is given to find an excerpt
static const double PHRASE_QUARTERS = 8;
static const double LENGTH_STEP_S = 0.02;
static const double RELEASE_S = 0.4;
static const double NOISE_DB = -60;

static int compare_onsets(const void* first, const void* second) {
  const double a = ((const CpNote*)first)->quarter;
  const double b = ((const CpNote*)second)->quarter;
  return (a > b) - (a < b);
}

CpScore* cp_compose(size_t n_events, double seconds, unsigned seed) {
  CpSketch sketch = {.beats = 4};
  cp_sketch_invent(&sketch, 0, 1.5 * (double)n_events, true, seed); // No note is longer than 1.5
  qsort(sketch.notes, sketch.n_notes, sizeof *sketch.notes, compare_onsets);

  size_t n_notes = 0;
  double end_quarter = 0;
  for (double last = -1; n_notes < sketch.n_notes; ++n_notes) {
    CpNote* const note = &sketch.notes[n_notes];
    if (note->quarter > last && n_events-- == 0) {
      break;
    }
    last = note->quarter;
    // Halved note values keep the tempo of such dense music in the usual range.
    note->quarter /= 2;
    note->duration_quarters /= 2;
    note->pitch += (int)(seed % 12) - 6;
    end_quarter = fmax(end_quarter, note->quarter + note->duration_quarters);
  }
  sketch.n_notes = n_notes;
  sketch.bpm = 60 * end_quarter / seconds;
  CpScore* const score = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  return score;
}

static void mix(CpSound* sound, size_t start, const CpSound* addition, float gain) {
  for (size_t i = 0; i < addition->n_frames && start + i < sound->n_frames; ++i) {
    sound->samples[start + i] += gain * addition->samples[i];
  }
}

// Renders as a sampler does, each pitch and length once, which makes an hour in a few seconds.
static void add_notes(CpSound* sound, const CpPerformance* take) {
  CpSound* const bank = cp_allocate((size_t)N_PITCHES * N_LENGTHS, sizeof *bank);
  for (size_t i = 0; i < take->n_notes; ++i) {
    const CpPlayedNote* const note = &take->notes[i];
    const double steps = fmin(ceil((note->end_s - note->start_s) / LENGTH_STEP_S), N_LENGTHS - 1);
    CpSound* const sample = &bank[note->pitch * N_LENGTHS + (int)fmax(steps, 0)];
    if (!sample->samples) {
      CpPlayedNote alone = {0, steps * LENGTH_STEP_S, note->pitch, 1};
      *sample = cp_sound_render(
          &(CpPerformance){.seconds = alone.end_s + RELEASE_S, .notes = &alone, .n_notes = 1},
          (CpTone){.sample_rate = RATE});
    }
    mix(sound, (size_t)(note->start_s * RATE), sample, (float)note->loudness);
  }
  for (int i = 0; i < N_PITCHES * N_LENGTHS; ++i) {
    free(bank[i].samples);
  }
  free(bank);
}

static void add_room(CpSound* sound, unsigned seed) {
  CpSound noise = {RATE, NOISE_FRAMES, cp_allocate(NOISE_FRAMES, sizeof(float))};
  cp_sound_add_noise(&noise, NOISE_DB, seed);
  for (size_t start = 0; start < sound->n_frames; start += NOISE_FRAMES) {
    mix(sound, start, &noise, 1);
  }
  free(noise.samples);
}

// Plays phrase by phrase until the time is up or the piece is over, and notes the truth.
static void play(CpRecording* recording, CpPerformance* take, const CpExcerpt* excerpt) {
  const double start_s = take->seconds;
  const CpPace pace = {.bpm = cp_score_bpm(take->score, 0), .rubato = 0.1, .jitter_s = 0.005};
  double quarter =
      PHRASE_QUARTERS * floor(excerpt->from * take->score->end_quarter / PHRASE_QUARTERS);
  size_t hop = (size_t)((start_s + SEARCH_S) * CP_HOPS_PER_S);
  while (take->seconds < start_s + excerpt->seconds && quarter < take->score->end_quarter) {
    const double end = fmin(quarter + PHRASE_QUARTERS, take->score->end_quarter);
    cp_perform(take, quarter, end, pace);
    const CpPassage* const phrase = &take->passages[take->n_passages - 1];
    // Rubato moves a place by far less than is allowed a follower, so an even pace will do.
    const double quarters_per_s = (end - quarter) / (phrase->end_s - phrase->start_s);
    for (; hop < recording->n_hops && (double)hop < phrase->end_s * CP_HOPS_PER_S; ++hop) {
      const double played_s = (double)(hop + 1) / CP_HOPS_PER_S - phrase->start_s;
      recording->truths[hop] =
          (CpTruth){true, excerpt->piece, quarter + played_s * quarters_per_s, pace.bpm};
    }
    quarter = end;
  }
}

CpRecording cp_record(const CpScore* const* scores, const CpExcerpt* excerpts, size_t n_excerpts,
                      unsigned seed) {
  double seconds = LEAD_IN_S;
  for (size_t i = 0; i < n_excerpts; ++i) {
    seconds += excerpts[i].seconds;
  }
  const size_t n_hops = (size_t)lround(seconds * CP_HOPS_PER_S);
  const size_t n_frames = n_hops * RATE / CP_HOPS_PER_S;
  CpRecording recording = {{RATE, n_frames, cp_allocate(n_frames, sizeof(float))},
                           cp_allocate(n_hops, sizeof(CpTruth)),
                           n_hops};
  CpPerformance take = {.random = cp_random(seed)};
  cp_perform_rest(&take, LEAD_IN_S);
  for (size_t i = 0; i < n_excerpts; ++i) {
    take.score = scores[excerpts[i].piece];
    play(&recording, &take, &excerpts[i]);
  }
  add_notes(&recording.sound, &take);
  add_room(&recording.sound, seed);
  cp_performance_clear(&take);
  return recording;
}

void cp_recording_clear(CpRecording* recording) {
  free(recording->sound.samples);
  free(recording->truths);
  *recording = (CpRecording){0};
}
