#include "tests/fuzz/steps.h"

#include "base/units.h"
#include "host/collect/collect.h"
#include "host/collect/postmortem/maps.h"
#include "host/collect/symbols/naming.h"

#include <vpmt/region_v1.h>

static bool write_trace(FILE *stream, void *raw, struct error *error)
{
    struct run run;
    const bool ok = collect_trace(&run, raw, stream, NULL, error);
    run_free(&run);
    return ok;
}

static void begin(struct raw_regions *raw, const char *description)
{
    raw_regions_init(raw, &unheard);
    if (description) {
        save_text("app.net", description);
        require(raw_regions_describe(raw, "app.net", &why));
    }
}

static struct trace *finish(struct raw_regions *raw, bool ok, struct images *images)
{
    if (ok)
        naming_name_firmware(raw, images ? images : &(struct images){0});
    struct trace *trace = ok ? trace_make(write_trace, raw, "the trace", &why) : NULL;
    require(!trace || !trace_is_damaged(trace));
    raw_regions_conclude(raw, trace ? TRACE_WRITTEN : TRACE_NOT_WRITTEN);
    raw_regions_free(raw);
    return trace;
}

/* Or few changes to a header would get past them. */
static void mend_checks(void *bytes)
{
    struct vpmt_region *region = bytes;
    if (region->version == 1) {
        struct vpmt_v1_region *old = bytes;
        old->check = vpmt_hash(old->config, sizeof old->config);
        return;
    }
    region->check = vpmt_config_check(&region->config);
    region->now_check.before = vpmt_sum(&region->now, VPMT_NOW_WORDS);
    region->facts_check.before = vpmt_sum(&region->wait_count, VPMT_FACTS_WORDS);
    region->events.check.before = vpmt_sum(&region->events, VPMT_EVENT_LOG_WORDS);
    region->processor.log.layout.seal = vpmt_layout_seal(&region->processor.log.layout);
    region->first_bank.log.layout.seal = vpmt_layout_seal(&region->first_bank.log.layout);
}

struct trace *collect_dump(struct bytes dump, const char *description)
{
    struct raw_regions raw;
    begin(&raw, description);
    uint8_t *bytes = raw_regions_allocate(&raw, MAX(dump.size, 1));
    require(bytes);
    memcpy(bytes, dump.data, dump.size);
    for (size_t at = 0; at + sizeof(struct vpmt_region) <= dump.size; at += 4) {
        if (*(uint32_t *)(bytes + at) == VPMT_MAGIC)
            mend_checks(bytes + at);
    }
    return finish(&raw, raw_regions_scan(&raw, bytes, dump.size, "the dump", &why), NULL);
}

struct trace *collect_peer(const char *source, struct source_options options,
                           const char *description)
{
    static const sig_atomic_t never;
    options.timeout = 100 * NS_PER_MS;
    options.source_count = 1;
    options.output = options.output ? options.output : "-";
    options.interrupted = &never;
    options.maps = &(struct maps){0};
    struct raw_regions raw;
    begin(&raw, description);
    return finish(
        &raw,
        source_collect(&raw, &(struct operands){(char *[]){(char *)source}, 1}, &options, &why),
        options.images);
}
