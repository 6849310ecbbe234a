// Places in a score are sums of fractions, so equal ones differ by rounding.
#ifndef COLLAPARTE_BASE_QUARTERS_H
#define COLLAPARTE_BASE_QUARTERS_H

static const double CP_SAME_QUARTER = 1e-6;

#endif
