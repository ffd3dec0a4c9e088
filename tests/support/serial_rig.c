#include "tests/support/test.h"

#include "host/collect/region/read.h"
#include "host/collect/sources/parts.h"
#include "tests/support/serial_rig.h"

#include "base/random.h"
#include "base/units.h"
#include "host/collect/collect.h"
#include "host/collect/sources/serial/region_copy.h"
#include "tests/support/description.h"

#define FULL_LOG_CHANGES 13000 /* more than a ring of the default reserve holds */

static int64_t rig_now(struct byte_line *line)
{
    return lines_now(((struct serial_rig *)line)->lines);
}

static void watch_request(struct serial_rig *rig, uint8_t byte)
{
    const uint8_t *message = VPMT_MESSAGE(&rig->request);
    const uint32_t logs_start = rig->network.boards[0].monitor->processor.log.layout.start;
    const size_t size = vpmt_frame_feed(&rig->request, byte);
    if (size > 0)
        rig->last_tag = vpmt_get32(message + VPMT_AT_TAG);
    if (message[0] != VPMT_ASK_READ || size < VPMT_AT_ROUTE + rig->network.net->nodes.count - 1 ||
        vpmt_get32(message + VPMT_AT_OFFSET) < logs_start)
        return;
    rig->last_log_tag = vpmt_get32(message + VPMT_AT_TAG);
    if (!rig->first_log_tag)
        rig->first_log_tag = rig->last_log_tag;
}

static void pass_as_version_1(struct serial_rig *rig, size_t size)
{
    uint8_t *message = memcpy(VPMT_MESSAGE(&rig->old_reply), VPMT_MESSAGE(&rig->reply), size);
    if (message[0] == VPMT_REPLY_STATUS && rig->version_1 >> message[VPMT_AT_ID] & 1) {
        message[VPMT_AT_VERSION] = 1;
        message[VPMT_AT_PORT] = MIN(message[VPMT_AT_PORT], 4);
        message[VPMT_AT_FIRST_BANK] |= 1 << 4;
        size = 14;
    }
    rig->old_size = vpmt_frame_seal(&rig->old_reply, size);
    rig->old_taken = 0;
}

static void watch_reply(struct serial_rig *rig, uint8_t byte)
{
    const size_t size = vpmt_frame_feed(&rig->reply, byte);
    if (size == 0)
        return;
    if (rig->version_1)
        pass_as_version_1(rig, size);
    const uint8_t kind = VPMT_MESSAGE(&rig->reply)[0];
    const uint32_t tag = vpmt_get32(VPMT_MESSAGE(&rig->reply) + VPMT_AT_TAG);
    rig->unasked +=
        kind == VPMT_SPREAD_FREEZE ||
        (kind >= VPMT_REPLY_STATUS && kind < VPMT_FIRST_USER_KIND && tag != rig->last_tag);
    if (tag == rig->first_log_tag)
        rig->first_log_at = lines_now(rig->lines);
    if (tag == rig->last_log_tag)
        rig->last_log_at = lines_now(rig->lines);
}

static bool rig_read(struct byte_line *line, void *bytes, size_t room, int64_t deadline,
                     size_t *size, struct error *error)
{
    struct serial_rig *rig = (struct serial_rig *)line;
    void (*act)(struct serial_rig *) = rig->act;
    if (act && rig->received >= rig->act_at_byte && rig_now(line) >= rig->act_at_time) {
        rig->act = NULL;
        act(rig);
    }
    if (rig->is_cut)
        return fail(error, "the line was cut");
    if (rig->act && rig->act_at_time > rig_now(line))
        deadline = MIN(deadline, rig->act_at_time);
    *size = room > 0 && lines_read(rig->lines, bytes, deadline);
    rig->received += *size;
    if (*size > 0)
        watch_reply(rig, *(uint8_t *)bytes);
    if (rig->version_1) {
        *size = MIN(room, rig->old_size - rig->old_taken);
        memcpy(bytes, rig->old_reply.bytes + rig->old_taken, *size);
        rig->old_taken += *size;
    }
    return true;
}

static bool rig_write(struct byte_line *line, const void *bytes, size_t size, struct error *error)
{
    struct serial_rig *rig = (struct serial_rig *)line;
    for (size_t i = 0; i < size; i++)
        watch_request(rig, ((const uint8_t *)bytes)[i]);
    return lines_write(rig->lines, bytes, size) || fail_memory(error);
}

static void rig_hang_up(struct byte_line *line)
{
    struct serial_rig *rig = (struct serial_rig *)line;
    rig->is_cut = false;
    rig->interrupted = 0;
}

vpmt_monitor *serial_rig_monitor(struct serial_rig *rig, uint32_t node)
{
    board_catch_up(&rig->network.boards[node], lines_now(rig->lines));
    return rig->network.boards[node].monitor;
}

static void open_rig(struct serial_rig *rig, const char *description, bool syncs)
{
    struct error error;
    *rig = (struct serial_rig){
        .line = {rig_read, rig_write, rig_now, rig_hang_up, "the rig", LINES_DEFAULT_BAUD, false},
        .wires = {.baud = LINES_DEFAULT_BAUD, .seed = 1},
        .options = {
            .timeout = 3 * NS_PER_S, .output = "run.vpmt", .interrupted = &rig->interrupted}};
    assert_ok(network_open(&rig->network, described(description), NETWORK_HOOKED, &error));
    assert_ok(!syncs || network_sync(&rig->network, VPMT_SYNC_BEFORE, &error));
    rig->lines = lines_create(&rig->network, &rig->wires, &error);
    assert_non_null(rig->lines);
    for (uint32_t node = 0; node < rig->network.net->nodes.count; node++)
        vpmt_monitor_start(serial_rig_monitor(rig, node));
}

void serial_rig_open(struct serial_rig *rig, const char *description)
{
    open_rig(rig, description, true);
}

void serial_rig_open_unsynced(struct serial_rig *rig, const char *description)
{
    open_rig(rig, description, false);
}

void serial_rig_close(struct serial_rig *rig)
{
    lines_free(rig->lines);
    network_free(&rig->network);
    buffer_free(&rig->said);
    run_free(&rig->run);
}

static void change(vpmt_monitor *monitor, int number)
{
    if (number % 2) {
        vpmt_monitor_idle(monitor);
        vpmt_monitor_link_begin(monitor, VPMT_INPUT(1));
    } else {
        vpmt_monitor_link_end(monitor, VPMT_INPUT(1));
        vpmt_monitor_running(monitor);
    }
    const uint32_t site = vpmt_monitor_site(monitor, "step", "app.c", 1 + number % 3);
    vpmt_monitor_event(monitor, &(struct vpmt_event){.what = VPMT_EVENT_MARK | site << 16});
}

void serial_rig_fill(struct serial_rig *rig, uint32_t first, int changes)
{
    uint64_t seed = (uint64_t)lines_now(rig->lines);
    for (int i = 0; i < changes; i++) {
        const int64_t until =
            lines_now(rig->lines) + (5 + (int64_t)random_below(&seed, 50)) * NS_PER_US;
        for (uint8_t stale; lines_read(rig->lines, &stale, until);)
            continue;
        for (uint32_t node = first; node < rig->network.net->nodes.count; node++)
            change(serial_rig_monitor(rig, node), i);
    }
}

static struct region region_of(const struct board *board)
{
    struct region region = {.bytes = board->region};
    assert_int_equal(
        region_read_header(&region.header, board->region, board->region_size, &(struct error){0}),
        REGION_FOUND);
    return region;
}

static struct region find_region(const struct network *network, uint32_t id)
{
    const struct board *board = network->boards;
    while (board->monitor->config.id != id)
        board++;
    return region_of(board);
}

static struct buffer trace_of(const struct raw_regions *from, const struct network *memory,
                              struct run *run)
{
    struct raw_regions raw;
    raw_regions_init(&raw, NULL);
    for (size_t i = 0; i < from->regions.count; i++) {
        struct region region = from->regions.items[i];
        if (memory) {
            const struct region held = find_region(memory, region.header.config.id);
            region.bytes = held.bytes;
            assert_true(region_headers_match(&region.header, &held.header));
        }
        assert_true(array_push(&raw.regions, region));
    }
    struct buffer file = {0};
    struct error error;
    FILE *stream = open_memstream(&file.data, &file.size);
    run_free(run);
    assert_ok(collect_trace(run, &raw, stream, NULL, &error));
    fclose(stream);
    assert_int_equal(run->nodes.count - run_count_status(run, NODE_MISSING), from->regions.count);
    raw_regions_free(&raw);
    return file;
}

static void assert_true_to_memory(const struct raw_regions *raw, struct serial_rig *rig)
{
    struct buffer collected = trace_of(raw, NULL, &rig->run);
    struct buffer direct = trace_of(raw, &rig->network, &rig->run);
    assert_int_equal(collected.size, direct.size);
    assert_true(memcmp(collected.data, direct.data, direct.size) == 0);
    buffer_free(&collected);
    buffer_free(&direct);
}

bool serial_rig_collect(struct serial_rig *rig)
{
    const struct warnings warnings = {keep_warning, &rig->said};
    const int64_t began = lines_now(rig->lines);
    struct raw_regions raw;
    struct error error;
    raw_regions_init(&raw, &warnings);
    buffer_clear(&rig->said);
    rig->received = rig->unasked = rig->first_log_tag = 0;
    assert_ok(!rig->description || raw_regions_describe(&raw, rig->description, &error));
    const bool ok = serial_collect(&raw, &rig->line, &rig->options, &error);
    if (!ok)
        buffer_printf(&rig->said, "%s\n", error.text);
    for (size_t i = 0; i < raw.losses.count; i++)
        buffer_printf(&rig->said, "lost %u: %s\n", raw.losses.items[i].id,
                      raw.losses.items[i].reason);
    rig->region_count = raw.regions.count;
    rig->is_partial = raw.is_partial || raw.losses.count > 0;
    if (rig->region_count > 0)
        assert_true_to_memory(&raw, rig);
    raw_regions_conclude(&raw, rig->region_count > 0 && !rig->fails_to_write ? TRACE_WRITTEN
                                                                             : TRACE_NOT_WRITTEN);
    raw_regions_free(&raw);
    rig->took = lines_now(rig->lines) - began;
    return ok;
}

static double count_log_bytes(const struct serial_rig *rig)
{
    double log_bytes = 0;
    for (uint32_t node = 0; node < rig->network.net->nodes.count; node++) {
        const struct region region = region_of(&rig->network.boards[node]);
        for_each_link (index, region.header.logs) {
            const struct log_parts parts = parts_of_log(&region, index);
            for (size_t i = 0; i < COUNT_OF(parts.items); i++)
                log_bytes += parts.items[i].size;
        }
    }
    return log_bytes;
}

static double share_of_line(double bytes, int64_t ns)
{
    return bytes / ((double)ns / 1e9 * LINES_DEFAULT_BAUD / 10);
}

static double share_of_pipeline(uint32_t depth, bool is_rate_known, bool is_whole)
{
    char description[64];
    snprintf(description, sizeof description, "pipe p %u\nmonitor\n", depth + 1);
    struct serial_rig rig;
    serial_rig_open(&rig, description);
    rig.line.baud = is_rate_known ? rig.wires.baud : 0;
    serial_rig_fill(&rig, is_whole ? 0 : depth, FULL_LOG_CHANGES);
    assert_true(serial_rig_collect(&rig));
    assert_int_equal(rig.region_count, depth + 1);
    const int64_t ns = is_whole ? rig.took : rig.last_log_at - rig.first_log_at;
    /* The first piece is not timed. */
    const double share = share_of_line(count_log_bytes(&rig) - (is_whole ? 0 : VPMT_MOST_DATA), ns);
    serial_rig_close(&rig);
    return share;
}

double line_share_steady(uint32_t depth, bool is_rate_known)
{
    return share_of_pipeline(depth, is_rate_known, false);
}

double line_share_whole(uint32_t depth, bool is_rate_known)
{
    return share_of_pipeline(depth, is_rate_known, true);
}

double line_share_of_bus(bool is_relayed)
{
    struct serial_rig rig; /* a third of each reserve is the log of the bus, which stays empty */
    serial_rig_open(&rig, is_relayed ? "node n[7]\nbus b n.1\nmonitor reserve=150K\n"
                                     : "node n[7]\nbus b n.1 host\nmonitor reserve=150K\n");
    serial_rig_fill(&rig, 0, FULL_LOG_CHANGES);
    assert_true(serial_rig_collect(&rig));
    assert_int_equal(rig.region_count, 7);
    const double share = share_of_line(count_log_bytes(&rig), rig.took);
    serial_rig_close(&rig);
    return share;
}
