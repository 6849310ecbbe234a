#include "tests/jack_client/fixture.h"

#include "tests/cli/run.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <limits.h>
#include <lo/lo.h>

static const char SAID[] = "said.txt";
static const double BEFORE_S = 0.5;

CpRig cp_rig;
const CpLog* const cp_log = &cp_rig.listener.log;

static const char* control_port;
static char preload[PATH_MAX];

void cp_fixture_prepare(void) {
  if (*preload) {
    char options[1024];
    snprintf(options, sizeof options, "%s:verify_asan_link_order=0", getenv("ASAN_OPTIONS") ?: "");
    setenv("ASAN_OPTIONS", options, 1);
    setenv("LD_PRELOAD", preload, 1);
  }
  const int file = open(SAID, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file >= 0) {
    dup2(file, STDERR_FILENO);
  }
}

/// The rig ends the program when it waits in vain.
__attribute__((destructor)) static void explain_an_early_end(void) {
  if (*cp_rig.name) {
    fprintf(stderr, "The command said:\n%s", cp_fixture_said());
  }
}

void cp_fixture_open(int sample_rate, int period_frames) {
  cp_scratch_write(SAID, "", 0);
  cp_rig_open(&cp_rig, sample_rate, period_frames);
  cp_rig.prepare = cp_fixture_prepare;
}

int cp_fixture_close(void** state) {
  (void)state;
  unlink("stalled-follower"); // Or the command would wait for it
  cp_rig_close(&cp_rig);
  *preload = '\0';
  // Whatever the test made of the exit status.
  const bool is_faulty =
      strstr(cp_fixture_said(), "Sanitizer") || strstr(cp_fixture_said(), "runtime error");
  fputs(is_faulty ? cp_fixture_said() : "", stderr);
  return is_faulty;
}

void cp_fixture_preload(const char* name) {
  snprintf(preload, sizeof preload, "%s/lib%s.so", CP_TOOLS, name);
}

void cp_fixture_trouble(const char* name, bool is_on) {
  if (is_on) {
    cp_scratch_write(name, "", 0);
  } else {
    assert_int_equal(unlink(name), 0);
  }
}

const char* cp_fixture_said(void) {
  static char text[1 << 16];
  return cp_read_text(SAID, text, sizeof text);
}

const char* cp_fixture_summary(void) {
  CP_ASSERT_CONTAINS(cp_fixture_said(), "collaparte: followed to ");
  return strstr(cp_fixture_said(), "collaparte: followed to ");
}

void cp_fixture_await_saying(const char* text) {
  for (time_t since = 0; !strstr(cp_fixture_said(), text);) {
    if (!cp_rig.command) {
      CP_ASSERT_CONTAINS(cp_fixture_said(), text);
    }
    cp_rig_idle(&cp_rig, &since, text);
  }
}

void cp_fixture_write_score(const char* path, int beats, const char* voice) {
  CpSketch sketch = {.bpm = 120, .beats = beats};
  cp_sketch_enter(&sketch, 0, voice);
  cp_sketch_write(&sketch, path);
  cp_sketch_clear(&sketch);
}

CpPassage cp_fixture_write_take(const char* path, const char* score_path, double from_quarter,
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

int cp_fixture_write_waltz(void** state) {
  if (cp_scratch_enter(state)) {
    return -1;
  }
  CpSketch sketch = {.bpm = 120, .beats = 3};
  cp_sketch_enter(&sketch, 0, CP_WALTZ);
  cp_sketch_write(&sketch, "waltz.mid");
  sketch.channel = 1;
  cp_sketch_message(&sketch, 0, CP_MESSAGE_PROGRAM, 42, 0);
  cp_sketch_enter(&sketch, 0, "C2:3 F1 G1 C2");
  cp_sketch_write(&sketch, "duet.mid");
  cp_sketch_clear(&sketch);
  cp_fixture_write_take("waltz.wav", "waltz.mid", 0, 12, (CpPace){.bpm = 120}, 0.5);
  return 0;
}

const CpMessage* cp_fixture_find_midi(const CpMessage* previous, int status, int first) {
  const CpMessage* message = previous;
  do {
    message = cp_log_next(cp_log, message, "midi");
  } while (message && (message->numbers[0] != status || message->numbers[1] != first));
  return message;
}

int cp_fixture_check_that_no_note_hangs(void) {
  bool sounds[16][128] = {{false}};
  int n_struck = 0;
  for (const CpMessage* message = NULL; (message = cp_log_next(cp_log, message, "midi"));) {
    const int kind = (int)message->numbers[0] / 16 * 16;
    bool* const keys = sounds[(int)message->numbers[0] % 16];
    const int first = (int)message->numbers[1];
    if (kind < 0xA0) {
      keys[first] = kind == 0x90 && message->numbers[2] > 0;
      n_struck += keys[first];
    } else if (kind == CP_MESSAGE_CONTROLLER && first == 123) { // All Notes Off
      memset(keys, false, sizeof *sounds);
    }
  }
  assert_null(memchr(sounds, true, sizeof sounds));
  return n_struck;
}

void cp_fixture_check_unbroken_clock(void) {
  assert_int_equal(cp_log_count(cp_log, "start"), 1);
  assert_int_equal(cp_log_count(cp_log, "stop"), 1);
  assert_int_equal(cp_log_count(cp_log, "tick"), CP_WALTZ_TICKS);
}

void cp_fixture_check_clock_reached_the_end(void) {
  const CpMessage* message = cp_log_last(cp_log, "song-position");
  assert_non_null(message);
  int n_ticks = (int)message->numbers[0] * 6;
  while ((message = cp_log_next(cp_log, message, "tick"))) {
    ++n_ticks;
  }
  assert_int_equal(n_ticks, CP_WALTZ_TICKS);
  assert_true(cp_log_last(cp_log, "stop") > cp_log_last(cp_log, "tick"));
}

const char* cp_fixture_control_port(void) {
  static char endpoint[32];
  close(cp_listen_on_loopback(endpoint));
  return control_port = strchr(endpoint, ':') + 1;
}

void cp_fixture_send_bytes(const void* bytes, size_t size) {
  const struct sockaddr_in address = {.sin_family = AF_INET,
                                      .sin_port = htons((uint16_t)strtol(control_port, NULL, 10)),
                                      .sin_addr = {htonl(INADDR_LOOPBACK)}};
  assert_int_equal(sendto(cp_rig.listener.socket, bytes, size, 0, (const struct sockaddr*)&address,
                          sizeof address),
                   size);
}

void cp_fixture_send(const char* path, const char* types, ...) {
  lo_message message = lo_message_new();
  va_list arguments;
  va_start(arguments, types);
  assert_int_equal(lo_message_add_varargs(message, types, arguments), 0);
  va_end(arguments);
  size_t size = 0;
  void* const packet = lo_message_serialise(message, path, NULL, &size);
  cp_fixture_send_bytes(packet, size);
  free(packet);
  lo_message_free(message);
}
