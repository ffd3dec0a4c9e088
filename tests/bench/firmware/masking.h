/* How long each hook keeps an interrupt waiting. */
#ifndef TESTS_BENCH_FIRMWARE_MASKING_H
#define TESTS_BENCH_FIRMWARE_MASKING_H

/* Opens a monitor of its own in the reserve, and prints a table. */
void masking_report(void *reserve);

#endif
