// Two passes, each on all cores. The first opens every pair, to find the bad ones and weigh the
// rest. The second follows those, longest first, so that the cores finish together.
#include "cli/offline/archive.h"

#include "base/error.h"
#include "base/gpu_queues.h"
#include "cli/offline/exports.h"
#include "cli/options/advice.h"
#include "cli/scores/following.h"
#include "cli/terminal/interrupt.h"
#include "cli/terminal/message.h"
#include "cli/terminal/progress.h"
#include "io/cost.h"
#include "io/csv.h"
#include "io/whole_file.h"
#include "offline/csv_paths.h"
#include "offline/job_queue.h"
#include "offline/replay.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  const CpPair* pair;
  const CpCsvPath* csv;
  CpCost cost;
  CpStatus status;
} Job;

typedef struct {
  const CpOptions* options;
  Job* jobs;
  size_t n_jobs;
  CpDevice device;

  pthread_mutex_t lock; ///< Guards stderr and what follows
  CpProgressBar progress;
  size_t n_on_cpu; ///< Of the jobs that were meant for the GPU
} Archive;

static void report(Archive* archive, const Job* job, const CpError* cause) {
  CpError problem;
  cp_explain(&problem, "%s:%zu: %s", archive->options->list_path, job->pair->line, cause->message);
  pthread_mutex_lock(&archive->lock);
  cp_progress_clear(&archive->progress);
  cp_message(problem.message);
  pthread_mutex_unlock(&archive->lock);
}

static bool show_progress(void* context, double step_s) {
  Archive* const archive = context;
  pthread_mutex_lock(&archive->lock);
  cp_progress_advance(&archive->progress, step_s);
  pthread_mutex_unlock(&archive->lock);
  return !cp_interrupt_is_pending();
}

static CpStatus open_pair(const Archive* archive, const Job* job, CpOnProblem* on_problem,
                          CpReplay* replay, CpError* error) {
  const char* const paths[] = {job->pair->score_path, job->pair->audio_path};
  for (size_t i = 0; i < 2; ++i) {
    struct stat entry;
    if (stat(paths[i], &entry) == 0 && S_ISFIFO(entry.st_mode)) {
      return CP_FAIL(error, CP_ERR_IO, "%s: a list cannot name a pipe", paths[i]);
    }
  }
  if (job->csv->obstacle) {
    return CP_FAIL(error, CP_ERR_IO, "%s: the result would replace %s; choose another --out",
                   job->csv->path, job->csv->obstacle);
  }
  CpStatus status =
      cp_following_load(archive->options, paths, 1, on_problem, &replay->repertoire, error);
  if (status == CP_OK) {
    status = cp_exports_spare_inputs(archive->options, &replay->repertoire, job->csv->path, error);
  }
  return status == CP_OK ? cp_replay_open_audio(replay, paths[1], archive->options->channel, error)
                         : status;
}

static void weigh(void* context, size_t index) {
  Archive* const archive = context;
  Job* const job = &archive->jobs[index];
  CpReplay replay = {0};
  CpError error;
  job->status = open_pair(archive, job, cp_message_left_out, &replay, &error);
  if (job->status == CP_OK) {
    job->cost = cp_cost_of_replay(&replay.repertoire, cp_audio_file_seconds(replay.audio),
                                  cp_audio_file_rate(replay.audio));
    job->cost.bytes += archive->options->aligns ? cp_cost_of_hindsight(job->cost) : 0;
  } else {
    report(archive, job, &error);
  }
  cp_replay_clear(&replay);
}

static CpStatus prepare(Archive* archive, const Job* job, CpReplay* replay, CpError* error) {
  const CpOptions* const options = archive->options;
  CpStatus status = open_pair(archive, job, cp_already_said, replay, error);
  if (status != CP_OK) {
    return status;
  }
  replay->cheapest_device = archive->device.kind;
  status = cp_following_start_replay(options, replay, error);
  if (status == CP_OK && options->aligns) {
    status = cp_aligner_new(cp_engine_follower(replay->engine), NULL, &replay->aligner, error);
  }
  if (status == CP_OK &&
      cp_follower_device(cp_engine_follower(replay->engine)).kind != archive->device.kind) {
    pthread_mutex_lock(&archive->lock);
    archive->n_on_cpu += 1;
    pthread_mutex_unlock(&archive->lock);
  }
  return status;
}

static CpStatus write_csv(Archive* archive, const Job* job, CpReplay* replay, CpError* error) {
  CpWholeFile file;
  CpStatus status = cp_whole_file_open(job->csv->path, &file, error);
  if (status != CP_OK) {
    return status;
  }
  replay->csv = file.stream;
  CpFinding finding;
  status = cp_replay_run(replay, &finding, error);
  CpError advice;
  if (status == CP_OK && !cp_interrupt_is_pending() &&
      cp_advise_on_finding(finding, job->pair->audio_path, &advice)) {
    report(archive, job, &advice);
  }
  if (status == CP_OK && !cp_finding_fits(finding)) {
    status = cp_exports_keep_earlier(&file, error);
  }
  return cp_whole_file_close(&file, cp_interrupt_is_pending() ? CP_ERR_IO : status, error);
}

static void follow(void* context, size_t index) {
  Archive* const archive = context;
  Job* const job = &archive->jobs[index];
  if (job->status != CP_OK || cp_interrupt_is_pending()) {
    job->status = CP_ERR_IO;
    return;
  }
  CpReplay replay = {.on_progress = show_progress, .progress_context = archive};
  CpError error;
  job->status = prepare(archive, job, &replay, &error);
  if (job->status == CP_OK) {
    job->status = write_csv(archive, job, &replay, &error);
  }
  if (job->status != CP_OK && !cp_interrupt_is_pending()) {
    report(archive, job, &error);
  }
  cp_replay_clear(&replay);
}

static size_t job_bytes(const void* archive, size_t index) {
  return ((const Archive*)archive)->jobs[index].cost.bytes;
}

static int longest_first(const void* a, const void* b) {
  const double difference_s = ((const Job*)b)->cost.cpu_s - ((const Job*)a)->cost.cpu_s;
  return (difference_s > 0) - (difference_s < 0);
}

static int as_listed(const void* a, const void* b) {
  return (int)(((const Job*)a)->pair - ((const Job*)b)->pair);
}

static void follow_all(Archive* archive) {
  CpJobQueue queue = {.n_jobs = archive->n_jobs, .run = weigh, .context = archive};
  cp_job_queue_run(&queue);

  CpWorkload workload = {0};
  for (size_t i = 0; i < archive->n_jobs; ++i) {
    cp_workload_add(&workload, archive->jobs[i].cost);
  }
  if (archive->device.kind == CP_DEVICE_AUTO) {
    const bool wants_gpu = cp_workload_device(&workload, cp_core_count()) == CP_DEVICE_GPU;
    archive->device.kind = wants_gpu && cp_gpu_count(NULL) > 0 ? CP_DEVICE_GPU : CP_DEVICE_CPU;
  }
  cp_following_announce(archive->device, NULL);
  archive->progress =
      (CpProgressBar){.is_shown = isatty(STDERR_FILENO), .total_s = workload.audio_s};

  queue.run = follow;
  queue.bytes = job_bytes;
  queue.budget_bytes = (size_t)archive->options->memory_mib << 20;
  cp_interrupt_defer();
  qsort(archive->jobs, archive->n_jobs, sizeof *archive->jobs, longest_first);
  cp_job_queue_run(&queue);
  qsort(archive->jobs, archive->n_jobs, sizeof *archive->jobs, as_listed);
  cp_progress_clear(&archive->progress);
  if (archive->n_on_cpu) {
    fprintf(stderr, "collaparte: the cpu followed %zu that the GPU could not\n", archive->n_on_cpu);
  }
}

/// Lists the results on stdout, and returns how many there are.
static size_t print_index(const Archive* archive) {
  size_t n_done = 0;
  puts("score,recording,csv");
  for (const Job* job = archive->jobs; job < archive->jobs + archive->n_jobs; ++job) {
    const char* const cells[] = {job->pair->score_path, job->pair->audio_path, job->csv->path};
    for (size_t i = 0; i < 3 && job->status == CP_OK; ++i) {
      cp_csv_put_path(stdout, cells[i]);
      putchar(i < 2 ? ',' : '\n');
    }
    n_done += job->status == CP_OK;
  }
  return n_done;
}

static CpStatus replay_list(const CpOptions* options, const CpPairList* list, CpError* error) {
  CpCsvPath* const paths = cp_csv_paths_new(list, options->list_path, options->out_path);
  Archive archive = {.options = options,
                     .jobs = calloc(list->count, sizeof(Job)),
                     .n_jobs = list->count,
                     .device = options->device,
                     .lock = PTHREAD_MUTEX_INITIALIZER};
  CpStatus status = CP_OK;
  if (paths && archive.jobs) {
    for (size_t i = 0; i < list->count; ++i) {
      archive.jobs[i] = (Job){.pair = &list->pairs[i], .csv = &paths[i]};
    }
    follow_all(&archive);
    const size_t n_listed = list->count + list->n_bad_lines;
    const size_t n_failed = n_listed - print_index(&archive);
    if (n_failed) {
      status = CP_FAIL(error, CP_ERR_IO, "%zu of %zu recordings failed", n_failed, n_listed);
    }
  } else {
    status = CP_FAIL(error, CP_ERR_MEMORY, "out of memory for %zu recordings", list->count);
  }
  free(archive.jobs);
  cp_csv_paths_free(paths, list->count);
  return status;
}

static CpStatus make_folder(const char* path, CpError* error) {
  struct stat entry;
  if ((mkdir(path, ACCESSPERMS) != 0 && errno != EEXIST) || stat(path, &entry) != 0 ||
      (S_ISDIR(entry.st_mode) && access(path, W_OK) != 0)) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %m", path);
  }
  return S_ISDIR(entry.st_mode) ? CP_OK : CP_FAIL(error, CP_ERR_IO, "%s: not a folder", path);
}

CpStatus cp_archive_replay(const CpOptions* options, CpError* error) {
  cp_ask_for_more_gpu_queues();
  CpPairList list;
  CpStatus status = cp_pair_list_read(options->list_path, cp_message, &list, error);
  if (status == CP_OK && options->device.kind == CP_DEVICE_GPU) { // Once, not for every pair
    status = cp_gpu_info(options->device.index, &(CpGpuInfo){0}, error);
  }
  if (status == CP_OK) {
    status = make_folder(options->out_path, error);
  }
  if (status == CP_OK) {
    status = replay_list(options, &list, error);
  }
  cp_pair_list_clear(&list);
  cp_interrupt_resume();
  return status;
}
