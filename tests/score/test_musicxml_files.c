// MusicXML files as people save them, damaged, and past the limits.
#include "tests/score/musicxml_text.h"
#include "tests/scratch.h"

#include <iconv.h>
#include <zip.h>

#define TITLED(title)                                                                              \
  PARTWISE("<movement-title>" title "</movement-title>" PART(P1, BAR(1, NOTE(C, 4))))
#define DECLARED(encoding) "<?xml version='1.0' encoding='" encoding "'?>\r\n"
#define CONTAINER(path)                                                                            \
  "<container><rootfiles><rootfile full-path='" path                                               \
  "'/><rootfile full-path='x.pdf'/></rootfiles></container>"

static const char path[] = "the score.MXL";

static void assert_title(const char* title) {
  CpScore* score = NULL;
  CpError error;
  if (cp_score_load(path, &score, &error) != CP_OK) {
    CP_FAIL_TEST("refused: %s", error.message);
  }
  assert_string_equal(score->title, title);
  cp_score_free(score);
}

static void assert_refused(CpStatus status, const char* cause) {
  CpScore* score = NULL;
  CpError error = {""};
  const CpStatus actual = cp_score_load(path, &score, &error);
  CP_ASSERT_CONTAINS(error.message, cause);
  CP_ASSERT_CONTAINS(error.message, path);
  assert_int_equal(actual, status);
}

/// A # in `middle` becomes its count.
static void save(const char* start, const char* middle, int count, const char* end) {
  FILE* file = fopen(path, "w");
  assert_non_null(file);
  fputs(start, file);
  for (int i = 0; i < count; ++i) {
    const char* hash = strchr(middle, '#');
    if (hash) {
      fprintf(file, "%.*s%d", (int)(hash - middle), middle, i);
    }
    fputs(hash ? hash + 1 : middle, file);
  }
  fputs(end, file);
  assert_int_equal(fclose(file), 0);
}

static void encodings_give_the_same_text(void** state) {
  (void)state;
  static const char* const cases[][3] = {
      {"UTF-8", "\uFEFF" DECLARED("UTF-8"), "Für €"},
      {"UTF-8", "\r\n\r\n" DECLARED("UTF-8"), "Für €"},
      {"UTF-8", DECLARED("UTF-16"), "Für €"},
      {"UTF-16LE", "\uFEFF" DECLARED("UTF-8"), "Für €"},
      {"UTF-16BE", "\uFEFF" DECLARED("UTF-16"), "Für €"},
      {"UTF-16BE", DECLARED("UTF-16"), "Für €"},
      {"ISO-8859-1", DECLARED("ISO-8859-1"), "Für"},
      {"WINDOWS-1252", DECLARED("windows-1252"), "Für €"},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    char text[512], bytes[1024];
    size_t size = (size_t)snprintf(text, sizeof text, "%s" TITLED("%s"), cases[i][1], cases[i][2]);
    size_t room = sizeof bytes;
    iconv_t converter = iconv_open(cases[i][0], "UTF-8");
    assert_int_equal(iconv(converter, &(char*){text}, &size, &(char*){bytes}, &room), 0);
    iconv_close(converter);
    cp_scratch_write(path, bytes, sizeof bytes - room);
    assert_title(cases[i][2]);
  }
}

static void add_to_zip(zipFile archive, const char* name, const char* text) {
  assert_int_equal(zipOpenNewFileInZip(archive, name, NULL, NULL, 0, NULL, 0, NULL, Z_DEFLATED, 1),
                   0);
  assert_int_equal(zipWriteInFileInZip(archive, text, (unsigned)strlen(text)), 0);
  assert_int_equal(zipCloseFileInZip(archive), 0);
}

static void save_zip(const char* container) {
  zipFile archive = zipOpen(path, APPEND_STATUS_CREATE);
  add_to_zip(archive, "decoy.xml", TITLED("Decoy"));
  if (container) {
    add_to_zip(archive, "META-INF/container.xml", container);
  }
  add_to_zip(archive, "in/ré.xml", TITLED("Zipped"));
  assert_int_equal(zipClose(archive, NULL), 0);
}

/// Flips a bit in the score's entry, which is the last of the archive's directory.
static void damage_entry(long offset) {
  enum {
    ENTRY_BYTES = 46 + sizeof "in/ré.xml" - 1,
    TRAILER_BYTES = 22
  };
  FILE* file = fopen(path, "r+");
  assert_non_null(file);
  fseek(file, offset - ENTRY_BYTES - TRAILER_BYTES, SEEK_END);
  const int byte = fgetc(file);
  fseek(file, -1, SEEK_CUR);
  fputc(byte ^ 0x40, file);
  fclose(file);
}

static void an_archive_is_read_by_its_container(void** state) {
  (void)state;
  save_zip(CONTAINER("in/ré.xml"));
  assert_title("Zipped");
  damage_entry(16); // The check sum
  assert_refused(CP_ERR_FORMAT, "corrupt");
  damage_entry(27); // The unpacked size's highest byte
  assert_refused(CP_ERR_LIMIT, "unpacks to more than the limit of 256 MiB");
  assert_int_equal(truncate(path, 300), 0);
  assert_refused(CP_ERR_FORMAT, "cut short");
  save_zip(CONTAINER("absent.xml"));
  assert_refused(CP_ERR_FORMAT, "lacks the score");
  save_zip(NULL);
  assert_refused(CP_ERR_FORMAT, "lacks META-INF/container.xml");
}

static void nothing_outside_the_file_is_loaded(void** state) {
  (void)state;
  static const char dtd[] = "<!ENTITY word 'loaded'>";
  cp_write_text("own.dtd", dtd);
  save("<!DOCTYPE score-partwise SYSTEM 'own.dtd'>", "", 0, TITLED("Not &word;"));
  assert_title("Not");
  save("<!DOCTYPE a [<!ENTITY % p SYSTEM 'own.dtd'> %p;]>", "", 0, TITLED("Not &word;"));
  assert_title("Not");
  save("<!DOCTYPE a [<!ENTITY word SYSTEM 'own.dtd'>]>", "", 0, TITLED("&word;"));
  assert_refused(CP_ERR_FORMAT, "outside the file");
  save("<!DOCTYPE a [<!ENTITY word 'own'>]>", "", 0, TITLED("Its &word;"));
  assert_title("Its own");
}

static void faults_are_named(void** state) {
  (void)state;
  static const char* const cases[][2] = {
      {"<html><p/></html>", "not a MusicXML score"},
      {"<museScore><Score/></museScore>", "MuseScore's own format; export the score as MusicXML"},
      {"<score-partwise>\n<part>", "line 2: bad XML: the file is cut short"},
      {TITLED("F\xFCr"), "bad XML"},
      {ONE_BAR("\n" NOTE(H, 1)), "line 2, bar 1: <pitch> needs a <step>"},
      {ONE_BAR(NOTE(C, -1)), "<note> needs a <duration> from 0"},
      {ONE_BAR(TAG(attributes, TAG(divisions, "0"))), "<divisions>"},
      {ONE_BAR(TIME(3, 0)), "time signature"},
      {ONE_BAR(TAG(note, PITCH(B, 9) LASTS(1))), "bar 1 has a note that sounds outside"},
      {PARTWISE(PART(A, BAR(1, "")) PART(A, BAR(1, ""))), "same ID"},
      {ONE_BAR(REST(12)), "no pitched notes"},
      {PARTWISE(""), "no pitched notes"},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    save(cases[i][0], "", 0, "");
    assert_refused(CP_ERR_FORMAT, cases[i][1]);
  }
}

static void files_past_a_limit_are_refused(void** state) {
  (void)state;
#define ENTITY(name, part) "<!ENTITY " #name " '" TEN(TEN("&" #part ";")) "'>"
#define IN_BAR "<score-partwise><part><measure>"
#define AGAIN "<barline><repeat direction='backward' times='99999999999'/></barline>"
  static const struct {
    const char *start, *middle;
    int count;
    const char *end, *cause;
  } cases[] = {
      {"<!DOCTYPE a [<!ENTITY a '" TEN(TEN("ha")) "'>" ENTITY(b, a) ENTITY(c, b) ENTITY(d, c)
           ENTITY(e, d) "]>",
       "", 0, TITLED("&e;"), "entities expand"},
      {"<!DOCTYPE a [", "<!ENTITY e# ''>", 65, "]>", "64 declared"},
      {IN_BAR, "<a>", 62, "", "64 levels"},
      {"<a", " b#=''", 101, "/>", "100 attributes"},
      {IN_BAR "<!--", TEN("long"), 120000, "-->", "1 MiB in one tag"},
      {IN_BAR, TEN("<a/>"), 60000, "", "32 MiB in one bar"},
      {"<score-partwise><part-list>", "<score-part id='#'/>", 1025, "", "1024 parts"},
      {"<score-partwise><part>", "<measure/>", CP_MAX_BARS + 1, "", "100000 bars"},
      {ONE_BAR(NOTE(C, 2000000000)), "", 0, "", "500000 quarter notes"},
      {ONE_BAR(NOTE(C, 12) AGAIN), "", 0, "", "100000 bars, with all repeats"},
      {IN_BAR NOTE(C, 1), CHORD(E, 1), 30, AGAIN "</measure></part></score-partwise>",
       "2000000 notes"},
  };
  for (size_t i = 0; i < CP_COUNT(cases); ++i) {
    save(cases[i].start, cases[i].middle, cases[i].count, cases[i].end);
    assert_refused(CP_ERR_LIMIT, cases[i].cause);
  }
  assert_int_equal(truncate(path, CP_MAX_XML_BYTES + 1), 0);
  assert_refused(CP_ERR_LIMIT, "limit of 256 MiB");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(encodings_give_the_same_text),
      cmocka_unit_test(an_archive_is_read_by_its_container),
      cmocka_unit_test(nothing_outside_the_file_is_loaded),
      cmocka_unit_test(faults_are_named),
      cmocka_unit_test(files_past_a_limit_are_refused),
  };
  return cmocka_run_group_tests(tests, cp_scratch_enter, cp_scratch_leave);
}
