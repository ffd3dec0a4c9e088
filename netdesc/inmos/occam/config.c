/* Adds the monitors to CONFIG.
 * The monitors are a PAR of their own, first in CONFIG's outermost PAR. A node that has been
 * abbreviated must go by its new name, so the innermost name that leads to a node is used. */
#include "netdesc/inmos/occam/rewrite.h"

#include <stdio.h>
#include <stdlib.h>

struct block {
    struct interpreter *interp;
    const struct net *net;
    bool *is_named; /* by part */
    struct buffer text, name;
    int indent;
    size_t monitors;
};

/* The id of a node that still needs its monitor, and NET_NONE for any other value. */
static uint32_t wanted_node(const struct block *block, struct occam_value node)
{
    if (node.kind != OCCAM_NODE || block->is_named[node.number])
        return NET_NONE;
    const struct occam_part *part = &block->interp->parts.items[node.number];
    return part->is_physical && net_reserve(block->net, part->id) ? part->id : NET_NONE;
}

static void add_processor(struct block *block, uint32_t node, int indent, const char *subscript,
                          const char *id)
{
    buffer_printf(&block->text, "\n%*sPROCESSOR %s%s\n%*svpmt.monitor (%s, %lld, %lld,\n", indent,
                  "", buffer_text(&block->name), subscript, indent + 2, "", id,
                  (long long)inmos_base(block->net, node),
                  (long long)net_reserve(block->net, node));
    buffer_printf(&block->text, "%*s" OCCAM_STOP_MODE ", " OCCAM_PERIOD ", " OCCAM_HALT_AFTER ")",
                  indent + 4, "");
    block->monitors++;
}

/* Adds one replicator for the nodes from `first` on that are alike, and gives their number. */
static uint32_t add_run(struct block *block, struct occam_value array, uint32_t first)
{
    const struct occam_value *nodes = interp_cell(block->interp, array, first);
    const uint32_t node = wanted_node(block, nodes[0]);
    uint32_t count = 1;
    while (node != NET_NONE && first + count < array.count &&
           wanted_node(block, nodes[count]) == node + count &&
           inmos_base(block->net, node + count) == inmos_base(block->net, node) &&
           net_reserve(block->net, node + count) == net_reserve(block->net, node))
        count++;
    if (count == 1)
        return 0;
    const long long offset = (long long)node - first;
    char id[48];
    snprintf(id, sizeof id, "vpmt.i %c %lld", offset < 0 ? '-' : '+', llabs(offset));
    buffer_printf(&block->text, "\n%*sPAR vpmt.i = %u FOR %u", block->indent, "", first, count);
    add_processor(block, node, block->indent + 2, "[vpmt.i]", offset ? id : "vpmt.i");
    for (uint32_t i = 0; i < count; i++)
        block->is_named[nodes[i].number] = true;
    return count;
}

static bool add_monitors(struct block *block, struct occam_value value)
{
    const uint32_t node = wanted_node(block, value);
    if (node != NET_NONE) {
        char id[24];
        snprintf(id, sizeof id, "%u", node);
        add_processor(block, node, block->indent, "", id);
        block->is_named[value.number] = true;
    }
    const size_t length = block->name.size;
    for (uint32_t i = 0; value.kind == OCCAM_ARRAY && i < value.count;) {
        const uint32_t count = add_run(block, value, i);
        if (count == 0) {
            buffer_printf(&block->name, "[%u]", i);
            if (!interp_spend(block->interp, 1) ||
                !add_monitors(block, *interp_cell(block->interp, value, i)))
                return false;
            block->name.data[block->name.size = length] = '\0';
        }
        i += MAX(count, 1);
    }
    return true;
}

static bool holds_nodes(const struct interpreter *interp, struct occam_value value)
{
    while (value.kind == OCCAM_ARRAY && value.count > 0)
        value = *interp_cell(interp, value, 0);
    return value.kind == OCCAM_NODE;
}

/* Without a line end before or after. */
static bool write_block(struct block *block, int indent)
{
    struct interpreter *interp = block->interp;
    buffer_printf(&block->text,
                  "%*s#USE " OCCAM_MONITOR_UNIT
                  "  -- vpmt-net instrument rewrites this PAR\n%*sPAR",
                  indent, "", indent, "");
    block->indent = indent + 2;
    interp->steps = 0;
    for (size_t i = 0; i < interp->in_config.count; i++) {
        const struct occam_binding *binding = &interp->in_config.items[i];
        buffer_clear(&block->name);
        buffer_add_text(&block->name, names_text(&interp->script.spellings, binding->spelling));
        if (block->name.failed)
            return interp_no_memory(interp);
        if (holds_nodes(interp, binding->value) && !add_monitors(block, binding->value))
            return false;
    }
    for (size_t i = 0; i < interp->parts.count; i++)
        if (wanted_node(block, (struct occam_value){(int64_t)i, .kind = OCCAM_NODE}) != NET_NONE)
            return interp_fail(interp, interp->parts.items[i].declared,
                               "CONFIG cannot name %s, which its monitor needs; declare it before "
                               "the NETWORK, and use its name for nothing else",
                               occam_part_name(interp, i).text);
    if (block->monitors == 0)
        buffer_printf(&block->text, "\n%*sSKIP", block->indent, "");
    return true;
}

/* Removes nothing but what write_block() writes. */
static bool replace_block(struct occam_rewrite *rewrite, struct block *block, size_t use)
{
    static const char *const ours[] = {"PAR", "PROCESSOR", "vpmt.monitor", "SKIP", NULL};
    struct interpreter *interp = &rewrite->interp;
    const struct script *script = &interp->script;
    const struct occam_line *lines = script->lines.items;
    const size_t end = lines[use + 1].next;
    for (size_t line = use + 1; line < end; line++)
        if (!token_is_one_of(script_tokens(script, line), ours) ||
            lines[line].file != lines[use].file || lines[line].indent < lines[use].indent)
            return interp_fail(interp, script_tokens(script, line),
                               "this is in the monitors' PAR, which is about to be rewritten; "
                               "move it out");
    if (!write_block(block, occam_own_indent(script, use)))
        return false;
    occam_edit(rewrite, lines[use].file, lines[use].start, lines[end - 1].end,
               buffer_text(&block->text));
    return true;
}

static bool add_to_par(struct occam_rewrite *rewrite, struct block *block, size_t par)
{
    const struct script *script = &rewrite->interp.script;
    const struct occam_line *lines = script->lines.items;
    for (size_t line = par + 1; line < lines[par].next; line++) {
        const struct occam_token *tokens = script_tokens(script, line);
        if (token_is(tokens, "#USE") && token_is(tokens + 1, OCCAM_MONITOR_UNIT))
            return replace_block(rewrite, block, line);
    }
    const size_t step = lines[par].next > par + 1 ? lines[par + 1].indent - lines[par].indent : 2;
    buffer_add_text(&block->text, "\n");
    if (!write_block(block, occam_own_indent(script, par) + (int)step))
        return false;
    occam_edit(rewrite, lines[par].file, lines[par].end, lines[par].end, buffer_text(&block->text));
    return true;
}

static bool wrap_in_par(struct occam_rewrite *rewrite, struct block *block, size_t process)
{
    const struct script *script = &rewrite->interp.script;
    const struct occam_line *lines = script->lines.items, *first = &lines[process];
    const int indent = occam_own_indent(script, process);
    size_t last = first->next - 1;
    while (lines[last].file != first->file)
        last--;
    buffer_printf(&block->text, "%*sPAR\n", indent, "");
    if (!write_block(block, indent + 2))
        return false;
    buffer_add_text(&block->text, "\n");
    occam_edit(rewrite, first->file, first->start, first->start, buffer_text(&block->text));
    occam_edits_indent(rewrite, first->file, first->start, lines[last].end);
    return true;
}

bool occam_rewrite_config(struct occam_rewrite *rewrite)
{
    struct interpreter *interp = &rewrite->interp;
    if (interp->process == NO_LINE && interp->missing_count)
        return interp_fail(interp, interp->missing,
                           "cannot find %.200s, and there is no CONFIG with a process without it; "
                           "name its folder with -I or in ISEARCH",
                           interp->missing->text);
    if (interp->process == NO_LINE)
        return interp_fail(interp, NULL,
                           "there is no CONFIG with a process, beside which the monitors would "
                           "run; give the .pgm that you build from");
    struct block block = {.interp = interp,
                          .net = rewrite->net,
                          .is_named = calloc(interp->parts.count, sizeof(bool))};
    if (!block.is_named)
        return interp_no_memory(interp);
    interp->token = script_tokens(&interp->script, interp->process);
    (void)interp_take(interp, "PLACED");
    const bool is_par = token_is(interp->token, "PAR") && interp->token[1].kind == LEXEME_END;
    const bool ok = is_par ? add_to_par(rewrite, &block, interp->process)
                           : wrap_in_par(rewrite, &block, interp->process);
    rewrite->failed |= block.text.failed || block.name.failed;
    buffer_free(&block.text);
    buffer_free(&block.name);
    free(block.is_named);
    return ok;
}
