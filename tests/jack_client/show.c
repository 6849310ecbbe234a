#include "tests/jack_client/show.h"

#include "tests/cli/run.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <lo/lo.h>

static const char SAID[] = "said.txt";
static const double BEFORE_S = 0.5;

CpRig cp_rig;
const CpLog* const cp_log = &cp_rig.listener.log;

static const char* control_port;

static void redirect_messages(void) {
  const int file = open(SAID, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file >= 0) {
    dup2(file, STDERR_FILENO);
  }
}

void cp_show_open(int sample_rate, int period_frames) {
  cp_scratch_write(SAID, "", 0);
  cp_rig_open(&cp_rig, sample_rate, period_frames);
  cp_rig.prepare = redirect_messages;
}

int cp_show_close(void** state) {
  (void)state;
  cp_rig_close(&cp_rig);
  return 0;
}

const char* cp_show_said(void) {
  static char text[1 << 16];
  return cp_read_text(SAID, text, sizeof text);
}

void cp_show_await_saying(const char* text) {
  for (int moments = 0; !strstr(cp_show_said(), text);) {
    if (!cp_rig.command) {
      CP_ASSERT_CONTAINS(cp_show_said(), text);
    }
    cp_rig_idle(&cp_rig, &moments, text);
  }
}

void cp_show_write_score(const char* path, int beats, const char* voice) {
  CpSketch sketch = {.bpm = 120, .beats = beats};
  cp_sketch_enter(&sketch, 0, voice);
  cp_sketch_write(&sketch, path);
  cp_sketch_clear(&sketch);
}

CpPassage cp_show_write_take(const char* path, const char* score_path, double from_quarter,
                             double to_quarter, CpPace pace, double after_s) {
  CpScore* score = NULL;
  assert_int_equal(cp_score_load(score_path, &score, NULL), CP_OK);
  CpPerformance take = {.score = score, .random = cp_random(1)};
  cp_perform_rest(&take, BEFORE_S);
  cp_perform(&take, from_quarter, to_quarter, pace);
  cp_perform_rest(&take, after_s);
  const CpPassage passage = take.passages[0];
  CpSound sound = cp_sound_render(&take, (CpTone){.sample_rate = 32000});
  cp_sound_add_noise(&sound, -70, 1);
  cp_sound_write(&sound, path);

  free(sound.samples);
  cp_performance_clear(&take);
  cp_score_free(score);
  return passage;
}

const char* cp_show_control_port(void) {
  static char endpoint[32];
  close(cp_listen_on_loopback(endpoint));
  return control_port = strchr(endpoint, ':') + 1;
}

void cp_show_send_bytes(const void* bytes, size_t size) {
  const struct sockaddr_in address = {.sin_family = AF_INET,
                                      .sin_port = htons((uint16_t)strtol(control_port, NULL, 10)),
                                      .sin_addr = {htonl(INADDR_LOOPBACK)}};
  assert_int_equal(sendto(cp_rig.listener.socket, bytes, size, 0, (const struct sockaddr*)&address,
                          sizeof address),
                   size);
}

void cp_show_send(const char* path, const char* types, ...) {
  lo_message message = lo_message_new();
  va_list arguments;
  va_start(arguments, types);
  assert_int_equal(lo_message_add_varargs(message, types, arguments), 0);
  va_end(arguments);
  size_t size = 0;
  void* const packet = lo_message_serialise(message, path, NULL, &size);
  cp_show_send_bytes(packet, size);
  free(packet);
  lo_message_free(message);
}
