/* A call leaves its return address in the first of four new words, which is the callee's anchor.
 * That address is believed only if it follows a call that leads to the callee. */
#include "host/collect/symbols/inmos/node.h"

#include <string.h>

enum { CALL_BYTES = 16, MOST_JUMPS = 8, MOST_CALLS = 4096 };

#define GAP_NO_CODE "the map has no code at that address"
#define GAP_NO_DEPTH "the size of a workspace is not known"
#define GAP_LOST "a workspace is not in the memory that was read"
#define GAP_NO_CALL "a return address is damaged"
#define GAP_TOO_DEEP "the stack is too deep"

struct unwinder {
    struct inmos_program *program;
    const struct inmos_memory *memory;
    uint32_t address, wptr;
    struct inmos_site site;
    const struct flow_body *body; /* or NULL */
    const char *gap;
};

/* Moves the site past it. */
static bool take_opcode(struct inmos_site *site, struct opcode *opcode)
{
    if (!site->unit || !opcode_at(&site->unit->text, site->offset, opcode))
        return false;
    site->offset = opcode->next;
    return true;
}

static bool takes(struct inmos_site *site, uint32_t function, uint32_t operand)
{
    struct opcode opcode;
    return take_opcode(site, &opcode) && opcode.function == function && opcode.operand == operand;
}

/* ProcRun and ProcPar make a C function return to code that reads its Process: after a constant
 * or two, "ajw -5; ldl 3; ldnl 6". */
static bool ends_c_process(struct inmos_site site)
{
    for (int i = 0; i < 2; i++) {
        struct inmos_site after = site;
        if (takes(&after, VPMT_T_LDC, 0))
            site = after;
    }
    return takes(&site, VPMT_T_AJW, (uint32_t)-5) && takes(&site, VPMT_T_LDL, 3) &&
           takes(&site, VPMT_T_LDNL, 6);
}

/* C calls through a pointer by way of "ldl N; gcall". */
static bool may_hand_over(struct inmos_site site)
{
    const struct flow_body *body = flow_body_at(&site.unit->flow, site.offset);
    struct opcode load;
    return body ? body->hands_over
                : take_opcode(&site, &load) && load.function == VPMT_T_LDL &&
                      takes(&site, VPMT_T_OPR, VPMT_T_GCALL);
}

static bool is_callee(const struct unwinder *unwinder, const struct inmos_site *target)
{
    const struct inmos_site *site = &unwinder->site;
    if (target->placing != site->placing)
        return false;
    if (unwinder->body)
        return target->offset == unwinder->body->entry;
    return target->module == site->module && target->offset <= site->offset;
}

static bool follows_call(const struct unwinder *unwinder, uint32_t address)
{
    struct inmos_site site = inmos_node_site(unwinder->program, address - 1);
    struct opcode opcode;
    if (!site.unit || !opcode_around(&site.unit->text, site.offset, &opcode) ||
        opcode.function != VPMT_T_CALL || opcode.next != site.offset + 1)
        return false;
    for (int jumps = 0; jumps < MOST_JUMPS; jumps++) {
        site = inmos_node_site(unwinder->program,
                               site.placing->code->range.start + opcode_target(&opcode));
        if (!site.unit || !opcode_at(&site.unit->text, site.offset, &opcode))
            return false;
        if (is_callee(unwinder, &site))
            return true;
        if (opcode.function != VPMT_T_J)
            return may_hand_over(site);
    }
    return false;
}

static bool stop(struct unwinder *unwinder, const char *gap)
{
    /* What prepares for main() may change workspace, and nothing of interest called it. */
    const struct inmos_module *module = unwinder->site.module;
    unwinder->gap = module && module->starts_c ? NULL : gap;
    return false;
}

static bool find_anchor(struct unwinder *unwinder, uint32_t *anchor)
{
    const struct inmos_site *site = &unwinder->site;
    uint32_t anchors[FLOW_MOST_LEVELS], depth;
    if (unwinder->body) {
        if (!inmos_node_anchors(site, unwinder->memory, unwinder->wptr, anchors))
            return stop(unwinder, GAP_NO_DEPTH);
        *anchor = anchors[0];
        return true;
    }
    if (!site->unit || !flow_look_ahead(&site->unit->flow, &site->unit->text, site->offset, &depth))
        return stop(unwinder, GAP_NO_DEPTH);
    *anchor = unwinder->wptr + 4 * depth;
    return *anchor >= unwinder->wptr || stop(unwinder, GAP_NO_DEPTH);
}

/* False at the outermost frame, or with a gap. */
static bool step_out(struct unwinder *unwinder)
{
    const struct inmos_placing *placing = unwinder->site.placing;
    if (!placing)
        return stop(unwinder, GAP_NO_CODE);
    if (placing->owner == INMOS_SYSTEM ||
        (unwinder->body &&
         placing->code->range.start + unwinder->body->entry == placing->code->entry))
        return false;
    uint32_t anchor, back;
    if (!find_anchor(unwinder, &anchor))
        return false;
    if (anchor > UINT32_MAX - CALL_BYTES || !inmos_read_word(unwinder->memory, anchor, &back))
        return stop(unwinder, GAP_LOST);
    if (ends_c_process(inmos_node_site(unwinder->program, back)))
        return false;
    if (!follows_call(unwinder, back))
        return stop(unwinder, GAP_NO_CALL);
    unwinder->address = back - 1;
    unwinder->wptr = anchor + CALL_BYTES;
    return true;
}

/* How well a frame names its process. Of equals the outermost does, but the innermost branch. */
enum claim { CLAIM_ANY, CLAIM_NOT_SUPPORT, CLAIM_USER, CLAIM_BRANCH };

static enum claim claim_of(const struct unwinder *unwinder, enum inmos_owner owner)
{
    const struct inmos_site *site = &unwinder->site;
    if (unwinder->body && site->unit->flow.steps[site->offset].is_branch &&
        (owner == INMOS_USER || owner == INMOS_LIBRARY))
        return CLAIM_BRANCH;
    if (owner == INMOS_USER)
        return CLAIM_USER;
    return owner == INMOS_SUPPORT ? CLAIM_ANY : CLAIM_NOT_SUPPORT;
}

void inmos_program_unwind(struct inmos_program *program, const struct inmos_memory *memory,
                          uint32_t address, uint32_t wptr, struct inmos_stack *stack)
{
    struct unwinder unwinder = {program, memory, address, wptr & ~3U, .gap = NULL};
    enum claim best = CLAIM_ANY;
    uint32_t calls = 0;
    stack->count = 0;
    do {
        const struct inmos_site site = unwinder.site = inmos_node_site(program, unwinder.address);
        unwinder.body = site.unit ? flow_body_at(&site.unit->flow, site.offset) : NULL;
        struct inmos_frame frame = inmos_program_place(program, unwinder.address);
        frame.wptr = unwinder.wptr;
        if (stack->count < INMOS_MOST_FRAMES)
            stack->frames[stack->count++] = frame;
        const enum claim claim = claim_of(&unwinder, frame.owner);
        if (claim >= best && best != CLAIM_BRANCH) {
            best = claim;
            stack->process = frame.frame.function;
            stack->owner = frame.owner;
        }
        calls++;
    } while (calls < MOST_CALLS ? step_out(&unwinder) : stop(&unwinder, GAP_TOO_DEEP));
    /* With a gap, the outermost frame that is known need not be the process's own. And every C
     * program has a main, so the configuration's name for it says more. */
    const bool is_vague = unwinder.gap || strcmp(stack->process, "main") == 0;
    if (is_vague && best != CLAIM_BRANCH && inmos_program_space_owner(program, wptr))
        stack->process = inmos_program_space_owner(program, wptr);
    stack->gap = calls > stack->count ? GAP_TOO_DEEP : unwinder.gap;
}
