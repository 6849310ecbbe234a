#include "offline/exports/exports.h"

#include "base/error.h"
#include "io/arrays/npy_rows.h"
#include "offline/exports/clicks.h"
#include "offline/exports/midi.h"
#include "offline/exports/picture.h"
#include "offline/exports/report/report.h"
#include "offline/exports/text.h"

#include <stdlib.h>

struct CpExports {
  CpExportPlan plan;
  CpWholeFile files[CP_EXPORT_KINDS];
  CpTimeMap time_map;
  CpPortrait* portrait;
  CpTakeReport* report;
  CpAccompanimentFiles* accompaniment;
  double heard_s;

  CpObserver observer;
  CpNpyRows feature_rows, chance_rows;
  float features[CP_FEATURE_KINDS * CP_FEATURE_PITCHES];
  float* chances;
  CpStatus fault; // Of the observer, which cannot return one
  CpError fault_error;
};

static void write_rows(void* exports) {
  CpExports* const self = exports;
  if (self->report && self->fault == CP_OK) {
    self->fault = cp_take_report_add_features(self->report, self->features, &self->fault_error);
  }
  if (self->plan.paths[CP_EXPORT_FEATURES] && self->fault == CP_OK) {
    self->fault = cp_npy_rows_add(&self->feature_rows, self->features, &self->fault_error);
  }
  if (self->observer.chances && self->fault == CP_OK) {
    self->fault = cp_npy_rows_add(&self->chance_rows, self->chances, &self->fault_error);
  }
}

static CpStatus begin_arrays(CpExports* self, CpError* error) {
  const size_t n_hops = (size_t)(self->plan.expected_s * CP_HOPS_PER_S);
  const size_t n_events = cp_follower_events(self->plan.follower);
  CpStatus status = CP_OK;
  self->observer =
      (CpObserver){self->report ? self->features : NULL, .on_hop = write_rows, .context = self};
  if (self->plan.paths[CP_EXPORT_FEATURES]) {
    self->observer.features = self->features;
    status = cp_npy_rows_begin(&self->feature_rows, &self->files[CP_EXPORT_FEATURES],
                               (CpShape){3, {n_hops, CP_FEATURE_KINDS, CP_FEATURE_PITCHES}}, error);
  }
  if (self->plan.paths[CP_EXPORT_PROBABILITIES] && status == CP_OK) {
    self->chances = calloc(n_events + 1, sizeof *self->chances);
    if (!self->chances) {
      return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for the probabilities");
    }
    self->observer.chances = self->plan.is_aligned ? NULL : self->chances;
    status = cp_npy_rows_begin(&self->chance_rows, &self->files[CP_EXPORT_PROBABILITIES],
                               (CpShape){2, {n_hops, n_events}}, error);
  }
  return status;
}

CpStatus cp_exports_open(const CpExportPlan* plan, CpExports** exports, CpError* error) {
  CpExports* const self = *exports = calloc(1, sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  self->plan = *plan;
  self->time_map.repertoire = plan->repertoire;
  CpStatus status = CP_OK;
  for (int kind = 0; kind < CP_EXPORT_KINDS && status == CP_OK; ++kind) {
    if (plan->paths[kind]) {
      status = cp_whole_file_open(plan->paths[kind], &self->files[kind], error);
    }
  }
  if (plan->paths[CP_EXPORT_CLICKS] && status == CP_OK) {
    status = cp_export_clicks_check(plan->audio_path, plan->paths[CP_EXPORT_CLICKS], error);
  }
  if ((plan->paths[CP_EXPORT_ACCOMPANIMENT] || plan->paths[CP_EXPORT_MIX]) && status == CP_OK) {
    status =
        cp_accompaniment_open(&self->files[CP_EXPORT_ACCOMPANIMENT], &self->files[CP_EXPORT_MIX],
                              plan->sample_rate, &self->accompaniment, error);
  }
  if (plan->paths[CP_EXPORT_PICTURE] && status == CP_OK) {
    status = cp_portrait_new(plan->repertoire, &self->portrait, error);
  }
  if (plan->paths[CP_EXPORT_REPORT] && status == CP_OK) {
    status = cp_take_report_new(plan->audio_path, plan->sample_rate, plan->expected_s,
                                &self->report, error);
  }
  return status == CP_OK ? begin_arrays(self, error) : status;
}

CpObserver* cp_exports_observer(CpExports* exports) {
  return exports->observer.features || exports->observer.chances ? &exports->observer : NULL;
}

float* cp_exports_chances(CpExports* exports) {
  return exports->chances;
}

CpStatus cp_exports_hear(CpExports* exports, const float* samples, size_t n_frames,
                         CpError* error) {
  return exports->report ? cp_take_report_add_sound(exports->report, samples, n_frames, error)
                         : CP_OK;
}

CpStatus cp_exports_add(CpExports* exports, const CpEstimate* estimate, double heard_s,
                        CpError* error) {
  if (exports->fault != CP_OK) {
    return CP_FAIL(error, exports->fault, "%s", exports->fault_error.message);
  }
  exports->heard_s = heard_s;
  if (exports->portrait) {
    cp_portrait_add(exports->portrait, estimate);
  }
  if (!cp_time_map_add(&exports->time_map, estimate, heard_s)) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for the onsets");
  }
  return exports->chances && exports->plan.is_aligned
             ? cp_npy_rows_add(&exports->chance_rows, exports->chances, error)
             : CP_OK;
}

CpAccompanimentFiles* cp_exports_accompaniment(CpExports* exports) {
  return exports->accompaniment;
}

static CpStatus complete(CpExports* self, CpExportKind kind, const CpAligner* aligner,
                         CpOnProgress on_progress, CpError* error) {
  const CpWholeFile* const file = &self->files[kind];
  switch (kind) {
  case CP_EXPORT_ONSETS:
    cp_export_onsets(file->stream, &self->time_map, self->plan.follower, aligner);
    return CP_OK;
  case CP_EXPORT_BARS:
    cp_export_bars(file->stream, &self->time_map);
    return CP_OK;
  case CP_EXPORT_BEATS:
    cp_export_beats(file->stream, &self->time_map);
    return CP_OK;
  case CP_EXPORT_MIDI:
    return cp_export_midi(file->stream, &self->time_map)
               ? CP_OK
               : CP_FAIL(error, CP_ERR_IO, "%s: %m", file->path);
  case CP_EXPORT_ACCOMPANIMENT:
    return cp_accompaniment_finish(self->accompaniment, error);
  case CP_EXPORT_MIX: // The two are finished together
    return self->plan.paths[CP_EXPORT_ACCOMPANIMENT]
               ? CP_OK
               : cp_accompaniment_finish(self->accompaniment, error);
  case CP_EXPORT_CLICKS:
    return cp_export_clicks(file, &self->time_map, self->plan.audio_path, on_progress, error);
  case CP_EXPORT_REPORT:
    return cp_take_report_write(self->report, &self->time_map, aligner, file->stream, error);
  case CP_EXPORT_PICTURE:
    return cp_portrait_draw(self->portrait, self->plan.audio_path, self->heard_s,
                            aligner ? "Aligned" : "Followed as if live", file, error);
  default:
    return cp_npy_rows_end(kind == CP_EXPORT_FEATURES ? &self->feature_rows : &self->chance_rows,
                           error);
  }
}

CpStatus cp_exports_keep_earlier(const CpWholeFile* file, CpError* error) {
  return file->replaces_data
             ? CP_FAIL(error, CP_ERR_FORMAT,
                       "%s: left as it was, since the recording does not fit the score", file->path)
             : CP_OK;
}

CpStatus cp_exports_write(CpExports* exports, const CpAligner* aligner, bool fits,
                          CpOnProgress on_progress, CpError* error) {
  CpStatus status =
      cp_time_map_close(&exports->time_map, exports->heard_s) ? CP_OK : CP_OUT_OF_MEMORY(error);
  fits &= exports->time_map.count > 0;
  for (int kind = 0; kind < CP_EXPORT_KINDS && status == CP_OK && !fits; ++kind) {
    status = cp_exports_keep_earlier(&exports->files[kind], error);
  }
  for (CpExportKind kind = 0; kind < CP_EXPORT_KINDS && status == CP_OK; ++kind) {
    FILE* const stream = exports->files[kind].stream;
    status = stream ? complete(exports, kind, aligner, on_progress, error) : CP_OK;
    // A full disk must show before any of the files replaces an older one.
    if (stream && status == CP_OK && (fflush(stream) != 0 || ferror(stream))) {
      status = CP_FAIL(error, CP_ERR_IO, "%s: %m", exports->files[kind].path);
    }
  }
  return status;
}

CpStatus cp_exports_close(CpExports* exports, CpStatus status, CpError* error) {
  if (!exports) {
    return status;
  }
  cp_accompaniment_free(exports->accompaniment);
  for (int kind = 0; kind < CP_EXPORT_KINDS; ++kind) {
    if (exports->files[kind].stream) {
      status = cp_whole_file_close(&exports->files[kind], status, error);
    }
  }
  cp_portrait_free(exports->portrait);
  cp_take_report_free(exports->report);
  free(exports->time_map.spans);
  free(exports->chances);
  free(exports);
  return status;
}
