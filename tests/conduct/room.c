#include "tests/conduct/room.h"

#include "tests/support/require.h"
#include "tests/support/testing.h"

#include <fluidsynth.h>
#include <sys/param.h>

enum {
  HOP = CP_ROOM_RATE / CP_HOPS_PER_S,
  SOUND_CHECK_S = 12,
};

static const double SILENT_POWER = 1e-3; // Of the mean, under which a hop is not playing
static const double NOISE_DB = -45;      // Against the soloist

/// A synth that records into a sound, some time late.
typedef struct {
  fluid_settings_t* settings;
  fluid_synth_t* synth;
  CpSound sound;
  size_t delay_frames, n_done;
} Synth;

static Synth open_synth(CpRoom room, size_t n_frames, double delay_s) {
  Synth self = {.settings = new_fluid_settings(), .delay_frames = (size_t)(delay_s * CP_ROOM_RATE)};
  self.sound =
      (CpSound){CP_ROOM_RATE, n_frames, cp_allocate(n_frames + self.delay_frames, sizeof(float))};
  fluid_set_log_function(FLUID_WARN, NULL, NULL);
  fluid_settings_setnum(self.settings, "synth.sample-rate", CP_ROOM_RATE);
  fluid_settings_setint(self.settings, "synth.dynamic-sample-loading", 1);
  fluid_settings_setint(self.settings, "synth.lock-memory", 0);
  fluid_settings_setint(self.settings, "synth.chorus.active", 0);
  fluid_settings_setint(self.settings, "synth.reverb.active", room.is_hall);
  fluid_settings_setnum(self.settings, "synth.reverb.room-size", 0.7);
  fluid_settings_setnum(self.settings, "synth.reverb.level", 1);
  self.synth = new_fluid_synth(self.settings);
  const char* const font = room.sound_font ? room.sound_font : "/usr/share/sounds/sf2/TimGM6mb.sf2";
  cp_require(fluid_synth_sfload(self.synth, font, 1) != FLUID_FAILED, "cannot load the sound font");
  for (int channel = 0; channel < 16; ++channel) {
    fluid_synth_set_gen(self.synth, channel, GEN_REVERBSEND, 500);
  }
  return self;
}

static void close_synth(Synth* self) {
  delete_fluid_synth(self->synth);
  delete_fluid_settings(self->settings);
}

static void record(Synth* self, size_t until_frame) {
  while (self->n_done < MIN(until_frame, self->sound.n_frames)) {
    const size_t count = MIN(MIN(until_frame, self->sound.n_frames) - self->n_done, HOP);
    float right[HOP];
    float* const left = self->sound.samples + self->delay_frames + self->n_done;
    fluid_synth_write_float(self->synth, (int)count, left, 0, 1, right, 0, 1);
    for (size_t i = 0; i < count; ++i) {
      left[i] += right[i];
    }
    self->n_done += count;
  }
}

static void play(void* synth, const CpMidiMessage* message) {
  Synth* const self = synth;
  record(self, message->frame);
  const uint8_t* const midi = message->midi;
  const int kind = midi[0] & 0xF0;
  if (kind == CP_MESSAGE_CONTROLLER) {
    fluid_synth_cc(self->synth, midi[0] % 16, midi[1], midi[2]);
  } else if (kind == CP_MESSAGE_PROGRAM) {
    fluid_synth_program_change(self->synth, midi[0] % 16, midi[1]);
  } else if (kind != CP_MESSAGE_BEND) {
    fluid_synth_noteon(self->synth, midi[0] % 16, midi[1], kind == 0x90 ? midi[2] : 0);
  }
}

static int compare_messages(const void* first, const void* second) {
  const CpMidiMessage* const a = first;
  const CpMidiMessage* const b = second;
  return a->frame != b->frame ? (a->frame < b->frame ? -1 : 1) : a->midi[0] - b->midi[0];
}

CpSound cp_room_render(const CpPerformance* take, int program, CpRoom room) {
  CpMidiMessage* const messages = cp_allocate(2 * take->n_notes, sizeof *messages);
  for (size_t i = 0; i < 2 * take->n_notes; ++i) {
    const CpPlayedNote* const note = &take->notes[i / 2];
    messages[i] = (CpMidiMessage){
        (uint64_t)((i % 2 ? note->end_s : note->start_s) * CP_ROOM_RATE),
        {i % 2 ? 0x80 : 0x90, (uint8_t)note->pitch, (uint8_t)fmin(85 * sqrt(note->loudness), 127)},
        3};
  }
  qsort(messages, 2 * take->n_notes, sizeof *messages, compare_messages);
  Synth synth = open_synth(room, (size_t)(take->seconds * CP_ROOM_RATE), 0);
  fluid_synth_program_change(synth.synth, 0, program);
  for (size_t i = 0; i < 2 * take->n_notes; ++i) {
    play(&synth, &messages[i]);
  }
  record(&synth, SIZE_MAX);
  close_synth(&synth);
  free(messages);
  return synth.sound;
}

/// The mean power of the hops that are louder than `least`.
static double power(const CpSound* sound, double least) {
  double sum = 0;
  double count = 0;
  for (size_t start = 0; start + HOP <= sound->n_frames; start += HOP) {
    double own = 0;
    for (size_t i = start; i < start + HOP; ++i) {
      own += (double)sound->samples[i] * sound->samples[i] / HOP;
    }
    sum += own > least ? own : 0;
    count += own > least;
  }
  return sum / count;
}

static double playing_level(const CpSound* sound) {
  return sqrt(power(sound, SILENT_POWER * power(sound, 0)));
}

/// The level of the accompaniment to the soloist's first bars, played as written.
static double sound_check(const CpDuet* model, CpRoom room) {
  CpDuet* const duet = cp_duet_new(model->wholes[0], NULL, CP_ROOM_RATE);
  const CpScore* const solo = duet->repertoire.solos[0];
  Synth synth = open_synth(room, (size_t)SOUND_CHECK_S * CP_ROOM_RATE, 0);
  duet->listener = play;
  duet->context = &synth;
  const double from_s = cp_score_seconds(solo, solo->notes[0].quarter);
  for (uint64_t frame = HOP; frame <= synth.sound.n_frames; frame += HOP) {
    const double quarter = cp_score_quarter(solo, from_s + (double)frame / CP_ROOM_RATE);
    const CpEstimate ideal = {frame,
                              CP_FOLLOWING,
                              .quarter = quarter,
                              .bpm = cp_score_bpm(solo, quarter),
                              .onset_quarter = quarter,
                              .next_quarter = quarter + 0.5};
    cp_duet_advance(duet, frame);
    cp_engine_hear(duet->engine, &ideal);
  }
  record(&synth, SIZE_MAX);
  const double level = playing_level(&synth.sound);
  close_synth(&synth);
  free(synth.sound.samples);
  cp_duet_free(duet);
  return level;
}

CpDuet* cp_room_duet(const CpScore* score, CpRoom room) {
  CpEngineOptions options = cp_test_options(CP_WORK_OFFLINE, CP_ROOM_RATE);
  options.is_unheard = room.is_untold;
  options.follower.device = room.device;
  return cp_duet_new_with(score, NULL, options);
}

void cp_room_play(CpDuet* duet, const CpSound* soloist, CpRoom room) {
  const double level = playing_level(soloist);
  const bool leaks = isfinite(room.leak_db);
  const float gain =
      leaks ? (float)(level / sound_check(duet, room) * pow(10, room.leak_db / 20)) : 0;
  CpSound noise = {CP_ROOM_RATE, soloist->n_frames, cp_allocate(soloist->n_frames, sizeof(float))};
  cp_sound_add_noise(&noise, 20 * log10(level) + NOISE_DB, 1);

  Synth synth = open_synth(room, leaks ? soloist->n_frames : 0, room.delay_s);
  duet->listener = play;
  duet->context = &synth;
  cp_test_set_lead(duet->engine, room.lead_s);
  for (size_t start = 0; start + HOP <= soloist->n_frames; start += HOP) {
    float microphone[HOP];
    for (size_t i = start; i < start + HOP; ++i) {
      microphone[i - start] =
          soloist->samples[i] + noise.samples[i] + (leaks ? gain * synth.sound.samples[i] : 0);
    }
    cp_duet_hear(duet, microphone, HOP);
    record(&synth, start + HOP);
  }
  duet->listener = NULL;
  close_synth(&synth);
  free(synth.sound.samples);
  free(noise.samples);
}
