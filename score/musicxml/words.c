// <words>: what a text says of tempo, swing, dynamics and sections.
#include "score/musicxml/reader.h"
#include "score/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

enum {
  MIN_PER_MINUTE = 20, // A number outside these is no metronome mark
  MAX_PER_MINUTE = 380,
};

typedef struct {
  const char* phrases; ///< With a bar between them
  double value;
} Meaning;

typedef struct {
  char text[2 * CP_MAX_TEXT_BYTES];
} Spaced;

/// Beats a minute. The longest phrase that fits counts.
static const Meaning TEMPOS[] = {
    {" grave | larghissimo | adagissimo | sehr langsam | tres lent ", 44},
    {" largo | lento | lent | breit | large ", 52},
    {" adagio | langsam | lentement | slow | slowly ", 58},
    {" larghetto | adagietto | getragen | ruhig | calme ", 66},
    {" andante | gehend | allant | nicht zu langsam | pas trop lent | not too slow ", 76},
    {" andantino | maestoso | nicht schnell | nicht zu schnell | nicht zu geschwind "
     "| nicht zu rasch | nicht zu lebhaft | pas trop vite | not too fast ",
     84},
    {" moderato | massig | maessig | modere | moderement | moderate | moderately ", 96},
    {" allegretto | allegro moderato | bewegt | munter | anime | etwas geschwind ", 108},
    {" allegro | schnell | geschwind | rasch | lebhaft | vite | gai | fast | lively ", 132},
    {" vivace | vivo | vif | allegro molto | allegro assai | allegro vivace | molto allegro "
     "| sehr schnell | sehr lebhaft | sehr rasch | tres vite ",
     152},
    {" presto | vivacissimo | rapide | tres vif ", 176},
    {" prestissimo ", 200},
};

/// These also speak of mood, vibrato or cymbals, so they are tempos only where a passage starts.
static const char VAGUE[] =
    " breit | large | slow | slowly | getragen | ruhig | calme | maestoso | moderate | moderately "
    "| bewegt | munter | anime | gai | fast | lively | rapide ";

/// What may stand before a tempo word. After any other, it is part of a sentence.
static const char BEFORE_TEMPO[] = " molto | poco | un | assai | quasi | sehr | etwas | ziemlich | "
                                   "tres | assez | peu | very | rather "
                                   "| i | ii | iii | iv | v | vi | no | var | trio | finale | "
                                   "rondo | scherzo | menuetto | minuetto | tema | coda | aria ";

/// After these, a tempo word compares, denies or points elsewhere.
static const char NO_TEMPO_AFTER[] = " piu | meno | plus | moins | more | less | non | nicht | pas "
                                     "| not | senza | ohne | attacca | segue "
                                     "| subito | poi | come | wie | del| da | dal | d c | d s ";

static const Meaning RAMPS[] = {
    {" rit | ritard| ritar | riten| rall| allarg| slent| calando | smorz| morendo | cedez | retenu "
     "| ralenti| en retenant | zogernd | zuruckhaltend | langsamer werden| immer langsamer | "
     "slowing ",
     0.75},
    {" accel| stringendo | affrett| pressez | en pressant | animez | drangend | "
     "beschleunig"
     "| schneller werden| immer schneller | immer geschwinder ",
     1.25},
};

static const Meaning STEPS[] = {
    {" meno mosso | meno allegro | piu lento | piu adagio | piu largo | langsamer | plus lent | "
     "moins vite | slower ",
     0.85},
    {" piu mosso | piu allegro | piu presto | piu vivo | piu vivace | piu animato | schneller "
     "| bewegter | geschwinder | plus vite | plus anime | faster ",
     1.15},
};

static const char A_TEMPO[] = " a tempo | in tempo | im tempo | im takt | au mouv| au mvt ";
static const char TEMPO_PRIMO[] = " tempo i | tempo primo | tempo 1 | tempo 1o | tempo io | tempo "
                                  "imo | primo tempo | erstes tempo | erstes zeitmass | 1er mouv";
static const char TRIOS[] = " trio | minore | maggiore | alternativo | musette ";
static const char MOVEMENTS[] =
    " menuet| minuet| scherzo | rondo | finale | tempo di menuet| tempo di minuet";
static const char DANCES[] = " menuet| minuet| gavott| bourree | passepied | rigaudon ";
static const Meaning HAIRPINS[] = {{" cresc| cres ", 1}, {" dim | dimin| decres", -1}};

/// What may stand for a note before "= 72": Unicode's and SMuFL's signs, the letters of music
/// fonts, and names.
static const Meaning UNITS[] = {
    {"♪|\U0001D160|\U0001D16E|\uECA7|\uE1D7|metNote8thUp| e| eighth| quaver| Achtel| croche| 1/8",
     0.5},
    {"\U0001D161|\U0001D16F|\uECA9|\uE1D9|metNote16thUp| sixteenth", 0.25},
    {"♩|\U0001D15F|\U0001D158\U0001D165|\uECA5|\uE1D5|metNoteQuarterUp| q| J| quarter| Quarter"
     "| crotchet| Crotchet| Viertel| noire| Noire| 1/4",
     1},
    {"\U0001D15E|\U0001D157\U0001D165|\uECA3|\uE1D3|metNoteHalfUp| h| half| Half| minim| Halbe"
     "| blanche| 1/2",
     2},
    {"\U0001D15D|\uECA2|\uE1D2|metNoteWhole| w| whole", 4},
};
static const char DOTS[] = ".|\U0001D16D|\uECB7|\uE1E7|metAugmentationDot|k| pointée";
static const char BLANKS[] = " |\u00A0|\u2009|\u200A| note";
static const char EQUALS[] = "=|＝|≈|≒|~|:";
static const char ROUGHLY[] =
    " |\u00A0|\u2009|\u200A|c|c.|ca|ca.|circa|about|approx.|etwa|env.|environ";
static const char METRONOME[] = "M.M|M. M|MM|Tempo|tempo|BPM|bpm";

/// Signs that a text may hold in place of words, in Unicode and in SMuFL; and a chord that is no
/// D.C.
static const char* const SIGNS[][2] = {
    {"\U0001D109|\uE045", " d s "},
    {"\U0001D10A|\uE046", " d c "},
    {"\U0001D10B|\uE047", " segno "},
    {"\U0001D10C|\uE048", " coda "},
    {"d/c", " chord "},
};

#define COUNT(array) (sizeof(array) / sizeof *(array))

/// The length of the longest of some phrases that a text starts with, or ends with; or 0.
static size_t match(const char* text, size_t size, const char* phrases, bool at_end) {
  size_t longest = 0;
  for (size_t length = 0; *phrases; phrases += length + (phrases[length] == '|')) {
    length = strcspn(phrases, "|");
    if (length > longest && length <= size &&
        memcmp(at_end ? text + size - length : text, phrases, length) == 0) {
      longest = length;
    }
  }
  return longest;
}

CpPhrase cp_phrase_of(const char* text) {
  const CpNameKey key = cp_name_key(text);
  CpPhrase phrase = {" "};
  size_t length = 1;
  for (const char* at = key.text; *at && length + sizeof " segno " < sizeof phrase.text; ++at) {
    const bool is_word = (*at >= 'a' && *at <= 'z') || isdigit((unsigned char)*at);
    const char* spelling = is_word ? (char[]){*at, '\0'} : " ";
    for (size_t i = 0; i < COUNT(SIGNS) && (!is_word || *at == 'd') && *at != ' '; ++i) {
      const size_t size = match(at, strlen(at), SIGNS[i][0], false);
      spelling = size ? SIGNS[i][1] : spelling;
      at += size ? size - 1 : 0;
    }
    spelling += *spelling == ' ' && phrase.text[length - 1] == ' ';
    length = (size_t)(stpcpy(phrase.text + length, spelling) - phrase.text);
  }
  phrase.text[length] = phrase.text[length - 1] == ' ' ? '\0' : ' ';
  return phrase;
}

bool cp_phrase_opens(const char* text, const char* phrases) {
  return match(text, strlen(text), phrases, false);
}

const char* cp_phrase_find(const CpPhrase* phrase, const char* phrases) {
  const char* at = phrase->text;
  while (at && !cp_phrase_opens(at, phrases)) {
    at = strchr(at + 1, ' ');
  }
  return at;
}

static double value_in(const CpPhrase* phrase, const Meaning* meanings, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    if (cp_phrase_find(phrase, meanings[i].phrases)) {
      return meanings[i].value;
    }
  }
  return 0;
}

/// The size of a text without the run of `phrases` that ends it.
static size_t trim(const char* text, size_t size, const char* phrases) {
  for (size_t length = 0; (length = match(text, size, phrases, true));) {
    size -= length;
  }
  return size;
}

/// The index of a phrase's tempo, or -1. It opens the phrase or, where a passage starts, may follow
/// a title.
static int find_tempo(const CpPhrase* phrase, bool starts_passage) {
  bool is_opening = true;
  for (const char* at = phrase->text; at; at = strchr(at + 1, ' ')) {
    int found = -1;
    size_t longest = 0;
    for (int i = 0; i < (int)COUNT(TEMPOS); ++i) {
      const size_t length = match(at, strlen(at), TEMPOS[i].phrases, false);
      found = length > longest ? i : found;
      longest = length > longest ? length : longest;
    }
    if (found >= 0) {
      const bool is_meant =
          cp_phrase_opens(at, VAGUE) ? starts_passage && is_opening : starts_passage || is_opening;
      return is_meant ? found : -1;
    }
    if (cp_phrase_opens(at, NO_TEMPO_AFTER)) {
      return -1;
    }
    is_opening &= cp_phrase_opens(at, BEFORE_TEMPO) || isdigit((unsigned char)at[1]);
  }
  return -1;
}

/// The quarters of the note that ends a text, or 0. `size` loses any dot and blanks after it.
static double final_note(const char* text, size_t* size) {
  *size = trim(text, *size, BLANKS);
  const size_t dot = match(text, *size, DOTS, true);
  *size = trim(text, *size - dot, BLANKS);
  for (size_t i = 0; i < COUNT(UNITS); ++i) {
    const size_t name = match(text, *size, UNITS[i].phrases, true);
    if (name) {
      return UNITS[i].value * (dot || match(text, *size - name, "otted", true) ? 1.5 : 1);
    }
  }
  return 0;
}

/// With a space in front and in place of brackets and commas, but a point for a decimal comma.
static Spaced spaced(const char* words) {
  Spaced made;
  snprintf(made.text, sizeof made.text, " %s", words);
  for (char* at = made.text; (at = strpbrk(at, "(,[\n"));) {
    *at = *at == ',' && isdigit((unsigned char)at[1]) ? '.' : ' ';
  }
  return made;
}

double cp_note_of_words(const char* words) {
  const Spaced made = spaced(words);
  return final_note(made.text, &(size_t){strlen(made.text)});
}

/// The quarters of the beat that the number at `text + size` counts, or 0 if it is no metronome
/// mark.
static double unit_of(const CpReader* reader, const char* text, size_t size, bool has_tempo_word) {
  const char* const after = text + size + strspn(text + size, "0123456789.-– ");
  size = trim(text, size, ROUGHLY);
  const size_t equals = match(text, size, EQUALS, true);
  size -= equals;
  const double note = final_note(text, &size);
  const bool is_word = size && isalnum((unsigned char)text[size - 1]);
  if (note > 0 && (equals || !is_word)) {
    return note;
  }
  if (equals && !size && reader->shown_note > 0) {
    return reader->shown_note;
  }
  if (equals && !size && reader->part->beat_quarters != 1 &&
      !cp_reader_measure(reader)->has_tempo) {
    cp_reader_remark(reader, CP_REMARK_TEMPO_UNIT);
  }
  const bool is_mark = cp_phrase_opens(after, "bpm|BPM|Bpm|b.p.m|M.M|MM") ||
                       match(text, size, METRONOME, true) ||
                       (text[size + strcspn(text + size, "=0123456789")] == '=' &&
                        (!is_word || has_tempo_word || match(text, size, "mm|m.m", true)));
  return is_mark ? reader->part->beat_quarters : 0;
}

/// The quarters a minute in a text such as "♩. = c. 72" or "96 bpm", or 0.
static double read_metronome(const CpReader* reader, const char* words, const CpPhrase* phrase) {
  static const char digits[] = "0123456789";
  const Spaced made = spaced(words);
  const char* const text = made.text;
  for (const char* at = text; (at = strpbrk(at, digits)); at += strspn(at, digits)) {
    const double per_minute = cp_text_to_number(at, NULL);
    const double unit =
        per_minute >= MIN_PER_MINUTE && per_minute <= MAX_PER_MINUTE
            ? unit_of(reader, text, (size_t)(at - text), find_tempo(phrase, true) >= 0)
            : 0;
    if (unit > 0) {
      return per_minute * unit;
    }
  }
  return 0;
}

static void read_tempo_word(CpReader* reader, const CpPhrase* phrase, CpSheetItem item) {
  _Static_assert(COUNT(TEMPOS) <= CP_TEMPO_WORDS, "Each has an index");
  const CpMeasure* const measure = cp_reader_measure(reader);
  const bool starts_passage =
      !reader->measure || measure->has_meter || measure[-1].bar_line || measure[-1].is_implicit;
  item.kind = CP_ITEM_TEMPO_WORD;
  item.word.index =
      cp_phrase_find(phrase, TEMPO_PRIMO) ? CP_TEMPO_PRIMO : find_tempo(phrase, starts_passage);
  if (item.word.index >= 0 && item.word.index != CP_TEMPO_PRIMO) {
    // Long beats go slower than the word says and short ones faster, so this meets them half way.
    item.word.bpm = round(TEMPOS[item.word.index].value * sqrt(reader->part->beat_quarters));
    cp_reader_measure(reader)->has_tempo_word = true;
  }
  if (item.word.index >= 0) {
    cp_reader_add(reader, item);
  }
}

static void read_pace(CpReader* reader, const CpPhrase* phrase, CpSheetItem item) {
  const bool is_stringendo = strcmp(phrase->text, " string ") == 0; // Not "G string"
  const double ramp =
      value_in(is_stringendo ? &(CpPhrase){" stringendo "} : phrase, RAMPS, COUNT(RAMPS));
  const double ratio = ramp > 0 ? ramp : value_in(phrase, STEPS, COUNT(STEPS));
  const double degree = cp_phrase_find(phrase, " molto | sehr | tres | assai ") ? 1.5
                        : cp_phrase_find(phrase, " poco | pochiss| etwas | peu ") &&
                                !cp_phrase_find(phrase, " poco a poco | peu a peu ")
                            ? 0.5
                            : 1;
  item.kind = CP_ITEM_DIRECTION;
  if (cp_phrase_find(phrase, " senza | non | sans | ohne | nicht | no ") && ratio > 0) {
    return;
  }
  if (cp_phrase_find(phrase, A_TEMPO) || strcmp(phrase->text, " tempo ") == 0) {
    item.direction = (CpDirection){.kind = CP_A_TEMPO};
    cp_reader_add(reader, item);
  } else if (ratio > 0) {
    item.direction = (CpDirection){.kind = ramp > 0 ? CP_TEMPO_RAMP : CP_TEMPO_STEP,
                                   .ratio = pow(ratio, degree)};
    cp_reader_add(reader, item);
  }
}

static void read_swing(CpReader* reader, const CpPhrase* phrase, CpSheetItem item) {
  const bool is_straight =
      cp_phrase_opens(phrase->text, " straight | even eighths | even 8ths | no swing ") &&
      !cp_phrase_find(phrase, " mute | tone ");
  const char* word = cp_phrase_find(phrase, " swing | swung | shuffle ");
  if (is_straight || (word && !cp_phrase_opens(word, " swing low "))) {
    item.kind = CP_ITEM_SWING;
    item.swing.unit = CP_QUARTER / (cp_phrase_find(phrase, " 16| sixteenth") ? 4 : 2);
    item.swing.share = is_straight ? 0.5 : 2.0 / 3;
    cp_reader_add(reader, item);
    if (!is_straight) {
      cp_reader_remark(reader, CP_REMARK_SWING);
    }
  }
}

void cp_read_words(CpReader* reader, const char* text, const CpPhrase* phrase, const CpXml* sound,
                   CpSheetItem item) {
  CpMeasure* const measure = cp_reader_measure(reader);
  const bool is_second_dance =
      cp_phrase_opens(phrase->text, DANCES)
          ? cp_phrase_find(phrase, " ii | 2 | 2d| second") != NULL
          : cp_phrase_opens(phrase->text, " 2e | 2me | 2eme | 2nd | second") &&
                cp_phrase_find(phrase, DANCES);
  measure->has_heading |= !item.at;
  if (!cp_phrase_find(phrase, " d c | capo | d s | segno | repetatur ")) {
    measure->has_movement_heading |= cp_phrase_opens(phrase->text, MOVEMENTS);
    measure->has_trio_heading |= is_second_dance || cp_phrase_opens(phrase->text, TRIOS);
  }
  read_tempo_word(reader, phrase, item);
  read_pace(reader, phrase, item);
  if (!cp_xml_child(sound, "swing")) {
    read_swing(reader, phrase, item);
  }
  CpSheetItem hairpin = item;
  hairpin.kind = CP_ITEM_HAIRPIN;
  hairpin.line.end_measure = -1;
  hairpin.line.way = (int8_t)value_in(phrase, HAIRPINS, COUNT(HAIRPINS));
  if (hairpin.line.way && !cp_phrase_find(phrase, " senza | non ")) {
    cp_reader_add(reader, hairpin);
  }
  cp_reader_add_value(reader, item, CP_ITEM_METRONOME, read_metronome(reader, text, phrase));
}
