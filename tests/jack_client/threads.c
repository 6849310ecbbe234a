#include "tests/jack_client/threads.h"

#include "tests/support/require.h"

void cp_crew_start(CpCrew* crew, const CpScore* score, int sample_rate, CpRecorder* recorder) {
  *crew = (CpCrew){.repertoire = {.scores = &crew->score, .count = 1}, .score = score};
  const CpFollowerOptions options = {.sample_rate = sample_rate, .device = {.kind = CP_DEVICE_CPU}};
  CpFollower* follower = NULL;
  CpError error;
  const bool has_failed =
      cp_follower_new(score, &options, &follower, &error) ||
      cp_relay_new(follower, NULL, &crew->relay, &error) ||
      cp_osc_new(&(CpOscOptions){.repertoire = &crew->repertoire}, &crew->osc, &error) ||
      cp_reporter_start(&crew->reporter, crew->osc, sample_rate, &error) ||
      cp_scribe_start(&crew->scribe, recorder, sample_rate, &error) ||
      cp_worker_start(&crew->worker, crew->relay, sample_rate, &crew->reporter, &crew->scribe,
                      &error);
  cp_require(!has_failed, error.message);
}

void cp_crew_stop(CpCrew* crew) {
  cp_worker_stop(&crew->worker);
  cp_reporter_stop(&crew->reporter);
  cp_scribe_stop(&crew->scribe);
  cp_osc_free(crew->osc);
  cp_relay_free(crew->relay);
}
