#include "host/collect/postmortem/uses.h"

#include "base/id_map.h"
#include "host/collect/postmortem/code.h"

#include <stdlib.h>

enum { MOST_STEPS = 16384, MOST_CALLS = 6, MOST_STORES = 24, CALL_WORDS = 4 };

struct path {
    const struct inmos_memory *memory;
    uint32_t iptr;
    struct evaluation state;
    uint32_t origin; /* differs with the calls that led here */
    uint32_t calls;  /* that it has entered; whoever made one has gone on after it already */
    struct {
        uint32_t address, word;
    } stores[MOST_STORES]; /* the latest, which the memory does not have */
    uint32_t store_count;
    bool is_certain; /* A holds what it would every time, so a cj goes only one way */
};

struct explorer {
    ARRAY(struct path) paths; /* in the order in which they were found, so the nearest come first */
    ARRAY(uint32_t) choices;  /* offsets from the coming altend */
    struct id_map seen;
    void (*take)(void *context, uint32_t channel, bool gives);
    void *context;
    struct uses_result result;
    bool starts_branches;
};

static bool read_as_stored(void *context, uint32_t address, void *bytes, uint32_t size)
{
    const struct path *path = context;
    for (uint32_t i = 0; size == 4 && i < MIN(path->store_count, MOST_STORES); i++) {
        if (path->stores[i].address == address) {
            vpmt_put32(bytes, path->stores[i].word);
            return true;
        }
    }
    return path->memory->read(path->memory->context, address, bytes, size);
}

/* A variable that gets an unknown value keeps its old one, as the best guess. */
static void store(struct path *path, uint32_t address, struct value value)
{
    if (!value.is_known)
        return;
    uint32_t i = 0;
    while (i < MIN(path->store_count, MOST_STORES) && path->stores[i].address != address)
        i++;
    if (i == MIN(path->store_count, MOST_STORES))
        i = path->store_count++ % MOST_STORES;
    path->stores[i].address = address;
    path->stores[i].word = value.word;
}

static void fork_to(struct explorer *explorer, struct path path, uint32_t iptr)
{
    path.iptr = iptr;
    path.is_certain = false;
    path.state = (struct evaluation){.wptr = path.state.wptr};
    explorer->result.failed |= !array_push(&explorer->paths, path);
}

static void enter(struct explorer *explorer, struct path path, uint32_t callee)
{
    const struct value arguments[] = {path.state.a, path.state.b, path.state.c};
    path.state.wptr -= 4 * CALL_WORDS;
    for (uint32_t i = 0; i < COUNT_OF(arguments); i++)
        store(&path, path.state.wptr + 4 * (i + 1), arguments[i]);
    path.origin = path.origin * 31 + path.iptr;
    if (++path.calls <= MOST_CALLS)
        fork_to(explorer, path, callee);
    else
        explorer->result.has_gap = true;
}

static void start_branch(struct explorer *explorer, struct path path)
{
    const struct value wptr = path.state.a, offset = path.state.b;
    path.state.wptr = wptr.word;
    explorer->starts_branches = true;
    if (wptr.is_known && offset.is_known)
        fork_to(explorer, path, path.iptr + offset.word);
    else
        explorer->result.has_gap = true;
}

/* The count of a PAR that has yet to start is not in the memory. */
static void end_branch(struct explorer *explorer, struct value join)
{
    struct uses_result *result = &explorer->result;
    result->has_gap |= !join.is_known || !join.word || explorer->starts_branches ||
                       (result->join && result->join != join.word);
    result->join = join.word;
}

/* A CASE or a switch jumps into the table of jumps that follows. */
static void follow_table(struct explorer *explorer, const struct path *path)
{
    const size_t before = explorer->paths.count;
    struct opcode row = {.next = path->iptr};
    for (uint32_t i = 0;
         i < UINT8_MAX && code_read(path->memory, row.next, &row) && row.function == VPMT_T_J; i++)
        fork_to(explorer, *path, opcode_target(&row));
    explorer->result.has_gap |= explorer->paths.count == before;
}

static bool leave(struct path *path)
{
    const uint32_t wptr = path->state.wptr;
    path->state.wptr += 4 * CALL_WORDS;
    return path->calls == 0 && inmos_read_word(path->memory, wptr, &path->iptr);
}

/* These two are false where the path ends. */
static bool follow_operation(struct explorer *explorer, struct path *path,
                             const struct opcode *opcode)
{
    const struct value a = path->state.a, b = path->state.b;
    if (code_is_transfer(opcode) || opcode_is(opcode, VPMT_T_ENBC)) {
        explorer->result.has_gap |= !b.is_known;
        explorer->result.uses_channels = true;
        if (b.is_known) /* a pointer to a virtual channel has its lowest bit set */
            explorer->take(explorer->context, b.word & ~1U, code_is_output(opcode));
    }
    switch (opcode->operand) {
    case VPMT_T_DISC:
    case VPMT_T_DISS:
    case VPMT_T_DIST:
        explorer->result.failed |= a.is_known && !array_push(&explorer->choices, a.word);
        return true;
    case VPMT_T_ALTEND:
        while (explorer->choices.count > 0)
            fork_to(explorer, *path,
                    path->iptr + explorer->choices.items[--explorer->choices.count]);
        return false;
    case VPMT_T_LEND:
        if (a.is_known)
            fork_to(explorer, *path, path->iptr - a.word);
        return true;
    case VPMT_T_STARTP:
        start_branch(explorer, *path);
        return true;
    case VPMT_T_GCALL:
        explorer->result.is_guess = true;
        follow_table(explorer, path);
        return false;
    case VPMT_T_RET:
        return leave(path);
    case VPMT_T_SETERR:
        return false;
    case VPMT_T_RUNP:
        explorer->result.has_gap = true;
        return true;
    case VPMT_T_ENDP:
        end_branch(explorer, a);
        return false;
    case VPMT_T_GAJW:
    case VPMT_T_STOPP:
        explorer->result.has_gap = true;
        return false;
    default:
        return true;
    }
}

/* A library tests a channel's lowest bit, and an ordinary one never takes the virtual way. */
static bool tests_ordinary_channel(const struct path *path, const struct opcode *opcode)
{
    const struct value a = path->state.a, b = path->state.b;
    uint32_t channel = MAX(a.word, b.word), word;
    return opcode_is(opcode, VPMT_T_AND) && a.is_known && b.is_known && MIN(a.word, b.word) == 1 &&
           channel % 4 == 0 && inmos_read_word(path->memory, channel, &word);
}

static bool follow(struct explorer *explorer, struct path *path, const struct opcode *opcode)
{
    struct evaluation *state = &path->state;
    bool goes_on = true;
    const bool is_certain = path->is_certain;
    path->is_certain = opcode->function == VPMT_T_LDC || tests_ordinary_channel(path, opcode);
    path->iptr = opcode->next;
    explorer->result.is_guess |= path->store_count > MOST_STORES;
    explorer->result.has_subscript |=
        opcode_is(opcode, VPMT_T_WSUB) || opcode_is(opcode, VPMT_T_BSUB);
    if (code_evaluate(&(struct inmos_memory){read_as_stored, path}, opcode, state))
        return true;
    switch (opcode->function) {
    case VPMT_T_AJW:
        state->wptr += 4 * opcode->operand;
        return true;
    case VPMT_T_STL:
        store(path, state->wptr + 4 * opcode->operand, state->a);
        *state = (struct evaluation){state->b, state->c, .wptr = state->wptr};
        return true;
    case VPMT_T_J:
        path->iptr = opcode_target(opcode);
        break;
    case VPMT_T_CJ:
        if (!is_certain)
            fork_to(explorer, *path, opcode_target(opcode));
        else if (state->a.word == 0)
            path->iptr = opcode_target(opcode);
        break;
    case VPMT_T_CALL:
        enter(explorer, *path, opcode_target(opcode));
        break;
    case VPMT_T_OPR:
        goes_on = follow_operation(explorer, path, opcode);
        break;
    default:
        break;
    }
    *state = (struct evaluation){.wptr = state->wptr};
    return goes_on;
}

/* A routine such as VIRTUAL.OUT% is followed again for each channel that it is given. */
static bool is_new(struct explorer *explorer, const struct path *path)
{
    const uint64_t id = (uint64_t)path->iptr << 32 | (path->state.wptr ^ path->origin << 8);
    if (explorer->seen.entries.count >= MOST_STEPS || id_map_get(&explorer->seen, id) != ID_ABSENT)
        return false;
    explorer->result.failed |= !id_map_set(&explorer->seen, id, 0);
    return !explorer->result.failed;
}

struct uses_result uses_find(const struct inmos_memory *memory, const struct process *process,
                             void (*take)(void *context, uint32_t channel, bool gives),
                             void *context)
{
    struct explorer explorer = {.take = take, .context = context};
    fork_to(&explorer, (struct path){memory, .state.wptr = process->wptr}, process->iptr);
    for (size_t i = 0; i < explorer.paths.count; i++) {
        struct path path = explorer.paths.items[i];
        struct opcode opcode;
        while (is_new(&explorer, &path) && code_read(memory, path.iptr, &opcode) &&
               follow(&explorer, &path, &opcode))
            continue;
    }
    explorer.result.has_gap |= !process->iptr || explorer.seen.entries.count >= MOST_STEPS;
    free(explorer.paths.items);
    free(explorer.choices.items);
    id_map_free(&explorer.seen);
    return explorer.result;
}
