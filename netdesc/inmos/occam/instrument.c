/* Instruments a .pgm. The monitors' settings go in as VALs, from which a later run reads them
 * back. */
#include "base/units.h"
#include "netdesc/format.h"
#include "netdesc/inmos/occam/rewrite.h"

#include <stdio.h>
#include <stdlib.h>

static int64_t time_setting(const struct interpreter *interp, const char *name, int64_t unit_ns)
{
    const int64_t count = occam_setting(interp, name, 0);
    return CLAMP(count, 0, INT32_MAX) * unit_ns;
}

static struct net_request with_earlier_settings(const struct interpreter *interp,
                                                struct net_request request)
{
    if (request.reserve < 0)
        request.reserve = occam_setting(interp, OCCAM_WANTED, -1);
    if (request.stops_when_full == NET_AS_IT_IS && occam_setting(interp, OCCAM_STOP_MODE, 0))
        request.stops_when_full = NET_ON;
    if (!request.period_ns)
        request.period_ns = time_setting(interp, OCCAM_PERIOD, NS_PER_US);
    if (!request.halt_after_ns)
        request.halt_after_ns = time_setting(interp, OCCAM_HALT_AFTER, NS_PER_MS);
    return request;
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
            occam_edit(&rewrite->edits, line->file, line->start, line->end + (*line->end == '\n'),
                       "");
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
    } rows[] = {{OCCAM_STOP_MODE, rewrite->plan->stop_mode},
                {OCCAM_PERIOD, rewrite->plan->period_us},
                {OCCAM_HALT_AFTER, rewrite->plan->halt_after_ms}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        buffer_printf(&text, "%*sVAL %s IS %lld :\n", indent, "", rows[i].name,
                      (long long)rows[i].value);
    occam_edit(&rewrite->edits, line->file, line->start, line->start, buffer_text(&text));
    rewrite->edits.failed |= text.failed;
    buffer_free(&text);
}

static void give_notices(const struct occam_rewrite *rewrite, const char *output,
                         const struct net_options *options)
{
    const struct interpreter *interp = &rewrite->interp;
    const struct script *script = &interp->script;
    if (interp->location)
        source_warn(interp_source(interp, interp->location), interp->location->at,
                    options->warnings,
                    "%s fixes an address; check that what goes there ends below the reserve, at "
                    "the top of the memory",
                    interp->location->text);
    for (size_t i = 1; strcmp(output, "-") != 0 && i < script->files.count; i++) {
        const struct occam_file *file = &script->files.items[i];
        const uint32_t parent = script->lines.items[file->included_at].file;
        if (rewrite->edits.files[i].is_copied ||
            (parent && !rewrite->edits.files[parent].is_copied))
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

static bool rewrite_all(struct occam_rewrite *rewrite, int64_t wanted, struct error *error)
{
    char size[24];
    snprintf(size, sizeof size, "%lld", (long long)wanted);
    if (wanted >= 0)
        names_add(&rewrite->reserves, size);
    occam_edits_start(&rewrite->edits, &rewrite->interp.script);
    if (!occam_rewrite_config(rewrite) || !occam_rewrite_memsizes(rewrite)) {
        interp_report(&rewrite->interp, error);
        return false;
    }
    remove_settings(rewrite);
    add_settings(rewrite, wanted);
    return true;
}

bool occam_instrument(struct source_editor *editor, const char *output,
                      const struct net_request *request, const struct net_options *options,
                      struct error *error)
{
    struct occam_rewrite rewrite = {0};
    struct net net;
    net_init(&net);
    bool ok = occam_read(&rewrite.interp, &net, editor->source, options, error) &&
              includes_check_output(&rewrite.interp.script.includes, NULL, output, error);
    if (ok) {
        const struct net_request whole = with_earlier_settings(&rewrite.interp, *request);
        rewrite.plan = inmos_plan_monitors(&net, &whole, options->warnings, error);
        ok = rewrite.plan && rewrite_all(&rewrite, whole.reserve, error) &&
             occam_edits_apply(&rewrite.edits, editor, options->warnings, error) &&
             inmos_provide_monitor(INMOS_OCCAM, output, request, error);
    }
    if (ok)
        give_notices(&rewrite, output, options);
    net_free(&net);
    free(rewrite.plan);
    names_free(&rewrite.reserves);
    occam_edits_free(&rewrite.edits);
    interp_free(&rewrite.interp);
    return ok;
}
