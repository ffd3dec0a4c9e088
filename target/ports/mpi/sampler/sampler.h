/* Keeps in each thread's region where that thread is, and with --profile where it has run.
 *
 * Another thread, the watcher, takes the stack of a thread that is in MPI or asleep, since it holds
 * still. One that runs takes its own, in the handler of a timer of its processor time. */
#ifndef VPMT_MPI_SAMPLER_SAMPLER_H
#define VPMT_MPI_SAMPLER_SAMPLER_H

#include "watcher.h"

#include <vpmt/monitor.h>
#include <vpmt/rank.h>

/* Where the frame begins that has called the wrapper that the thread is in; or NULL. */
extern _Thread_local const void *volatile sampler_frame __attribute__((tls_model("initial-exec")));

/* Call it straight after vpmt_monitor_open(). Gives the offset at which the free room begins. */
uint32_t sampler_lay_out_profile(vpmt_monitor *monitor);

/* Takes the room for the stacks from `offset` on, and gives its end. */
uint32_t sampler_lay_out(vpmt_monitor *monitor, volatile struct vpmt_rank *facts, uint32_t offset);

/* Call it once, when the first thread has been added and the rank is on. */
void sampler_start(struct sampled_rank rank);

bool sampler_takes_profile(void);

/* Any thread may add one, given the seat that this has made for itself. */
struct sampler_seat *sampler_own_seat(void);
void sampler_add_thread(const struct sampler_seat *seat, vpmt_monitor *monitor,
                        volatile struct vpmt_rank *facts);

/* The rest are of the calling thread. */
void sampler_remove_thread(void);

/* It may have been given a log that it has not used yet. NULL if it has none. */
volatile struct vpmt_rank *sampler_own_facts(void);

/* It has polled for that long. A loop that sleeps is seldom found in its call. */
void sampler_note_poll(uint64_t waited);

/* It is about to end the rank. A signal handler may call this. */
void sampler_note_ending(void);

#endif
