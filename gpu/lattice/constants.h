// The follower's tuned constants. Evidence is in natural logs; chances are for one hop.
#ifndef COLLAPARTE_GPU_LATTICE_CONSTANTS_H
#define COLLAPARTE_GPU_LATTICE_CONSTANTS_H

// Evidence. Hops are not independent, so each counts for a fraction. More weight on young attacks
// answers sooner; more on old ones serves soft attacks.
static const float CP_WEIGHT_AGE_0 = 0.14F;
static const float CP_WEIGHT_AGE_1 = 0.19F;
static const float CP_WEIGHT_AGE_2 = 0.35F;
static const float CP_WEIGHT_AGE_4 = 0.1F;
static const float CP_WEIGHT_AGE_6 = 0.1F;
static const float CP_WEIGHT_AGE_10 = 0.03F;
static const float CP_WEIGHT_SOUNDING = 0.15F;
static const float CP_WEIGHT_HELD = 0.5F;    // Of an earlier note against a struck one
static const float CP_SOUNDING_KNEE = 5.F;   // More lets faint notes count as sounding
static const float CP_ATTACK_PRIOR = 0.0028F; // The chance of an attack that says nothing either way
static const float CP_ATTACK_FLOOR = 0.0001F; // More forgives missing notes, but runs on in rests
static const float CP_WRONG_NOTE = 0.001F;    // The share of any attack that every pitch gets
static const float CP_ATTACK_SMEAR = 0.2F;    // Between neighbouring ages, for ragged chords

// Durations: a narrow log-logistic, a wide one for rubato, and a power law for pauses.
static const float CP_TIMING_SPREAD = 0.1F;
static const float CP_TIMING_SLACK_HOPS = 12.F; // Added to durations, so short ones vary more
static const float CP_RUBATO_SHARE = 0.1F;
static const float CP_RUBATO_WIDTH = 3.F;
static const float CP_RUBATO_DELAY = 0.079F;
static const float CP_PAUSE_SHARE = 0.004F;
static const float CP_PAUSE_HOPS = 100.F;
static const float CP_SKIP_CHANCE = 0.003F;     // Of leaving an event out
static const float CP_SKIP_GRACE_CHANCE = 0.2F; // The same for one that is very short
static const float CP_SKIP_GRACE_HOPS = 3.F;

// Tempo. More drift follows rubato sooner, but lets wrong paths bend to fit.
static const float CP_DRIFT_PER_HOP = 0.0001F; // Variance of the stretch
static const float CP_DRIFT_PER_EVENT = 0.0005F;
static const float CP_OUTLIER_VARIANCES = 6.F; // A surprise this large moves the tempo half as much
static const float CP_PULL_PER_HOP = 0.001F;   // Toward the usual stretch
static const float CP_USUAL_RATE = 0.002F;
static const float CP_USUAL_VARIANCE = 0.06F;

// Losing and finding the player. Being lost earns a share of the best evidence any event could.
static const float CP_LOST_ATTACK_SHARE = 0.1F;
static const float CP_LOST_SOUNDING_SHARE = 0.21F;
static const float CP_STRAY_CHANCE = 1e-6F;
static const float CP_STRAY_QUIET_CHANCE = 0.001F; // The same in a silence
static const float CP_STRAY_QUIET_HOPS = 80.F;
static const float CP_RESUME_CHANCE = 0.002F; // Of coming back at the expected event
static const float CP_JUMP_CHANCE = 0.01F;     // Of coming back anywhere, on an attack
static const float CP_JUMP_MATCH = 4.F;        // Hops of evidence that one hop stands for in a jump
static const float CP_JUMP_ATTACK = 0.3F;      // The least evidence that counts as an attack
static const float CP_JUMP_LEAST_LOST = 1e-5F; // Below this no jump could reach the beam
static const float CP_JUMP_LEAST_ODDS = 0.1F;  // A place that fits worse is not tried
static const float CP_JUMP_BEAM = 1e-8F;
static const float CP_NEAR_SHARE = 0.3F; // Of jumps that land near the place
static const float CP_NEAR_EVENTS = 10.F;
static const float CP_BEAM = 1e-9F; // Rows with less are dropped: speed against recovery

// The report.
static const float CP_AHEAD_SHARE = 0.36F; // Of the mass that must have reached an event
static const float CP_LEAVE_ODDS = 0.62F;  // For another passage over this one: twins against delay
static const float CP_FOUND_ODDS = 0.75F;   // For another passage over being lost
static const float CP_START_ODDS = 0.25F;   // For the expected start over being lost
static const float CP_MOVE_ODDS = 0.05F;  // For this passage over being lost
static const float CP_MOVE_SHARE = 0.001F;
static const float CP_CONFIDENCE_RISE = 0.1F;
static const float CP_CONFIDENCE_FALL = 0.3F;

// Tuning. Weights are in hops of one clearly sounding note.
static const float CP_TUNING_PRIOR_WEIGHT = 30.F;
static const float CP_TUNING_MAX_WEIGHT = 1500.F; // Less follows a drifting singer sooner
static const float CP_TUNING_LIMIT = 0.7F;

#endif
