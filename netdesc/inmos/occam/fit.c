/* Checks that the monitors fit beside the processes of a .pgm.
 * It walks CONFIG to add up each node's code and data. What it cannot follow counts as nothing, so
 * the sum is never too large. The compiler sizes a workspace, so nothing here can be cut. */
#include "base/text.h"
#include "netdesc/inmos/occam/rewrite.h"
#include "netdesc/inmos/room.h"

#include <stdio.h>
#include <stdlib.h>

#define MOST_BYTES (INT64_C(1) << 31) /* sums stop here, beyond any memsize */

struct walk {
    struct interpreter *interp;
    struct inmos_units *units;
    uint32_t *unit_of; /* by the spelling of a PROC's name */
    struct inmos_load *loads;
    uint32_t node; /* of the PROCESSOR round this, or NET_NONE */
};

static struct inmos_place place_of(const struct interpreter *interp,
                                   const struct occam_token *token)
{
    return (struct inmos_place){interp_source(interp, token), token->at};
}

static void note_use(struct walk *walk, size_t line)
{
    const struct script *script = &walk->interp->script;
    const struct occam_token *tokens = script_tokens(script, line);
    if (!token_is(tokens, "#USE") || tokens[1].kind != LEXEME_QUOTED ||
        token_is(tokens + 1, OCCAM_MONITOR_UNIT))
        return;
    char name[256];
    snprintf(name, sizeof name, "%.*s", (int)strlen(tokens[1].text) - 2, tokens[1].text + 1);
    const uint32_t number = inmos_read_unit(walk->units, name);
    const struct inmos_unit unit = inmos_unit(walk->units, number);
    const uint32_t spelling = names_find(&script->spellings, unit.entry);
    if (spelling)
        walk->unit_of[spelling] = number;
}

/* Of a line such as "[n][4]REAL32 a, b:". */
static int64_t variables_size(struct interpreter *interp)
{
    int64_t count = 1, size = 0;
    for (struct occam_value length; interp_take(interp, "[");) {
        if (!occam_expression_of(interp, OCCAM_NUMBER, &length) || !interp_take(interp, "]"))
            return 0;
        count = MIN(count * CLAMP(length.number, 0, MOST_BYTES), MOST_BYTES);
    }
    const struct occam_token *type = interp->token;
    const unsigned bits = token_is(type, "REAL32")   ? 32
                          : token_is(type, "REAL64") ? 64
                                                     : occam_type_bits(type);
    for (const struct occam_token *name = type + 1; bits && name->kind == LEXEME_WORD; name += 2) {
        size = MIN(size + count * ((bits + 7) / 8), MOST_BYTES);
        if (!token_is(name + 1, ","))
            return token_is(name + 1, ":") ? size : 0;
    }
    return 0;
}

/* These two give the bytes of data that are needed. */
static int64_t walk_process(struct walk *walk, size_t line);

static int64_t walk_block(struct walk *walk, size_t parent, bool is_parallel)
{
    struct interpreter *interp = walk->interp;
    const struct occam_line *lines = interp->script.lines.items;
    const struct occam_scope scope = interp_scope(interp);
    int64_t total = 0, variables = 0;
    if (!interp_nest(interp))
        return 0;
    for (size_t line = parent + 1; line < lines[parent].next && interp_go_to(interp, line);
         line = lines[line].next) {
        if (occam_is_declaration(interp, line)) {
            note_use(walk, line);
            /* A variable that is placed at an address takes no room. */
            variables = token_is(interp->token, "PLACE") ? 0 : variables + variables_size(interp);
            if (!occam_declare(interp, line))
                break;
            continue;
        }
        const int64_t size = variables + walk_process(walk, line);
        total = MIN(is_parallel ? total + size : MAX(total, size), MOST_BYTES);
        variables = 0;
        interp_leave(interp, scope);
    }
    interp->depth--;
    interp_leave(interp, scope);
    return total;
}

/* The rounds of a SEQ share their memory, so one is enough. */
static int64_t walk_replicated(struct walk *walk, size_t line, bool is_parallel)
{
    struct interpreter *interp = walk->interp;
    const struct occam_token *name = interp->token;
    struct occam_value base, count;
    if (name->kind == LEXEME_END)
        return walk_block(walk, line, is_parallel);
    interp->token++;
    if (!interp_take(interp, "=") || !occam_expression_of(interp, OCCAM_NUMBER, &base) ||
        !interp_take(interp, "FOR") || !occam_expression_of(interp, OCCAM_NUMBER, &count) ||
        base.number > INT32_MAX)
        return 0;
    const struct occam_scope scope = interp_scope(interp);
    int64_t total = 0;
    for (int64_t i = 0; i < count.number && (is_parallel || i == 0); i++) {
        if (!interp_spend(interp, 1) ||
            !interp_bind(interp, name->spelling, occam_int(base.number + i)))
            break;
        total = MIN(total + walk_block(walk, line, false), MOST_BYTES);
        interp_leave(interp, scope);
    }
    return total;
}

static int64_t walk_if(struct walk *walk, size_t parent)
{
    struct interpreter *interp = walk->interp;
    const struct occam_line *lines = interp->script.lines.items;
    struct occam_value condition;
    for (size_t line = parent + 1; line < lines[parent].next; line = lines[line].next) {
        if (!interp_go_to(interp, line) || !occam_expression_of(interp, OCCAM_BOOL, &condition))
            break;
        if (condition.number)
            return walk_block(walk, line, false);
    }
    return 0;
}

static void walk_processor(struct walk *walk, size_t line)
{
    struct occam_value value;
    if (walk->node != NET_NONE || !occam_expression_of(walk->interp, OCCAM_NODE, &value))
        return;
    const struct occam_part *parts = walk->interp->parts.items, *part = &parts[value.number];
    const uint32_t node = part->is_physical ? part->id : parts[part->mapped_onto].id;
    if (node == NET_NONE)
        return;
    walk->node = node;
    const int64_t data = walk_block(walk, line, false);
    walk->node = NET_NONE;
    walk->loads[node].bytes += data;
}

static int64_t walk_process(struct walk *walk, size_t line)
{
    struct interpreter *interp = walk->interp;
    const struct occam_token *first = interp->token;
    if (!interp_take(interp, "PLACED"))
        (void)interp_take(interp, "PRI");
    if (interp_take(interp, "PAR") || interp_take(interp, "SEQ"))
        return walk_replicated(walk, line, token_is(interp->token - 1, "PAR"));
    if (interp_take(interp, "IF"))
        return interp->token->kind == LEXEME_END ? walk_if(walk, line) : 0;
    if (interp_take(interp, "WHILE"))
        return walk_block(walk, line, false);
    if (interp_take(interp, "PROCESSOR"))
        walk_processor(walk, line);
    if (walk->node == NET_NONE || first->kind != LEXEME_WORD || !token_is(first + 1, "(") ||
        text_starts_with(first->text, "vpmt."))
        return 0;
    const uint32_t number = walk->unit_of[first->spelling];
    const struct inmos_unit unit = inmos_unit(walk->units, number);
    inmos_add_code(&walk->loads[walk->node], walk->units, number);
    walk->loads[walk->node].processes++;
    return unit.workspace + unit.vectors;
}

static bool check_addresses(const struct walk *walk, const struct net *net, struct error *error)
{
    const struct interpreter *interp = walk->interp;
    bool has_warned = false;
    for (size_t i = 0; i < interp->addresses.count; i++) {
        const struct occam_address *address = &interp->addresses.items[i];
        const struct inmos_place place = place_of(interp, address->name);
        const uint32_t node = interp->parts.items[address->part].id;
        if (node == NET_NONE || net_reserve(net, node) == 0)
            continue;
        if (!address->is_known) {
            if (!has_warned)
                inmos_warn_unchecked(net, node, place, interp->warnings);
            has_warned = true;
        } else if (token_is(address->name, "reserved")) {
            if (!inmos_check_reserved(net, node, address->number, place, error))
                return false;
            walk->loads[node].bytes += MAX(address->number, 0);
        } else if (!inmos_check_location(net, node, (uint32_t)address->number, 0, place, error)) {
            return false;
        }
    }
    return true;
}

static bool check_loads(const struct walk *walk, const struct net *net, struct error *error)
{
    const struct interpreter *interp = walk->interp;
    /* With a location, some of the sum is outside the memory that the configurer shares out. */
    for (size_t i = 0; i < interp->addresses.count; i++) {
        const struct occam_address *address = &interp->addresses.items[i];
        const uint32_t node = interp->parts.items[address->part].id;
        if (node != NET_NONE && !token_is(address->name, "reserved"))
            walk->loads[node].bytes = 0;
    }
    struct inmos_crowding crowding = {0};
    for (size_t i = 0; i < interp->parts.count; i++) {
        const struct occam_part *part = &interp->parts.items[i];
        if (part->id != NET_NONE)
            inmos_note_crowding(&crowding, net, part->id, INMOS_OCCAM, walk->loads[part->id],
                                place_of(interp, part->memsize));
    }
    return inmos_check_crowding(&crowding, net, interp->warnings, error);
}

bool occam_check_fit(struct occam_rewrite *rewrite, struct inmos_units *units, struct error *error)
{
    struct interpreter *interp = &rewrite->interp;
    const struct script *script = &interp->script;
    struct walk walk = {interp, units, calloc(script->spellings.texts.count + 1, sizeof(uint32_t)),
                        calloc(rewrite->net->nodes.count, sizeof *walk.loads), NET_NONE};
    bool ok = (walk.unit_of && walk.loads) || fail_memory(error);
    if (ok) {
        /* Every unit tells how to build, even one that the walk does not reach. */
        for (size_t line = 0; line < script->lines.count; line++)
            note_use(&walk, line);
        interp->steps = 0;
        walk_block(&walk, interp->config, false);
        ok = check_addresses(&walk, rewrite->net, error) && check_loads(&walk, rewrite->net, error);
    }
    free(walk.unit_of);
    free(walk.loads);
    return ok;
}
