/* Prints a line for the user. */
#ifndef VPMT_MPI_SAY_H
#define VPMT_MPI_SAY_H

void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
