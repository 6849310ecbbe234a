// The follower's constants. Evidence is in natural logs; chances are for one hop.
#ifndef COLLAPARTE_GPU_LATTICE_CONSTANTS_H
#define COLLAPARTE_GPU_LATTICE_CONSTANTS_H

/// Those that training/fit.py fits. All are positive.
typedef struct {
  // Attacks. Hops are not independent, so each counts for a fraction. More weight on young attacks
  // answers sooner; more on old ones serves soft attacks.
  float weight_age_0;
  float weight_age_1;
  float weight_age_2;
  float weight_age_4;
  float weight_age_6;
  float weight_age_10;
  float weight_exact;       ///< In place of the first, for notes that come by MIDI
  float evidence_decay;     ///< More lets a second look overrule the first
  float attack_prior;       ///< The chance that says nothing either way
  float young_attack_prior; ///< The same before the pitch is clear
  float attack_floor;       ///< More forgives missing notes, but runs on
  float wrong_note;         ///< The share of any attack that all pitches get
  float attack_smear;       ///< Between ages, for ragged chords
  float restrike_weight;    ///< Of a second attack so soon that it is the same note, speaking late
  float restrike_share;     ///< Of the note's length, within which that is
  float retry_weight;       ///< Of a second attack that the score does not have
  float chord_power;        ///< Less favours chords over single notes
  float least_attack;       ///< The evidence that ends a silence
  float least_soft_attack;  ///< The same, at the next age

  // Clutter: the share of attacks that are not in the score, as when others play along.
  float clutter_allowance; ///< By how much it lowers what being lost, or other music, earns
  float clutter_floor;     ///< Added to the power of the attacks that are in it

  // Sounding notes. They carry legato, but under the pedal they mislead.
  float weight_sounding;
  float weight_held;        ///< Of an earlier note against a struck one
  float sounding_fade_hops; ///< A steady sound counts half after this long

  // Durations: a narrow log-logistic, a wide one for rubato, and a power law for pauses.
  float timing_spread;
  float timing_slack_hops; ///< Added to durations, so short ones vary more
  float rubato_share;
  float rubato_width;
  float pause_share;
  float pause_hops;  ///< Also how long a halt is remembered, and drift adds up
  float skip_chance; ///< Of leaving an event out
  float grace_hops;  ///< One this short is left out as often as not

  // Tempo. More drift follows rubato sooner, but lets wrong paths bend to fit.
  float drift_per_hop; ///< Variance of the stretch
  float drift_per_event;
  float outlier_variances; ///< A surprise this large counts half
  float pull_per_hop;      ///< Toward the usual stretch
  float usual_rate;        ///< Of learning that, and the clutter
  float usual_variance;

  // Pitch, in semitones. More spread forgives a singer, but blurs a chromatic run.
  float opening_spread;
  float least_spread;
  float spread_gain; ///< On the squared errors that are heard, which the network understates
  float spread_rate;
  float offset_rate; ///< Of a path's offset toward a young note, for a spread of 1

  // Other keys and parts than those found. More finds them sooner, but lets more wrong places fit.
  float other_key;
  float octave_factor;
  float other_part;
  float trust_rate; ///< For each hop of notes that fit, or that do not
  float most_trust;

  // Losing the player, which earns a share of the best evidence that any event could. More of these
  // finds a jump sooner, but takes a slip for one.
  float lost_attack_share;
  float lost_sounding_share;
  float stray_chance;
  float stray_quiet_chance; ///< The same once a note is overdue in silence
  float stray_quiet_hops;
  float stray_doubt_chance; ///< The same while this seems to be other music
  float false_start_chance; ///< The same until the start is borne out
  float lost_noise_share;   ///< Added to the share of attacks while nobody seems to play
  float start_elsewhere;    ///< A factor on jumps until then

  // Finding them again.
  float resume_chance;  ///< At the expected event
  float jump_chance;    ///< Anywhere, on an attack
  float jump_match;     ///< Hops of evidence that a jump's first stands for
  float settled_hops;   ///< In a passage, before it becomes home
  float home_advantage; ///< The share of an attack that other passages lose in a long run
  float long_run_hops;  ///< Who plays on for longer is performing, and hardly jumps far
  float long_run_floor;

  // Jumps that land near home. After a slip the player goes on; after a halt they go back.
  float near_slip_share;
  float near_long_events; ///< The reach in the likelier direction
  float near_short_events;
  float halt_jump_factor; ///< On the chance of a jump

  // Where far jumps land, against a place between the beats.
  float prior_beat;
  float prior_bar;
  float prior_opening;    ///< Its share of them all
  float prior_ending;     ///< A factor, for the very end
  float prior_twin_power; ///< The nth of equal passages gets n^-power

  // The report. Lower odds move it sooner, and more often wrongly.
  float ahead_share; ///< Of the mass, that must have reached an event
  float start_odds;  ///< For the expected start over being lost
  float move_odds;   ///< For this passage over being lost
  float sure_odds;   ///< Of the confidence that ends a search

  // Confidence. Doubt is the log odds that other music is being played, which would earn these
  // shares of the best evidence, and that of attacks that being lost does. More is quicker to
  // notice that, but shy in a poor room.
  float doubt_sounding_share;
  float doubt_new_share; ///< Added in a new passage, since other music fits one for a moment
  float doubt_new_attack_share;
  float doubt_new_hops;
  float doubt_least; ///< Below zero; and above it, after a start at an unexpected place
  float doubt_most;
  float waiting_doubt; ///< The most before the start
  float start_doubt;   ///< Below zero, after a start at the expected place
  float leap_doubt;    ///< The least after a leap
  float noise_doubt;   ///< For each hop of attacks while nobody seems to play
  float confidence_rise;
  float confidence_fall;

  // Credit, in notes. More of these keeps the clock still through other music, but holds it back
  // after a slip.
  float error_cost;
  float misfit_cost; ///< For each hop of attacks
} CpConstants;

#ifdef CP_FITTING
extern CpConstants cp_fitted;
#else
#ifdef __CUDA_ARCH__
__device__
#endif
    static const CpConstants cp_fitted = {
#include "gpu/lattice/fitted.inc"
};
#endif

// What a score's signs say. Scores in MIDI files have none, so these are not fitted.
static const float CP_WEIGHT_FIGURE = 0.2F;   // More sits out a trill, but misses the note after it
static const float CP_PEDAL_RING_S = 1.F;     // How long the pedal keeps a note among those held
static const float CP_FERMATA_LENGTH = 1.6F;  // Against the written one
static const float CP_SHORTCUT_CHANCE = 0.5F; // Of leaving a repeat out, against taking it

// In a gap in the input the player has waited, gone back or played on.
static const float CP_GAP_LOST = 0.5F;    // The chance that they are not where they were
static const float CP_GAP_SPREAD = 0.25F; // Of the events that they would have played
static const float CP_GAP_HOPS = 800.F;   // How long a gap is remembered

// Spans that are not critical.
static const float CP_FRESH_HOPS = 12.F;     // How long an attack stays news
static const float CP_PRIOR_ENDING_S = 25.F; // From where the end of a piece begins to tell
static const float CP_PRIOR_TWIN_FLOOR = 0.01F;
static const float CP_CERTAIN = 0.97F; // Confidences
static const float CP_UNSURE = 0.05F;

// Pruning: speed against recovery.
static const float CP_BEAM = 3e-9F;               // The least probability of a row
static const float CP_JUMP_LEAST_LOST = 1e-6F;    // No jump is tried while `lost` is less
static const float CP_SEARCH_LEAST_LOST = 1e-3F;  // Nor to other keys and parts, allowing for trust
static const float CP_JUMP_LEAST_EVIDENCE = 1.2F; // Nor to a place that fits worse
static const float CP_MOVE_SHARE = 0.001F;        // Of all the rows, for a passage to be reported

// In hours of music that repeats itself nearly every row fits, so the beam narrows while more than
// this many are alive. Fewer is faster, and slower to find a player there.
static const float CP_ROOMY_ROWS = 20000.F; // One core takes about a fifth of a hop for these
static const float CP_ROOMY_SHARE = 0.05F;  // Of the events, if that is more

#endif
