#include "tallies.h"

#include "../checks.h"

#include <dlfcn.h>
#include <string.h>
#include <vpmt/checks.h>

atomic_bool tallies_expect_peers;

static void pass(struct vpmt_point *point)
{
    if (!atomic_load_explicit(&rank_log.is_on, memory_order_relaxed))
        return;
    if (unlikely(!__atomic_load_n(&point->run, __ATOMIC_ACQUIRE))) {
        log_lock();
        if (!point->run)
            point->tally = vpmt_monitor_point(rank_log.first->monitor, point->name,
                                              basename(point->file), point->line);
        __atomic_store_n(&point->run, 1, __ATOMIC_RELEASE);
        log_unlock();
    }
    volatile struct vpmt_tally *tally = point->tally;
    if (tally && __atomic_add_fetch(&tally->count.low, 1, __ATOMIC_RELAXED) == 0)
        __atomic_add_fetch(&tally->count.high, 1, __ATOMIC_RELAXED);
}

static void expect(const long *peers, size_t count, const char *file, unsigned line)
{
    if (!rank_log.is_on)
        return;
    vpmt_monitor *monitor = rank_log.first->monitor;
    log_lock();
    vpmt_monitor_expect(monitor, vpmt_monitor_site(monitor, "vpmt_expect", basename(file), line),
                        peers, count);
    tallies_expect_peers = peers;
    log_unlock();
}

void tallies_start(void)
{
    struct checks *checks = dlsym(RTLD_DEFAULT, CHECKS_SYMBOL);
    if (checks) {
        checks->pass = pass;
        checks->expect = expect;
    }
}

/* The first log's time may lie far behind this thread's. */
SLOW void tallies_judge(const struct vpmt_event *message, enum vpmt_direction direction)
{
    if (message->peer >= rank_log.job_size)
        return;
    log_lock();
    volatile struct vpmt_tally *first = vpmt_monitor_check_peer(
        rank_log.first->monitor, message->what >> 16, direction, message->peer);
    if (first)
        first->time = wide(log_now);
    log_unlock();
}
