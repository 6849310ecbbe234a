// The page's own files, which are built into the program.
#ifndef COLLAPARTE_REMOTE_WEB_FILES_H
#define COLLAPARTE_REMOTE_WEB_FILES_H

typedef struct {
  const char* path; ///< Such as "/stand.js"; NULL ends the list
  const char* text;
} CpPageFile;

/// CMakeLists.txt writes it, from page/ and the engraver's script and styles.
extern const CpPageFile cp_page_files[];

#endif
