#include "tests/support/test.h"

#include "tests/support/link_rig.h"

#include "base/units.h"
#include "host/collect/sources/transputer/assembler.h"
#include "tests/support/transputer.h"

#include <vpmt/region_v1.h>
#include <vpmt/transputer.h>
#include <vpmt/wire.h>

#define BOTTOM VPMT_T_MOST_NEGATIVE

/* The logs end too soon after the work for their samples alone to prove a deadlock. */
enum { START = 0x600, PERIOD = 251, LOG_MS = 20, MOST_NODES = 64 };

const char *const link_rig_deadlock[9] = {RECEIVE(1), RECEIVE(1), RECEIVE(2), RECEIVE(0), SEND(0),
                                          RECEIVE(2), RECEIVE(0), RECEIVE(3), RECEIVE(3)};

static const char names[] = "out0 = 0x80000000; out1 = out0 + 4; out2 = out1 + 4; out3 = out2 + 4\n"
                            "in0 = out3 + 4; in1 = in0 + 4; in2 = in1 + 4; in3 = in2 + 4\n"
                            "spare = 0x80001000; monitor = 0x80000280\n";

/* The workspaces lie where the collector's agent will, as those of real programs do. */
static const char setting_up[] = "ldc 0x80000300; gajw; mint; sthf; mint; stlf; ldc 0; sttimer\n"
                                 "testerr; clrhalterr\n";

static void add_poke(struct buffer *stream, uint32_t address, uint32_t word)
{
    uint8_t poke[9] = {VPMT_T_POKE};
    vpmt_put32(poke + 1, address);
    vpmt_put32(poke + 5, word);
    buffer_add(stream, poke, sizeof poke);
}

static void add_code(struct buffer *stream, uint32_t address, const char *source)
{
    struct buffer text = {0}, code = {0};
    struct error error;
    buffer_printf(&text, "%sbody: %s\nalign", names, source);
    assert_ok(assembler_run(text.data, &code, &error));
    for (size_t at = 0; at < code.size; at += 4)
        add_poke(stream, address + at, vpmt_get32((uint8_t *)code.data + at));
    buffer_free(&text);
    buffer_free(&code);
}

static uint32_t busy_at_first(void *node, uint64_t ticks)
{
    return ticks < 1000 * RIG_BUSY_MS(*(uint32_t *)node) ? TRANSPUTER_RUNNING : 0;
}

/* The rings have not come round. */
static bool is_in_use(const struct region *region, uint32_t at)
{
    const struct region_log *processor = &region->header.first_logs[VPMT_PROCESSOR_LOG];
    const struct region_log *links = &region->header.first_logs[VPMT_LINK_LOG(0)];
    return at < processor->head || (at >= links->start && at < links->head);
}

static void add_region(struct buffer *stream, const struct net *net, uint32_t node)
{
    const uint32_t size = net_reserve(net, node);
    const uint32_t base = BOTTOM + net_settings_of(net, node)->memory - size;
    struct raw_regions raw;
    raw_regions_init(&raw, NULL);
    transputer_run(&(struct transputer){node, size, 0, PERIOD, LOG_MS, 0, busy_at_first, &node},
                   &raw);
    const struct region *region = raw.regions.items;
    for (uint32_t at = 0; at < size; at += 4)
        if (is_in_use(region, at))
            add_poke(stream, base + at, region_word(region, at));
    add_poke(stream, base + offsetof(struct vpmt_v1_region, frozen), VPMT_NOT_FROZEN);
    raw_regions_free(&raw);
}

static void add_node(const struct net *net, const char *const *bodies, struct net_end entry,
                     bool *is_booted, struct buffer *stream)
{
    struct buffer source = {0}, beyond = {0};
    is_booted[entry.node] = true;
    buffer_add_text(&source, setting_up);
    for (uint32_t link = 0; link < VPMT_T_LINKS; link++) {
        const struct net_end far = net_peer(net, entry.node, link);
        const size_t before = beyond.size;
        if (far.node == NET_NONE || is_booted[far.node])
            continue;
        add_node(net, bodies, far, is_booted, &beyond);
        buffer_printf(&source,
                      "ldc %zu; stl 4\n"
                      "pass%u: ldlp 1; ldc in%u; ldc 9; in; ldlp 1; ldc out%u; ldc 9; out\n",
                      (beyond.size - before) / 9, link, entry.link, link);
        buffer_printf(&source, "ldl 4; adc -1; stl 4; ldl 4; eqc 0; cj pass%u\n", link);
    }
    buffer_add_text(&source, "ldtimer; adc 8000; tin\n");
    if (net_reserve(net, entry.node)) {
        add_region(stream, net, entry.node);
        buffer_printf(&source, "ldc %u + sample; ldc monitor; stnl -1; ldc monitor; runp\n",
                      BOTTOM + START);
    }
    buffer_printf(&source, "ldc %u; gcall\nsample: ldtimer; adc %d; tin; j sample", RIG_BODY,
                  PERIOD);
    add_code(stream, BOTTOM + START, source.data);
    buffer_clear(&source);
    buffer_printf(&source, "%s\nstopp", bodies[entry.node]);
    add_code(stream, RIG_BODY, source.data);
    for (uint32_t word = VPMT_T_LINK_WORDS; word < VPMT_T_INTERRUPTED; word += 4)
        add_poke(stream, word, BOTTOM);

    /* As long as a poke, so that the stream can be passed on in equal pieces. */
    struct buffer jump = {0};
    struct error error;
    buffer_clear(&source);
    buffer_printf(&source, "byte 8; mint; adc %d; gcall; word 0", START);
    assert_ok(assembler_run(source.data, &jump, &error));
    buffer_add(stream, jump.data, 9);
    buffer_add(stream, buffer_text(&beyond), beyond.size);
    buffer_free(&jump);
    buffer_free(&source);
    buffer_free(&beyond);
}

void link_rig_stream(const struct net *net, const char *const *bodies, struct buffer *stream)
{
    bool is_booted[MOST_NODES] = {0};
    assert_in_range(net->nodes.count, 1, MOST_NODES);
    add_node(net, bodies, net->host, is_booted, stream);
}

static struct machine *machine_of(struct adapter *adapter)
{
    return ((struct link_rig *)adapter)->machine;
}

static bool reset(struct adapter *adapter, bool with_analyse, struct error *error)
{
    (void)error;
    machine_reset(machine_of(adapter), with_analyse);
    return true;
}

static bool test_error(struct adapter *adapter, bool *is_set, struct error *error)
{
    (void)error;
    *is_set = machine_has_error(machine_of(adapter));
    return true;
}

static bool write_link(struct adapter *adapter, const uint8_t *bytes, size_t size, int64_t timeout,
                       size_t *done, struct error *error)
{
    (void)error;
    *done = machine_write(machine_of(adapter), bytes, size, timeout);
    return true;
}

static bool read_link(struct adapter *adapter, uint8_t *bytes, size_t size, int64_t timeout,
                      size_t *done, struct error *error)
{
    struct link_rig *rig = (struct link_rig *)adapter;
    (void)error;
    rig->reads++;
    if (rig->before_read)
        rig->before_read(rig);
    *done = size ? machine_read(rig->machine, bytes, size, timeout) : 0;
    return true;
}

static void close_link(struct adapter *adapter)
{
    machine_destroy(machine_of(adapter));
    free(adapter);
}

struct link_rig *link_rig_run(const struct net *net, const char *const *bodies, bool has_subsystem)
{
    struct error error;
    struct link_rig *rig = calloc(1, sizeof *rig);
    assert_non_null(rig);
    rig->adapter =
        (struct adapter){reset, test_error, write_link, read_link, close_link, "the machine"};
    assert_ok(rig->machine = machine_create(
                  net, &(struct machine_options){.has_subsystem = has_subsystem}, &error));
    struct buffer stream = {0};
    link_rig_stream(net, bodies, &stream);
    assert_int_equal(machine_write(rig->machine, stream.data, stream.size, NS_PER_S), stream.size);
    machine_wait(rig->machine, NS_PER_S);
    buffer_free(&stream);
    return rig;
}
