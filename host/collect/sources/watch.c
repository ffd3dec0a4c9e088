#include "host/collect/sources/watch.h"

#include <stdlib.h>

#define LEAST_REST (NS_PER_S / 2)

/* A run that has been well for long is looked at less often, down to this. */
#define CALMEST_REST (10 * NS_PER_S)
#define CALM_RATIO 16

void watch_begin_look(struct raw_regions *look, const struct raw_regions *raw)
{
    raw_regions_init(look, NULL);
    look->reading = raw->reading;
    look->skips_layout = true;
    look->has_net = raw->has_net;
    if (raw->has_net)
        look->net = raw->net;
}

void watch_end_look(struct raw_regions *look, const struct raw_regions *raw)
{
    if (raw->has_net)
        net_init(&look->net);
    raw_regions_free(look);
}

bool watch_sees_same_hang(struct watch *watch, struct raw_regions *look)
{
    const struct hang last = watch->hang;
    watch->hang = watch->options->find_hang ? watch->options->find_hang(look) : (struct hang){0};
    return last.identity && last.identity == watch->hang.identity &&
           llabs(last.time - watch->hang.time) <= last.error;
}

/* A hang gets its second look early, and the rest that this skips is added to the next. */
int64_t watch_next_look(struct watch *watch, int64_t start, int64_t end)
{
    const int64_t rest = watch->owed + watch->rest_ratio * (end - start);
    watch->owed = watch->hang.identity && !watch->owed ? rest : 0;
    if (watch->owed)
        return end + LEAST_REST;
    return end + MAX(rest, CLAMP((end - watch->began) / CALM_RATIO, LEAST_REST, CALMEST_REST));
}
