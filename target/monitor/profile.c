/* The profile's table, which is a hash table of entries, and the samples that keep their times. */
#include "registers.h"
#include "tasks_internal.h"

#include <vpmt/profile.h>

#define LEAST_ENTRIES 8U
#define ENTRIES_WEIGHED 4U
#define SAMPLES_FOR_ROOM 4U
#define FIRST_EXC_RETURN 0xF0000000U

/* An entry gives up its room only if it has under 1 in 2^10 of all the weight. */
#define SLIGHT_SHIFT 10

static struct vpmt_profile *profile_of(vpmt_monitor *monitor)
{
    return vpmt_draft(monitor, vpmt_header(monitor)->directory[VPMT_SECTION_PROFILE]);
}

static struct vpmt_profile_entry *entry_at(struct vpmt_profile *profile, uint32_t number)
{
    return (struct vpmt_profile_entry *)(profile + 1) + number;
}

static struct vpmt_wide *slack_of(vpmt_monitor *monitor, uint32_t entry)
{
    return (struct vpmt_wide *)vpmt_draft(monitor, profile_of(monitor)->layout.slack) + entry;
}

static __attribute__((noinline)) void begin(vpmt_monitor *monitor, struct vpmt_profile *profile)
{
    const struct vpmt_profile_layout *layout = &profile->layout;
    const uint32_t section = monitor->directory[VPMT_SECTION_PROFILE];
    const uint32_t entries = section + (uint32_t)sizeof *profile;
    vpmt_clear(monitor, section + 4, entries - (uint32_t)sizeof *layout);
    vpmt_clear(monitor, entries,
               entries + layout->task_count * (uint32_t)sizeof(struct vpmt_profile_entry));
    vpmt_clear(monitor, layout->buckets, layout->samples);
    profile->count = profile->hand = layout->task_count;
    profile->slot = layout->slots - 1;
    profile->step = 1;
    vpmt_fence();
    profile->salt = monitor->processor.log.layout.salt;
}

/* Two thirds go to the entries, and the rest to their index and to the samples. */
static void lay_out(vpmt_monitor *monitor, enum vpmt_profile_kind kind)
{
    const struct vpmt_tasks *tasks = vpmt_find_tasks(monitor);
    const struct vpmt_room room = vpmt_find_room(monitor);
    const uint32_t third = monitor->config.size / 3, most = room.size / 8 * 5;
    const uint32_t fitting =
        (third < most ? third : most) / (kind == VPMT_PROFILE_OF_STACKS ? 56 : 48);
    struct vpmt_profile_layout layout; /* an initialiser would call memset() */
    layout.kind = kind;
    layout.task_count = tasks ? tasks->layout.capacity : 1;
    layout.capacity = fitting < VPMT_PROFILE_MOST_ENTRIES ? fitting : VPMT_PROFILE_MOST_ENTRIES;
    layout.slack = 0;
    if (layout.capacity < layout.task_count + LEAST_ENTRIES)
        return;
    layout.bucket_mask = 1;
    while (layout.bucket_mask < layout.capacity / 2)
        layout.bucket_mask = 2 * layout.bucket_mask + 1;
    layout.buckets = room.offset + (uint32_t)(sizeof(struct vpmt_profile) +
                                              layout.capacity * sizeof(struct vpmt_profile_entry));
    layout.samples = layout.buckets + 2 * (layout.bucket_mask + 1);
    layout.slots = layout.capacity / 4 * 7 | 1;
    uint32_t end = layout.samples + layout.slots * (uint32_t)sizeof(struct vpmt_profile_sample);
    if (kind == VPMT_PROFILE_OF_STACKS) {
        layout.slack = end;
        end += layout.capacity * (uint32_t)sizeof(struct vpmt_wide);
    }
    layout.seal = vpmt_sum_of(&layout, sizeof layout / 4 - 1);
    vpmt_take_room(monitor, room, end);
    struct vpmt_profile *profile = vpmt_draft(monitor, room.offset);
    vpmt_copy_words(&profile->layout, &layout, sizeof layout / 4);
    profile->salt = ~monitor->run;
    vpmt_fence();
    monitor->directory[VPMT_SECTION_PROFILE] = room.offset;
    begin(monitor, profile);
}

void vpmt_profile_open(vpmt_monitor *monitor, enum vpmt_profile_kind kind)
{
    if (!monitor)
        return;
    const uint32_t saved = vpmt_port_lock();
    if (!monitor->directory[VPMT_SECTION_PROFILE] && !monitor->reset_count)
        lay_out(monitor, kind);
    vpmt_port_unlock(saved);
}

/* Re-arming leaves the table for the next sample to clear. */
static VPMT_INLINE struct vpmt_profile *live_profile(vpmt_monitor *monitor)
{
    const struct vpmt_region *region = vpmt_header(monitor);
    if (!region->directory[VPMT_SECTION_PROFILE] || region->frozen ||
        region->status != VPMT_STARTED)
        return 0;
    struct vpmt_profile *profile = profile_of(monitor);
    if (profile->salt != region->processor.log.layout.salt)
        begin(monitor, profile);
    return profile;
}

int vpmt_profile_is_on(vpmt_monitor *monitor)
{
    return monitor && live_profile(monitor);
}

/* ---- Entries ---- */

static VPMT_INLINE uint16_t *bucket_of(vpmt_monitor *monitor, const struct vpmt_profile *profile,
                                       uint32_t address, uint32_t caller)
{
    const uint32_t hash = (address + (caller << 7)) * 0x9E3779B1U >> 16;
    return (uint16_t *)vpmt_draft(monitor, profile->layout.buckets) +
           (hash & profile->layout.bucket_mask);
}

static VPMT_INLINE void add_weight(struct vpmt_profile_entry *entry, uint64_t weight,
                                   uint32_t first, uint32_t last)
{
    const uint64_t before = vpmt_wide_read(&entry->weight);
    if (!before || first < entry->first)
        entry->first = first;
    if (last > entry->last)
        entry->last = last;
    vpmt_wide_set(&entry->weight, before + weight);
}

/* The lightest of the next few that nothing calls, if it is slight enough; or else 0. */
static uint32_t find_slight(struct vpmt_profile *profile, uint32_t spared)
{
    uint64_t least = vpmt_wide_read(&profile->total) >> SLIGHT_SHIFT;
    uint32_t found = 0;
    for (uint32_t i = 0; i < ENTRIES_WEIGHED; i++) {
        if (++profile->hand >= profile->count)
            profile->hand = profile->layout.task_count;
        const struct vpmt_profile_entry *entry = entry_at(profile, profile->hand);
        if (!entry->callees && profile->hand != spared && vpmt_wide_read(&entry->weight) <= least) {
            least = vpmt_wide_read(&entry->weight);
            found = profile->hand;
        }
    }
    return found;
}

/* Without this, start-up code would fill the table before the code that matters had run. */
static void evict(vpmt_monitor *monitor, struct vpmt_profile *profile, uint32_t number)
{
    struct vpmt_profile_entry *entry = entry_at(profile, number);
    const uint64_t weight = vpmt_wide_read(&entry->weight);
    vpmt_wide_set(&entry->weight, 0);
    if (weight)
        add_weight(entry_at(profile, entry->task), weight, entry->first, entry->last);
    if (profile->layout.kind == VPMT_PROFILE_OF_STACKS)
        entry_at(profile, entry->caller)->callees--;
    uint16_t *link = bucket_of(monitor, profile, entry->address, entry->caller);
    while (*link && *link != number)
        link = &entry_at(profile, *link)->next;
    *link = entry->next;
}

static __attribute__((noinline)) uint32_t add_entry(vpmt_monitor *monitor, uint32_t task,
                                                    uint32_t address, uint32_t caller)
{
    struct vpmt_profile *profile = profile_of(monitor);
    const int has_stacks = profile->layout.kind == VPMT_PROFILE_OF_STACKS;
    const int is_full = profile->count == profile->layout.capacity;
    const uint32_t number =
        is_full ? find_slight(profile, has_stacks ? caller : 0) : profile->count;
    if (!number)
        return task;
    if (is_full)
        evict(monitor, profile, number);
    struct vpmt_profile_entry *entry = entry_at(profile, number);
    uint16_t *bucket = bucket_of(monitor, profile, address, caller);
    entry->address = address;
    entry->caller = caller;
    entry->weight.low = entry->weight.high = entry->first = entry->last = entry->callees = 0;
    entry->next = *bucket;
    entry->task = (uint16_t)task;
    if (has_stacks) {
        entry_at(profile, caller)->callees++;
        vpmt_wide_set(slack_of(monitor, number), 0);
    }
    vpmt_fence();
    *bucket = (uint16_t)number;
    profile->count += !is_full;
    return number;
}

/* 0 if there is none. */
static VPMT_INLINE uint32_t look_up(vpmt_monitor *monitor, struct vpmt_profile *profile,
                                    uint32_t task, uint32_t address, uint32_t caller)
{
    uint32_t number = *bucket_of(monitor, profile, address, caller);
    while (number) {
        const struct vpmt_profile_entry *entry = entry_at(profile, number);
        if (entry->address == address && entry->caller == caller && entry->task == task)
            break;
        number = entry->next;
    }
    return number;
}

void vpmt_profile_note_slack(vpmt_monitor *monitor, uint32_t entry, uint32_t weight)
{
    struct vpmt_wide *slack = slack_of(monitor, entry);
    if (profile_of(monitor)->layout.slack && entry >= profile_of(monitor)->layout.task_count)
        vpmt_wide_set(slack, vpmt_wide_read(slack) + weight);
}

uint32_t vpmt_profile_find(vpmt_monitor *monitor, uint32_t task, uint32_t address, uint32_t caller)
{
    const uint32_t number = look_up(monitor, profile_of(monitor), task, address, caller);
    return number ? number : add_entry(monitor, task, address, caller);
}

/* ---- Samples ---- */

/* The samples that are kept should span what the processor's log does. So while that still holds
 * the oldest of them, they are taken half as often, and replace every other old one. */
static void end_lap(struct vpmt_profile *profile, const struct vpmt_log *log)
{
    const uint32_t slots = profile->layout.slots;
    if (log->count - profile->checkpoints >= log->layout.segments || profile->stride >> 31) {
        profile->checkpoints = log->count;
        return;
    }
    profile->stride *= 2;
    profile->slot = slots - 1 - profile->step;
    profile->step = 2 * profile->step - (2 * profile->step > slots ? slots : 0);
}

static __attribute__((noinline)) void keep_sample(vpmt_monitor *monitor, uint32_t entry,
                                                  uint32_t weight, uint64_t time)
{
    struct vpmt_profile *profile = profile_of(monitor);
    const struct vpmt_log *log = &vpmt_header(monitor)->processor.log;
    const uint32_t slots = profile->layout.slots, next = profile->slot + profile->step;
    if (!profile->stride)
        profile->stride = weight;
    profile->due = profile->stride;
    if (log->laps && monitor->config.options & VPMT_MODE_STOP)
        return;
    profile->slot = next < slots ? next : next - slots;
    struct vpmt_profile_sample *sample =
        (struct vpmt_profile_sample *)vpmt_draft(monitor, profile->layout.samples) + profile->slot;
    sample->time = (uint32_t)time;
    sample->wraps = (uint16_t)(time >> 32);
    sample->entry = (uint16_t)entry;
    vpmt_fence();
    profile->kept += profile->kept < slots;
    if (profile->slot == slots - 1)
        end_lap(profile, log);
}

static VPMT_INLINE void count(vpmt_monitor *monitor, struct vpmt_profile *profile, uint32_t entry,
                              uint32_t weight, uint64_t time)
{
    const uint32_t age = vpmt_pack_length(time - vpmt_wide_read(&vpmt_header(monitor)->opened));
    if (weight > profile->heaviest)
        profile->heaviest = weight;
    add_weight(entry_at(profile, entry), weight, age, age);
    vpmt_wide_set(&profile->total, vpmt_wide_read(&profile->total) + weight);
    if (weight < profile->due)
        profile->due -= weight;
    else
        keep_sample(monitor, entry, weight, time);
}

void vpmt_profile_count(vpmt_monitor *monitor, uint32_t entry, uint32_t weight, uint64_t time)
{
    count(monitor, profile_of(monitor), entry, weight, time);
}

/* Code that has saved its link register may keep any number there, and each would take an entry. */
static VPMT_INLINE int may_return_to(const struct vpmt_image *image, uint32_t address)
{
    return address % 2 == (VPMT_THIS_CHIP == VPMT_CHIP_CORTEX_M) &&
           (image->size ? address - image->start < image->size : address < FIRST_EXC_RETURN);
}

/* Making room takes nearly as long as all the rest of a sample, so not every one tries. */
static VPMT_INLINE uint32_t entry_for_sample(vpmt_monitor *monitor, struct vpmt_profile *profile,
                                             uint32_t task, uint32_t pc, uint32_t caller)
{
    const uint32_t number = look_up(monitor, profile, task, pc, caller);
    if (number)
        return number;
    return profile->count < profile->layout.capacity || profile->total.low % SAMPLES_FOR_ROOM == 0
               ? add_entry(monitor, task, pc, caller)
               : task;
}

void vpmt_profile_sample(vpmt_monitor *monitor, uint32_t pc, uint32_t link_register)
{
    if (!monitor)
        return;
    const struct vpmt_region *region = vpmt_header(monitor);
    const uint32_t caller = may_return_to(&region->config.image, link_register) ? link_register : 0;
    const uint32_t saved = vpmt_port_lock();
    const uint64_t time = vpmt_time_at(monitor, vpmt_port_clock(monitor));
    const struct vpmt_tasks *tasks = vpmt_find_tasks(monitor);
    const int is_busy =
        region->processor.log.head & VPMT_HEAD_RUNNING || (tasks && tasks->interrupt);
    struct vpmt_profile *profile = is_busy ? live_profile(monitor) : 0;
    if (profile)
        count(monitor, profile,
              entry_for_sample(monitor, profile, tasks ? vpmt_caller(tasks) : 0, pc, caller), 1,
              time);
    vpmt_port_unlock(saved);
}

void vpmt_profile_sample_task(vpmt_monitor *monitor, uint32_t task, uint32_t address)
{
    const uint32_t saved = vpmt_port_lock();
    struct vpmt_profile *profile = monitor ? live_profile(monitor) : 0;
    if (profile && task < profile->layout.task_count)
        count(monitor, profile, entry_for_sample(monitor, profile, task, address, 0), 1,
              vpmt_time_at(monitor, vpmt_port_clock(monitor)));
    vpmt_port_unlock(saved);
}
