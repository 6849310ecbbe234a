// How a job that goes on past a bad file tells of it.
#ifndef COLLAPARTE_IO_PROBLEM_H
#define COLLAPARTE_IO_PROBLEM_H

/// Takes a message that names the file and the cause.
typedef void CpOnProblem(const char* message);

#endif
