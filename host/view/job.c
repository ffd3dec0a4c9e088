#include "host/view/job.h"

#include "base/array.h"
#include "base/progress.h"
#include "base/units.h"

#include <unistd.h>

#define GRACE_NS (2 * NS_PER_MS)
#define POLL_US 100

static void *do_work(void *context)
{
    struct job *job = context;
    job->work(job->context);
    job->is_done = true;
    return NULL;
}

static void job_start(struct job *job, void (*work)(void *context), void *context)
{
    job->work = work;
    job->context = context;
    job->is_done = false;
    job->is_running = pthread_create(&job->thread, NULL, do_work, job) == 0;
    if (!job->is_running)
        work(context);
}

void job_finish(struct job *job)
{
    if (job->is_running)
        pthread_join(job->thread, NULL);
    job->is_running = false;
}

void job_run(struct job *job, void (*work)(void *context), void *context, bool is_gradual)
{
    job->has_begun = true;
    if (!is_gradual) {
        work(context);
        return;
    }
    const int64_t end = monotonic_ns() + GRACE_NS;
    job_start(job, work, context);
    while (job_is_running(job, true) && monotonic_ns() < end)
        usleep(POLL_US);
}

bool job_is_running(struct job *job, bool is_gradual)
{
    if (!is_gradual || job->is_done)
        job_finish(job);
    return job->is_running;
}

struct batches {
    void (*work)(void *context, size_t first, size_t end);
    void *context;
    size_t count, size;
    atomic_size_t taken;
};

static void take_batches(void *context)
{
    struct batches *batches = context;
    for (size_t first; (first = atomic_fetch_add(&batches->taken, batches->size)) < batches->count;)
        batches->work(batches->context, first, MIN(first + batches->size, batches->count));
}

void job_parallel_for(void (*work)(void *context, size_t first, size_t end), void *context,
                      size_t count, size_t batch)
{
    struct batches batches = {work, context, count, batch, 0};
    struct job job = {0};
    if (count > batch)
        job_start(&job, take_batches, &batches);
    take_batches(&batches);
    job_finish(&job);
}
