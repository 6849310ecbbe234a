// The aligner's tuned constants. Evidence is in natural logs.
#ifndef COLLAPARTE_GPU_ALIGN_CONSTANTS_H
#define COLLAPARTE_GPU_ALIGN_CONSTANTS_H

// What each hop's evidence of an attack counts. With no need to answer soon, the pitch network's
// guesses in the first two hops matter little.
static const float CP_ALIGN_YOUNG_ATTACK = 0.04F;
static const float CP_ALIGN_OLD_ATTACK = 0.25F;

// Passages. More joining bridges slips, but smooths over real jumps.
static const float CP_ALIGN_LEAST_SUPPORT = 2.5F; // Onsets that the follower was sure of
static const float CP_ALIGN_HASTE = 2.F;          // Times the tempo, at which a gap may be crossed
static const float CP_ALIGN_DETOUR_HOPS = 800.F;  // A longer visit elsewhere is believed
static const float CP_ALIGN_DETOUR_FIT = 1.5F;    // A shorter one is not, if the time is this right
static const float CP_ALIGN_DETOUR_SLACK_HOPS = 100.F;
static const float CP_ALIGN_OVERLAP_EVENTS = 2.F; // Going further back is a new start

// Twins. Laxer ones undo more false jumps, but hide real ones between passages that are alike.
static const float CP_ALIGN_TWIN_LIKENESS = 0.55F; // The share of pitches that they have in common
static const float CP_ALIGN_HALT_HOPS = 50.F;      // After a longer halt, going back is as likely
static const float CP_ALIGN_TWIN_DEBT = 3.5F;      // Summed over events in a row that have less

// The band in which an onset is sought: more mends worse errors, and takes longer.
static const float CP_ALIGN_BAND_EVENTS = 2.F;
static const float CP_ALIGN_BAND_HOPS = 40.F;
static const float CP_ALIGN_MAX_BAND_HOPS = 1200.F;

// The evidence for an onset, against that of its timing.
static const float CP_ALIGN_ATTACK = 0.25F;
static const float CP_ALIGN_MISSING = 8.F;     // The most that an unheard event costs
static const float CP_ALIGN_SPREAD = 1.F;      // For each hop between a note and its chord
static const float CP_ALIGN_SOUNDING = 0.08F;  // For each hop in which its notes sound
static const float CP_ALIGN_REPEAT_HOPS = 7.F; // A pitch is hardly struck again sooner
static const float CP_ALIGN_REPEAT = 2.F;      // For each hop that it is

// The local tempo. A longer reach is steadier, but misses rubato.
static const float CP_ALIGN_TEMPO_HOPS = 100.F;
static const float CP_ALIGN_TEMPO_OUTLIER = 0.3F; // A stretch this far off counts half
static const float CP_ALIGN_TEMPO_VARIANCE = 0.005F;

// Single notes.
static const float CP_ALIGN_NOTE_SPREAD = 0.35F;    // For each hop from its event
static const float CP_ALIGN_NOTE_HEARD = 1.5F;      // The least evidence of one that is dated
static const float CP_ALIGN_NOTE_SHARPNESS = 0.25F; // More keeps it nearer a hop's middle
static const float CP_ALIGN_NOTE_CLEAR = 20.F;  // With less it swells, and lies up to a hop later
static const float CP_ALIGN_NET_LAG_S = 0.002F; // By which the pitch network dates attacks late

#endif
