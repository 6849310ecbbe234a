#include "gpu/align/back_pointers.h"

#include "base/grow.h"
#include "gpu/lattice/step.h"

#include <sys/param.h>

enum {
  NOWHERE = 0, // The node before all others
  LEAST_SWEEP = 1 << 16,
};

typedef struct {
  CpMark mark;
  int parent; // Always an earlier node
  int moved;  // During a sweep: 0 if it is forgotten, else where it goes
} Node;

typedef struct {
  CpRow before; // The cells as they last were
  int nodes[CP_ROW_CELLS];
  int hop; // When that was
  int key;
  int leaver; // The node that gave most of its outflow
} Row;

struct CpBackPointers {
  Row* rows;
  int n_rows;
  Node* nodes;
  int n_nodes, sweep_at;
  size_t room;
  int hop;
  CpBelief belief; // After the last hop
  int best;        // The node of its heaviest cell
  float best_mass;
  int strayed; // The node after which the player was most likely lost
  float strayed_mass;
};

CpBackPointers* cp_back_pointers_new(int n_rows) {
  CpBackPointers* const pointers = malloc(sizeof *pointers);
  if (pointers) {
    *pointers = (CpBackPointers){.rows = calloc((size_t)n_rows, sizeof(Row)),
                                 .n_rows = n_rows,
                                 .n_nodes = NOWHERE + 1,
                                 .sweep_at = LEAST_SWEEP,
                                 .belief = {.lost = 1, .scale = 1},
                                 .strayed_mass = 1};
    if (pointers->rows && CP_GROW(pointers->nodes, pointers->room, 1)) {
      pointers->nodes[NOWHERE] = (Node){0};
      return pointers;
    }
  }
  cp_back_pointers_free(pointers);
  return NULL;
}

void cp_back_pointers_free(CpBackPointers* pointers) {
  if (pointers) {
    free(pointers->rows);
    free(pointers->nodes);
    free(pointers);
  }
}

static int keep(Node* nodes, int node) {
  nodes[node].moved = 1;
  return node;
}

static int follow_move(Node* nodes, int node) {
  return nodes[node].moved;
}

// Replaces each node that is still in use with what `visit` makes of it.
static void visit_roots(CpBackPointers* pointers, int (*visit)(Node* nodes, int node)) {
  pointers->best = visit(pointers->nodes, pointers->best);
  pointers->strayed = visit(pointers->nodes, pointers->strayed);
  for (Row* row = pointers->rows; row < pointers->rows + pointers->n_rows; ++row) {
    if (row->hop == pointers->hop - 1) {
      row->leaver = visit(pointers->nodes, row->leaver);
      for (int i = 0; i < CP_ROW_CELLS; ++i) {
        row->nodes[i] = visit(pointers->nodes, row->nodes[i]);
      }
    }
  }
}

static void sweep(CpBackPointers* pointers) {
  Node* const nodes = pointers->nodes;
  visit_roots(pointers, keep);
  for (int i = pointers->n_nodes - 1; i > NOWHERE; --i) {
    nodes[nodes[i].parent].moved |= nodes[i].moved;
  }
  nodes[NOWHERE].moved = NOWHERE;
  int count = NOWHERE + 1;
  for (int i = count; i < pointers->n_nodes; ++i) {
    if (nodes[i].moved) {
      nodes[i].moved = count++;
      nodes[i].parent = nodes[nodes[i].parent].moved;
    }
  }
  visit_roots(pointers, follow_move);
  for (int i = NOWHERE + 1; i < pointers->n_nodes; ++i) {
    if (nodes[i].moved) {
      nodes[nodes[i].moved] = (Node){nodes[i].mark, nodes[i].parent, 0};
    }
  }
  pointers->n_nodes = count;
  pointers->sweep_at = 2 * count + MAX(LEAST_SWEEP, pointers->n_rows);
}

static Node trace(const CpBackPointers* pointers, const CpLattice* lattice, int row, int cell) {
  const CpRowSum* const sum = &lattice->sums[row];
  const bool is_entry = sum->source == CP_NO_ROW;
  const CpMark mark = {cp_event_of(lattice, row, sum->key),
                       MAX(pointers->hop - (int)lattice->rows[row].age_hops[cell], 0),
                       lattice->rows[row].offset[cell], is_entry};
  return (Node){mark, is_entry ? pointers->strayed : pointers->rows[sum->source].leaver, 0};
}

CP_FORMULA int heaviest(const float masses[CP_ROW_CELLS]) {
  int32_t most = 0;
  for (int i = 0; i < CP_ROW_CELLS; ++i) {
    const int32_t rank = cp_cell_rank(masses[i], i);
    most = rank > most ? rank : most;
  }
  return most % CP_ROW_CELLS;
}

// The lattice does not say which cell is new or what left each, but the rows before and after do.
CP_FORMULA void add_row(CpBackPointers* pointers, const CpLattice* lattice, int index) {
  const CpRow* const now = &lattice->rows[index];
  const CpRowSum* const sum = &lattice->sums[index];
  Row* const row = &pointers->rows[index];
  if (row->hop != pointers->hop - 1 || row->key != sum->key) {
    memset(row->nodes, NOWHERE, sizeof row->nodes);
  }
  int born = -1;
  float leaving[CP_ROW_CELLS];
#pragma GCC unroll 1
  for (int i = 0; i < CP_ROW_CELLS; ++i) {
    const bool is_new = (now->age_hops[i] <= row->before.age_hops[i]) |
                        (now->age_hops[i] > row->before.age_hops[i] + 1) |
                        (now->stretch_mean[i] != row->before.stretch_mean[i]) |
                        ((now->mass[i] > 0) & (row->nodes[i] == NOWHERE));
    const float survived = is_new ? 1 : row->before.survival[i];
    leaving[i] = now->mass[i] * cp_max(survived / cp_max(now->survival[i], CP_NEGLIGIBLE) - 1, 0);
    born = MAX(born, (is_new & (now->age_hops[i] < cp_net_class_start(CP_NET_HELD))) ? i : -1);
  }
  if (born >= 0) {
    pointers->nodes[pointers->n_nodes] = trace(pointers, lattice, index, born);
    row->nodes[born] = pointers->n_nodes++;
  }
  row->before = *now;
  row->hop = pointers->hop;
  row->key = sum->key;
  row->leaver = row->nodes[heaviest(leaving)];
  if (sum->mass > pointers->best_mass) {
    pointers->best_mass = sum->mass;
    pointers->best = row->nodes[heaviest(now->mass)];
  }
}

// Goes from the last row to the first, so that each reads leavers before they are replaced.
CP_VECTORISED static void add_rows(CpBackPointers* pointers, const CpCpuLattice* lattice) {
  pointers->best = NOWHERE;
  pointers->best_mass = 0;
  for (int i = 0; i < lattice->n_alive; ++i) {
    add_row(pointers, &lattice->shared, lattice->alive[i]);
  }
}

bool cp_back_pointers_add(CpBackPointers* pointers, const CpCpuLattice* lattice,
                          const CpBelief* belief) {
  if (pointers->n_nodes >= pointers->sweep_at) {
    sweep(pointers);
  }
  if (!CP_GROW(pointers->nodes, pointers->room,
               (size_t)pointers->n_nodes + (size_t)lattice->n_alive)) {
    return false;
  }
  const int best_before = pointers->best;
  add_rows(pointers, lattice);

  const float straying = belief->lost - pointers->belief.lost * pointers->belief.scale;
  pointers->strayed_mass *= pointers->belief.scale;
  if (straying > pointers->strayed_mass) {
    pointers->strayed_mass = straying;
    pointers->strayed = best_before;
  }
  pointers->belief = *belief;
  ++pointers->hop;
  return true;
}

CpMark* cp_back_pointers_walk_back(const CpBackPointers* pointers, int* count) {
  const int last = pointers->belief.lost > pointers->best_mass ? pointers->strayed : pointers->best;
  *count = 0;
  for (int node = last; node != NOWHERE; node = pointers->nodes[node].parent) {
    ++*count;
  }
  CpMark* const marks = calloc((size_t)*count + 1, sizeof *marks);
  for (int node = last, i = *count; marks && i > 0; node = pointers->nodes[node].parent) {
    marks[--i] = pointers->nodes[node].mark;
  }
  return marks;
}
