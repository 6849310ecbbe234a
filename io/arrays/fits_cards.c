#include "io/arrays/fits_cards.h"

#include <stdlib.h>
#include <string.h>

/// What follows the equals sign, or nothing.
static CpFitsText value_of(const CpFitsHeader* header, const char* name) {
  CpFitsText value = {""};
  char start[CP_FITS_CARD];
  const size_t length = (size_t)snprintf(start, sizeof start, "%-8s=", name);
  for (size_t i = 0; header && i < header->n_cards; ++i) {
    const char* const card = header->cards + i * CP_FITS_CARD;
    if (memcmp(card, start, length) == 0) {
      memcpy(value.text, card + length, CP_FITS_CARD - length);
      break;
    }
  }
  return value;
}

double cp_fits_number(const CpFitsHeader* header, const char* name, double fallback) {
  CpFitsText value = value_of(header, name);
  char* end = strchr(value.text, 'D');
  if (end) {
    *end = 'E'; // Fortran's exponent
  }
  const double number = strtod(value.text, &end);
  return end == value.text ? fallback : number;
}

CpFitsText cp_fits_text(const CpFitsHeader* header, const char* name) {
  CpFitsText string = {""};
  (void)sscanf(value_of(header, name).text, " '%70[^']", string.text);
  for (size_t end = strlen(string.text); end > 0 && string.text[end - 1] == ' ';) {
    string.text[--end] = '\0';
  }
  return string;
}
