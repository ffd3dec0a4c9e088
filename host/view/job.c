#include "host/view/job.h"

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

void job_finish(struct job *job)
{
    if (job->is_running)
        pthread_join(job->thread, NULL);
    job->is_running = false;
}

void job_run(struct job *job, void (*work)(void *context), void *context, bool is_gradual)
{
    const int64_t end = monotonic_ns() + GRACE_NS;
    *job = (struct job){.has_begun = true, .work = work, .context = context};
    job->is_running = is_gradual && pthread_create(&job->thread, NULL, do_work, job) == 0;
    if (!job->is_running)
        work(context);
    while (job_is_running(job, true) && monotonic_ns() < end)
        usleep(POLL_US);
}

bool job_is_running(struct job *job, bool is_gradual)
{
    if (!is_gradual || job->is_done)
        job_finish(job);
    return job->is_running;
}
