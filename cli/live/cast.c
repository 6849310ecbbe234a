#include "cli/live/cast.h"

#include "base/error.h"
#include "cli/live/settings.h"
#include "cli/scores/following.h"

#include <stdlib.h>

static CpStatus new_accompanist(const CpOptions* options, const CpRepertoire* repertoire,
                                CpAccompanist** accompanist, CpError* error) {
  CpAccompaniment* const pieces = calloc(repertoire->count, sizeof *pieces);
  if (!pieces) {
    return CP_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; i < repertoire->count; ++i) {
    pieces[i] = (CpAccompaniment){repertoire->scores[i], repertoire->followed[i]};
  }
  const CpAccompanistOptions settings = {.transpose = options->transpose};
  const CpStatus status =
      cp_accompanist_new(pieces, repertoire->count, &settings, accompanist, error);
  free(pieces);
  return status;
}

static CpStatus new_recorder(const CpOptions* options, const CpRepertoire* repertoire,
                             int sample_rate, CpDevice device, CpCast* cast, CpError* error) {
  char* const settings = cp_settings_for_replay(options, device);
  if (!settings) {
    return CP_OUT_OF_MEMORY(error);
  }
  const CpStatus status =
      cp_recorder_new(&(CpRecorderOptions){options->record_path, repertoire, sample_rate, settings},
                      &cast->recorder, error);
  free(settings);
  return status;
}

/// Sets `device` to the one that is used.
static CpStatus new_relay(const CpOptions* options, const CpRepertoire* repertoire, int sample_rate,
                          CpDevice* device, CpRelay** relay, CpError* error) {
  CpFollower* principal = NULL;
  CpFollower* understudy = NULL;
  CpStatus status =
      cp_following_new_follower(options, repertoire, sample_rate, *device, &principal, error);
  if (status == CP_OK && (*device = cp_follower_device(principal)).kind == CP_DEVICE_GPU) {
    status = cp_following_new_follower(options, repertoire, sample_rate,
                                       (CpDevice){.kind = CP_DEVICE_CPU}, &understudy, error);
  }
  if (status != CP_OK) {
    cp_follower_free(principal);
    return status;
  }
  cp_following_announce(*device, repertoire);
  return cp_relay_new(principal, understudy, relay, error);
}

CpStatus cp_cast_make(const CpOptions* options, const CpRepertoire* repertoire,
                      const CpCueSheet* cues, int sample_rate, CpCast* cast, CpError* error) {
  *cast = (CpCast){0};
  CpStatus status =
      cp_following_new_conductor(options, repertoire, sample_rate, &cast->conductor, error);
  if (status == CP_OK) {
    status =
        cp_following_new_prompter(options, repertoire, cues, sample_rate, &cast->prompter, error);
  }
  if (status == CP_OK && repertoire->followed) {
    status = new_accompanist(options, repertoire, &cast->accompanist, error);
  }
  CpDevice device = options->device;
  if (status == CP_OK) {
    status = new_relay(options, repertoire, sample_rate, &device, &cast->relay, error);
  }
  if (status == CP_OK && options->record_path) {
    status = new_recorder(options, repertoire, sample_rate, device, cast, error);
  }
  return status;
}

void cp_cast_clear(CpCast* cast, bool has_begun) {
  cp_recorder_free(cast->recorder, has_begun);
  cp_relay_free(cast->relay);
  cp_accompanist_free(cast->accompanist);
  cp_prompter_free(cast->prompter);
  cp_conductor_free(cast->conductor);
  *cast = (CpCast){0};
}
