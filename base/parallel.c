#include "base/parallel.h"

#include "base/array.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#define MOST_THREADS 8

struct shared_work {
    atomic_size_t next;
    size_t count;
    void (*work)(void *context, size_t index);
    void *context;
};

static void *run_worker(void *argument)
{
    struct shared_work *shared = argument;
    for (size_t index; (index = atomic_fetch_add(&shared->next, 1)) < shared->count;)
        shared->work(shared->context, index);
    return NULL;
}

static size_t processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

void parallel_for(size_t count, void (*work)(void *context, size_t index), void *context)
{
    struct shared_work shared = {0, count, work, context};
    const size_t processors = processor_count(), wanted = MIN(MIN(processors, count), MOST_THREADS);
    pthread_t others[MOST_THREADS];
    size_t started = 0;
    while (started + 1 < wanted && pthread_create(&others[started], NULL, run_worker, &shared) == 0)
        started++;
    run_worker(&shared);
    while (started > 0)
        pthread_join(others[--started], NULL);
}
