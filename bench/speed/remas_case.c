#include "bench/speed/remas_case.h"

#include "tests/follow/remas/data_set.h"
#include "tests/support/require.h"

#include <ftw.h>
#include <stdio.h>

enum {
  LOWEST_PITCH = 40,
  N_PITCHES = 49,
  LEAD_IN_HOPS = 40,
  LONGEST_STEP = 4, // Frames a hop
};

static const double HOP_S = (double)CASE_HOP / CASE_RATE;
static const double BPM = 120;
static const double RUBATO = 0.1;
static const double SWELL_S = 11;
static const double BASIS_FLOOR = 2e-3; // Of its loudest band
static const double ANCHOR_COSINE = 0.7;
static const int64_t ANCHOR_FRAMES = 10;
static const CpTone TONE = {CASE_RATE, .instrument = CP_SUSTAINED};

typedef uint64_t Chord; // A bit for each pitch

static Chord invent_chord(CpRandom* random) {
  Chord chord = 0;
  for (int count = 2 + cp_random_below(random, 4); count > 0; --count) {
    chord |= (Chord)1 << cp_random_below(random, N_PITCHES);
  }
  return chord;
}

static double dot(const double* a, const double* b) {
  double sum = 0;
  for (int band = 0; band < CASE_BANDS; ++band) {
    sum += a[band] * b[band];
  }
  return sum;
}

// The empty chord gives a flat basis, which stands for silence.
static void make_basis(Chord chord, double tones[][CASE_BANDS], double* basis) {
  double peak = 0;
  for (int band = 0; band < CASE_BANDS; ++band) {
    double power = chord ? 0 : 1;
    for (Chord rest = chord; rest; rest &= rest - 1) {
      power += pow(tones[__builtin_ctzll(rest)][band], 2);
    }
    basis[band] = sqrt(power);
    peak = fmax(peak, basis[band]);
  }
  for (int band = 0; band < CASE_BANDS; ++band) {
    basis[band] += BASIS_FLOOR * peak;
  }
  const double length = sqrt(dot(basis, basis));
  for (int band = 0; band < CASE_BANDS; ++band) {
    basis[band] /= length;
  }
}

static void make_bases(CpCase* data, const Chord* chords) {
  double tones[N_PITCHES][CASE_BANDS];
  for (int i = 0; i < N_PITCHES; ++i) {
    CpPlayedNote note = {0, 1, LOWEST_PITCH + i, 1};
    const CpPerformance alone = {.seconds = 0.2, .notes = &note, .n_notes = 1};
    const CpSound sound = cp_sound_render(&alone, TONE);
    cp_case_bands(data, sound.samples, tones[i]);
    free(sound.samples);
  }
  for (int i = 0; i < data->n_bases; ++i) {
    make_basis(chords[i], tones, data->bases[i]);
  }
}

// State 0 is a frame of silence. The rest take every basis in turn, and then any at random.
static void make_states(CpCase* data, int n_frames, CpRandom* random) {
  const int n_states = data->n_states;
  const int n_bases = data->n_bases;
  int64_t* const extra_frames = cp_allocate((size_t)n_states, sizeof *extra_frames);
  for (int spare = n_frames - n_states; spare > 0;) {
    const int share = 1 + cp_random_below(random, spare < 8 ? spare : 8);
    extra_frames[1 + cp_random_below(random, n_states - 1)] += share;
    spare -= share;
  }
  for (int i = 1; i < n_states; ++i) {
    data->units[i] = i < n_bases ? i : 1 + cp_random_below(random, n_bases - 1);
    data->starts[i] = data->ends[i - 1] + 1;
    data->ends[i] = data->starts[i] + extra_frames[i];
    const double cosine = dot(data->bases[data->units[i]], data->bases[data->units[i - 1]]);
    data->anchors[i] = cosine < ANCHOR_COSINE && extra_frames[i] + 1 >= ANCHOR_FRAMES;
  }
  free(extra_frames);
}

static void play_chord(CpPerformance* take, Chord chord, double start_s, double end_s) {
  for (; chord; chord &= chord - 1) {
    CP_ADD(take->notes, take->n_notes,
           (CpPlayedNote){start_s, end_s, LOWEST_PITCH + __builtin_ctzll(chord), 1});
  }
}

static CpRecording record(const CpCase* data, const Chord* chords, int state, size_t n_hops) {
  CpPerformance take = {.seconds = (double)n_hops * HOP_S};
  CpTruth* const truths = cp_allocate(n_hops, sizeof *truths);
  double now_s = LEAD_IN_HOPS * HOP_S;
  for (size_t hop = LEAD_IN_HOPS; state < data->n_states && hop < n_hops; ++state) {
    const double speed = 1 + RUBATO * sin(2 * M_PI * now_s / SWELL_S);
    const double written_s = (double)data->starts[state] * HOP_S;
    const double end_s = now_s + ((double)(data->ends[state] + 1) * HOP_S - written_s) / speed;
    play_chord(&take, chords[data->units[state]], now_s, end_s);
    for (; hop < n_hops && (double)(hop + 1) * HOP_S < end_s; ++hop) {
      const double place_s = written_s + ((double)(hop + 1) * HOP_S - now_s) * speed;
      truths[hop] = (CpTruth){true, 0, place_s * BPM / 60, BPM};
    }
    now_s = end_s;
  }
  const CpRecording recording = {cp_sound_render(&take, TONE), truths, n_hops};
  cp_performance_clear(&take);
  return recording;
}

static int remove_entry(const char* path, const struct stat* entry, int type, struct FTW* walk) {
  (void)entry, (void)type, (void)walk;
  return remove(path);
}

static CpScore* load(const CpCase* data) {
  char folder[] = P_tmpdir "/collaparte-bench-XXXXXX";
  char path[sizeof folder + sizeof "/params.dat"];
  cp_require(mkdtemp(folder) != NULL, "cannot create a temporary folder");
  snprintf(path, sizeof path, "%s/params.dat", folder);
  cp_case_write(data, folder, false);
  CpScore* score = NULL;
  CpError error;
  const CpStatus status = cp_score_load(path, &score, &error);
  nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
  cp_require(status == CP_OK, error.message);
  return score;
}

CpRemasCase cp_remas_case(CpRemasSize size, double played_s) {
  CpRandom random = cp_random((unsigned)size.seconds);
  CpCase* const data = cp_case_blank(size.n_bases, size.n_states);
  Chord* const chords = cp_allocate((size_t)size.n_bases, sizeof *chords);
  for (int i = 1; i < data->n_bases; ++i) {
    chords[i] = invent_chord(&random);
  }
  const int n_frames = (int)lround(size.seconds / HOP_S);
  make_bases(data, chords);
  make_states(data, n_frames, &random);

  int first = data->n_states - 1;
  while (first > 1 && (double)(n_frames - data->starts[first]) * HOP_S < (1 + RUBATO) * played_s) {
    --first;
  }
  const CpRemasCase result = {
      .score = load(data),
      .recording = record(data, chords, first, LEAD_IN_HOPS + (size_t)(played_s / HOP_S)),
      .from_quarter = ((double)data->starts[first] - 0.5) * HOP_S * BPM / 60,
      .filling_hops =
          2 * (size_t)LEAD_IN_HOPS + (size_t)(n_frames - data->starts[first]) / LONGEST_STEP,
  };
  free(chords);
  free(data);
  return result;
}
