/* Instruments a .pgm. The monitors' settings go in as VALs, from which a later run reads them
 * back. */
#include "netdesc/format.h"
#include "netdesc/inmos/occam/rewrite.h"
#include "netdesc/inmos/rebuild.h"

#include <stdio.h>
#include <stdlib.h>

static struct inmos_plan earlier_plan(const struct interpreter *interp)
{
    const int64_t period_us = occam_setting(interp, OCCAM_PERIOD, 0);
    const int64_t halt_after_ms = occam_setting(interp, OCCAM_HALT_AFTER, 0);
    return (struct inmos_plan){occam_setting(interp, OCCAM_WANTED, -1),
                               occam_setting(interp, OCCAM_STOP_MODE, 0),
                               CLAMP(period_us, 0, INT32_MAX), CLAMP(halt_after_ms, 0, INT32_MAX)};
}

static void remove_settings(struct occam_rewrite *rewrite)
{
    static const char *const ours[] = {OCCAM_RESERVES, OCCAM_WANTED,     OCCAM_STOP_MODE,
                                       OCCAM_PERIOD,   OCCAM_HALT_AFTER, NULL};
    const struct script *script = &rewrite->interp.script;
    for (size_t i = 0; i < script->lines.count; i = script->lines.items[i].next) {
        const struct occam_line *line = &script->lines.items[i];
        const struct occam_token *tokens = script_tokens(script, i);
        if (token_is(tokens, "VAL") && token_is_one_of(tokens + 1, ours))
            occam_edit(rewrite, line->file, line->start, line->end + (*line->end == '\n'), "");
    }
}

/* A requested reserve is the table's second element, whether or not any node gets it. */
static void add_settings(struct occam_rewrite *rewrite, int64_t wanted)
{
    const struct interpreter *interp = &rewrite->interp;
    const size_t before = MIN(interp->network, interp->config);
    const struct occam_line *line = &interp->script.lines.items[before];
    const int indent = occam_own_indent(&interp->script, before);
    struct buffer text = {0};
    if (wanted >= 0)
        buffer_printf(&text, "%*sVAL " OCCAM_WANTED " IS %lld :\n", indent, "", (long long)wanted);
    buffer_printf(&text, "%*sVAL " OCCAM_RESERVES " IS [0", indent, "");
    for (uint32_t i = 1; i <= rewrite->reserves.texts.count; i++)
        buffer_printf(&text, ",%s%*s%s", i % 8 ? " " : "\n", i % 8 ? 0 : indent + 2, "",
                      i == 1 && wanted >= 0 ? OCCAM_WANTED : names_text(&rewrite->reserves, i));
    buffer_add_text(&text, "] :  -- after changing the NETWORK, run vpmt-net instrument again\n");
    const struct {
        const char *name;
        int64_t value;
    } rows[] = {{OCCAM_STOP_MODE, rewrite->plan.stop_mode},
                {OCCAM_PERIOD, rewrite->plan.period_us},
                {OCCAM_HALT_AFTER, rewrite->plan.halt_after_ms}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        buffer_printf(&text, "%*sVAL %s IS %lld :\n", indent, "", rows[i].name,
                      (long long)rows[i].value);
    occam_edit(rewrite, line->file, line->start, line->start, buffer_text(&text));
    rewrite->failed |= text.failed;
    buffer_free(&text);
}

static void give_notices(const struct occam_rewrite *rewrite, const char *output,
                         const struct net_options *options)
{
    const struct script *script = &rewrite->interp.script;
    for (size_t i = 1; strcmp(output, "-") != 0 && i < script->files.count; i++) {
        const struct occam_file *file = &script->files.items[i];
        const uint32_t parent = script->lines.items[file->included_at].file;
        if (rewrite->files[i].is_copied || (parent && !rewrite->files[parent].is_copied))
            continue;
        char *path = includes_find_inmos(output, file->name, options);
        if (!path)
            warn(options->warnings,
                 "%s includes %s, which is not beside it; copy it there, or add its folder to "
                 "ISEARCH",
                 output, file->source->path);
        free(path);
    }
}

static bool rewrite_all(struct occam_rewrite *rewrite, struct error *error)
{
    const int64_t wanted = rewrite->plan.reserve;
    char size[24];
    snprintf(size, sizeof size, "%lld", (long long)wanted);
    if (wanted >= 0)
        names_add(&rewrite->reserves, size);
    rewrite->files = calloc(rewrite->interp.script.files.count, sizeof *rewrite->files);
    if (!rewrite->files)
        return fail_memory(error);
    if (!occam_rewrite_config(rewrite) || !occam_rewrite_memsizes(rewrite)) {
        interp_report(&rewrite->interp, error);
        return false;
    }
    remove_settings(rewrite);
    add_settings(rewrite, wanted);
    return true;
}

bool occam_instrument(struct net *net, struct source_editor *editor, const char *output,
                      const struct net_request *request, const struct net_options *options,
                      struct error *error)
{
    struct occam_rewrite rewrite = {.net = net};
    struct inmos_units units = {editor->source->path, output, .options = options};
    bool ok = occam_read(&rewrite.interp, editor->source, options, error) &&
              occam_build(&rewrite.interp, net, error) &&
              includes_check_output(&rewrite.interp.script.includes, NULL, output, error);
    if (ok) {
        const struct inmos_build build = {INMOS_OCCAM, &units, rewrite.interp.reorders};
        rewrite.plan = earlier_plan(&rewrite.interp);
        ok = inmos_add_monitors(net, &rewrite.plan, request, options->warnings, error) &&
             rewrite_all(&rewrite, error) && occam_edits_apply(&rewrite, editor, error) &&
             occam_check_fit(&rewrite, &units, error) &&
             inmos_provide_monitor(build, output, request, error);
    }
    if (ok)
        give_notices(&rewrite, output, options);
    inmos_free_units(&units);
    names_free(&rewrite.reserves);
    names_free(&rewrite.texts);
    for (size_t i = 0; rewrite.files && i < rewrite.interp.script.files.count; i++)
        free(rewrite.files[i].list.items);
    free(rewrite.files);
    interp_free(&rewrite.interp);
    return ok;
}
