/* A workload as a description, with changes made in it. */
#include "tests/support/test.h"

#include "tests/support/workload.h"

#include <fnmatch.h>
#include <stdio.h>

const char *const role_names[ROLE_COUNT] = {"vpmt_main", "compute", "reader",     "writer",
                                            "filter",    "logger",  "housekeeper"};

static const char *const step_names[STEP_KINDS] = {
    "END",      "PROCESS",   "WORK",       "SEND",      "SEND_TO", "RECEIVE", "ALT_ANY",
    "ALT_EACH", "POLL_WORK", "POLL_SLEEP", "ALT_RETRY", "SLEEP",   "PERIOD",  "YIELD"};

char *workload_summary(const struct workload *load)
{
    static const char *const names[FEATURE_COUNT] = {
        "couriers",  "helpers",          "buffered",        "latency",
        "splits",    "uneven-work",      "phases",          "alt",
        "poll-work", "poll-sleep",       "timeouts",        "sleeps",
        "period",    "background-count", "background-flag", "clocks"};
    struct buffer text = {0};
    buffer_printf(&text, "%s of %u, %u rounds", load->shape, load->node_count, load->rounds);
    for (unsigned feature = 0; feature < FEATURE_COUNT; feature++)
        if (load->used >> feature & 1)
            buffer_printf(&text, " %s", names[feature]);
    return text.data;
}

/* How many times as fast the changes make the thing of that kind and name. */
static unsigned speed_of(const char *changes, const char *kind, const char *name)
{
    unsigned speed = 1;
    char change[128];
    for (int length; sscanf(changes, "%127s%n", change, &length) == 1; changes += length) {
        char *factor = strchr(change, '='), *pattern = strchr(change, ':');
        assert_non_null(factor);
        *factor++ = '\0';
        if (pattern)
            *pattern++ = '\0';
        if (!strstr("node task phase links", change))
            fail_msg("a change of kind '%s' cannot be made", change);
        if (strcmp(change, kind) == 0 && (!pattern || fnmatch(pattern, name, 0) == 0))
            speed *= (unsigned)strtoul(factor, NULL, 10); /* "ideal" gives 0 */
    }
    return speed;
}

/* A task or a phase goes by its own name, or by that and its node's. */
static unsigned speed_on_node(const char *changes, const char *kind, unsigned id, const char *name)
{
    char whole_name[32];
    snprintf(whole_name, sizeof whole_name, "n%u/%s", id, name);
    const unsigned speed = speed_of(changes, kind, name);
    return speed > 1 ? speed : speed_of(changes, kind, whole_name);
}

static void print_step(struct buffer *text, unsigned index, struct workload_step step)
{
    const unsigned operands[] = {step.a, step.b, step.c};
    buffer_printf(text, " step%02u=%s", index, step_names[step.kind]);
    for (int i = 0; i < 3; i++)
        if (operands[i] > 0 || i == 0)
            buffer_printf(text, "+%c*%u", 'A' + i, operands[i]);
}

static void print_node(struct buffer *text, const struct workload *load, unsigned id,
                       const char *changes)
{
    const struct workload_node *node = &load->nodes[id];
    char name[16];
    snprintf(name, sizeof name, "n%u", id);
    const unsigned haste = speed_of(changes, "node", name);
    buffer_printf(text, "\nnode %s program=scripted.c haste=%u cpu=%uMHz channels=%u lasting=%d",
                  name, haste, 100 * haste, node->channel_count, node->process_count == 1);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        if (speed_on_node(changes, "phase", id, phase_names[phase]) > 1)
            buffer_printf(text, " %s=%u", phase_names[phase],
                          speed_on_node(changes, "phase", id, phase_names[phase]));
    if (node->clock_hz > 0)
        buffer_printf(text, " clock=%uHz drift=%d offset=%uus", node->clock_hz, node->drift_ppm,
                      node->offset_us);
    unsigned index = 0;
    for (unsigned i = 0; i < node->process_count; i++) {
        const struct workload_process process = node->processes[i];
        buffer_printf(text, "\n# %s\nset %s", role_names[process.role], name);
        print_step(
            text, index++,
            (struct workload_step){STEP_PROCESS, i, process.role, process.rounds,
                                   speed_on_node(changes, "task", id, role_names[process.role])});
        for (unsigned step = 0; step < node->step_count; step++)
            if (node->steps[step].process == i) {
                buffer_add_text(text, " \\\n   ");
                print_step(text, index++, node->steps[step]);
            }
    }
    buffer_add_text(text, "\n");
}

static void print_line(struct buffer *text, const struct workload_wire *wire, unsigned speed)
{
    if (speed > 0)
        buffer_printf(text, " speed=%uK latency=%uus", wire->kbits * speed, wire->latency_us);
    else
        buffer_add_text(text, " speed=1000G");
    buffer_add_text(text, wire->is_buffered ? " buffered\n" : "\n");
}

void workload_write(const struct workload *load, const char *changes, const char *path)
{
    struct buffer text = {0};
    buffer_printf(&text, "# Changed: %s\n# script.h explains the steps.\nmonitor events=%s\n",
                  *changes ? changes : "nothing", load->used >> HAS_PHASES & 1 ? "on" : "off");
    buffer_printf(&text, "let A = 1<<%d\nlet B = 1<<%d\nlet C = 1<<%d\n", A_SHIFT, B_SHIFT,
                  C_SHIFT);
    for (int kind = STEP_PROCESS; kind < STEP_KINDS; kind++)
        buffer_printf(&text, "let %s = %d\n", step_names[kind], kind);
    for (unsigned id = 0; id < load->node_count; id++)
        print_node(&text, load, id, changes);
    const unsigned speed = speed_of(changes, "links", "");
    for (const struct workload_wire *at = load->wires; at < load->wires + load->wire_count; at++) {
        buffer_printf(&text, "link n%u.%u n%u.%u", at->nodes[0], at->links[0], at->nodes[1],
                      at->links[1]);
        print_line(&text, at, speed);
    }
    if (load->nodes[0].is_on_bus) {
        buffer_add_text(&text, "bus line");
        for (unsigned id = 0; id < load->node_count; id++)
            buffer_printf(&text, " n%u.0", id);
        print_line(&text, &load->bus, speed);
    }
    write_text(path, buffer_text(&text));
    buffer_free(&text);
}
