// A row's step through a hop. For each row that is alive, follows one that is, or is entered, a
// back end calls cp_row_begin(); and if that is alive, lets its newcomer replace the weakest cell,
// and calls cp_cell_step() on all of them.
#ifndef COLLAPARTE_GPU_LATTICE_STEP_H
#define COLLAPARTE_GPU_LATTICE_STEP_H

#include "gpu/lattice/entry.h"

CP_FORMULA bool cp_is_same_passage(int event, int other) {
  return event - other <= CP_PASSAGE_EVENTS && other - event <= CP_PASSAGE_EVENTS;
}

/// Orders a row's cells by mass, with no ties. The cell's index is the rank modulo CP_ROW_CELLS.
CP_FORMULA int32_t cp_cell_rank(float mass, int cell) {
  return (cp_bits(mass) & -CP_ROW_CELLS) | cell;
}

typedef struct {
  float mass, age_hops;
  CpStretch stretch;
  float offset, survival, earned;
} CpCell;

CP_FORMULA CpCell cp_cell_load(const CpRow* row, int i) {
  const CpCell cell = {
      row->mass[i],   row->age_hops[i], {row->stretch_mean[i], row->stretch_variance[i]},
      row->offset[i], row->survival[i], row->earned[i]};
  return cell;
}

CP_FORMULA void cp_cell_store(CpRow* row, int i, CpCell cell) {
  row->mass[i] = cell.mass;
  row->age_hops[i] = cell.age_hops;
  row->stretch_mean[i] = cell.stretch.mean;
  row->stretch_variance[i] = cell.stretch.variance;
  row->offset[i] = cell.offset;
  row->earned[i] = cell.earned;
  row->survival[i] = cell.survival;
}

/// How a row goes into a hop.
typedef struct {
  bool is_alive;
  bool is_new; ///< Its cells are stale, or of another key, and have no mass
  int key, source;
  float offset;    ///< At which its event is matched
  CpCell newcomer; ///< Like the other cells, as of the hop before
} CpRowStart;

/// The newcomer is the inflow or the jump, whichever is likelier. A row is dropped, or never
/// started, while neither its last mass nor that is in the beam.
CP_FORMULA CpRowStart cp_row_begin(const CpLatticeHop* hop, const CpRowSum* before, CpInflow inflow,
                                   CpJump jump) {
  const CpPlayerModel* const player = &hop->belief->player;
  const bool on_time = inflow.flow.mass > jump.mass + CP_NEGLIGIBLE;
  const int key = on_time ? inflow.key : jump.key;
  const float old = before->mass * hop->belief->scale;
  const float offered = cp_max(inflow.flow.mass, jump.mass);
  const float gained = key == before->key || offered > old ? offered : 0;
  const float kept = key == before->key || gained == 0 ? old : 0;
  const float offset = on_time ? inflow.flow.offset / inflow.flow.mass : cp_key_offset(player, key);
  const CpCell newcomer = {gained / hop->belief->scale,
                           on_time ? hop->entry_age_hops : cp_net_class_start(CP_CLEAR_CLASS) - 1,
                           on_time ? cp_flow_stretch(inflow.flow) : player->stretch,
                           offset,
                           hop->entry_age_hops < 0 ? 1.F
                                                   : 0.F, // Or an old cell would leave at once
                           on_time ? 0 : jump.earned};
  const CpRowStart start = {kept + gained > hop->beam,
                            kept == 0,
                            kept > 0 ? before->key : key,
                            on_time ? inflow.source : CP_NO_ROW,
                            (kept * before->offset + gained * offset) /
                                (kept + gained + CP_NEGLIGIBLE),
                            newcomer};
  return start;
}

/// What is the same for all of a row's cells.
typedef struct {
  float written_hops;
  float evidence;
  float restrike, restrike_hops; ///< The evidence of a second attack, and the age until it counts
  float offset_step;             ///< For a young cell
} CpRowTerms;

CP_FORMULA CpRowTerms cp_row_terms(const CpLatticeHop* hop, const CpLatticeEvent* event,
                                   const CpMatch* match) {
  const float spread = hop->belief->player.spread;
  const float away = cp_is_same_passage(event->chord, hop->belief->chord) ? 0 : hop->away_evidence;
  float best = match->attacks[0];
  CP_UNROLLED
  for (int i = 1; i < CP_NET_HELD; ++i) {
    best = cp_max(best, match->attacks[i]);
  }
  // Unless the next event repeats it, a note that is struck again is a second try, however late.
  const bool is_repeated = event->restrike_hops > 0;
  const float again =
      is_repeated ? best
                  : cp_max(match->attacks[CP_CLEAR_CLASS], match->attacks[CP_CLEAR_CLASS + 1]);
  const float weight = is_repeated ? cp_fitted.restrike_weight : cp_fitted.retry_weight;
  const CpRowTerms terms = {
      event->written_hops,
      hop->sound_weight * match->sound + match->figure - hop->lost_evidence + away,
      cp_min(again, weight * again), is_repeated ? event->restrike_hops : CP_NEVER_HOPS,
      cp_fitted.offset_rate * spread * spread * match->sharpness};
  return terms;
}

/// Ages a cell by a hop, weighs it, and takes out what will leave it in the next. `mass` gets its
/// mass before anything leaves.
CP_FORMULA CpFlow cp_cell_step(CpCell* cell, const CpLatticeHop* hop, CpRowTerms terms,
                               const CpMatch* match, float* mass) {
  cell->age_hops = cp_min(cell->age_hops + 1, 1e6F);
  float attack = match->attacks[0];
  CP_UNROLLED
  for (int i = 1; i <= CP_NET_HELD; ++i) {
    attack = cell->age_hops >= cp_net_class_start(i) ? match->attacks[i] : attack;
  }
  const bool may_restrike = cell->age_hops > cp_net_class_start(CP_CLEAR_CLASS + 1) &&
                            cell->age_hops < terms.restrike_hops;
  attack = may_restrike ? cp_max(attack, terms.restrike) : attack;
  // The pitch network remembers, so what it says of a young attack partly replaces what it said
  // before.
  const bool is_young = cell->age_hops <= cp_net_class_start(CP_CLEAR_CLASS + 1);
  const float news = attack - (is_young ? cp_fitted.evidence_decay * cell->earned : 0);
  const float gain = hop->belief->scale * cp_exp(news + terms.evidence);
  cell->earned += news;
  // A note's pitch is clear once its attack is over, and a long note is still only one witness.
  cell->offset +=
      is_young ? 0 : terms.offset_step * CP_FRESH_HOPS / (CP_FRESH_HOPS + cell->age_hops);

  const CpEnding ending = cp_ending(terms.written_hops, cell->age_hops + 1, cell->stretch,
                                    hop->belief->player.stretch.mean);
  const float stays = cp_min(ending.survival / cp_max(cell->survival, CP_NEGLIGIBLE), 1);
  *mass = cell->mass * gain > CP_NEGLIGIBLE ? cell->mass * gain : 0;
  cell->mass = *mass * stays;
  cell->survival = ending.survival;
  return cp_flow(*mass * (1 - stays), ending.stretch, cell->offset);
}

/// `offsets` is the sum of the cells', each times its mass.
CP_FORMULA CpRowSum cp_row_sum(const CpRowStart* start, CpFlow outflow, float mass, float offsets) {
  const CpRowSum sum = {outflow, mass, offsets / cp_max(mass, CP_NEGLIGIBLE), start->key,
                        start->source};
  const CpRowSum dead = {{0, 0, 0, 0}, 0, 0, 0, 0};
  return mass > 0 ? sum : dead;
}

#endif
