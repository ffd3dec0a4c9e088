#include "host/analysis/diagnosis.h"

#include "host/analysis/time/buses.h"

bool diagnosis_make(struct diagnosis *diagnosis, const struct verdict *verdict, int64_t from,
                    int64_t to, struct error *error)
{
    const struct trace *trace = verdict->trace;
    *diagnosis = (struct diagnosis){verdict, trace, verdict->run, .from = from, .to = to};
    return time_use_measure(&diagnosis->time_use, trace, from, to, error) &&
           checks_make(&diagnosis->checks, trace, &verdict->hangs, &diagnosis->problems, error) &&
           (buses_find_saturated(trace, from, to, &diagnosis->problems) || fail_memory(error));
}

void diagnosis_free(struct diagnosis *diagnosis)
{
    time_use_free(&diagnosis->time_use);
    checks_free(&diagnosis->checks);
    findings_free(&diagnosis->problems);
}

bool diagnosis_apply_rules(struct diagnosis *diagnosis, const struct rules *rules, int64_t memory,
                           struct error *error)
{
    return rules_apply(rules, diagnosis->trace, diagnosis->from, diagnosis->to, memory,
                       &diagnosis->problems, error);
}

bool diagnosis_is_news(const struct diagnosis *diagnosis, const struct finding *problem)
{
    return problem->cause == FINDING_NO_CAUSE &&
           (!finding_is_advice(problem) || !verdict_has_failed(diagnosis->verdict));
}

const char *diagnosis_caveat(const struct diagnosis *diagnosis)
{
    static const char *const caveats[EVENTS_WHOLE + 1] = {
        [EVENTS_NONE] = "The rules and the checks of messages need events=on (vpmt-run --events).",
        [EVENTS_PARTIAL] = "The event log is partial, so counts and shares are of the messages "
                           "that it kept. A larger reserve= keeps more.",
    };
    const enum event_coverage coverage =
        coverage_of_events(diagnosis->run, diagnosis->from, diagnosis->to);
    if (coverage == EVENTS_NONE && !diagnosis->run->capabilities.can_log_events)
        return "This kind of run has no log of messages, for the rules and the checks to use.";
    return caveats[coverage];
}
