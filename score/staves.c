#include "score/staves.h"

#include "base/grow.h"
#include "score/builder.h"

enum {
  TWO_HANDS = 1 << 1 | 1 << 2,
  HANDS_AND_FEET = TWO_HANDS | 1 << 3,
  FIRST_ORGAN = 16, // General MIDI's programs
  LAST_ORGAN = 20,
};

/// `all` has a bit for each of the part's staves.
static CpStaff name_staff(const CpScore* score, int index, int number, unsigned all) {
  static const char* const limbs[] = {"right hand", "left hand", "pedals"};
  const CpPart* const part = &score->parts[index];
  const bool is_organ = part->program >= FIRST_ORGAN && part->program <= LAST_ORGAN;
  const char* const comma = *part->name ? ", " : "";
  CpStaff staff = {.part = index, .staff = number};
  if (all == TWO_HANDS || (all == HANDS_AND_FEET && is_organ)) {
    snprintf(staff.name, sizeof staff.name, "%s%s%s", part->name, comma, limbs[number - 1]);
  } else {
    snprintf(staff.name, sizeof staff.name, "%s%sstaff %d", part->name, comma, number);
  }
  return staff;
}

CpStatus cp_score_list_staves(const CpScore* score, CpStaff** staves, size_t* n_staves,
                              CpError* error) {
  *staves = NULL;
  *n_staves = 0;
  unsigned* const used = calloc(score->n_parts + 1, sizeof *used);
  if (!used) {
    return CP_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; score->details && i < score->n_notes; ++i) {
    used[score->notes[i].part] |= 1U << score->details[i].staff;
  }
  CpStatus status = CP_OK;
  for (int part = 0; part < (int)score->n_parts; ++part) {
    for (int staff = 1; used[part] >> staff && status == CP_OK; ++staff) {
      if (used[part] >> staff & 1 && used[part] != 1U << staff) {
        status = CP_APPEND(*staves, *n_staves, name_staff(score, part, staff, used[part]), error);
      }
    }
  }
  free(used);
  return status;
}

/// Moves a part's chosen staves to a new part before the drums. `staff` is one of them.
static CpStatus detach(CpScoreBuilder* builder, const CpStaff* staff, unsigned* chosen,
                       CpError* error) {
  CpScore* const score = &builder->score;
  const CpStatus status =
      cp_builder_add_part(builder, cp_raw_text(staff->name), builder->parts[staff->part], error);
  if (status != CP_OK) {
    return status;
  }
  int index = (int)score->n_parts - 1;
  const CpPart part = builder->parts[index];
  for (; builder->parts[index - 1].is_drums; --index) {
    builder->parts[index] = builder->parts[index - 1];
    chosen[index] = chosen[index - 1];
  }
  builder->parts[index] = part;
  chosen[index] = chosen[staff->part];
  chosen[staff->part] = 0;
  for (size_t i = 0; i < score->n_messages; ++i) {
    builder->messages[i].part += builder->messages[i].part >= index;
  }
  for (size_t i = 0; i < score->n_notes + score->n_drum_notes; ++i) {
    CpNote* const note = &builder->notes[i];
    const bool moves = note->part == staff->part && chosen[index] >> builder->details[i].staff & 1;
    note->part = moves ? index : note->part + (note->part >= index);
  }
  cp_builder_publish(builder);
  return CP_OK;
}

CpStatus cp_score_split_staves(const CpScore* score, unsigned* chosen, CpScore** split,
                               CpError* error) {
  CpStaff* staves = NULL;
  size_t n_staves = 0;
  CpStatus status = cp_score_list_staves(score, &staves, &n_staves, error);
  *split = NULL;
  for (size_t i = 1; i < n_staves && status == CP_OK; ++i) {
    const unsigned own = chosen[staves[i].part];
    const bool is_chosen = own >> staves[i].staff & 1;
    if (staves[i - 1].part == staves[i].part && is_chosen != (own >> staves[i - 1].staff & 1)) {
      status = *split ? CP_OK : cp_score_copy(score, NULL, split, error);
      status =
          status ? status : detach((CpScoreBuilder*)*split, &staves[i - !is_chosen], chosen, error);
    }
  }
  free(staves);
  return status;
}
