/* Each instruction is visited once. The registers are followed just far enough to see where a
 * loop, an ALT, a CASE or a PAR goes on, since the compilers load those addresses as constants. */
#include "host/collect/symbols/inmos/flow.h"

#include <stdlib.h>

enum { MOST_PATHS = 1 << 16, MOST_LOOK_AHEAD = 4096 };

struct value {
    enum {
        UNKNOWN,
        NUMBER,
        CODE,      /* an offset in the text */
        WORKSPACE, /* an address, as a depth */
        POINTER    /* `number` words past where the local at the depth `local` points */
    } kind;
    uint32_t number, local;
};

struct position {
    uint32_t offset, body, depth;
    bool is_branch;
};

struct path {
    struct position at;
    struct value a, b, c;
    struct position join;  /* what the last PAR goes on with, if it has a body */
    struct position child; /* where a process would begin that runp starts, likewise */
    struct value link;     /* where the workspace's own address was last stored */
    uint32_t alt;
    bool is_in_table;
};

struct tracer {
    struct flow *flow;
    const struct buffer *text;
    struct address_range module;
    ARRAY(struct path) paths;
    ARRAY(uint32_t) guards; /* offsets from the coming altend */
};

void flow_open(struct flow *flow, uint32_t size)
{
    *flow = (struct flow){.steps = size ? calloc(size, sizeof *flow->steps) : NULL};
    flow->size = flow->steps ? size : 0;
}

void flow_add_entry(struct flow *flow, uint32_t offset)
{
    if (offset < flow->size && !flow->steps[offset].is_entry && array_push(&flow->entries, offset))
        flow->steps[offset].is_entry = true;
}

void flow_free(struct flow *flow)
{
    free(flow->steps);
    free(flow->bodies.items);
    free(flow->entries.items);
    free(flow->modules.items);
    id_map_free(&flow->alts);
}

const struct flow_body *flow_body_at(const struct flow *flow, uint32_t offset)
{
    const uint32_t body = offset < flow->size ? flow->steps[offset].body : 0;
    return body ? &flow->bodies.items[body - 1] : NULL;
}

struct address_range flow_module_at(const struct flow *flow, uint32_t offset)
{
    size_t at;
    array_bisect(at, 0, flow->modules.count, flow->modules.items[at].end <= offset);
    if (at < flow->modules.count && range_holds(flow->modules.items[at], offset))
        return flow->modules.items[at];
    return (struct address_range){0, 0};
}

static struct flow_body *body_of(const struct tracer *tracer, const struct path *path)
{
    return &tracer->flow->bodies.items[path->at.body - 1];
}

static void push(struct path *path, struct value value)
{
    path->c = path->b;
    path->b = path->a;
    path->a = value;
}

static void forget_registers(struct path *path)
{
    path->a = path->b = path->c = (struct value){.kind = UNKNOWN};
}

static void add_path(struct tracer *tracer, struct path path)
{
    forget_registers(&path);
    path.is_in_table = false;
    if (path.at.body && tracer->paths.count < MOST_PATHS)
        (void)array_push(&tracer->paths, path);
}

static void fork_to(struct tracer *tracer, struct path path, uint32_t offset)
{
    path.at.offset = offset;
    add_path(tracer, path);
}

static void store_local(struct path *path, uint32_t local)
{
    struct position stored = path->at;
    stored.offset = path->a.number;
    if (path->a.kind != CODE)
        stored.body = 0;
    if (local == 0) {
        path->join = stored;
    } else if (stored.body) {
        path->child = stored;
        path->child.depth -= local + 1; /* a process's Iptr is just below its workspace */
    }
    path->a = path->b;
    path->b = path->c;
    path->c.kind = UNKNOWN;
}

/* The parent itself runs the last branch of a PAR that is not replicated. */
static void start_branch(struct tracer *tracer, struct path *path, struct position child)
{
    const bool is_par = path->join.body != 0;
    child.is_branch |= is_par;
    path->at.is_branch |= is_par && child.body == path->at.body;
    add_path(tracer, (struct path){.at = path->join});
    add_path(tracer, (struct path){.at = child});
}

static void start_process(struct tracer *tracer, struct path *path)
{
    struct position child = path->at;
    child.offset += path->b.number;
    if (path->b.kind != NUMBER)
        return;
    if (path->a.kind == WORKSPACE && path->a.number != path->at.depth) {
        child.depth = path->a.number;
        start_branch(tracer, path, child);
    } else if (path->a.kind == POINTER && path->link.kind == POINTER &&
               path->link.local == path->a.local) {
        const struct flow_body *parent = body_of(tracer, path);
        const struct flow_body body = {parent->entry, parent->level + 1, path->at.body,
                                       path->at.depth, false};
        if (body.level >= FLOW_MOST_LEVELS || !array_push(&tracer->flow->bodies, body))
            return;
        child.body = (uint32_t)tracer->flow->bodies.count;
        child.depth = path->link.number - path->a.number;
        start_branch(tracer, path, child);
    }
}

static bool points_to(const struct path *path, struct position position)
{
    return path->a.kind == WORKSPACE && position.body == path->at.body &&
           position.depth == path->a.number;
}

static void follow_alt(struct tracer *tracer, struct path *path, const struct opcode *opcode)
{
    switch (opcode->operand) {
    case VPMT_T_ALT:
    case VPMT_T_TALT:
        path->alt = opcode->start;
        break;
    case VPMT_T_ALTWT:
    case VPMT_T_TALTWT:
        if (path->alt)
            (void)id_map_set(&tracer->flow->alts, opcode->start, path->alt);
        break;
    case VPMT_T_DISC:
    case VPMT_T_DISS:
    case VPMT_T_DIST:
        if (path->a.kind == NUMBER)
            (void)array_push(&tracer->guards, path->a.number);
        break;
    case VPMT_T_ALTEND:
        while (tracer->guards.count)
            fork_to(tracer, *path, opcode->next + tracer->guards.items[--tracer->guards.count]);
        break;
    default:
        break;
    }
}

/* These three return false where the path ends. */
static bool follow_operation(struct tracer *tracer, struct path *path, const struct opcode *opcode)
{
    switch (opcode->operand) {
    case VPMT_T_RET:
    case VPMT_T_GAJW:
        return false;
    case VPMT_T_ENDP:
        if (points_to(path, path->join))
            add_path(tracer, (struct path){.at = path->join});
        return false;
    case VPMT_T_GCALL:
        path->is_in_table = opcode_selects(tracer->text, opcode);
        if (path->is_in_table)
            break;
        body_of(tracer, path)->hands_over = true;
        return false;
    case VPMT_T_LDPI:
        path->a = (struct value){path->a.kind == NUMBER ? CODE : UNKNOWN,
                                 opcode->next + path->a.number, 0};
        return true;
    case VPMT_T_LEND:
        if (path->a.kind == NUMBER)
            fork_to(tracer, *path, opcode->next - path->a.number);
        break;
    case VPMT_T_STARTP:
        start_process(tracer, path);
        break;
    case VPMT_T_RUNP:
        if (points_to(path, path->child))
            start_branch(tracer, path, path->child);
        break;
    default:
        follow_alt(tracer, path, opcode);
    }
    forget_registers(path);
    return true;
}

/* The optimising C compiler ends a function that calls another last with a jump to it. */
static bool leaves_procedure(const struct tracer *tracer, uint32_t entry, uint32_t target)
{
    if (target < entry || target >= tracer->module.end)
        return true;
    const struct flow_body *body = flow_body_at(tracer->flow, target);
    return body ? body->entry != entry : tracer->flow->steps[target].is_entry;
}

static bool follow_jump(struct tracer *tracer, struct path *path, const struct opcode *opcode)
{
    struct flow *flow = tracer->flow;
    struct flow_body *body = body_of(tracer, path);
    const uint32_t target = opcode_target(opcode);
    if (opcode->start == body->entry || leaves_procedure(tracer, body->entry, target)) {
        body->hands_over = true;
        if (path->at.depth == 0)
            flow_add_entry(flow, target);
        return false;
    }
    fork_to(tracer, *path, target);
    return path->is_in_table;
}

static bool follow(struct tracer *tracer, struct path *path, const struct opcode *opcode)
{
    const uint32_t operand = opcode->operand;
    path->is_in_table &= opcode->function == VPMT_T_J;
    switch (opcode->function) {
    case VPMT_T_OPR:
        return follow_operation(tracer, path, opcode);
    case VPMT_T_J:
        return follow_jump(tracer, path, opcode);
    case VPMT_T_AJW:
        path->at.depth -= operand;
        return true;
    case VPMT_T_LDC:
        push(path, (struct value){NUMBER, operand, 0});
        return true;
    case VPMT_T_LDLP:
        push(path, (struct value){WORKSPACE, path->at.depth - operand, 0});
        return true;
    case VPMT_T_LDL:
        push(path, (struct value){POINTER, 0, path->at.depth - operand});
        return true;
    case VPMT_T_LDNLP:
        path->a.number += operand;
        path->a.kind = path->a.kind == POINTER ? POINTER : UNKNOWN;
        return true;
    case VPMT_T_STL:
        store_local(path, operand);
        return true;
    case VPMT_T_STNL:
        if (path->b.kind == WORKSPACE && path->b.number == path->at.depth) {
            path->link = path->a;
            path->link.number += operand;
        }
        break;
    case VPMT_T_CJ:
        fork_to(tracer, *path, opcode_target(opcode));
        break;
    case VPMT_T_CALL:
        flow_add_entry(tracer->flow, opcode_target(opcode));
        break;
    default:
        break;
    }
    forget_registers(path);
    return true;
}

/* Marks the path's next instruction as its own, unless it is visited or another procedure's. */
static bool claim(const struct tracer *tracer, struct path *path, struct opcode *opcode)
{
    struct flow_step *steps = tracer->flow->steps;
    if (!range_holds(tracer->module, path->at.offset) ||
        !opcode_at(tracer->text, path->at.offset, opcode) || opcode->next > tracer->module.end)
        return false;
    for (uint32_t i = opcode->start; i < opcode->next; i++)
        if (steps[i].body || (steps[i].is_entry && i != body_of(tracer, path)->entry))
            return false;
    for (uint32_t i = opcode->start; i < opcode->next; i++) {
        steps[i].body = path->at.body & 0x3FFFFFFFU;
        steps[i].depth = path->at.depth;
        steps[i].is_branch = path->at.is_branch;
    }
    path->at.offset = opcode->next;
    return true;
}

void flow_trace(struct flow *flow, const struct buffer *text)
{
    struct tracer tracer = {.flow = flow, .text = text};
    for (size_t i = 0; i < flow->entries.count; i++) {
        const uint32_t entry = flow->entries.items[i];
        if (!array_push(&flow->bodies, (struct flow_body){.entry = entry}))
            break;
        tracer.module = flow_module_at(flow, entry);
        tracer.guards.count = 0;
        add_path(&tracer, (struct path){.at = {entry, (uint32_t)flow->bodies.count, 0, false}});
        while (tracer.paths.count) {
            struct path path = tracer.paths.items[--tracer.paths.count];
            for (struct opcode opcode; claim(&tracer, &path, &opcode);)
                if (!follow(&tracer, &path, &opcode))
                    break;
        }
    }
    free(tracer.paths.items);
    free(tracer.guards.items);
}

bool flow_look_ahead(const struct flow *flow, const struct buffer *text, uint32_t offset,
                     uint32_t *depth)
{
    const struct address_range module = flow_module_at(flow, offset);
    ARRAY(struct position) open = {0};
    struct id_map seen = {0};
    struct opcode opcode;
    bool is_found = false;
    bool ok = opcode_around(text, offset, &opcode) &&
              array_push(&open, (struct position){.offset = opcode.start});
    while (ok && !is_found && open.count && seen.entries.count < MOST_LOOK_AHEAD) {
        struct position at = open.items[--open.count];
        if (!opcode_at(text, at.offset, &opcode) || !range_holds(module, opcode.next - 1) ||
            id_map_get(&seen, at.offset) != ID_ABSENT || opcode_is(&opcode, VPMT_T_ENDP) ||
            opcode_is(&opcode, VPMT_T_GAJW))
            continue;
        const bool is_jump = opcode.function == VPMT_T_J;
        is_found = opcode_is(&opcode, VPMT_T_RET) ||
                   (opcode_is(&opcode, VPMT_T_GCALL) && !opcode_selects(text, &opcode)) ||
                   (is_jump && !range_holds(module, opcode_target(&opcode)));
        *depth = at.depth += opcode.function == VPMT_T_AJW ? opcode.operand : 0;
        ok = id_map_set(&seen, at.offset, 0);
        at.offset = opcode_target(&opcode);
        if (is_jump || opcode.function == VPMT_T_CJ)
            ok = ok && array_push(&open, at);
        at.offset = opcode.next;
        ok = ok && (is_jump || array_push(&open, at));
    }
    free(open.items);
    id_map_free(&seen);
    return is_found;
}
