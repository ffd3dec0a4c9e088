#include "host/collect/decode/mpi/stacks.h"

#include "host/collect/region/profile.h"

#include <stdlib.h>
#include <string.h>
#include <vpmt/rank_stacks.h>

#define GAP_TEXT "its callers could not be followed"

struct window {
    struct module module;
    uint32_t first;
};

struct namer {
    struct modules *modules;
    struct places places;
    ARRAY(struct window) windows; /* from window 0 */
};

struct address {
    const struct module *module;
    uint32_t linked;
};

/* Innermost first. */
struct chain {
    struct address items[VPMT_STACK_CODES];
    uint32_t count;
    bool has_gap, is_asleep;
};

static bool read_windows(struct namer *namer, const struct region *region, struct vpmt_array array)
{
    const bool fits =
        array.count <= VPMT_MOST_WINDOWS &&
        region_holds(&region->header, array.offset, array.count * sizeof(struct vpmt_window));
    bool ok = array_push(&namer->windows, (struct window){.module.name = ""});
    for (size_t i = 0; ok && fits && i < array.count; i++) {
        struct vpmt_window window;
        memcpy(&window, region->bytes + array.offset + i * sizeof window, sizeof window);
        ok = array_push(
            &namer->windows,
            (struct window){modules_read(namer->modules, region, window.module), window.first});
    }
    return ok;
}

static void read_chain(struct chain *chain, const struct namer *namer, const uint32_t *codes,
                       uint32_t count)
{
    chain->has_gap = count > 0 && codes[count - 1] == VPMT_PROFILE_GAP;
    chain->is_asleep = count > 0 && codes[0] == VPMT_CODE_ASLEEP;
    chain->count = 0;
    for (uint32_t i = chain->is_asleep; i + chain->has_gap < count; i++) {
        const uint32_t number = codes[i] >> VPMT_WINDOW_BITS;
        const struct window *window =
            &namer->windows.items[number < namer->windows.count ? number : 0];
        chain->items[chain->count++] = (struct address){
            &window->module, window->first + (codes[i] & ((1U << VPMT_WINDOW_BITS) - 1))};
    }
}

/* ---- The program's own frames ---- */

static enum module_role role_at(const struct chain *chain, uint32_t index)
{
    return chain->items[index].module->role;
}

/* How many frames are of the call to MPI. VPMT's own prove nothing, since it also starts threads.
 */
static uint32_t count_in_call(const struct chain *chain)
{
    uint32_t count = chain->count;
    while (count > 0 && role_at(chain, count - 1) != MODULE_OF_MPI)
        count--;
    return count;
}

/* MPI calls libraries of its own, and also functions that the program has given it. */
static bool is_called_back(const struct chain *chain, uint32_t index, uint32_t in_call)
{
    for (uint32_t i = in_call; i < chain->count; i++)
        if (chain->items[i].module->name == chain->items[index].module->name)
            return role_at(chain, i) == MODULE_OF_PROGRAM;
    return false;
}

/* Of the calls in the system's libraries, only that which the program made. */
static bool is_shown(const struct chain *chain, uint32_t index, uint32_t in_call)
{
    const enum module_role role = role_at(chain, index);
    if (index < in_call)
        return is_called_back(chain, index, in_call);
    return role == MODULE_OF_PROGRAM || (role == MODULE_OF_SYSTEM && index + 1 < chain->count &&
                                         role_at(chain, index + 1) == MODULE_OF_PROGRAM);
}

/* Leaves out the start-up code, and all that is MPI's or VPMT's. The innermost frame is then the
 * program's own, or with `keeps_library` that of a system's function which it has called. */
static void trim(struct chain *chain, bool keeps_library)
{
    const uint32_t in_call = count_in_call(chain);
    chain->count -= chain->count > 0 && !chain->has_gap; /* _start() lies in the executable */
    uint32_t count = 0;
    for (uint32_t i = 0; i < chain->count; i++)
        if (is_shown(chain, i, in_call) &&
            (count > 0 || keeps_library || role_at(chain, i) == MODULE_OF_PROGRAM))
            chain->items[count++] = chain->items[i];
    chain->count = count;
}

static uint32_t skip_bindings(const struct stack_table *stacks, uint32_t stack)
{
    for_each_frame (frame, stacks, stack) {
        if (!frame_is_of_bindings(frame))
            return stack;
        stack = frame->caller;
    }
    return 0;
}

/* A profile has a row for each function, so there an address with no name stands for them all. */
static uint32_t name_chain(struct namer *namer, const struct chain *chain, bool is_of_profile)
{
    uint32_t stack =
        chain->has_gap
            ? places_add(&namer->places, (struct stack_frame){FRAME_GAP, .function = GAP_TEXT}, 0)
            : 0;
    for (uint32_t i = chain->count; i-- > 0;)
        stack = modules_add_frames(namer->modules, &namer->places, *chain->items[i].module,
                                   chain->items[i].linked, is_of_profile, stack);
    return skip_bindings(namer->places.stacks, stack);
}

/* ---- The last stack ---- */

/* VPMT_STACK_KINDS if the thread has none. */
static enum vpmt_stack_kind choose_kind(const struct decoded_node *node,
                                        const struct vpmt_rank *facts)
{
    if (node->status == NODE_FINISHED)
        return VPMT_STACK_KINDS;
    if (node->status == NODE_HALTED && facts->has_ending &&
        strncmp(node->reason, facts->ending, sizeof facts->ending - 1) == 0)
        return VPMT_STACK_OF_ENDING;
    const bool polls = !node->summary.is_running && vpmt_wide_get(&facts->poll_left);
    return facts->is_inside || polls ? VPMT_STACK_IN_CALL : VPMT_STACK_OUTSIDE;
}

static bool is_present(const struct vpmt_rank_stack *stack, enum vpmt_stack_kind kind,
                       const struct decoded_node *node, const struct vpmt_rank *facts)
{
    const uint64_t time = vpmt_wide_get(&stack->time);
    if (stack->seal != vpmt_sum(stack, offsetof(struct vpmt_rank_stack, seal) / 4) ||
        stack->count > VPMT_STACK_CODES)
        return false;
    if (kind == VPMT_STACK_OF_ENDING)
        return time >= vpmt_wide_get(&facts->ending_time);
    return stack->wait_number == facts->wait_number &&
           (kind == VPMT_STACK_IN_CALL ||
            (time >= vpmt_wide_get(&facts->entered) &&
             time + VPMT_STACK_LIFE >= node->summary.end &&
             (time >= node->summary.last_event || node->status == NODE_HALTED)));
}

static const char *keep_place(struct names *texts, const struct stack_frame *frame)
{
    return *frame->file && frame->line
               ? names_keep(texts, phrase("%s:%u", frame->file, frame->line).text)
               : names_keep(texts, frame->function);
}

static void name_last_stack(struct namer *namer, struct names *texts, struct decoded_node *node,
                            const struct vpmt_rank *facts, const struct vpmt_rank_stacks *stacks)
{
    const enum vpmt_stack_kind kind = choose_kind(node, facts);
    if (kind == VPMT_STACK_KINDS || !is_present(&stacks->latest[kind], kind, node, facts))
        return;
    struct chain chain;
    read_chain(&chain, namer, stacks->latest[kind].codes, stacks->latest[kind].count);
    trim(&chain, false);
    namer->places.node = name_chain(namer, &chain, false);
    const struct stack_frame *top = stack_top(namer->places.stacks, namer->places.node);
    if (top && kind == VPMT_STACK_OF_ENDING)
        node->place = keep_place(texts, top);
}

/* ---- The profile ---- */

static uint32_t name_entry(struct namer *namer, const struct region_profile *profile,
                           uint32_t entry)
{
    uint32_t codes[VPMT_STACK_CODES];
    struct chain chain;
    read_chain(&chain, namer, codes,
               region_profile_addresses(profile, entry, codes, COUNT_OF(codes)));
    trim(&chain, !chain.is_asleep);
    const bool is_unseen = profile->entries[entry].address == VPMT_CODE_UNSEEN;
    const uint32_t stack = is_unseen ? 0 : name_chain(namer, &chain, true);
    const char *name = is_unseen ? "(not sampled)" : "(the runtime)";
    return stack ? stack
                 : places_add(&namer->places, (struct stack_frame){FRAME_CALLED, .function = name},
                              0);
}

static bool name_profile(struct namer *namer, const struct region *region)
{
    struct region_profile profile;
    if (!region_read_profile(region, &profile, &(uint32_t){0}))
        return true;
    bool ok = true;
    for (uint32_t entry = profile.head.layout.task_count; ok && entry < profile.head.count; entry++)
        ok = !vpmt_wide_get(&profile.entries[entry].weight) ||
             stack_list_set(&namer->places.entries, entry, name_entry(namer, &profile, entry));
    return ok;
}

static void name_thread(struct raw_regions *raw, struct modules *modules, struct decoded_node *node,
                        const struct vpmt_rank *facts)
{
    struct region *region = &raw->regions.items[node->region - raw->regions.items];
    struct vpmt_rank_stacks stacks;
    if (region->places || !facts->stacks ||
        !region_holds(&region->header, facts->stacks, sizeof stacks))
        return;
    memcpy(&stacks, region->bytes + facts->stacks, sizeof stacks);
    struct stack_table table = {0};
    struct names texts = {0};
    struct namer namer = {modules, .places = {&table, .texts = &texts}};
    struct buffer bytes = {0};
    const bool ok = read_windows(&namer, region, stacks.windows) && name_profile(&namer, region);
    if (ok)
        name_last_stack(&namer, &raw->texts, node, facts, &stacks);
    if (table.frames.count > 0)
        places_write(&bytes, &namer.places, &region->header);
    raw->failed |= !ok || texts.failed || modules->texts.failed;
    raw_regions_give_places(raw, region, &bytes);
    region_set_aside(region);
    places_free(&namer.places);
    stack_table_free(&table);
    names_free(&texts);
    free(namer.windows.items);
}

bool rank_stacks_name(const struct job *job, struct raw_regions *raw, struct modules *modules)
{
    for (uint32_t node = 0; node < job->table->nodes.count; node++)
        if (job_thread(job, node))
            name_thread(raw, modules, job->threads[node].node, &job->threads[node].facts);
    return !raw->failed;
}
