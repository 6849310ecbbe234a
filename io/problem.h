// How a job that goes on past a bad file tells of it.
#ifndef COLLAPARTE_IO_PROBLEM_H
#define COLLAPARTE_IO_PROBLEM_H

/// Takes a message that names the file and the cause.
typedef void CpOnProblem(const char* message);

/// For a second look at files whose problems have been told.
static inline void cp_already_said(const char* message) {
  (void)message;
}

#endif
