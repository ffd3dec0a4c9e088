/* Clocks and sleeps, in the node's own time. Like vpmt_time(), they count microseconds from 0, so
 * that srand(time(NULL)) leaves the run repeatable. */
#include "base/units.h"
#include "sim/native/libc.h"
#include "sim/native/node.h"
#include "target/runtime/internal.h"

#include <errno.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/timeb.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#define US_PER_MS 1000U
#define US_PER_S 1000000U
#define FOREVER UINT64_MAX
#define READING_CYCLES 4 /* so that even an uncounted loop that watches the clock ends */

static bool is_valid(const struct timespec *time)
{
    return time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < NS_PER_S;
}

/* Rounded up. */
static uint64_t us_of(const struct timespec *time)
{
    if (!time || time->tv_sec >= ENGINE_END_OF_TIME / NS_PER_S)
        return FOREVER;
    return (uint64_t)(time->tv_sec * US_PER_S + (time->tv_nsec + NS_PER_US - 1) / NS_PER_US);
}

static struct timespec timespec_of(uint64_t us)
{
    return (struct timespec){(time_t)(us / US_PER_S), (long)(us % US_PER_S) * NS_PER_US};
}

static struct timeval timeval_of(uint64_t us)
{
    return (struct timeval){(time_t)(us / US_PER_S), (suseconds_t)(us % US_PER_S)};
}

/* Those from clock_getcpuclockid() are negative. */
static bool counts_running(clockid_t clock)
{
    return clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
}

static uint64_t read_clock(clockid_t clock)
{
    struct timespec host = {0};
    if (!node_running()) {
        clock_gettime(clock, &host);
        return us_of(&host);
    }
    node_charge(READING_CYCLES);
    return counts_running(clock) ? node_running_us() : node_clock_us();
}

static void sleep_for(uint64_t us, const void *caller)
{
    if (!node_running()) {
        const struct timespec time = timespec_of(us);
        nanosleep(&time, NULL);
        return;
    }
    do {
        const uint32_t part = us == FOREVER ? VPMT_FOREVER : (uint32_t)MIN(us, VPMT_FOREVER - 1);
        vpmt_await(vpmt_enter(caller), NULL, 0, part); /* vpmt_sleep(), at the program's line */
        us -= part;
    } while (us > 0);
}

/* ---- Clocks ---- */

static time_t own_time(time_t *result)
{
    const time_t seconds = (time_t)(read_clock(CLOCK_REALTIME) / US_PER_S);
    if (result)
        *result = seconds;
    return seconds;
}

static clock_t own_clock(void)
{
    return (clock_t)read_clock(CLOCK_MONOTONIC);
}

static int own_clock_getres(clockid_t clock, struct timespec *result)
{
    if (clock > CLOCK_TAI) {
        errno = EINVAL;
        return -1;
    }
    if (result)
        *result = timespec_of(1);
    return 0;
}

static int own_clock_gettime(clockid_t clock, struct timespec *result)
{
    if (own_clock_getres(clock, NULL) != 0)
        return -1;
    *result = timespec_of(read_clock(clock));
    return 0;
}

static int own_timespec_getres(struct timespec *result, int base)
{
    return base == TIME_UTC && own_clock_getres(CLOCK_REALTIME, result) == 0 ? base : 0;
}

static int own_timespec_get(struct timespec *result, int base)
{
    if (base != TIME_UTC)
        return 0;
    *result = timespec_of(read_clock(CLOCK_REALTIME));
    return base;
}

static int own_gettimeofday(struct timeval *result, struct timezone *zone)
{
    if (result)
        *result = timeval_of(read_clock(CLOCK_REALTIME));
    if (zone)
        *zone = (struct timezone){0};
    return 0;
}

static int own_ftime(struct timeb *result)
{
    const struct timeval now = timeval_of(read_clock(CLOCK_REALTIME));
    *result =
        (struct timeb){.time = now.tv_sec, .millitm = (unsigned short)(now.tv_usec / US_PER_MS)};
    return 0;
}

static clock_t own_times(struct tms *result)
{
    const uint64_t tick = US_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
    if (result)
        *result = (struct tms){.tms_utime = (clock_t)(read_clock(CLOCK_PROCESS_CPUTIME_ID) / tick)};
    return (clock_t)(read_clock(CLOCK_MONOTONIC) / tick);
}

static int own_getrusage(int who, struct rusage *result)
{
    const uint64_t us = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    *result = (struct rusage){.ru_utime = timeval_of(who == RUSAGE_CHILDREN ? 0 : us)};
    return 0;
}

/* ---- Sleeps ---- */

static unsigned own_sleep(unsigned seconds)
{
    sleep_for((uint64_t)seconds * US_PER_S, NODE_CALLER);
    return 0;
}

static int own_usleep(useconds_t us)
{
    sleep_for(us, NODE_CALLER);
    return 0;
}

static int own_pause(void)
{
    sleep_for(FOREVER, NODE_CALLER);
    return -1;
}

static int own_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time)
{
    if (!is_valid(time) || counts_running(clock) || clock > CLOCK_TAI)
        return EINVAL;
    uint64_t us = us_of(time);
    if (flags & TIMER_ABSTIME && us != FOREVER) {
        const uint64_t now = read_clock(clock);
        us -= MIN(us, now);
    }
    sleep_for(us, NODE_CALLER);
    return 0;
}

static int own_nanosleep(const struct timespec *time)
{
    if (!is_valid(time)) {
        errno = EINVAL;
        return -1;
    }
    sleep_for(us_of(time), NODE_CALLER);
    return 0;
}

static int own_thrd_sleep(const struct timespec *time)
{
    if (!is_valid(time))
        return -2;
    sleep_for(us_of(time), NODE_CALLER);
    return 0;
}

/* ---- Waits for files: poll them, sleep for the whole timeout, and poll again ---- */

static int poll_for(struct pollfd *files, nfds_t count, const struct timespec *limit,
                    const void *caller)
{
    if (!node_running() || (limit ? !is_valid(limit) : count > 0))
        return ppoll(files, count, limit, NULL);
    const int ready = count ? poll(files, count, 0) : 0;
    if (ready)
        return ready;
    sleep_for(us_of(limit), caller);
    return count ? poll(files, count, 0) : 0;
}

static int own_poll(struct pollfd *files, nfds_t count, int ms)
{
    const struct timespec limit = timespec_of((uint64_t)ms * US_PER_MS);
    return poll_for(files, count, ms < 0 ? NULL : &limit, NODE_CALLER);
}

static int own_ppoll(struct pollfd *files, nfds_t count, const struct timespec *limit)
{
    return poll_for(files, count, limit, NODE_CALLER);
}

static int select_for(int count, fd_set *const sets[3], const struct timespec *limit,
                      const void *caller)
{
    static const struct timespec at_once;
    const bool has_files = count != 0 && (sets[0] || sets[1] || sets[2]);
    if (!node_running() || (limit ? !is_valid(limit) : has_files))
        return pselect(count, sets[0], sets[1], sets[2], limit, NULL);
    fd_set copies[3] = {0}; /* polling clears the sets */
    for (int i = 0; i < 3; i++)
        if (sets[i])
            copies[i] = *sets[i];
    if (!has_files ||
        pselect(MIN(count, FD_SETSIZE), copies, copies + 1, copies + 2, &at_once, NULL) == 0)
        sleep_for(us_of(limit), caller);
    return has_files ? pselect(count, sets[0], sets[1], sets[2], &at_once, NULL) : 0;
}

static int own_select(int count, fd_set *reads, fd_set *writes, fd_set *others,
                      struct timeval *time)
{
    struct timespec limit = {0};
    if (time)
        limit = (struct timespec){time->tv_sec + time->tv_usec / US_PER_S,
                                  time->tv_usec % US_PER_S * NS_PER_US};
    const int ready =
        select_for(count, (fd_set *[]){reads, writes, others}, time ? &limit : NULL, NODE_CALLER);
    if (time && ready == 0)
        *time = (struct timeval){0};
    return ready;
}

static int own_pselect(int count, fd_set *reads, fd_set *writes, fd_set *others,
                       const struct timespec *limit)
{
    return select_for(count, (fd_set *[]){reads, writes, others}, limit, NODE_CALLER);
}

const struct replacement libc_time[] = {
    REPLACE(time, own_time),
    REPLACE(clock, own_clock),
    REPLACE(clock_getres, own_clock_getres),
    REPLACE(clock_gettime, own_clock_gettime),
    REPLACE(timespec_getres, own_timespec_getres),
    REPLACE(timespec_get, own_timespec_get),
    REPLACE(gettimeofday, own_gettimeofday),
    REPLACE(ftime, own_ftime),
    REPLACE(times, own_times),
    REPLACE(getrusage, own_getrusage),
    REPLACE(sleep, own_sleep),
    REPLACE(usleep, own_usleep),
    REPLACE(pause, own_pause),
    REPLACE(clock_nanosleep, own_clock_nanosleep),
    REPLACE(nanosleep, own_nanosleep),
    REPLACE(thrd_sleep, own_thrd_sleep),
    REPLACE(poll, own_poll),
    REPLACE(__poll_chk, own_poll),
    REPLACE(ppoll, own_ppoll),
    REPLACE(__ppoll_chk, own_ppoll),
    REPLACE(select, own_select),
    REPLACE(pselect, own_pselect),
    {0},
};
