#include "cli/live/console.h"

#include "base/monotonic.h"
#include "cli/live/keys_terminal.h"
#include "cli/live/notices.h"
#include "cli/live/signals.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

static const double REFRESH_S = 0.1;

// A flood of OSC must not become one of answers. After a burst, so many go out at each refresh.
static const double BURST_OF_ANSWERS = 20;
static const double ANSWERS_PER_REFRESH = 1;
static const double COMPLAINTS_PER_REFRESH = 0.05;

static bool is_held(const CpConsole* self) {
  CpEngineStatus status = {.size = sizeof status};
  (void)cp_engine_status(self->handler.engine, &status, NULL);
  return status.is_held;
}

static void draw(CpConsole* self) {
  const char* const prompt = self->has_keys ? cp_keys_prompt(&self->keys) : NULL;
  if (prompt) {
    cp_status_line_ask(prompt, self->keys.text);
  } else {
    self->report.engine.is_held = is_held(self);
    cp_status_line_show(&self->line, &self->report);
  }
}

static void remind_of_keys(bool with_practice) {
  cp_status_line_say(CP_KEYS_REMINDER);
  if (with_practice) {
    cp_status_line_say(CP_PRACTICE_KEYS_REMINDER);
  }
}

void cp_console_show(CpConsole* console, const CpReport* report) {
  cp_notices_show(&console->report, report);
  const bool had_keys = console->has_keys;
  console->has_keys = cp_terminal_take();
  if (console->has_keys && !had_keys) {
    remind_of_keys(console->handler.repertoire->followed);
  }
  console->report = *report;
  draw(console);
}

/// Returns false for the key that quits.
static bool read_keys(CpConsole* self) {
  char bytes[4096]; // All that a terminal holds, so that no key's sequence is cut in two
  const ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
  self->has_keys = size > 0;
  for (const char* at = bytes; size > 0 && at < bytes + size;) {
    CpError answer;
    switch (cp_keys_press(&self->keys, &at, bytes + size, is_held(self))) {
    case CP_KEY_COMMAND:
      (void)cp_handle_command(&self->handler, self->keys.verb, self->keys.text, &answer);
      cp_status_line_say("%s", answer.message);
      break;
    case CP_KEY_HELP:
      remind_of_keys(true);
      break;
    case CP_KEY_QUIT:
      return false;
    case CP_KEY_NOTHING:
      break;
    }
  }
  draw(self);
  return true;
}

static void on_osc_command(void* context, const CpOscCommand* command) {
  CpConsole* const self = context;
  CpVerb verb = 0;
  CpError answer;
  CpStatus status = cp_verb_find(command->verb, &verb, &answer);
  double* const n_recent = status == CP_OK ? &self->n_answers : &self->n_complaints;
  if (status == CP_OK) {
    const bool is_button = verb >= CP_VERB_RESTART || command->is_in_address || !*command->value;
    if (is_button && command->is_release) {
      return;
    }
    status = cp_handle_command(&self->handler, verb, command->value, &answer);
  }
  if (*n_recent + 1 <= BURST_OF_ANSWERS) {
    *n_recent += 1;
    cp_status_line_say("%s", answer.message);
    if (status != CP_OK) {
      cp_osc_control_refuse(self->control, answer.message);
    }
  }
}

/// A suspended client can send nothing, so the receivers are stopped first.
static void suspend(CpConsole* self) {
  const bool was_held = is_held(self);
  cp_host_command_and_wait(self->host, CP_COMMAND_HOLD);
  cp_status_line_say("suspended, which holds up JACK until `fg` or `bg`");
  cp_terminal_restore();
  self->has_keys = false;
  cp_signals_suspend();
  if (!was_held) {
    cp_host_command_and_wait(self->host, CP_COMMAND_RESUME);
  }
}

bool cp_console_serve(CpConsole* console) {
  console->n_answers = fmax(console->n_answers - ANSWERS_PER_REFRESH, 0);
  console->n_complaints = fmax(console->n_complaints - COMPLAINTS_PER_REFRESH, 0);
  const double due_s = cp_now_s() + REFRESH_S;
  for (double left_s = 0; (left_s = due_s - cp_now_s()) > 0;) {
    struct pollfd sources[] = {
        {console->signals, POLLIN, 0},
        {console->has_keys ? STDIN_FILENO : -1, POLLIN, 0},
        {console->control ? cp_osc_control_descriptor(console->control) : -1, POLLIN, 0}};
    poll(sources, sizeof sources / sizeof *sources, (int)ceil(1000 * left_s));
    if (sources[0].revents) {
      if (cp_signals_take(console->signals) != SIGTSTP) {
        return false;
      }
      suspend(console);
      return true;
    }
    if (sources[1].revents && !read_keys(console)) {
      return false;
    }
    if (sources[2].revents) {
      cp_osc_control_receive(console->control, on_osc_command, console);
    }
  }
  return true;
}

void cp_console_finish(CpConsole* console) {
  cp_terminal_restore();
  cp_status_line_finish(&console->line, &console->report);
}
