// The host's buffers to the engine and back. Unless the host freewheels, nothing here allocates,
// locks, logs or does I/O.
#include "plugins/lv2/plugin.h"

#include <lv2/atom/util.h>
#include <math.h>
#include <sys/param.h>

enum {
  NOTIFY = CP_N_OUTPUTS, // The forge after those for MIDI
  NO_SCORE = -1,         // A value of the state's port
  EVENT_BYTES = sizeof(LV2_Atom_Event) + 8,
};

static float control(const CpLv2* self, CpPort port) {
  const float value = *(const float*)self->ports[port];
  return isfinite(value) ? fminf(fmaxf(value, -1e6F), 1e6F) : 0;
}

static bool is_on(const CpLv2* self, CpPort port) {
  return control(self, port) > 0;
}

static bool is_freewheeling(const CpLv2* self) {
  return is_on(self, CP_PORT_FREEWHEEL);
}

/// A bounce outruns any worker, so then the work is done here.
static void ask_for_work(CpLv2* self) {
  if (is_freewheeling(self)) {
    cp_lv2_work(self);
  } else {
    self->schedule->schedule_work(self->schedule->handle, 1, "");
  }
}

static void take_message(CpLv2* self, const LV2_Atom_Object* message) {
  const LV2_Atom_Forge* const types = self->forges;
  const LV2_Atom* property = NULL;
  const LV2_Atom* value = NULL;
  lv2_atom_object_get(message, self->uris.property, &property, self->uris.value, &value, 0);
  self->must_tell |= message->body.otype == self->uris.get;
  if (message->body.otype != self->uris.set || !property || property->type != types->URID ||
      !value || value->type != types->Path || value->size >= PATH_MAX) {
    return;
  }
  for (int i = 0; i < CP_N_FILES; ++i) {
    if (((const LV2_Atom_URID*)property)->body == self->uris.files[i]) {
      *(char*)mempcpy(self->wanted.paths[i], value + 1, value->size) = '\0';
      self->is_stale = true;
    }
  }
}

static void take_settings(CpLv2* self) {
  const LV2_Atom_Sequence* const events = self->ports[CP_PORT_CONTROL];
  LV2_ATOM_SEQUENCE_FOREACH(events, event) {
    if (lv2_atom_forge_is_object_type(self->forges, event->body.type)) {
      take_message(self, (const LV2_Atom_Object*)&event->body);
    }
  }
  for (int i = 0; i < CP_N_HINTS; ++i) {
    const float hint = control(self, (CpPort)(CP_PORT_PART + i));
    self->is_stale |= hint != self->wanted.hints[i];
    self->wanted.hints[i] = hint;
  }
  // Not every host activates a plugin anew around a bounce, which must not depend on what came
  // before.
  self->is_stale |= is_freewheeling(self) != self->was_freewheeling;
  self->was_freewheeling = is_freewheeling(self);
}

static void tell(CpLv2* self, LV2_URID property, LV2_URID type, const char* text) {
  LV2_Atom_Forge* const forge = &self->forges[NOTIFY];
  const uint32_t length = (uint32_t)strlen(text);
  if (forge->offset + length + 4 * EVENT_BYTES > forge->size) {
    return;
  }
  LV2_Atom_Forge_Frame object;
  lv2_atom_forge_frame_time(forge, 0);
  lv2_atom_forge_object(forge, &object, 0, self->uris.set);
  lv2_atom_forge_key(forge, self->uris.property);
  lv2_atom_forge_urid(forge, property);
  lv2_atom_forge_key(forge, self->uris.value);
  lv2_atom_forge_typed_string(forge, type, text, length);
  lv2_atom_forge_pop(forge, &object);
}

static void tell_host(CpLv2* self) {
  for (int i = 0; i < CP_N_FILES; ++i) {
    if (*self->wanted.paths[i]) {
      tell(self, self->uris.files[i], self->forges->Path, self->wanted.paths[i]);
    }
  }
  if (self->had_problem) { // Ardour knows no readable parameter, and would warn of it at each load
    tell(self, self->uris.message, self->forges->String, self->message.message);
  }
  self->must_tell = false;
}

/// Runs a block that begins at a frame of the host's buffers.
static void process(CpLv2* self, CpBlock* block, uint32_t start) {
  CpMidiBuffer buffers[CP_N_OUTPUTS];
  for (int i = 0; i < CP_N_OUTPUTS; ++i) {
    const size_t room = (self->forges[i].size - self->forges[i].offset) / EVENT_BYTES;
    buffers[i] = (CpMidiBuffer){self->sent[i], .capacity = MIN(room, CP_LV2_MAX_MESSAGES)};
    block->midi_out[i] = &buffers[i];
  }
  const CpLoaded* const loaded = self->loaded;
  if (cp_engine_process(loaded->engine, block) && !block->is_interruption) {
    ask_for_work(self);
  }
  for (int i = 0; i < CP_N_OUTPUTS; ++i) {
    for (const CpMidiMessage* sent = self->sent[i]; sent < self->sent[i] + buffers[i].count;
         ++sent) {
      lv2_atom_forge_frame_time(&self->forges[i], start + (uint32_t)sent->frame);
      lv2_atom_forge_atom(&self->forges[i], (uint32_t)sent->n_midi, self->uris.midi);
      lv2_atom_forge_write(&self->forges[i], sent->midi, (uint32_t)sent->n_midi);
    }
    block->midi_out[i] = NULL;
  }
}

static void take_loaded(CpLv2* self) {
  if (self->load != CP_LOAD_DONE) {
    return;
  }
  if (self->loaded) { // It must leave nothing rolling or sounding
    process(self, &(CpBlock){sizeof(CpBlock), .is_interruption = true}, 0);
  }
  self->retired = atomic_exchange(&self->loaded, self->next);
  self->message = self->problem;
  self->had_problem |= *self->message.message != '\0';
  self->load = CP_LOAD_IDLE;
  self->must_tell = true;
  memset(self->controls, 0, sizeof self->controls);
  ask_for_work(self);
}

static void keep_loaded(CpLv2* self) {
  if (is_freewheeling(self) && self->load != CP_LOAD_IDLE) { // A bounce waits for the worker
    cp_lv2_work(self);
    take_loaded(self);
  }
  if (self->is_stale && self->load == CP_LOAD_IDLE) {
    self->is_stale = false;
    self->asked = self->wanted;
    self->load = CP_LOAD_ASKED;
    ask_for_work(self);
  }
  take_loaded(self);
}

static bool has_changed(CpLv2* self, CpPort port, float value) {
  const float before = self->controls[port];
  self->controls[port] = value;
  return value != before;
}

/// Automation may glide, so a bar is rounded, and a switch is either on or off.
static void steer(CpLv2* self, const CpLoaded* loaded) {
  CpEngine* const engine = loaded->engine;
  const float* const now = self->controls;
  CpCommand locate = {.kind = CP_COMMAND_LOCATE};
  if (has_changed(self, CP_PORT_GO_TO, roundf(control(self, CP_PORT_GO_TO))) &&
      (now[CP_PORT_GO_TO] < 1 ||
       cp_score_find_bar(loaded->repertoire.scores[0], (int)now[CP_PORT_GO_TO], &locate.quarter,
                         NULL) == CP_OK)) {
    cp_engine_command(engine, &locate);
  }
  if (has_changed(self, CP_PORT_HOLD, is_on(self, CP_PORT_HOLD))) {
    cp_engine_command(
        engine, &(CpCommand){.kind = now[CP_PORT_HOLD] > 0 ? CP_COMMAND_HOLD : CP_COMMAND_RESUME});
  }
  if (is_on(self, CP_PORT_START) && !self->was_start_on) {
    cp_engine_command(engine, &(CpCommand){CP_COMMAND_START,
                                           .count_in_bars = (int)control(self, CP_PORT_COUNT_IN)});
  }
  if (has_changed(self, CP_PORT_VOLUME, control(self, CP_PORT_VOLUME))) {
    cp_engine_command(engine, &(CpCommand){CP_COMMAND_VOLUME, .volume_db = now[CP_PORT_VOLUME]});
  }
  if (has_changed(self, CP_PORT_OFFSET, control(self, CP_PORT_OFFSET))) {
    cp_engine_set_latencies(
        engine, &(CpLatencies){sizeof(CpLatencies), .input_s = now[CP_PORT_OFFSET] / 1000});
  }
}

static size_t read_midi(CpLv2* self, uint32_t start, uint32_t n_frames) {
  const LV2_Atom_Sequence* const events = self->ports[CP_PORT_CONTROL];
  size_t count = 0;
  LV2_ATOM_SEQUENCE_FOREACH(events, event) {
    const uint64_t frame = (uint64_t)event->time.frames - start;
    if (event->body.type == self->uris.midi && event->body.size <= CP_MAX_MIDI_BYTES &&
        frame < n_frames && count < CP_LV2_MAX_MESSAGES) {
      self->played[count] = (CpMidiMessage){frame, .n_midi = event->body.size};
      memcpy(self->played[count++].midi, event + 1, event->body.size);
    }
  }
  return count;
}

static void show(CpLv2* self, const CpLoaded* loaded, const CpEstimate* estimate) {
  const CpPlace place =
      loaded ? cp_score_place(loaded->repertoire.scores[estimate->piece], estimate->quarter)
             : (CpPlace){0};
  *(float*)self->ports[CP_PORT_BAR] = (float)place.bar;
  *(float*)self->ports[CP_PORT_BEAT] = (float)place.beat;
  *(float*)self->ports[CP_PORT_TEMPO] = (float)estimate->bpm;
  *(float*)self->ports[CP_PORT_STATE] = loaded ? (float)estimate->state : NO_SCORE;
  *(float*)self->ports[CP_PORT_CONFIDENCE] = (float)estimate->confidence;
}

static void follow(CpLv2* self, const CpLoaded* loaded, uint32_t n_frames) {
  // A bounce goes hop by hop, so that a long block does not make the accompanist late.
  const uint32_t hop_frames = (uint32_t)self->sample_rate / CP_HOPS_PER_S;
  const uint32_t most = MIN(is_freewheeling(self) ? hop_frames : n_frames, CP_PLUGIN_MAX_FRAMES);
  steer(self, loaded);
  for (uint32_t start = 0; start < n_frames; start += most) {
    const uint32_t count = MIN(n_frames - start, most);
    // The host may give one buffer for input and output.
    memcpy(self->input, (const float*)self->ports[CP_PORT_IN] + start, count * sizeof(float));
    CpBlock block = {.size = sizeof block,
                     .n_frames = count,
                     .audio_in = self->input,
                     .midi_in = self->played,
                     .n_midi_in = read_midi(self, start, count),
                     .audio_out = {(float*)self->ports[CP_PORT_LEFT] + start,
                                   (float*)self->ports[CP_PORT_RIGHT] + start}};
    process(self, &block, start);
    show(self, loaded, &block.estimate);
  }
}

void cp_lv2_run(LV2_Handle instance, uint32_t n_frames) {
  CpLv2* const self = instance;
  LV2_Atom_Forge_Frame sequences[NOTIFY + 1];
  for (int i = 0; i <= NOTIFY; ++i) {
    LV2_Atom* const port = self->ports[CP_PORT_MIDI_OUT + i];
    lv2_atom_forge_set_buffer(&self->forges[i], (uint8_t*)port, port->size);
    lv2_atom_forge_sequence_head(&self->forges[i], &sequences[i], 0);
  }
  take_settings(self);
  keep_loaded(self);
  if (self->must_tell) {
    tell_host(self);
  }
  const CpLoaded* const loaded = self->loaded;
  if (loaded) {
    follow(self, loaded, n_frames);
  } else {
    memset(self->ports[CP_PORT_LEFT], 0, n_frames * sizeof(float));
    memset(self->ports[CP_PORT_RIGHT], 0, n_frames * sizeof(float));
    show(self, NULL, &(CpEstimate){0});
  }
  self->was_start_on = is_on(self, CP_PORT_START);
  for (int i = 0; i <= NOTIFY; ++i) {
    lv2_atom_forge_pop(&self->forges[i], &sequences[i]);
  }
}
