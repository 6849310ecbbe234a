#include "remote/web/stand.h"

#include "base/error.h"
#include "base/monotonic.h"
#include "base/plugin.h"
#include "remote/web/listener.h"
#include "remote/web/routes.h"
#include "remote/web/status.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
  TICK_MS = 10,      // A hop
  MAX_EVENTS = 1024, // Of the engine's, between two ticks
};

struct CpStand {
  const CpHttpPlugin* plugin;
  CpHttp* http;
  CpListener listener;
  char address[sizeof "http:///?token=" + sizeof(CpListener){0}.authority + CP_TOKEN_LENGTH];
  CpRoutes routes;
  CpStandStatus status;
  pthread_t thread;
  atomic_bool is_running;
  atomic_int new_report; ///< Or -1
};

static void take_report(CpStand* stand) {
  const int report = atomic_exchange(&stand->new_report, -1);
  if (report >= 0) {
    if (stand->routes.report >= 0) {
      close(stand->routes.report);
    }
    stand->routes.report = report;
    stand->status.n_reports += 1;
  }
}

static void tick(CpStand* stand, double now_s) {
  take_report(stand);
  char* const news = cp_stand_status_poll(&stand->status, now_s);
  if (news) {
    stand->plugin->publish(stand->http, news);
    free(news);
  }
  if (cp_engravings_poll(&stand->routes.engravings)) {
    stand->plugin->retry(stand->http);
  }
}

static void* serve(void* data) {
  CpStand* const stand = data;
  sigset_t signals;
  sigfillset(&signals); // SIGPIPE above all, and Ctrl-C is the main thread's
  pthread_sigmask(SIG_BLOCK, &signals, NULL);
  for (double due_s = 0; stand->is_running;) {
    const double now_s = cp_now_s();
    if (now_s >= due_s) {
      tick(stand, now_s);
      due_s = now_s + TICK_MS / 1000.0;
    }
    stand->plugin->run(stand->http, (int)ceil(1000 * (due_s - now_s)));
  }
  return NULL;
}

static CpStatus open_server(CpStand* stand, const char* endpoint, CpError* error) {
  stand->plugin = cp_plugin_find("http", "cp_http_plugin", error);
  CpStatus status = stand->plugin ? cp_access_init(&stand->routes.access, error) : CP_ERR_IO;
  status = status ? status : cp_listener_open(endpoint, &stand->listener, error);
  if (status != CP_OK) {
    return status;
  }
  snprintf(stand->address, sizeof stand->address, "http://%s/?token=%s", stand->listener.authority,
           stand->routes.access.token);
  stand->http = stand->plugin->start(stand->listener.socket, cp_routes_answer, &stand->routes);
  return stand->http ? CP_OK : CP_FAIL(error, CP_ERR_IO, "cannot start the stand's server: %m");
}

CpStatus cp_stand_new(const char* endpoint, CpStand** stand, CpError* error) {
  *stand = calloc(1, sizeof **stand);
  if (!*stand) {
    return CP_OUT_OF_MEMORY(error);
  }
  (*stand)->new_report = (*stand)->routes.report = -1;
  const CpStatus status = open_server(*stand, endpoint, error);
  if (status != CP_OK) {
    free(*stand);
    *stand = NULL;
  }
  return status;
}

CpStatus cp_stand_start(CpStand* stand, const CpCommandHandler* handler, int sample_rate,
                        CpError* error) {
  stand->routes.handler = *handler;
  stand->status = (CpStandStatus){&stand->routes.handler, sample_rate, .heard_s = cp_now_s(),
                                  .n_reports = stand->status.n_reports};
  const CpSubscriptionOptions options = {
      sizeof options, CP_EVENT_HOP | CP_EVENT_JOURNAL | CP_EVENT_CLOCK, .capacity = MAX_EVENTS};
  const CpStatus status =
      cp_engine_subscribe(handler->engine, &options, &stand->status.hops, error);
  if (status != CP_OK) {
    return status;
  }
  stand->is_running = true;
  const int cause = pthread_create(&stand->thread, NULL, serve, stand);
  if (cause) {
    stand->is_running = false;
    return CP_FAIL(error, CP_ERR_MEMORY, "cannot start the stand's thread: %s", strerror(cause));
  }
  return CP_OK;
}

void cp_stand_stop(CpStand* stand) {
  if (stand && atomic_exchange(&stand->is_running, false)) {
    pthread_join(stand->thread, NULL);
  }
}

void cp_stand_expect_keyboard(CpStand* stand, bool is_only_input) {
  stand->status.has_only_midi = is_only_input;
}

void cp_stand_free(CpStand* stand) {
  if (!stand) {
    return;
  }
  cp_stand_stop(stand);
  stand->plugin->stop(stand->http);
  take_report(stand);
  cp_routes_clear(&stand->routes);
  free(stand);
}

const char* cp_stand_address(const CpStand* stand) {
  return stand->address;
}

bool cp_stand_is_on_network(const CpStand* stand) {
  return stand->listener.is_on_network;
}

void cp_stand_offer_report(CpStand* stand, int file) {
  const int unseen = atomic_exchange(&stand->new_report, file);
  if (unseen >= 0) {
    close(unseen);
  }
}
