/* The instructions of each hook for tasks. */
#ifndef TESTS_BENCH_FIRMWARE_TASKS_H
#define TESTS_BENCH_FIRMWARE_TASKS_H

/* Opens a monitor of its own in the reserve, and prints a table. */
void tasks_report(void *reserve);

/* Call it last, since every later freeze would look for stacks. */
void snapshot_report(void *reserve);

#endif
