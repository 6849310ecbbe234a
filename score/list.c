#include "score/list.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void cp_list_add(CpList* list, const char* format, ...) {
  if (list->is_full) {
    return;
  }
  char item[CP_LIST_BYTES / 2];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(item, sizeof item, format, arguments);
  va_end(arguments);
  list->is_full = list->length + strlen(", ") + strlen(item) > CP_LIST_BYTES;
  list->length += (size_t)snprintf(list->text + list->length, sizeof list->text - list->length,
                                   "%s%s", list->length ? ", " : "", list->is_full ? "..." : item);
}

static int compare_numbers(const void* first, const void* second) {
  const int a = *(const int*)first;
  const int b = *(const int*)second;
  return (a > b) - (a < b);
}

void cp_list_add_numbers(CpList* list, int* numbers, size_t count) {
  qsort(numbers, count, sizeof *numbers, compare_numbers);
  for (size_t first = 0, i = 0; i < count; ++i) {
    if (i + 1 < count && numbers[i + 1] <= numbers[i] + 1) {
      continue;
    }
    if (numbers[first] == numbers[i]) {
      cp_list_add(list, "%d", numbers[i]);
    } else {
      cp_list_add(list, "%d to %d", numbers[first], numbers[i]);
    }
    first = i + 1;
  }
}
