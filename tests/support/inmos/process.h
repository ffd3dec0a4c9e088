/* What vpmtmon.c needs of the INMOS header. See ../transputer.h. */
#ifndef TESTS_SUPPORT_INMOS_PROCESS_H
#define TESTS_SUPPORT_INMOS_PROCESS_H

typedef struct process_mock Process;

/* There is no second process here, so the watchdog is tested on the simulator alone. */
#define ProcAlloc(function, stack, count, argument) ((void)(function), (Process *)0)
#define ProcRunLow(process) (void)(process)
#define ProcTime() transputer_clock()

#endif
