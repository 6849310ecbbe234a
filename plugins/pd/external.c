// [collaparte~]: the engine in Pure Data. Pd computes ahead of the sound card and has no other
// thread to lend, so the engine is offline, and a patch gives the same result under `pd -batch`.
#include "base/error.h"
#include "base/midi.h"
#include "plugins/pd/report.h"
#include "remote/commands.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

_Static_assert(sizeof(t_sample) == sizeof(float), "this needs Pd in single precision");

enum {
  MAX_PARTS = 16,
  MAX_MESSAGES = 512, // On one output, in one of Pd's ticks
  MAX_EVENTS = 4096,
};

typedef struct {
  t_object object;
  t_float idle_input;
  t_canvas* canvas;
  t_outlet* outlet;
  t_clock* clock; ///< Messages may not be sent while Pd computes sound, so this does it after

  char score_path[MAXPDSTRING], cues_path[MAXPDSTRING], soundfont_path[MAXPDSTRING];
  const char* parts[MAX_PARTS];
  CpLoadSettings settings;
  int sample_rate, count_in_bars;
  double offset_s;
  bool is_stale; ///< A setting has changed since the score was loaded
  bool is_reporting;

  CpLoaded* loaded; ///< May be NULL
  CpSubscription* events;
  CpPdReport report;
  CpMidiMessage sent[CP_N_OUTPUTS][MAX_MESSAGES];
  size_t n_sent[CP_N_OUTPUTS];
  float input[CP_PLUGIN_MAX_FRAMES];
} External;

static t_class* external_class;

static void process(External* self, CpBlock block) {
  CpMidiBuffer buffers[CP_N_OUTPUTS];
  for (int i = 0; i < CP_N_OUTPUTS; ++i) {
    buffers[i] =
        (CpMidiBuffer){self->sent[i] + self->n_sent[i], .capacity = MAX_MESSAGES - self->n_sent[i]};
    block.midi_out[i] = &buffers[i];
  }
  cp_engine_process(self->loaded->engine, &block);
  for (int i = 0; i < CP_N_OUTPUTS; ++i) {
    self->n_sent[i] += buffers[i].count;
  }
  clock_delay(self->clock, 0);
}

static void report(External* self) {
  self->is_reporting = true;
  for (const CpEvent* event = NULL; self->loaded && (event = cp_subscription_next(self->events));) {
    cp_pd_report_event(&self->report, event);
  }
  for (CpOutput output = 0; output < CP_N_OUTPUTS; ++output) {
    for (size_t i = 0; i < self->n_sent[output]; ++i) {
      cp_pd_report_midi(&self->report, output, &self->sent[output][i]);
    }
    self->n_sent[output] = 0;
  }
  self->is_reporting = false;
}

static void left_out(const char* problem) {
  post("collaparte~: %s", problem);
}

/// Several settings in one message box load the score only once, when it is next needed.
static void keep_loaded(External* self) {
  if (!self->is_stale || self->is_reporting) {
    return;
  }
  if (self->loaded) { // It must leave nothing rolling or sounding
    process(self, (CpBlock){sizeof(CpBlock), .is_interruption = true});
    report(self);
  }
  cp_loaded_free(self->loaded);
  self->loaded = NULL;
  self->is_stale = false;
  const CpSubscriptionOptions events = {sizeof events, CP_EVENT_HOP | CP_EVENT_CLOCK | CP_EVENT_CUE,
                                        .capacity = MAX_EVENTS};
  CpError error;
  if (*self->score_path &&
      (cp_loaded_new(&self->settings, CP_WORK_OFFLINE, self->sample_rate, &self->loaded, &error) ||
       cp_engine_subscribe(self->loaded->engine, &events, &self->events, &error))) {
    pd_error(self, "collaparte~: %s", error.message);
    cp_loaded_free(self->loaded);
    self->loaded = NULL;
  }
  if (self->loaded) {
    self->report = (CpPdReport){self->outlet, .repertoire = &self->loaded->repertoire};
  }
}

static void on_clock(External* self) {
  report(self);
  keep_loaded(self);
}

static void go_stale(External* self) {
  self->is_stale = true;
  clock_delay(self->clock, 0);
}

static t_int* perform(t_int* arguments) {
  // NOLINTBEGIN(performance-no-int-to-ptr): Pd passes its pointers as integers
  External* const self = (External*)arguments[1];
  const float* const in = (float*)arguments[2];
  float* const out[] = {(float*)arguments[3], (float*)arguments[4]};
  // NOLINTEND(performance-no-int-to-ptr)
  const size_t n_frames = (size_t)arguments[5];
  for (size_t start = 0; start < n_frames; start += CP_PLUGIN_MAX_FRAMES) {
    const size_t count = MIN(n_frames - start, CP_PLUGIN_MAX_FRAMES);
    memcpy(self->input, in + start, count * sizeof *in); // Pd may give one buffer for both
    if (self->loaded) {
      cp_engine_set_latencies(self->loaded->engine,
                              &(CpLatencies){sizeof(CpLatencies), .input_s = self->offset_s});
      process(self, (CpBlock){sizeof(CpBlock), (uint32_t)count, .audio_in = self->input,
                              .audio_out = {out[0] + start, out[1] + start}});
    } else {
      memset(out[0] + start, 0, count * sizeof *in);
      memset(out[1] + start, 0, count * sizeof *in);
    }
  }
  return arguments + 6;
}

static void on_dsp(External* self, t_signal** signals) {
  if ((int)signals[0]->s_sr != self->sample_rate) {
    self->sample_rate = (int)signals[0]->s_sr;
    go_stale(self);
  }
  dsp_add(perform, 5, self, signals[0]->s_vec, signals[1]->s_vec, signals[2]->s_vec,
          (t_int)signals[0]->s_n);
}

/// Joins atoms as they were typed.
static void join(int argc, const t_atom* argv, char text[MAXPDSTRING]) {
  size_t used = 0;
  *text = '\0';
  for (int i = 0; i < argc && used < MAXPDSTRING; ++i) {
    char number[32];
    snprintf(number, sizeof number, "%g", atom_getfloat(&argv[i]));
    used += (size_t)snprintf(text + used, MAXPDSTRING - used, "%s%s", i ? " " : "",
                             argv[i].a_type == A_SYMBOL ? argv[i].a_w.w_symbol->s_name : number);
  }
}

/// `score`, `cues` and `soundfont`. A relative path starts at the patch's folder.
static void on_file(External* self, t_symbol* name, int argc, t_atom* argv) {
  char* const path = name == gensym("score")  ? self->score_path
                     : name == gensym("cues") ? self->cues_path
                                              : self->soundfont_path;
  char text[MAXPDSTRING];
  join(argc, argv, text);
  *path = '\0';
  if (*text) {
    canvas_makefilename(self->canvas, text, path, MAXPDSTRING);
  }
  go_stale(self);
}

static void on_follow(External* self, t_symbol* name, int argc, t_atom* argv) {
  (void)name;
  self->settings.n_parts = (size_t)MIN(argc, MAX_PARTS);
  for (size_t i = 0; i < self->settings.n_parts; ++i) {
    char text[MAXPDSTRING];
    join(1, &argv[i], text);
    self->parts[i] = gensym(text)->s_name;
  }
  go_stale(self);
}

static void on_number(External* self, t_symbol* name, int argc, t_atom* argv) {
  const double value = fmin(fmax(atom_getfloatarg(0, argc, argv), -1000), 1000);
  if (name == gensym("offset")) {
    self->offset_s = value / 1000;
  } else if (name == gensym("count-in")) {
    self->count_in_bars = (int)fmax(value, 0);
  } else if (name == gensym("transpose")) {
    self->settings.transpose = (int)value;
    go_stale(self);
  } else {
    self->settings.tuning_hz = value;
    go_stale(self);
  }
}

/// A pitch and a velocity, as [notein] gives them.
static void on_list(External* self, t_symbol* name, int argc, t_atom* argv) {
  (void)name;
  keep_loaded(self);
  const t_float pitch = atom_getfloatarg(0, argc, argv);
  const t_float velocity = atom_getfloatarg(1, argc, argv);
  if (argc < 2 || !(fmin(pitch, velocity) >= 0 && fmax(pitch, velocity) < CP_MIDI_KEYS)) {
    pd_error(self, "collaparte~: a note is a pitch and a velocity, each from 0 to 127");
  } else if (self->loaded) {
    const CpMidiMessage note = {.midi = {CP_MIDI_NOTE_ON, (uint8_t)pitch, (uint8_t)velocity},
                                .n_midi = 3};
    process(self, (CpBlock){sizeof(CpBlock), .midi_in = &note, .n_midi_in = 1});
  }
}

static CpStatus obey(External* self, const char* name, const char* value, CpError* error) {
  CpVerb verb = 0;
  const CpStatus status = cp_verb_find(name, &verb, error);
  if (status != CP_OK) {
    return status;
  }
  if (!self->loaded) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "'%s' needs a score", name);
  }
  const CpCommandHandler handler = {self->loaded->engine, &self->loaded->repertoire,
                                    basename(self->score_path),
                                    .count_in_bars = self->count_in_bars};
  return cp_handle_command(&handler, verb, value, error);
}

static void on_command(External* self, t_symbol* name, int argc, t_atom* argv) {
  keep_loaded(self);
  char value[MAXPDSTRING];
  join(argc, argv, value);
  CpError error;
  if (obey(self, name->s_name, value, &error) != CP_OK) {
    pd_error(self, "collaparte~: %s", error.message);
  }
}

/// The arguments are a score, and then the player's parts.
static void* external_new(t_symbol* name, int argc, t_atom* argv) {
  External* const self = (External*)pd_new(external_class);
  self->canvas = canvas_getcurrent();
  self->clock = clock_new(self, (t_method)on_clock);
  self->sample_rate = (int)sys_getsr();
  self->settings = (CpLoadSettings){self->score_path, self->cues_path, self->soundfont_path,
                                    self->parts, .on_problem = left_out};
  outlet_new(&self->object, &s_signal);
  outlet_new(&self->object, &s_signal);
  self->outlet = outlet_new(&self->object, NULL);
  if (argc > 0) {
    on_file(self, gensym("score"), 1, argv);
    on_follow(self, name, argc - 1, argv + 1);
  }
  return self;
}

static void external_free(External* self) {
  clock_free(self->clock);
  cp_loaded_free(self->loaded);
}

CP_API void collaparte_tilde_setup(void);

void collaparte_tilde_setup(void) {
  t_class* const class = external_class =
      class_new(gensym("collaparte~"), (t_newmethod)(t_method)external_new, (t_method)external_free,
                sizeof(External), CLASS_DEFAULT, A_GIMME, 0);
  class_domainsignalin(class, offsetof(External, idle_input));
  class_addmethod(class, (t_method)on_dsp, gensym("dsp"), A_CANT, 0);
  class_addmethod(class, (t_method)on_follow, gensym("follow"), A_GIMME, 0);
  for (const char* const* name = (const char*[]){"score", "cues", "soundfont", NULL}; *name;
       ++name) {
    class_addmethod(class, (t_method)on_file, gensym(*name), A_GIMME, 0);
  }
  for (const char* const* name = (const char*[]){"transpose", "tuning", "offset", "count-in", NULL};
       *name; ++name) {
    class_addmethod(class, (t_method)on_number, gensym(*name), A_GIMME, 0);
  }
  class_addlist(class, on_list);
  class_addanything(class, on_command);
}
