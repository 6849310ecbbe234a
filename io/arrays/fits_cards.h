// The values on the cards of a FITS header.
#ifndef COLLAPARTE_IO_ARRAYS_FITS_CARDS_H
#define COLLAPARTE_IO_ARRAYS_FITS_CARDS_H

#include "io/arrays/fits.h"

typedef struct {
  char text[CP_FITS_CARD];
} CpFitsText;

/// The number on a card, or `fallback` if there is no such header, card or number.
double cp_fits_number(const CpFitsHeader* header, const char* name, double fallback);

/// The string on a card, less its padding. It is empty if there is none.
CpFitsText cp_fits_text(const CpFitsHeader* header, const char* name);

#endif
