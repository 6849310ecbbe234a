// A list for a message: whole items with commas between them, and dots for those that do not fit.
#ifndef COLLAPARTE_SCORE_LIST_H
#define COLLAPARTE_SCORE_LIST_H

#include <stdbool.h>
#include <stddef.h>

enum {
  CP_LIST_BYTES = 600 // Leaves room in an error for what callers put before it
};

/// Starts as zeros.
typedef struct {
  char text[CP_LIST_BYTES + sizeof ", ..."];
  size_t length;
  bool is_full;
} CpList;

__attribute__((format(printf, 2, 3))) void cp_list_add(CpList* list, const char* format, ...);

/// Sorts numbers, which may come more than once, and adds them as runs such as "1 to 8".
void cp_list_add_numbers(CpList* list, int* numbers, size_t count);

#endif
