// Whether each note was played. The pitch network's clues are weighed into the odds of a mistake,
// and a note is accused only if they are high and the music around it was heard. It is then wrong
// if another pitch stood in its place, and otherwise missed.
#include "offline/exports/report/notes.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
  AROUND_NOTES = 12,   // On each side
  SLIP_SEMITONES = 2,  // A pitch this near, and on time, is itself a sign of a mistake
  RIVAL_SEMITONES = 4, // A pitch further off is no slip, except in a melody
  OCTAVE = 12,
  NEAR_NOTES = 64, // On each side, among which the same pitch is sought
};

// The log odds of a mistake, by logistic regression on takes with planted ones. The bias is raised
// by 1.75, which finds more and accuses more.
static const double BIAS = -3.63;
static const double PER_LOG_STRUCK = -0.38; // At about its time, or on time
static const double PER_LOG_ON_TIME = -0.4;
static const double PER_ROOT_SOUNDING = -6.4;
static const double PER_SLIP = 2.44;
static const double PER_HEARD_AROUND = 5.2;
static const double IF_OVERTONE = -1.03;
static const double FAINTEST = 1e-3; // The network's probabilities say no more below this

// Probabilities, and shares of notes.
static const double HEARD = 0.5;
static const double RINGING = 0.5;          // A pitch that sounds may have been struck again softly
static const double LEAST_CONFIDENCE = 0.5; // Of the alignment
static const double LEAST_HEARD_SHARE = 0.5;
static const double CLEAR_SHARE = 0.7;

static const double CHORD_S = 0.07; // How far a note may lie from its chord
static const double LOOSE_S = 0.3;  // And from its place, if it is loose or all the chord is wrong
static const double TRILL_S = 0.18; // From a pitch to the same again
// Within so many semitones of halfway between two pitches, the network may hear either: for a note
// that was measured to be at its pitch, and for any other.
static const double OWN_BETWEEN = 0.4;
static const double ANY_BETWEEN = 0.1;
static const int LOOSE_SIGNS = CP_NOTE_ROLLED;
static const int FREE_SIGNS = ~(CP_NOTE_ROLLED | CP_NOTE_FERMATA); // Players differ on these

/// A note among its neighbours.
typedef struct {
  const CpTakeEvidence* evidence;
  const CpTakeNote *note, *first, *end;
  int low, high; ///< The semitones above the score's at which the network would hear it
} Setting;

static Setting setting_of(const CpTake* take, const CpTakeNotes* notes, size_t index) {
  const CpTakeNote* const note = &notes->items[index];
  const double around = isnan(note->drift_cents) ? take->findings.cents : note->drift_cents;
  const double above = take->findings.semitones + (note->is_at_pitch ? note->cents : around) / 100;
  const double between = note->is_at_pitch ? OWN_BETWEEN : ANY_BETWEEN;
  return (Setting){take->evidence,
                   note,
                   note - MIN(index, NEAR_NOTES),
                   notes->items + MIN(index + NEAR_NOTES, notes->count),
                   (int)round(above - between),
                   (int)round(above + between)};
}

/// Whether the score has a pitch, so many semitones above a note's, between two times from it.
static bool is_due(Setting setting, int semitones, double from_s, double to_s) {
  bool is_found = false;
  for (const CpTakeNote* other = setting.first; other < setting.end; ++other) {
    const double after_s = other->seconds - setting.note->seconds;
    is_found |= other != setting.note && after_s > from_s && after_s < to_s &&
                other->note->pitch == setting.note->note->pitch + semitones;
  }
  return is_found;
}

/// That a pitch was struck within reach of a note, and nearer to it than to any other of that
/// pitch.
static double struck(Setting setting, int semitones, double reach_s) {
  const int pitch = setting.note->note->pitch + semitones;
  const double due_s = setting.note->seconds;
  double from_s = due_s - reach_s;
  double to_s = due_s + reach_s;
  for (const CpTakeNote* other = setting.first; other < setting.end; ++other) {
    const double halfway_s = (other->seconds + due_s) / 2;
    if (other->note->pitch == pitch && other->seconds < due_s) {
      from_s = fmax(from_s, halfway_s);
    } else if (other->note->pitch == pitch && other->seconds > due_s) {
      to_s = fmin(to_s, halfway_s);
    }
  }
  double chance = 0;
  for (int above = setting.low; above <= setting.high; ++above) {
    chance += cp_take_evidence_struck(setting.evidence, pitch + above, from_s, to_s);
  }
  return fmin(chance, 1);
}

typedef struct {
  int semitones;
  double chance;
} Rival;

/// The pitch near a note that was likeliest struck though the score does not account for it.
static Rival find_rival(Setting setting, int reach_semitones, double reach_s) {
  Rival rival = {0};
  for (int semitones = -reach_semitones; semitones <= reach_semitones; ++semitones) {
    if (semitones && !is_due(setting, semitones, -CHORD_S, CHORD_S)) {
      const double chance = struck(setting, semitones, reach_s);
      rival = chance > rival.chance ? (Rival){semitones, chance} : rival;
    }
  }
  return rival;
}

/// Whether a lower note of its chord has it among its partials, and may hide it.
static bool is_overtone(Setting setting) {
  bool is_found = false;
  for (int partial = 2; partial <= 8; ++partial) {
    is_found |= is_due(setting, -(int)round(OCTAVE * log2(partial)), -CHORD_S, CHORD_S);
  }
  return is_found;
}

/// A MIDI score has its mordents and trills written out, and nobody plays them note for note. In
/// them a pitch comes again very soon, with one beside it in between.
static bool is_ornament(const CpScore* score, Setting setting) {
  const CpNote* const own = setting.note->note;
  bool comes_again = false;
  for (long way = -1; way <= 1; way += 2) {
    const long count = way < 0 ? setting.note - setting.first : setting.end - setting.note - 1;
    bool has_left = false;
    for (long i = 1; i <= count; ++i) {
      const CpNote* const other = setting.note[way * i].note;
      const double away_s =
          setting.note->span->stretch *
          fabs(cp_score_seconds(score, other->quarter) - cp_score_seconds(score, own->quarter));
      if (away_s > TRILL_S) {
        break;
      }
      comes_again |= has_left && other->pitch == own->pitch;
      has_left |= away_s > 0 && other->pitch != own->pitch &&
                  abs(other->pitch - own->pitch) <= SLIP_SEMITONES;
    }
  }
  return own->signs & FREE_SIGNS || comes_again;
}

/// Whether the waveform shows another pitch than the note's.
static bool is_off_pitch(const CpTakeNote* note) {
  return !isnan(note->cents - note->drift_cents) && !note->is_at_pitch;
}

/// The mean chance that the notes around one were struck. If the waveform speaks against it, then
/// it also speaks for them.
static double heard_around(Setting setting) {
  const CpTakeNote* const first = setting.note - MIN(AROUND_NOTES, setting.note - setting.first);
  const CpTakeNote* const end = setting.note + MIN(AROUND_NOTES + 1, setting.end - setting.note);
  const bool by_waveform = is_off_pitch(setting.note);
  double sum = -setting.note->struck;
  for (const CpTakeNote* other = first; other < end; ++other) {
    sum += by_waveform && other->is_at_pitch ? 1 : other->struck;
  }
  return sum / (double)MAX(end - first - 1, 1);
}

static bool is_mistake(Setting setting) {
  const CpTakeNote* const note = setting.note;
  double on_time = 0;
  double sounding = 0;
  for (int above = setting.low; above <= setting.high; ++above) {
    const int pitch = note->note->pitch + above;
    on_time += cp_take_evidence_struck_at(setting.evidence, pitch, note->seconds);
    sounding += cp_take_evidence_sounding(setting.evidence, pitch, note->seconds, note->end_s);
  }
  const double slip = find_rival(setting, SLIP_SEMITONES, CHORD_S).chance;
  const double log_odds = BIAS + PER_LOG_STRUCK * log(note->struck + on_time + FAINTEST) +
                          PER_LOG_ON_TIME * log(on_time + FAINTEST) +
                          PER_ROOT_SOUNDING * sqrt(sounding) + PER_SLIP * slip +
                          PER_HEARD_AROUND * heard_around(setting) +
                          IF_OVERTONE * is_overtone(setting);
  return log_odds > 0 && (slip > HEARD ? !note->is_at_pitch : sounding < RINGING);
}

/// Where few notes were heard, it may be the alignment or the network that is wrong. A voice often
/// eludes the network, so a melody must be clearer unless its waveform bears the mistake out.
static bool is_among_heard(Setting setting) {
  const CpTakeNote* const note = setting.note;
  return note->span->confidence >= LEAST_CONFIDENCE &&
         heard_around(setting) >=
             (note->is_alone && !is_off_pitch(note) ? CLEAR_SHARE : LEAST_HEARD_SHARE);
}

/// How far above a mistaken note the pitch lies that stood in its place, or 0. A voice may slide to
/// it with no attack, but a note that is only held on is not one.
static int semitones_off(Setting setting) {
  const CpTakeNote* const note = setting.note;
  const Rival rival = find_rival(setting, note->is_alone ? OCTAVE : RIVAL_SEMITONES, LOOSE_S);
  const double measured = round((note->cents - note->drift_cents) / 100);
  if (isnan(measured)) {
    return rival.chance > HEARD ? rival.semitones : 0;
  }
  const bool is_held_on =
      note > setting.first && note[-1].note->pitch == note->note->pitch + (int)measured;
  return note->is_at_pitch || (is_held_on && rival.chance <= HEARD) ? 0 : (int)measured;
}

void cp_take_notes_judge(const CpTake* take, CpTakeNotes* notes) {
  for (size_t i = 0; i < notes->count; ++i) {
    CpTakeNote* const note = &notes->items[i];
    const double reach_s = note->note->signs & LOOSE_SIGNS ? 2 * LOOSE_S : LOOSE_S;
    note->struck = struck(setting_of(take, notes, i), 0, reach_s);
  }
  for (size_t i = 0; i < notes->count; ++i) {
    CpTakeNote* const note = &notes->items[i];
    const Setting setting = setting_of(take, notes, i);
    if (!is_mistake(setting)) {
      const bool is_heard = note->is_at_pitch || (note->struck > HEARD && !is_off_pitch(note));
      note->verdict = is_heard ? CP_NOTE_RIGHT : CP_NOTE_UNSURE;
    } else if (is_among_heard(setting) && !is_ornament(take->solo, setting)) {
      note->semitones = semitones_off(setting);
      note->verdict = note->semitones ? CP_NOTE_WRONG : CP_NOTE_MISSED;
    }
    if (note->verdict != CP_NOTE_RIGHT) {
      note->cents = NAN; // It may be another note's
    }
  }
}
