#include "tests/score/musicxml_text.h"

#include "tests/harness.h"

#include <ctype.h>
#include <stdio.h>

CpScore* cp_xml_score(const char* document) {
  CpScore* score = NULL;
  CpError error;
  if (cp_score_load_bytes((const uint8_t*)document, strlen(document), &score, &error) != CP_OK) {
    CP_FAIL_TEST("refused: %s", error.message);
  }
  return score;
}

void cp_assert_xml_notes(const char* document, const char* expected) {
  cp_assert_notes(cp_xml_score(document), expected);
}

void cp_assert_xml_remarks(const char* document, const char* expected) {
  CpScore* score = cp_xml_score(document);
  char listed[1024] = "";
  for (size_t i = 0; i < score->n_remarks; ++i) {
    snprintf(listed + strlen(listed), sizeof listed - strlen(listed), "%s\n", score->remarks[i]);
  }
  cp_score_free(score);
  assert_string_equal(listed, expected);
}

void cp_assert_notes(CpScore* score, const char* expected) {
  char listed[1024] = "";
  for (size_t i = 0; i < score->n_notes; ++i) {
    const CpNote* note = &score->notes[i];
    const size_t used = strlen(listed);
    snprintf(listed + used, sizeof listed - used, "%s%.4g+%.4g:%d", i ? " " : "", note->quarter,
             note->duration_quarters, note->pitch);
  }
  cp_score_free(score);
  assert_string_equal(listed, expected);
}

static void write_sign(FILE* text, char* word) {
  static const char* const signs[][2] = {
      {"|:", FORWARD},
      {":|", BACKWARD},
      {":|!", "<barline><repeat direction='backward' after-jump='yes'/></barline>"},
      {"]", "<barline><ending type='stop' number=''/></barline>"},
      {"S", DIRECTION("<segno/>")},
      {"O", DIRECTION("<coda/>")},
      {"DC", "<sound dacapo='yes'/>"},
      {"DC@1", "<sound dacapo='yes' time-only='1'/>"},
      {"DS@1,2", "<sound dalsegno='segno' time-only='1,2'/>"},
      {"Fine@2", "<sound fine='yes' time-only='2'/>"},
      {"Oc", "<sound coda='coda'/>"},
      {"||", "<barline><bar-style>light-light</bar-style></barline>"},
      {"|.", FINAL},
      {"DS", "<sound dalsegno='segno'/>"},
      {"Fine", "<sound fine='yes'/>"},
      {">O", DIRECTION("<coda/>", "<sound tocoda='coda'/>")},
  };
  for (size_t i = 0; i < CP_COUNT(signs); ++i) {
    if (strcmp(word, signs[i][0]) == 0) {
      fputs(signs[i][1], text);
      return;
    }
  }
  if (word[0] == '[') {
    fprintf(text, "<barline location='left'><ending type='start' number='%s'/></barline>",
            word + 1);
  } else if (word[0] == '"' || word[0] == '^') {
    fputs(word[0] == '^' ? TIME(1, 4) : "", text);
    fputs(word[1] == '^' ? TAG(attributes, TAG(key, TAG(fifths, "0"))) : "", text);
    for (char* gap = word; (gap = strchr(gap, '_'));) {
      *gap = ' ';
    }
    fprintf(text, DIRECTION(TAG(words, "%s")), word + 1 + (word[1] == '^'));
  } else {
    fprintf(text, "<barline><repeat direction='backward' times='%s'/></barline>", word + 2);
  }
}

char* cp_planned_xml(const char* plan) {
  char* document = NULL;
  size_t size = 0;
  FILE* text = open_memstream(&document, &size);
  char* words = strdup(plan);
  assert_true(text && words);
  fputs("<score-partwise><part id='P1'>", text);
  bool is_open = false;
  bool has_note = false;
  for (char *rest = words, *word = NULL; (word = strtok_r(rest, " ", &rest));) {
    if ((has_note || !is_open) && (strchr("0123456789[SO^", word[0]) || strcmp(word, "|:") == 0)) {
      const char* number = isdigit(word[0]) ? word : rest;
      while (*number && !(isdigit(*number) && (number == word || number[-1] <= ' '))) {
        ++number;
      }
      fprintf(text, "%s<measure number='%ld'>" DIVISIONS "%s", is_open ? "</measure>" : "",
              strtol(number, NULL, 10), is_open ? "" : TIME(1, 4));
      is_open = true;
      has_note = false;
    }
    if (isdigit(word[0])) {
      fputs(NOTE(C, 12), text);
      has_note = true;
    } else {
      write_sign(text, word);
    }
  }
  fputs("</measure></part></score-partwise>", text);
  fclose(text);
  free(words);
  return document;
}
