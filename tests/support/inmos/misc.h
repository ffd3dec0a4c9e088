/* What vpmtmon.c needs of the INMOS header, and of the processor. See ../transputer.h. */
#ifndef TESTS_SUPPORT_INMOS_MISC_H
#define TESTS_SUPPORT_INMOS_MISC_H

#define MEMORY transputer_memory()
#define HALT() transputer_halt()
#define READ_WORKSPACE(to) ((to) = transputer_workspace())
#define READ_CLOCK(to) ((to) = transputer_clock())
#define SLEEP_UNTIL(time) transputer_sleep_until(time)
#define LEAVE_TIMER_QUEUE(time) (void)(time)
#define SAVE_LOW_QUEUE(to) ((to)[0] = transputer_first_ready())
#define RUN_PROCESS(descriptor) (void)(descriptor)
#define SUM_LINK_WORDS(to) ((to) = transputer_sum_link_words())

volatile unsigned int *transputer_memory(void);
void transputer_halt(void);
unsigned int transputer_workspace(void);
unsigned int transputer_first_ready(void);
unsigned int transputer_clock(void);
void transputer_sleep_until(unsigned int time);
unsigned int transputer_sum_link_words(void);
void *get_param(int number);

#endif
