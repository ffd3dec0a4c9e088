/* Takes the reserves off the memsizes.
 * A memsize becomes "(size) - vpmt.reserves[n]". If one SET serves nodes that get different
 * reserves, n is worked out from the size. A name for the table is a must: the INMOS configurer
 * crashes on a table that is subscripted where it stands. */
#include "base/units.h"
#include "netdesc/inmos/occam/rewrite.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_SIZES = 32 };

struct use {
    const struct occam_token *memsize;
    int64_t memory;
    uint32_t reserve; /* its index in the table */
};

static int compare_uses(const void *first, const void *second)
{
    const struct use *a = first, *b = second;
    return a->memsize != b->memsize ? ORDER(a->memsize, b->memsize)
           : a->memory != b->memory ? ORDER(a->memory, b->memory)
                                    : ORDER(a->reserve, b->reserve);
}

static const char *end_of(const struct occam_token *token)
{
    return token->at + strlen(token->text);
}

/* On one line, and without comments. */
static void add_tokens(struct buffer *text, const struct occam_token *first,
                       const struct occam_token *end)
{
    for (const struct occam_token *token = first; token < end; token++)
        buffer_printf(text, "%s%s", token > first && token->at != end_of(token - 1) ? " " : "",
                      token->text);
}

/* `uses` are the distinct ones of one SET, whose size runs from `first` to `end`. */
static bool add_subscript(struct interpreter *interp, struct buffer *text, const struct use *uses,
                          size_t count, const struct occam_token *first,
                          const struct occam_token *end)
{
    size_t alike = 1;
    while (alike < count && uses[alike].reserve == uses->reserve)
        alike++;
    if (alike == count) {
        buffer_printf(text, "%u", uses->reserve);
        return true;
    }
    if (count > MOST_SIZES)
        return interp_fail(interp, first,
                           "this SET gives over %d sizes that need different reserves; share "
                           "them among several SETs, or give a --reserve that all have room for",
                           MOST_SIZES);
    for (size_t i = 2; i < count; i++)
        buffer_add_text(text, "(");
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && uses[i].memory == uses[i - 1].memory)
            return interp_fail(interp, first,
                               "this gives %s to both 16-bit and 32-bit nodes, and only the "
                               "latter get a monitor; give each kind a SET of its own",
                               format_size(uses[i].memory).text);
        buffer_printf(text, "%s(%u * (INT ((",
                      i == 0   ? ""
                      : i == 1 ? " + "
                               : ") + ",
                      uses[i].reserve);
        add_tokens(text, first, end);
        buffer_printf(text, ") = %lld)))", (long long)uses[i].memory);
    }
    return true;
}

static bool rewrite_memsize(struct occam_rewrite *rewrite, const struct use *uses, size_t count)
{
    const struct occam_token *start = uses->memsize, *minus = occam_find_reserve(start);
    const struct occam_token *after = occam_skip_to(start, (const char *[]){",", NULL});
    const struct occam_token *first = minus ? start + 1 : start, *end = minus ? minus - 1 : after;
    struct buffer text = {0};
    buffer_add_text(&text, ") - " OCCAM_RESERVES "[");
    const bool ok = add_subscript(&rewrite->interp, &text, uses, count, first, end);
    buffer_add_text(&text, "]");
    bool has_reserve = false;
    for (size_t i = 0; i < count; i++)
        has_reserve |= uses[i].reserve != 0;
    if (has_reserve || minus) {
        occam_edit(rewrite, start->file, start->at, first->at, has_reserve ? "(" : "");
        occam_edit(rewrite, start->file, end_of(end - 1), end_of(after - 1),
                   has_reserve ? buffer_text(&text) : "");
    }
    rewrite->failed |= text.failed;
    buffer_free(&text);
    return ok;
}

bool occam_rewrite_memsizes(struct occam_rewrite *rewrite)
{
    struct interpreter *interp = &rewrite->interp;
    struct use *uses = calloc(interp->parts.count, sizeof *uses);
    if (!uses)
        return interp_no_memory(interp);
    size_t count = 0, distinct = 0;
    for (size_t i = 0; i < interp->parts.count; i++) {
        const struct occam_part *part = &interp->parts.items[i];
        if (!part->is_physical)
            continue;
        const int64_t reserve = net_reserve(rewrite->net, part->id);
        char size[24] = "";
        if (reserve)
            snprintf(size, sizeof size, "%lld", (long long)reserve);
        uses[count++] =
            (struct use){part->memsize, part->memory, names_add(&rewrite->reserves, size)};
    }
    array_qsort(uses, count, sizeof *uses, compare_uses);
    for (size_t i = 0; i < count; i++)
        if (distinct == 0 || compare_uses(&uses[distinct - 1], &uses[i]) != 0)
            uses[distinct++] = uses[i];
    bool ok = !rewrite->reserves.failed || interp_no_memory(interp);
    for (size_t first = 0, end = 0; ok && first < distinct; first = end) {
        while (end < distinct && uses[end].memsize == uses[first].memsize)
            end++;
        ok = rewrite_memsize(rewrite, uses + first, end - first);
    }
    free(uses);
    return ok;
}
