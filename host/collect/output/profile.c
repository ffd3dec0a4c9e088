#include "host/collect/output/profile.h"

#include "base/id_map.h"
#include "base/units.h"
#include "host/collect/decode/tasks.h"
#include "host/collect/region/profile.h"

#include <math.h>
#include <stdlib.h>
#include <vpmt/rank_stacks.h>

#define LONGEST_TIME 0x1p55 /* over a year */

struct describer {
    struct run *run;
    uint32_t node;
    const struct decoded_node *decoded;
    struct region_profile stored;
    struct node_profile own;
    struct id_map entries;              /* by task and stack, an index among the node's */
    double scales[VPMT_MOST_TASKS + 1]; /* by a task's number: its ns for each unit of weight */
    double sleep_scale;                 /* likewise, for the sleep of a rank's thread */
    uint32_t *indexes;                  /* by stored entry: 1 + that index, or 0 */
};

static int64_t add_times(int64_t a, int64_t b)
{
    return MIN(a + b, (int64_t)LONGEST_TIME);
}

static int64_t time_in_run(const struct describer *describer, uint64_t ticks)
{
    return CLAMP(decoded_time(describer->decoded, ticks), 0, describer->run->duration);
}

/* Packing has rounded the age down. */
static int64_t time_of_age(const struct describer *describer, uint32_t age, bool rounds_up)
{
    const uint32_t packed = age + (rounds_up && age < UINT32_MAX);
    return time_in_run(describer, describer->decoded->opened + vpmt_unpack_length(packed));
}

static uint32_t number_of(const struct describer *describer, uint32_t entry)
{
    return entry < describer->stored.head.layout.task_count ? entry
                                                            : describer->stored.entries[entry].task;
}

/* 1 + its index among the node's, or 0 if memory runs out. */
static uint32_t add_entry(struct describer *describer, struct profile_entry entry)
{
    struct profile *profile = &describer->run->profile;
    const uint64_t id = (uint64_t)entry.task << 32 | entry.stack;
    const uint32_t index = id_map_get(&describer->entries, id);
    if (index == ID_ABSENT)
        return id_map_set(&describer->entries, id, describer->own.entry_count) &&
                       array_push(&profile->entries, entry)
                   ? ++describer->own.entry_count
                   : 0;
    struct profile_entry *same = &profile->entries.items[describer->own.first_entry + index];
    same->time = add_times(same->time, entry.time);
    same->slack = add_times(same->slack, entry.slack);
    same->first = MIN(same->first, entry.first);
    same->last = MAX(same->last, entry.last);
    return index + 1;
}

static bool is_of_rank(const struct describer *describer)
{
    return describer->decoded->config.options & VPMT_MPI_RANK;
}

static bool is_sleep(const struct describer *describer, uint32_t entry)
{
    return is_of_rank(describer) && describer->stored.entries[entry].address == VPMT_CODE_ASLEEP;
}

/* A thread's sleep was timed. The rest of its running time is that of its other samples, which
 * leave out its waits for a processor. */
static double find_rate(struct describer *describer, double busy)
{
    const struct region_profile *stored = &describer->stored;
    const double total = fmax((double)vpmt_wide_get(&stored->head.total), 1);
    double asleep = 0;
    for (uint32_t entry = 0; entry < stored->head.count; entry++)
        if (is_sleep(describer, entry))
            asleep += (double)vpmt_wide_get(&stored->entries[entry].weight);
    describer->sleep_scale = asleep < total ? fmin(busy / total, NS_PER_US) : busy / total;
    return asleep < total ? (busy - asleep * describer->sleep_scale) / (total - asleep)
                          : busy / total;
}

/* A task that ran and was never sampled is all "other". One whose total is not known gets the
 * node's rate. */
static bool find_scales(struct describer *describer)
{
    const struct run *run = describer->run;
    const struct region_profile *stored = &describer->stored;
    const uint32_t count = run->nodes.items[describer->node].tasks.count;
    const int64_t busy = tasks_node_busy(describer->decoded);
    const double rate = find_rate(describer, (double)busy);
    double weights[COUNT_OF(describer->scales)] = {0};
    for (uint32_t entry = 0; entry < stored->head.count; entry++)
        weights[count ? number_of(describer, entry) : 0] +=
            (double)vpmt_wide_get(&stored->entries[entry].weight);
    describer->own.period = llround(CLAMP(rate * MAX(stored->head.heaviest, 1), 1, 0x1p62));
    for (size_t number = 0; count == 0 && number < COUNT_OF(describer->scales); number++)
        describer->scales[number] = rate;
    if (count == 0 && weights[0] == 0 && busy > 0)
        return add_entry(describer,
                         (struct profile_entry){NET_NONE, 0, busy, .last = run->duration});
    for (uint32_t index = 0; index < count; index++) {
        const struct run_task *task = run_task_of(run, describer->node, index);
        const uint32_t number = tasks_number_of(task, index);
        if (weights[number] > 0)
            describer->scales[number] =
                task->busy < 0 ? rate : (double)task->busy / weights[number];
        else if (task->busy > 0 &&
                 !add_entry(describer,
                            (struct profile_entry){index, 0, task->busy, .last = run->duration}))
            return false;
    }
    return true;
}

static int64_t slack_of(const struct describer *describer, uint32_t entry)
{
    const struct region_profile *stored = &describer->stored;
    if (!stored->slack || entry < stored->head.layout.task_count)
        return 0;
    const double weight = (double)vpmt_wide_get(&stored->slack[entry]);
    return llround(fmin(weight * describer->scales[number_of(describer, entry)], LONGEST_TIME));
}

static bool add_entries(struct describer *describer, const stack_list *stacks)
{
    const uint32_t count = describer->run->nodes.items[describer->node].tasks.count;
    for (uint32_t i = 0; i < describer->stored.head.count; i++) {
        const struct vpmt_profile_entry *stored = &describer->stored.entries[i];
        const uint32_t number = number_of(describer, i);
        const double time =
            (double)vpmt_wide_get(&stored->weight) *
            (is_sleep(describer, i) ? describer->sleep_scale : describer->scales[number]);
        if (time < 0.5)
            continue;
        const int64_t first = time_of_age(describer, stored->first, false);
        const struct profile_entry entry = {count == 0 ? NET_NONE : (number ? number : count) - 1,
                                            stack_list_get(stacks, i),
                                            llround(fmin(time, LONGEST_TIME)),
                                            first,
                                            MAX(time_of_age(describer, stored->last, true), first),
                                            slack_of(describer, i)};
        describer->own.spilled = add_times(describer->own.spilled, entry.stack ? 0 : entry.time);
        describer->indexes[i] = add_entry(describer, entry);
        if (!describer->indexes[i])
            return false;
    }
    return true;
}

static int by_time(const void *first, const void *second)
{
    const struct profile_sample *a = first, *b = second;
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->entry, b->entry);
}

void profile_sort_samples(struct profile *profile, const struct node_profile *own)
{
    if (own->sample_count > 0)
        qsort(profile->samples.items + own->first_sample, own->sample_count,
              sizeof *profile->samples.items, by_time);
}

/* A sample from before its entry's first is of another, which has given up its room. */
static bool add_samples(struct describer *describer)
{
    const struct region_profile *stored = &describer->stored;
    struct profile *profile = &describer->run->profile;
    const uint64_t end = describer->decoded->summary.end, all_bits = (UINT64_C(1) << 48) - 1;
    for (const struct vpmt_profile_sample *sample = stored->samples;
         sample < stored->samples + stored->head.kept; sample++) {
        /* The last sample may be later than the last sign of life, by up to a tick. */
        const uint64_t latest = end + VPMT_TICK_LIMIT;
        const uint64_t age = (latest - ((uint64_t)sample->wraps << 32 | sample->time)) & all_bits;
        if (sample->entry >= stored->head.count || !describer->indexes[sample->entry] ||
            age + describer->decoded->opened +
                    vpmt_unpack_length(stored->entries[sample->entry].first) >
                latest)
            continue;
        if (!array_push(&profile->samples,
                        (struct profile_sample){time_in_run(describer, latest - age),
                                                describer->indexes[sample->entry] - 1}))
            return false;
        describer->own.sample_count++;
    }
    profile_sort_samples(profile, &describer->own);
    return true;
}

bool profile_describe(struct run *run, uint32_t node, struct decoded_node *decoded,
                      const stack_list *stacks)
{
    struct profile *profile = &run->profile;
    struct describer describer = {
        run, node, decoded,
        .own = {profile->entries.count, .first_sample = profile->samples.count}};
    if (decoded->boot_count == 0 || decoded->region->is_torn ||
        !region_read_profile(decoded->region, &describer.stored, &decoded->summary.damage))
        return true;
    if (!region_profile_adds_up(&describer.stored)) {
        decoded->summary.damage |= DAMAGED_PROFILE;
        return true;
    }
    describer.own.knows_slack = describer.stored.slack && !is_of_rank(&describer);
    if (!profile->nodes)
        profile->nodes = calloc(run->nodes.count, sizeof *profile->nodes);
    describer.indexes = calloc(describer.stored.head.count, sizeof *describer.indexes);
    const bool ok = profile->nodes && describer.indexes && find_scales(&describer) &&
                    add_entries(&describer, stacks) && add_samples(&describer);
    if (ok)
        profile->nodes[node] = describer.own;
    free(describer.indexes);
    id_map_free(&describer.entries);
    return ok;
}
