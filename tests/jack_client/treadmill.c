#include "tests/jack_client/treadmill.h"

#include "tests/jack_client/threads.h"
#include "tests/support/require.h"

#include <jack/jack.h>
#include <jack/midiport.h>

static CpTreadmillOptions settings;
static CpCrew crew;
static CpProcess process;

static const float* input;
static uint64_t frame;     // Where this cycle starts
static uint64_t due_frame; // The end of the last hop that it completes
static sem_t caught_up;

// These four take the place of libjack's.

jack_nframes_t jack_last_frame_time(const jack_client_t* client) {
  (void)client;
  return settings.first_time + (jack_nframes_t)frame;
}

void* jack_port_get_buffer(jack_port_t* port, jack_nframes_t n_frames) {
  (void)port, (void)n_frames;
  return (void*)input;
}

void jack_midi_clear_buffer(void* port_buffer) {
  (void)port_buffer;
}

int jack_midi_event_write(void* port_buffer, jack_nframes_t time, const jack_midi_data_t* data,
                          size_t data_size) {
  (void)port_buffer, (void)data_size;
  settings.on_midi(frame + time, data);
  return 0;
}

// The linker puts this between the worker and the reporter.
void tap(CpReporter* to, const CpEstimate* estimate) __asm__("__wrap_cp_reporter_add_estimate");
void report(CpReporter* to, const CpEstimate* estimate) __asm__("__real_cp_reporter_add_estimate");

void tap(CpReporter* to, const CpEstimate* estimate) {
  report(to, estimate);
  settings.on_estimate(estimate);
  if (estimate->frame == due_frame) {
    sem_post(&caught_up);
  }
}

void cp_treadmill_start(const CpTreadmillOptions* options) {
  settings = *options;
  const int rate = settings.sample_rate;
  const CpAccompaniment piece = {settings.whole, (const bool[]){true, false}};
  CpError error;
  const bool has_failed =
      cp_conductor_new(settings.solo, &(CpConductorOptions){rate, CP_DEFAULT_SMOOTHNESS},
                       &process.conductor, &error) ||
      cp_accompanist_new(&piece, 1, &(CpAccompanistOptions){0}, &process.accompanist, &error) ||
      cp_prompter_new(&settings.whole, 1, &(CpCue){0}, 0, rate, &process.prompter, &error);
  cp_require(!has_failed, error.message);
  cp_crew_start(&crew, settings.solo, rate, NULL);
  cp_conductor_accompany(process.conductor, &settings.whole);
  cp_require(cp_process_init(&process) &&
                 cp_timeline_set_rate(&process.timeline, (jack_nframes_t)rate),
             "out of memory");
  process.worker = &crew.worker;
  process.reporter = &crew.reporter;
  process.outlets[CP_OUTLET_CLOCK].port = process.outlets[CP_OUTLET_ACCOMPANIMENT].port =
      (jack_port_t*)&process;
  sem_init(&caught_up, 0, 0);
}

void cp_treadmill_cycle(const float* samples, jack_nframes_t n_frames) {
  const uint64_t hop_frames = (uint64_t)settings.sample_rate / CP_HOPS_PER_S;
  cp_require(n_frames >= hop_frames, "a period must hold a hop");
  input = samples;
  due_frame = (frame + n_frames) / hop_frames * hop_frames;
  cp_process(n_frames, &process);
  frame += n_frames;
  const struct timespec limit = {.tv_sec = time(NULL) + 30};
  cp_require(sem_timedwait(&caught_up, &limit) == 0, "the worker has lost count of the frames");
}

void cp_treadmill_stop(void) {
  cp_crew_stop(&crew);
  cp_prompter_free(process.prompter);
  cp_accompanist_free(process.accompanist);
  cp_conductor_free(process.conductor);
  cp_process_clear(&process);
}
