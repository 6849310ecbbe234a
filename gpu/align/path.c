#include "gpu/align/path.h"

#include "base/search.h"

#include <stdlib.h>

enum {
  ROUNDS = 2 // The second knows the tempo better, and a third changes next to nothing
};

bool cp_path_find(CpPath* path, const CpBackPointers* pointers) {
  int n_marks = 0;
  CpMark* const marks = cp_back_pointers_walk_back(pointers, &n_marks);
  bool has_memory = marks && cp_path_from_marks(path, marks, n_marks);
  free(marks);
  for (int round = 0; round < ROUNDS && has_memory; ++round) {
    cp_path_measure_tempo(path);
    has_memory = cp_path_smooth(path);
  }
  if (has_memory) {
    cp_path_sharpen(path);
    cp_path_measure_tempo(path);
  }
  return has_memory;
}

void cp_path_clear(CpPath* path) {
  free(path->steps);
  free(path->begun);
  *path = (CpPath){0};
}

float cp_path_begun(const CpPath* path, int step, int hop) {
  if (step >= path->count || hop < path->steps[step].first_hop) {
    return 0;
  }
  const CpPathStep* const own = &path->steps[step];
  const int offset = hop - own->first_hop;
  return offset < own->n_hops ? path->begun[own->band + (size_t)offset] : 1;
}

int cp_path_step_at(const CpPath* path, double hop) {
  return (int)CP_FIRST_ABOVE(path->steps, (size_t)path->count, hop, hop) - 1;
}
