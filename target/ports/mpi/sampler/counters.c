#include "counters.h"

#include "../say.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#define PERMISSION_REMEDY "set the sysctl kernel.perf_event_paranoid to 1, or give it CAP_PERFMON"

static pthread_key_t ending_key;

/* Of the counter in that place of the list, or with LAUNCH_MOST_COUNTERS of them all. */
static bool is_news(const struct counters *counters, uint32_t place)
{
    static atomic_uint said;
    return counters->speaks && !(atomic_fetch_or(&said, 1U << place) >> place & 1);
}

/* A pinned group counts all the time or not at all, so no value is an estimate. */
static int open_event(const struct counters *counters, uint32_t type, uint64_t config,
                      bool is_user_only)
{
    const bool leads = counters->count == 0;
    struct perf_event_attr event = {.type = type,
                                    .size = sizeof event,
                                    .config = config,
                                    .read_format = PERF_FORMAT_GROUP |
                                                   PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                   PERF_FORMAT_TOTAL_TIME_RUNNING,
                                    .disabled = leads,
                                    .pinned = leads,
                                    .exclude_kernel = is_user_only,
                                    .exclude_hv = is_user_only};
    return (int)syscall(SYS_perf_event_open, &event, 0, -1, leads ? -1 : counters->items->file,
                        PERF_FLAG_FD_CLOEXEC);
}

static const char *explain(int error)
{
    if (error == EACCES || error == EPERM)
        return "this process may not read it; " PERMISSION_REMEDY;
    if (error == EINVAL || error == ENOSPC)
        return "the processor cannot count it, or not with the others; name fewer in one run";
    return error == ENOENT || error == EOPNOTSUPP || error == ENODEV || error == ENOSYS
               ? "this machine does not have it, as is usual in a virtual one; `perf list` shows "
                 "those that it has"
               : strerror(error);
}

/* The clocks run on in the kernel either way, and the scheduler's events happen only there. */
static void add_counter(struct counters *counters, uint32_t place, const char *name, uint32_t type,
                        uint64_t config)
{
    const bool is_software = type == PERF_TYPE_SOFTWARE;
    const bool is_clock = is_software && config <= PERF_COUNT_SW_TASK_CLOCK;
    const bool is_kernels = is_software && (config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                            config == PERF_COUNT_SW_CPU_MIGRATIONS);
    int file = open_event(counters, type, config, is_clock);
    const bool is_user_only = file < 0 && errno == EACCES && !is_kernels;
    if (is_user_only)
        file = open_event(counters, type, config, true);
    if (file < 0) {
        if (is_news(counters, place))
            say("%s is not counted, because %s", name, explain(errno));
        return;
    }
    struct counter *counter = &counters->items[counters->count++];
    counter->file = file;
    snprintf(counter->name, sizeof counter->name, "%.28s%s", name, is_user_only ? ":u" : "");
    if (is_user_only && is_news(counters, place))
        say("%s leaves out what happens in the kernel, and is logged as %s; for all of it, %s",
            name, counter->name, PERMISSION_REMEDY);
}

/* The program may have closed the file, and have another with its number. */
static bool is_ours(const struct counters *counters)
{
    uint64_t id;
    return counters->count > 0 && ioctl(counters->items->file, PERF_EVENT_IOC_ID, &id) == 0 &&
           id == counters->id;
}

static void close_all(void *context)
{
    struct counters *counters = context;
    for (uint32_t i = is_ours(counters) ? counters->count : 0; i-- > 0;)
        close(counters->items[i].file);
    counters->count = 0;
}

static void make_key(void)
{
    pthread_key_create(&ending_key, close_all);
}

struct counters *counters_open(bool speaks)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *list = getenv(LAUNCH_COUNTERS);
    struct counters *counters = list && *list ? calloc(1, sizeof *counters) : NULL;
    if (!counters)
        return NULL;
    counters->speaks = speaks;
    for (uint32_t place = 0; place < LAUNCH_MOST_COUNTERS && strchr(list, ' '); place++) {
        char name[sizeof counters->items->name], *rest = strchr(list, ' ');
        snprintf(name, sizeof name, "%.*s", (int)(rest - list), list);
        const uint32_t type = (uint32_t)strtoul(rest, &rest, 10);
        add_counter(counters, place, name, type, strtoull(rest, &rest, 10));
        list = rest + !!*rest;
    }
    if (counters->count == 0) {
        free(counters);
        return NULL;
    }
    pthread_once(&once, make_key);
    pthread_setspecific(ending_key, counters);
    ioctl(counters->items->file, PERF_EVENT_IOC_ID, &counters->id);
    ioctl(counters->items->file, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP);
    return counters;
}

void counters_close(struct counters *counters)
{
    pthread_setspecific(ending_key, NULL);
    close_all(counters);
    free(counters);
}

/* read() itself would be a point of cancellation. */
static bool read_group(struct counters *counters, struct counter_reading *reading)
{
    const int saved_errno = errno;
    const bool ok =
        is_ours(counters) && syscall(SYS_read, counters->items->file, reading, sizeof *reading) > 0;
    if (!ok && counters->count > 0) {
        if (is_news(counters, LAUNCH_MOST_COUNTERS))
            say("the counters have stopped, because something else has taken the processor's, or "
                "the program has closed their files; name fewer in one run");
        close_all(counters);
    }
    errno = saved_errno;
    return ok;
}

void counters_begin_burst(struct counters *counters)
{
    if (!read_group(counters, &counters->start))
        counters->start.count = 0;
}

bool counters_end_burst(struct counters *counters)
{
    struct counter_reading end, *start = &counters->start;
    const bool ok = start->count > 0 && read_group(counters, &end) &&
                    end.enabled - start->enabled == end.running - start->running;
    for (uint32_t i = 0; ok && i < counters->count; i++)
        counters->items[i].increase = end.values[i] - start->values[i];
    start->count = 0;
    return ok;
}
