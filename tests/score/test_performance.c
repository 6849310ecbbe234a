// A score as an accompanist plays it.
#include "tests/harness.h"
#include "tests/score/musicxml_text.h"

#include <stdio.h>

#define SIXTY "<sound tempo='60'/>"
#define SIGN(name) TAG(notations, TAG(articulations, "<" #name "/>"))
#define SLUR(type) TAG(notations, "<slur type='" #type "'/>")
#define WEDGE(type) DIRECTION("<wedge type='" #type "'/>")
#define BEAT NOTE(C, 12)
#define FOUR BEAT BEAT BEAT BEAT

static CpScore* performed(const char* document) {
  CpScore* written = cp_xml_score(document);
  CpScore* score = NULL;
  assert_int_equal(cp_score_perform(written, &score, NULL), CP_OK);
  cp_score_free(written);
  return score;
}

static void assert_velocities(const char* document, const char* expected) {
  CpScore* score = performed(document);
  char listed[256] = "";
  for (size_t i = 0; i < score->n_notes; ++i) {
    snprintf(listed + strlen(listed), sizeof listed - strlen(listed), "%d ",
             score->notes[i].velocity);
  }
  cp_score_free(score);
  assert_string_equal(listed, expected);
}

static void hairpins_and_accents_change_velocities(void** state) {
  (void)state;
  assert_velocities(ONE_BAR(DYNAMIC(pp) WEDGE(crescendo) FOUR WEDGE(stop) DYNAMIC(ff) BEAT),
                    "36 53 70 87 104 ");
  assert_velocities(
      ONE_BAR(WEDGE(crescendo) BEAT BEAT WEDGE(stop) WEDGE(diminuendo) BEAT BEAT WEDGE(stop) BEAT),
      "76 84 92 84 76 ");
  assert_velocities(ONE_BAR(DYNAMIC(ff) WORDS("dim. poco a poco") FOUR DYNAMIC(pp) BEAT),
                    "104 87 70 53 36 ");
  // A sudden piano is not where a crescendo leads.
  assert_velocities(ONE_BAR(WORDS("cresc.") BEAT BEAT DYNAMIC(p) BEAT), "76 84 49 ");
  assert_velocities(ONE_BAR(NOTE(C, 12, SIGN(accent)) CHORD(E, 12) BEAT), "90 90 76 ");
}

/// A note's velocity times the expression at a place, which is what a synthesiser makes of them.
static double level_at(const CpScore* score, size_t note, double quarter) {
  int expression = 127;
  for (size_t i = 0; i < score->n_messages && score->messages[i].quarter <= quarter; ++i) {
    const CpPartMessage* const message = &score->messages[i];
    expression = message->kind == CP_MESSAGE_CONTROLLER && message->data[0] == 11 ? message->data[1]
                                                                                  : expression;
  }
  return score->notes[note].velocity * expression / 127.0;
}

// A tied note goes from pp to ff and back, and a subito forte follows. All of it is repeated.
#define SWELL(program)                                                                             \
  PARTWISE(PART_LIST(LISTED(P1, "", PROGRAM(program))) PART(                                       \
      P1, BAR(1, DIVISIONS DYNAMIC(pp) WEDGE(crescendo) NOTE(C, 48, TIE(start)) WEDGE(stop))       \
              BAR(2, DYNAMIC(ff) WEDGE(diminuendo) NOTE(C, 48, TIE(stop)) WEDGE(stop))             \
                  BAR(3, DYNAMIC(pp) BEAT DYNAMIC(f) BEAT REST(12) BEAT BACKWARD)))

static void a_held_note_swells_if_its_instrument_can(void** state) {
  (void)state;
  CpScore* score = performed(SWELL(41));
  static const double places[][3] = {{0, 0, 36}, {0, 2, 70}, {0, 4, 104}, {0, 6, 70},
                                     {1, 8, 36}, {2, 9, 90}, {3, 11, 90}};
  for (int pass = 0; pass < 2; ++pass) {
    for (size_t i = 0; i < CP_COUNT(places); ++i) {
      CP_ASSERT_NEAR(level_at(score, (size_t)(4 * pass + places[i][0]), 12 * pass + places[i][1]),
                     places[i][2], 2.5);
    }
  }
  assert_true(score->notes[1].velocity > 80); // So the end of the held note does not leap up
  assert_int_equal(score->notes[3].velocity, 90);
  cp_score_free(score);

  score = performed(SWELL(1));
  CP_ASSERT_NEAR(level_at(score, 0, 4), 36, 0);
  cp_score_free(score);
}

static void articulation_changes_lengths(void** state) {
  (void)state;
  static const char document[] =
      ONE_BAR(SIXTY NOTE(C, 12, SIGN(staccato)) NOTE(D, 12, SLUR(start)) NOTE(E, 12)
                  NOTE(F, 12, SLUR(stop)) NOTE(G, 12) NOTE(A, 12, SIGN(caesura)) BEAT);
  CpScore* score = performed(document);
  CP_ASSERT_NEAR(cp_score_seconds(score, 5.75), 5.75, 1e-9);
  CP_ASSERT_NEAR(cp_score_seconds(score, 7), 7.5, 1e-9);
  cp_assert_notes(score, "0+0.5:60 1+1.02:62 2+1.02:64 3+0.88:65 4+1:67 5+0.75:69 6+1:60");
  cp_assert_xml_notes(document, "0+1:60 1+1:62 2+1:64 3+1:65 4+1:67 5+1:69 6+1:60");
}

static void ornaments_rolls_and_tremolos_are_written_out(void** state) {
  (void)state;
#define ROLL(way) TAG(notations, "<arpeggiate direction='" #way "'/>")
  static const char* const cases[][2] = {
      {ONE_BAR(SIXTY NOTE(C, 12, ROLL(up)) CHORD(E, 12, ROLL(up)) NOTE(C, 12, ROLL(down))
                   CHORD(E, 12, ROLL(down))),
       "0+1:60 0.04+0.96:64 1+1:64 1.04+0.96:60"},
      {ONE_BAR(SIXTY NOTE(E, 5, ORNAMENT("<trill-mark/>"))),
       "0+0.08333:64 0.08333+0.08333:65 0.1667+0.08333:64 0.25+0.08333:65 0.3333+0.08333:64"},
      {ONE_BAR(SIXTY NOTE(C, 12, ORNAMENT("<mordent/>"))),
       "0+0.08333:60 0.08333+0.08333:59 0.1667+0.8333:60"},
      {ONE_BAR(SIXTY NOTE(D, 12, ORNAMENT("<delayed-turn/>"))),
       "0+0.6667:62 0.6667+0.08333:64 0.75+0.08333:62 0.8333+0.08333:60 0.9167+0.08333:62"},
      {ONE_BAR(SIXTY NOTE(C, 2, ORNAMENT("<tremolo type='start'/>"))
                   NOTE(G, 2, ORNAMENT("<tremolo type='stop'/>"))),
       "0+0.08333:60 0.08333+0.08333:67 0.1667+0.08333:60 0.25+0.08333:67"},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    cp_assert_notes(performed(cases[i][0]), cases[i][1]);
  }
}

static void the_tempo_follows_directions(void** state) {
  (void)state;
  static const char document[] =
      SOLO(BAR(1, DIVISIONS SIXTY WORDS("rit.") FOUR) BAR(2, WORDS("a tempo") FOUR)
               BAR(3, WORDS("meno mosso") FOUR) BAR(4, SIXTY WORDS("accel.") FOUR) BAR(5, FOUR)
                   BAR(6, NOTE(C, 240)));
  CpScore* score = performed(document);
  const double expected[][2] = {{0, 60}, {2, 52.5}, {4, 60}, {9, 51}, {14, 67.5}, {16, 60}};
  for (size_t i = 0; i < CP_COUNT(expected); ++i) {
    CP_ASSERT_NEAR(cp_score_bpm(score, expected[i][0]), expected[i][1], 1e-9);
  }
  cp_score_free(score);
  score = performed(ONE_BAR(WORDS("accel.") FOUR));
  assert_true(cp_score_bpm(score, 0) == 120 && cp_score_bpm(score, 2) == 135);
  cp_score_free(score);
  score = cp_xml_score(document);
  assert_int_equal(score->n_tempos, 1);
  cp_score_free(score);
}

/// Each part has a program of its own, and all play together.
static void no_part_of_an_orchestra_plays_anothers_instrument(void** state) {
  (void)state;
  enum {
    N_PARTS = 40
  };
  char* document = NULL;
  size_t size = 0;
  FILE* text = open_memstream(&document, &size);
  fputs("<score-partwise><part-list>", text);
  for (int i = 0; i < N_PARTS; ++i) {
    fprintf(text,
            "<score-part id='%d'>" INSTRUMENT(i, "<midi-program>%d</midi-program>") "</score-part>",
            i, i + 1);
  }
  fputs("</part-list>", text);
  for (int i = 0; i < N_PARTS; ++i) {
    fprintf(text, "<part id='%d'>" BAR(1, DIVISIONS FOUR) "</part>", i);
  }
  fputs("</score-partwise>", text);
  fclose(text);

  CpScore* score = cp_xml_score(document);
  for (const CpPart* part = score->parts; part < score->parts + N_PARTS; ++part) {
    for (const CpPart* other = score->parts; other < part; ++other) {
      assert_true(part->channel != 9 &&
                  (part->channel != other->channel || part->port != other->port));
    }
  }
  cp_score_free(score);

  score = performed(document);
  assert_int_equal(score->n_notes, 4 * N_PARTS);
  int programs[16];
  for (int i = N_PARTS; i-- > 0;) {
    assert_int_equal(score->parts[i].port, 0);
    programs[score->parts[i].channel] = score->parts[i].program;
  }
  for (size_t i = 0, next = 0; i < score->n_notes; ++i) {
    const CpNote* note = &score->notes[i];
    for (; next < score->n_messages && score->messages[next].quarter <= note->quarter; ++next) {
      programs[score->parts[score->messages[next].part].channel] = score->messages[next].data[0];
    }
    assert_int_equal(programs[score->parts[note->part].channel], note->part);
    CP_ASSERT_NEAR(note->quarter, round(note->quarter), 0.001);
  }
  cp_score_free(score);
  free(document);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(hairpins_and_accents_change_velocities),
      cmocka_unit_test(a_held_note_swells_if_its_instrument_can),
      cmocka_unit_test(articulation_changes_lengths),
      cmocka_unit_test(ornaments_rolls_and_tremolos_are_written_out),
      cmocka_unit_test(the_tempo_follows_directions),
      cmocka_unit_test(no_part_of_an_orchestra_plays_anothers_instrument),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
