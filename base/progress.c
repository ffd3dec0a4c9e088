#include "base/progress.h"

#include "base/array.h"
#include "base/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

void progress_begin(struct progress *progress, const char *task)
{
    if (!progress)
        return;
    progress_end(progress);
    const char *terminal = getenv("TERM");
    const bool can_draw =
        !progress->is_silent && isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0;
    progress->thousandths = -1;
    progress->task = task;
    progress->next_draw_ns = can_draw ? monotonic_ns() + NS_PER_S / 2 : INT64_MAX;
}

void progress_update(struct progress *progress, uint64_t done, uint64_t total)
{
    static const char bar[] = "##############################";
    if (!progress)
        return;
    const double part = total ? (double)MIN(done, total) / (double)total : -1;
    atomic_store_explicit(&progress->thousandths, (int)(part * 1000), memory_order_relaxed);
    if (progress->next_draw_ns == INT64_MAX || monotonic_ns() < progress->next_draw_ns)
        return;
    progress->next_draw_ns = monotonic_ns() + NS_PER_S / 10;
    progress->is_drawn = true;
    fprintf(stderr, "\r\033[K%s", progress->task);
    if (total == 0)
        return;
    const int width = sizeof bar - 1;
    fprintf(stderr, " [%-*.*s] %3.0f%%", width, (int)(part * width), bar, part * 100);
}

void progress_end(struct progress *progress)
{
    if (progress && progress->is_drawn) {
        fputs("\r\033[K", stderr);
        progress->is_drawn = false;
    }
}
