#include "io/csv.h"

#include <string.h>

void cp_csv_put_path(FILE* csv, const char* path) {
  const char* const quote = strpbrk(path, ",;\"\t\r\n") ? "\"" : "";
  fputs(quote, csv);
  if (strspn(path, "=+-@ \t\r") > 0) {
    fputs("./", csv);
  }
  for (const char* mark = NULL; (mark = strchr(path, '"')); path = mark + 1) {
    fprintf(csv, "%.*s\"\"", (int)(mark - path), path);
  }
  fputs(path, csv);
  fputs(quote, csv);
}
