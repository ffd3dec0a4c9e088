/* The hub of a star hands uneven jobs to whichever worker is free. Work is divided by `haste`. */
#include <vpmt/node.h>

struct job {
    uint32_t us; /* 0 sends the worker home */
    char data[252];
};

static void work(long us)
{
    vpmt_work((uint32_t)(us / vpmt_param("haste", 1)));
}

/* One job in eight is several times as long as the rest. */
static uint32_t next_job(uint32_t *state)
{
    *state = *state * 1664525 + 1013904223;
    const uint32_t us = 500 + (*state >> 12) % 3000;
    return *state >> 29 ? us : us * (uint32_t)vpmt_param("spread", 1);
}

static void hand_out(void)
{
    int links[32], count = 0;
    for (; vpmt_wired(count); count++)
        links[count] = count;
    uint32_t state = (uint32_t)vpmt_param("seed", 0);
    for (long left = vpmt_param("jobs", 0); left > -count; left--) {
        char result[32];
        const int link = links[vpmt_alt(links, count, VPMT_FOREVER)];
        vpmt_in(link, result, sizeof result);
        work(vpmt_param("handling", 0));
        const struct job job = {.us = left > 0 ? next_job(&state) : 0};
        vpmt_out(link, &job, sizeof job);
    }
}

static void take_jobs(void)
{
    const char result[32] = {0};
    struct job job;
    do {
        vpmt_out(0, result, sizeof result);
        vpmt_in(0, &job, sizeof job);
        work(job.us * vpmt_param("slowness", 1));
    } while (job.us > 0);
}

void vpmt_main(void)
{
    if (vpmt_id() == 0)
        hand_out();
    else
        take_jobs();
}
