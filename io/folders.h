// Makes the folders that lead to a file.
#ifndef COLLAPARTE_IO_FOLDERS_H
#define COLLAPARTE_IO_FOLDERS_H

#include <string.h>
#include <sys/stat.h>

/// A failure shows when the file is created. The path is not empty, and is left as it was.
static inline void cp_make_folders(char* path, mode_t mode) {
  for (char* slash = path; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    mkdir(path, mode);
    *slash = '/';
  }
}

#endif
