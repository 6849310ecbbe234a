#include "gpu/lattice/evidence_cpu.h"

#include "gpu/lattice/evidence.h"

enum {
  SEMITONE_VALUES = CP_SEMITONE_STEPS * CP_EVIDENCE_COLUMNS
};

// Leaves in the evidence the chances of each point of the grid.
CP_FORMULA void spread_chances(float chances[CP_EVIDENCE_COLUMNS][CP_PADDED_PITCHES],
                               const float* detunings, float spread,
                               CpEvidence* restrict evidence) {
  float by_pitch[CP_PADDED_PITCHES][CP_EVIDENCE_COLUMNS];
  for (int pitch = 0; pitch < CP_PADDED_PITCHES; ++pitch) {
    for (int column = 0; column < CP_EVIDENCE_COLUMNS; ++column) {
      by_pitch[pitch][column] = chances[column][pitch];
    }
  }
  for (int step = 0; step < CP_SEMITONE_STEPS; ++step) {
    float likeness[CP_GRID_TAPS][CP_GRID_SEMITONES];
    float sharpness[CP_GRID_SEMITONES];
    for (int pitch = 0; pitch < CP_GRID_SEMITONES; ++pitch) {
      float sounding = 0;
      float distances = 0;
      CP_UNROLLED
      for (int tap = 0; tap < CP_GRID_TAPS; ++tap) {
        const float distance = cp_tap_distance(step, tap, detunings[pitch + tap]);
        likeness[tap][pitch] = cp_likeness(distance, spread);
        sounding += likeness[tap][pitch] * chances[CP_SOUNDING][pitch + tap];
        distances += likeness[tap][pitch] * chances[CP_SOUNDING][pitch + tap] * distance;
      }
      sharpness[pitch] = cp_sharpness(distances, sounding);
    }
    for (int pitch = 0; pitch < CP_GRID_SEMITONES; ++pitch) {
      const int point = pitch * CP_SEMITONE_STEPS + step;
      evidence->sharpness[point] = sharpness[pitch];
#pragma omp simd
      for (int column = 0; column < CP_EVIDENCE_COLUMNS; ++column) {
        float chance = 0;
        CP_UNROLLED
        for (int tap = 0; tap < CP_GRID_TAPS; ++tap) {
          chance += likeness[tap][pitch] * by_pitch[pitch + tap][column];
        }
        evidence->of[point][column] = chance;
      }
      evidence->attacks[point] = evidence->of[point][CP_CLEAR_CLASS];
    }
  }
}

CP_VECTORISED static void weigh(const CpPitchEvidence* pitches, const CpPlayerModel* player,
                                CpEvidence* restrict evidence) {
  float chances[CP_EVIDENCE_COLUMNS][CP_PADDED_PITCHES] = {0};
  float detunings[CP_PADDED_PITCHES] = {0};
  for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
    float own[CP_EVIDENCE_COLUMNS];
    cp_pitch_chances(pitches, pitch, own);
    CP_UNROLLED
    for (int column = 0; column < CP_EVIDENCE_COLUMNS; ++column) {
      chances[column][CP_PITCH_PAD + pitch] = own[column];
    }
    detunings[CP_PITCH_PAD + pitch] = pitches->outputs[CP_NET_TUNING][pitch];
  }
  float weights[SEMITONE_VALUES];
  float floors[SEMITONE_VALUES];
  float gains[SEMITONE_VALUES];
  for (int column = 0; column < CP_EVIDENCE_COLUMNS; ++column) {
    const float* const own = &chances[column][CP_PITCH_PAD];
    float total = 0;
    for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
      total += own[pitch];
    }
    const CpColumnScale scale = cp_column_scale(column, total, pitches->is_exact, player);
    float energy = 0;
    for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
      energy += cp_evidence_energy(cp_pitch_evidence(scale, own[pitch]));
    }
    evidence->energies[column] = energy;
    for (int i = column; i < SEMITONE_VALUES; i += CP_EVIDENCE_COLUMNS) {
      weights[i] = scale.weight;
      floors[i] = scale.floor;
      gains[i] = scale.gain;
    }
  }
  spread_chances(chances, detunings, player->spread, evidence);
  for (int point = 0; point < CP_GRID_POINTS; point += CP_SEMITONE_STEPS) {
    float* const values = (float*)&evidence->of + point * CP_EVIDENCE_COLUMNS;
#pragma omp simd
    for (int i = 0; i < SEMITONE_VALUES; ++i) {
      values[i] = cp_pitch_evidence((CpColumnScale){weights[i], floors[i], gains[i]}, values[i]);
    }
  }
  evidence->attack_power = 0;
  for (int pitch = 0; pitch < CP_PADDED_PITCHES; ++pitch) {
    evidence->attack_power += chances[CP_CLEAR_CLASS][pitch] * chances[CP_CLEAR_CLASS][pitch];
  }
  evidence->music = pitches->music;
}

void cp_cpu_weigh_evidence(const CpPitchEvidence* pitches, const CpPlayerModel* player,
                           CpEvidence* evidence) {
  weigh(pitches, player, evidence);
}
