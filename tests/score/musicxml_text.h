// MusicXML from short spellings, with 12 divisions to the quarter.
#ifndef COLLAPARTE_TESTS_SCORE_MUSICXML_TEXT_H
#define COLLAPARTE_TESTS_SCORE_MUSICXML_TEXT_H

#include "collaparte/score.h"

#define TEN(text) text text text text text text text text text text
#define TAG(name, content) "<" #name ">" content "</" #name ">"
#define PITCH(letter, number) TAG(pitch, TAG(step, #letter) TAG(octave, #number))
#define ALTERED(letter, semitones, number)                                                         \
  TAG(pitch, TAG(step, #letter) TAG(alter, #semitones) TAG(octave, #number))
#define LASTS(divisions) TAG(duration, #divisions)
/// A note of the middle octave, and whatever follows its duration.
#define NOTE(step, divisions, ...) TAG(note, PITCH(step, 4) LASTS(divisions) __VA_ARGS__)
#define CHORD(step, divisions, ...)                                                                \
  TAG(note, "<chord/>" PITCH(step, 4) LASTS(divisions) __VA_ARGS__)
#define REST(divisions, ...) TAG(note, "<rest/>" LASTS(divisions) __VA_ARGS__)
#define BACKUP(divisions) TAG(backup, LASTS(divisions))
#define TIE(type) "<tie type='" #type "'/>"
#define DIRECTION(content, ...)                                                                    \
  TAG(direction, "<direction-type>" content "</direction-type>" __VA_ARGS__)
#define TIME(upper, lower)                                                                         \
  TAG(attributes, TAG(time, TAG(beats, #upper) "<beat-type>" #lower "</beat-type>"))
#define DIVISIONS TAG(attributes, TAG(divisions, "12"))
#define BAR(number, music) "<measure number='" #number "'>" music "</measure>"
#define PARTWISE(content) "<score-partwise>" content "</score-partwise>"
#define PART(id, bars) "<part id='" #id "'>" bars "</part>"
#define SOLO(bars) PARTWISE(PART(P1, bars))
#define ONE_BAR(music) SOLO(BAR(1, DIVISIONS music))

#define GRACE(step) TAG(note, "<grace/>" PITCH(step, 4))
#define VOICE(number) TAG(voice, #number)
#define ORNAMENT(signs) TAG(notations, TAG(ornaments, signs))
#define FERMATA TAG(notations, "<fermata/>")
#define DYNAMIC(mark, ...) DIRECTION(TAG(dynamics, "<" #mark "/>"), __VA_ARGS__)
#define UNIT(name) "<beat-unit>" #name "</beat-unit>"
#define PEDAL(type) DIRECTION("<pedal type='" #type "'/>")
#define INSTRUMENT(id, settings) "<midi-instrument id='" #id "'>" settings "</midi-instrument>"
#define LISTED(id, name, more)                                                                     \
  "<score-part id='" #id "'>"                                                                      \
  "<part-name>" name "</part-name>" more "</score-part>"
#define WORDS(text, ...) DIRECTION(TAG(words, text), __VA_ARGS__)
#define STAFF(number) TAG(staff, #number)
#define PROGRAM(number) INSTRUMENT(i, "<midi-program>" #number "</midi-program>")
#define PART_LIST(parts) "<part-list>" parts "</part-list>"
#define FINAL "<barline><bar-style>light-heavy</bar-style></barline>"

#define FORWARD "<barline location='left'><repeat direction='forward'/></barline>"
#define BACKWARD "<barline><repeat direction='backward'/></barline>"
#define ENDING(number)                                                                             \
  "<barline location='left'><ending type='start' number='" #number "'/></barline>"

/// A document's score. If it is refused, the test fails.
CpScore* cp_xml_score(const char* document);

/// Compares with "quarter+duration:pitch" for each note.
void cp_assert_xml_notes(const char* document, const char* expected);

/// The same for a score, which is freed.
void cp_assert_notes(CpScore* score, const char* expected);

/// Compares with the remarks, each with a line end after it.
void cp_assert_xml_remarks(const char* document, const char* expected);

/// Returns a document, to be freed, from a plan of words. A number is a bar of one quarter note.
/// Before a bar stand `|:`, `[1,2` for an ending, `S` for a segno and `O` for a coda. After it
/// stand `]`, `:|`, `:|3`, `:|!` for a repeat that is taken after a jump too, `DC`, `DS`, `Fine`,
/// `>O`, `||`, `|.` for a final bar line, and `"Words_as_printed`. `^Heading` before a bar gives it
/// those words and states its meter anew; `^^Heading` states its key too.
char* cp_planned_xml(const char* plan);

#endif
