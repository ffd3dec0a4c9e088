#include "host/cmd/closing.h"

#include "host/report/verdict.h"

bool closing_print_verdict(const struct run *run,
                           struct trace *(*open_trace)(void *context, struct error *error),
                           void *context, struct error *error)
{
    struct trace *trace =
        verdict_needs_tracks(run) ? open_trace(context, error) : trace_of_run(run, error);
    if (!trace)
        return false;
    struct verdict verdict;
    fflush(stdout); /* what the programs printed comes first */
    const bool ok = verdict_make(&verdict, trace, error) &&
                    verdict_print(&verdict, false, &(struct prose){.stream = stderr}, error);
    verdict_free(&verdict);
    trace_close(trace);
    return ok;
}
