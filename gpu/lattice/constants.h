// The follower's tuned constants. Evidence is in natural logs; chances are for one hop.
#ifndef COLLAPARTE_GPU_LATTICE_CONSTANTS_H
#define COLLAPARTE_GPU_LATTICE_CONSTANTS_H

// Attacks. Hops are not independent, so each counts for a fraction. More weight on young attacks
// answers sooner; more on old ones serves soft attacks.
static const float CP_WEIGHT_AGE_0 = 0.1F;
static const float CP_WEIGHT_AGE_1 = 0.3F;
static const float CP_WEIGHT_AGE_2 = 0.5F;
static const float CP_WEIGHT_AGE_4 = 0.35F;
static const float CP_WEIGHT_AGE_6 = 0.14F;
static const float CP_WEIGHT_AGE_10 = 0.03F;
static const float CP_EVIDENCE_DECAY = 0.2F;       // More lets a second look overrule the first
static const float CP_ATTACK_PRIOR = 0.0028F;      // The chance that says nothing either way
static const float CP_YOUNG_ATTACK_PRIOR = 0.007F; // The same before the pitch is clear
static const float CP_ATTACK_FLOOR = 3e-5F;        // More forgives missing notes, but runs on
static const float CP_WRONG_NOTE = 0.0015F;        // The share of any attack that all pitches get
static const float CP_ATTACK_SMEAR = 0.2F;         // Between ages, for ragged chords
static const float CP_CHORD_POWER = 0.6F;          // Less favours chords over single notes
static const float CP_LEAST_ATTACK = 1.F;          // The evidence that ends a silence
static const float CP_LEAST_SOFT_ATTACK = 0.35F;   // The same, at the next age
static const float CP_FRESH_HOPS = 12.F;           // How long an attack stays news

// Sounding notes. They carry legato, but under the pedal they mislead.
static const float CP_WEIGHT_SOUNDING = 0.15F;
static const float CP_WEIGHT_HELD = 0.7F;        // Of an earlier note against a struck one
static const float CP_SOUNDING_KNEE = 1.2F;      // More lets faint notes count as sounding
static const float CP_SOUNDING_FADE_HOPS = 43.F; // A steady sound counts half after this long

// What a score's signs say.
static const float CP_WEIGHT_FIGURE = 0.2F;   // More sits out a trill, but misses the note after it
static const float CP_PEDAL_RING_S = 1.F;     // How long the pedal keeps a note among those held
static const float CP_FERMATA_LENGTH = 1.6F;  // Against the written one
static const float CP_SHORTCUT_CHANCE = 0.5F; // Of leaving a repeat out, against taking it

// Durations: a narrow log-logistic, a wide one for rubato, and a power law for pauses.
static const float CP_TIMING_SPREAD = 0.14F;
static const float CP_TIMING_SLACK_HOPS = 12.F; // Added to durations, so short ones vary more
static const float CP_RUBATO_SHARE = 0.1F;
static const float CP_RUBATO_WIDTH = 3.F;
static const float CP_RUBATO_DELAY = 0.056F;
static const float CP_PAUSE_SHARE = 0.004F;
static const float CP_PAUSE_HOPS = 100.F;
static const float CP_SKIP_CHANCE = 0.003F;     // Of leaving an event out
static const float CP_SKIP_GRACE_CHANCE = 0.8F; // The same for one that is very short
static const float CP_SKIP_GRACE_HOPS = 3.F;

// Tempo. More drift follows rubato sooner, but lets wrong paths bend to fit.
static const float CP_DRIFT_PER_HOP = 0.0001F; // Variance of the stretch
static const float CP_DRIFT_PER_EVENT = 0.0005F;
static const float CP_DRIFT_MAX_HOPS = 200.F;  // A longer event adds no more
static const float CP_OUTLIER_VARIANCES = 6.F; // A surprise this large counts half
static const float CP_PULL_PER_HOP = 0.001F;   // Toward the usual stretch
static const float CP_USUAL_RATE = 0.002F;
static const float CP_USUAL_VARIANCE = 0.06F;

// Losing the player, which earns a share of the best evidence that any event could. More of
// these finds a jump sooner, but takes a slip for one.
static const float CP_LOST_ATTACK_SHARE = 0.05F;
static const float CP_LOST_SOUNDING_SHARE = 0.15F;
static const float CP_STRAY_CHANCE = 6e-5F;
static const float CP_STRAY_QUIET_CHANCE = 0.001F; // The same once a note is overdue in silence
static const float CP_STRAY_QUIET_HOPS = 60.F;

// Finding them again.
static const float CP_RESUME_CHANCE = 0.008F; // At the expected event
static const float CP_JUMP_CHANCE = 0.006F;   // Anywhere, on an attack
static const float CP_JUMP_MATCH = 2.6F;      // Hops of evidence that a jump's first stands for

static const float CP_SETTLED_HOPS = 200.F;    // In a passage, before it becomes home
static const float CP_HOME_CONFIDENCE = 0.97F; // Above this, other passages are held back
static const float CP_HOME_ADVANTAGE = 0.015F; // By this much a hop, so that no twin creeps up

// Jumps that land near home. After a slip the player goes on; after a halt they go back.
static const float CP_NEAR_SLIP_SHARE = 0.08F;
static const float CP_NEAR_HALT_SHARE = 0.5F;
static const float CP_NEAR_LONG_EVENTS = 30.F; // The reach in the likelier direction
static const float CP_NEAR_SHORT_EVENTS = 6.F;
static const float CP_HALT_HOPS = 150.F; // How long a halt is remembered

// In a gap in the input the player has waited, gone back or played on. A greater share ahead finds
// one who played on sooner, but takes more twins there for one who went back.
static const float CP_GAP_LOST = 0.5F; // The chance that they are not where they were
static const float CP_GAP_AHEAD_SHARE = 0.5F;
static const float CP_GAP_SPREAD = 0.25F; // Of the events that they would have played
static const float CP_GAP_HOPS = 800.F;   // How long a gap is remembered

// Who has played on for long is performing, and hardly jumps far without a halt. Past this length
// the chance falls with the cube, to a floor. Lower takes fewer slips for jumps.
static const float CP_LONG_RUN_HOPS = 1800.F;
static const float CP_LONG_RUN_FLOOR = 0.005F;

// Where far jumps land, against a place between the beats.
static const float CP_PRIOR_BEAT = 3.F;
static const float CP_PRIOR_BAR = 4.5F;
static const float CP_PRIOR_OPENING = 20.F;
static const float CP_PRIOR_ENDING = 0.05F;    // A factor, for the very end
static const float CP_PRIOR_ENDING_S = 25.F;   // From where it begins to tell
static const float CP_PRIOR_TWIN_POWER = 2.5F; // The nth of equal passages gets n^-power
static const float CP_PRIOR_TWIN_FLOOR = 0.01F;

// Pruning: speed against recovery.
static const float CP_BEAM = 3e-9F;               // The least probability of a row
static const float CP_JUMP_BEAM = 1e-8F;          // The same for a jump
static const float CP_JUMP_LEAST_LOST = 1e-6F;    // No jump is tried while `lost` is less
static const float CP_JUMP_LEAST_EVIDENCE = 1.2F; // Nor to a place that fits worse

// In hours of music that repeats itself nearly every row fits, so the beams narrow while more than
// this many are alive. Fewer is faster, and slower to find a player there.
static const float CP_ROOMY_ROWS = 20000.F; // One core takes about a fifth of a hop for these
static const float CP_ROOMY_SHARE = 0.05F;  // Of the events, if that is more
static const float CP_NARROWING = 2.F;      // The most in a hop
static const float CP_WIDENING = 0.95F;

// The report. Lower odds move it sooner, and more often wrongly.
static const float CP_AHEAD_SHARE = 0.36F; // Of the mass, that must have reached an event
static const float CP_LEAVE_ODDS = 1.5F;   // For another passage over this one
static const float CP_FOUND_ODDS = 1.5F;   // For another passage over being lost
static const float CP_START_ODDS = 0.5F;   // For the expected start over being lost
static const float CP_MOVE_ODDS = 0.05F;   // For this passage over being lost
static const float CP_MOVE_SHARE = 0.001F; // And its least share of all the rows

// Confidence. Doubt is the log odds that other music is being played, which would earn these
// shares of the best evidence. More is quicker to notice that, but shy in a poor room.
static const float CP_DOUBT_ATTACK_SHARE = 0.06F;
static const float CP_DOUBT_SOUNDING_SHARE = 1.F;
static const float CP_DOUBT_WAITING_SHARE = 0.8F; // In its place, before the start
// Other music fits one passage after another for a moment, so a new one has more to prove.
static const float CP_DOUBT_NEW_SHARE = 0.45F;
static const float CP_DOUBT_NEW_HOPS = 700.F;
// Where attacks are soft, as a choir's are, it is what sounds that tells the music. So once it has
// started, that counts this much again. Before, it would make a tuning note a start.
static const float CP_DOUBT_SOUNDING_WEIGHT = 1.F;
static const float CP_DOUBT_LEAST = 5.5F; // Below zero
static const float CP_DOUBT_MOST = 7.F;
static const float CP_WAITING_DOUBT = 3.F; // The most before the start
static const float CP_START_DOUBT = 2.F;   // Below zero, after a start at the expected place
static const float CP_CONFIDENCE_RISE = 0.1F;
static const float CP_CONFIDENCE_FALL = 0.3F;

// Tuning. Weights are in hops of one clearly sounding note.
static const float CP_TUNING_PRIOR_WEIGHT = 30.F;
static const float CP_TUNING_MAX_WEIGHT = 1500.F; // Less follows a drifting singer sooner
static const float CP_TUNING_LEAN = 0.25F;        // What a pitch lends its neighbours at first
static const float CP_TUNING_REACH = 0.85F;       // Semitones; a note further off is another note
static const float CP_TUNING_FORGETTING = 0.02F;  // Of the weight, in a hop that does not fit
static const float CP_TUNING_TRUST = 1.F;         // Less returns an unsupported tuning to 0 sooner
static const float CP_TUNING_UPSET = 0.1F; // Semitones; a change this large halves the weight
static const float CP_TUNING_LIMIT = 0.7F; // Semitones

// The octave. Less patience finds a player in another sooner, but lets more wrong places fit after
// a jump. Hops count only while notes are played.
static const float CP_OCTAVE_PATIENCE_HOPS = 100.F; // Of misfit, before other octaves are tried
static const float CP_OCTAVE_TRUST_HOPS = 200.F;    // The most that a good fit adds to that
static const float CP_OCTAVE_FORGETTING = 0.05F;    // In each further hop of misfit,
static const float CP_OCTAVE_OPEN_SHARE = 0.25F;    // toward this share for each other octave
static const float CP_OCTAVE_RATE = 0.1F;           // Of learning, for each note and hop
static const float CP_OCTAVE_LEAST_SHARE = 0.001F;  // Below this, an octave is ruled out
static const float CP_OCTAVE_FAINT = 0.1F;          // A note with this chance teaches half as much

#endif
