#include "tests/fuzz/steps.h"

#include "base/units.h"
#include "host/collect/collect.h"

static bool write_trace(FILE *stream, void *harvest, struct error *error)
{
    return collect_trace(harvest, stream, NULL, &(struct collection){0}, error);
}

static void begin(struct harvest *harvest, const char *description)
{
    harvest_init(harvest, &unheard);
    if (description) {
        save_text("app.net", description);
        require(harvest_describe(harvest, "app.net", &why));
    }
}

static struct trace *finish(struct harvest *harvest, bool ok)
{
    struct trace *trace = ok ? trace_make(write_trace, harvest, "the trace", &why) : NULL;
    require(!trace || !trace_is_damaged(trace));
    harvest_conclude(harvest, trace);
    harvest_free(harvest);
    return trace;
}

struct trace *collect_dump(struct bytes dump, const char *description)
{
    struct harvest harvest;
    begin(&harvest, description);
    uint8_t *bytes = harvest_allocate(&harvest, MAX(dump.size, 1));
    require(bytes);
    memcpy(bytes, dump.data, dump.size);
    for (size_t at = 0; at + sizeof(struct vpmt_region) <= dump.size; at += 4) {
        struct vpmt_region *header = (struct vpmt_region *)(bytes + at);
        if (header->magic == VPMT_MAGIC)
            header->check = vpmt_config_check(&header->config);
    }
    return finish(&harvest, harvest_scan(&harvest, bytes, dump.size, "the dump", &why));
}

struct trace *collect_peer(const char *source, struct source_options options,
                           const char *description)
{
    static const sig_atomic_t never;
    options.timeout = 100 * NS_PER_MS;
    options.source_count = 1;
    options.output = options.output ? options.output : "-";
    options.interrupted = &never;
    struct harvest harvest;
    begin(&harvest, description);
    return finish(&harvest, source_collect(&harvest, source, &options, &why));
}
