#include "host/cmd/look.h"

#include "base/hash.h"
#include "host/analysis/verdict.h"
#include "host/collect/collect.h"

/* Each look aligns the clocks anew, which may move a date a little. */
#define DATE_ERROR (20 * NS_PER_MS)

static struct hang find_first(const struct verdict *verdict)
{
    const struct finding *first = verdict_first_failure(verdict);
    if (!first || !verdict_has_failed(verdict))
        return (struct hang){0};
    uint32_t identity = hash_of_text(first->kind);
    for (size_t i = 0; i < first->node_count; i++)
        identity += hash_of_number(first->nodes[i] + UINT64_C(1));
    /* A storm's date is worked out from its share of the time, and so is rough. */
    const int64_t length = first->id == FINDING_STORM ? verdict->run->duration - first->time : 0;
    return (struct hang){identity | 1, first->time, DATE_ERROR + length / 2};
}

struct hang look_for_hang(struct raw_regions *look)
{
    struct error ignored;
    struct trace *trace = collect_in_memory(look, &ignored);
    if (!trace)
        return (struct hang){0};
    struct verdict verdict;
    const struct hang hang =
        verdict_make(&verdict, trace, &ignored) ? find_first(&verdict) : (struct hang){0};
    verdict_free(&verdict);
    trace_close(trace);
    return hang;
}
