/* Logs a program's phases, counters and marks, on the thread that makes them. */
#ifndef VPMT_MPI_LOG_NOTES_H
#define VPMT_MPI_LOG_NOTES_H

#include "../notes.h"

note_function notes_add;

#endif
