#include "tests/support/test.h"

#include "host/collect/postmortem/copy.h"
#include "host/collect/postmortem/ending.h"
#include "host/collect/postmortem/success.h"
#include "tests/support/collected.h"
#include "tests/support/stopped_net.h"
#include "tests/support/transputer.h"

struct stopped_chip chip;
static struct memory_copy copy = {node.bytes, {VPMT_T_MOST_NEGATIVE, NODE_END}};
static struct raw_regions raw;
static struct trace *trace;
static struct buffer said, text;

void chip_build(const char *source)
{
    const uint32_t none = VPMT_T_MOST_NEGATIVE;
    node_build(source);
    for (uint32_t at = VPMT_T_MOST_NEGATIVE; at < VPMT_T414_MEMSTART; at += 4)
        node_poke(at, none);
    chip = (struct stopped_chip){{0, none | 1, none, none, none, none, .has_no_error = true},
                                 {memory_copy_read, &copy},
                                 NODE_END,
                                 memory_copy_skip};
}

void chip_park(uint32_t descriptor, const char *label, uint32_t channel)
{
    node_poke((descriptor & ~3U) + (uint32_t)VPMT_T_SLOT_IPTR, node_label(label));
    if (channel)
        node_poke(channel, descriptor);
}

void stopped_net_begin(const char *description)
{
    static const struct warnings warnings = {keep_warning, &said};
    struct error error;
    raw_regions_init(&raw, &warnings);
    write_text("stopped.net", description);
    assert_ok(raw_regions_describe(&raw, "stopped.net", &error));
}

static uint32_t work_then_rest(void *context, uint64_t ticks)
{
    (void)context;
    return ticks < 5000 ? TRANSPUTER_RUNNING : 0;
}

static uint32_t find_word(void *context, uint32_t address, uint32_t top, uint32_t word)
{
    (void)context;
    while (address < top && vpmt_get32(node.bytes + (address - VPMT_T_MOST_NEGATIVE)) != word)
        address += 4;
    return address;
}

void stopped_net_add(uint32_t id, enum host_state host)
{
    struct examiner examiner;
    struct buffer bytes = {0};
    transputer_run(&(struct transputer){id, 8192, 0, 250, 20, .state_at = work_then_rest}, &raw);
    struct region *region = &raw.regions.items[raw.regions.count - 1];
    examiner_open(&examiner, node.program);
    assert_true(ending_examine(&examiner, &chip, NULL, STOPPED_BY_HOST));
    const bool has_succeeded = id == raw.net.host.node && host == HOST_NOT_TOLD &&
                               success_was_told(&examiner, &chip, raw.net.host.link, find_word);
    examiner.found.host = has_succeeded ? HOST_TOLD_SUCCESS : host;
    examiner_close(&examiner, &region->header, &bytes);
    assert_false(bytes.failed);
    raw_regions_give_places(&raw, region, &bytes);
}

const char *stopped_net_findings(void)
{
    struct error error;
    trace_close(trace);
    trace = collected(&raw, &error);
    assert_ok(trace);
    struct findings findings = findings_of_ending(trace);
    buffer_clear(&text);
    for (const struct finding *finding = findings.list.items;
         finding && finding < findings.list.items + findings.list.count; finding++)
        buffer_printf(&text, "%s: %s\n", finding->kind, finding->text);
    findings_free(&findings);
    return buffer_text(&text);
}

const struct run *stopped_net_run(void)
{
    return trace_run(trace);
}

const struct run_wait *stopped_net_waits(uint32_t id, size_t expected_count)
{
    const struct wait_list waits = run_waits_of(trace_run(trace), id, NET_NONE);
    assert_int_equal(waits.count, expected_count);
    return waits.items;
}

int stopped_net_tear_down(void **state)
{
    trace_close(trace);
    buffer_free(&said);
    buffer_free(&text);
    return node_tear_down(state);
}
