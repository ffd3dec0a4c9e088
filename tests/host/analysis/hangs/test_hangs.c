#include "tests/support/test.h"

#include "tests/support/collected.h"
#include "tests/support/trace_builder.h"

/* Each case is a run's end, with a word for each node: F finished, H halted, R running, M missing,
 * or its waits. ">2" sends to node 2, "<2" receives from it and "c2" is a collective; "*" in place
 * of the node is any node, "h" the host and "x" an unwired link. "t" is a timer, "l" is local and
 * "?" is unknown. Waits are joined by "&" (all) or "|" (any), and processes by ",". "S", "L" or "C"
 * before a wait is its role: server, listener or client. */
static const char *const cases[][2] = {
    {"F F", ""},
    {">1 >2 >0", "deadlock 0 1 2;"},
    {"<1 <0 F", "deadlock 0 1;"},
    {"<1 <2 <3 <2", "deadlock 2 3;starved 1 0;"},
    {">1 >0 >3 >2", "deadlock 0 1;deadlock 2 3;"},
    {"<1 <2 H", "halted 2;starved 1 0;"},
    {"<1|<2 <0 H", "halted 2;starved 0 1;"},
    {"<1&<2 <0 H", "halted 2;deadlock 0 1;"},
    {"<1|<2 <0 <3 <2", "deadlock 2 3;starved 0 1;"},
    {"<1|<2 <0 <0", "deadlock 0 1 2;"},
    {"<1|<2 <0 R", ""},
    {"<1|<2 <0 M", "unknown 2 0 1;incomplete 2;"},
    {"<1&<2 <0 R", "deadlock 0 1;"},
    {"<1,<2 <0 R", ""},
    {"<1|t <0", ""},
    {"<1,t <0", ""},
    {"<1&t <0", "deadlock 0 1;"},
    {"<1,? <0", "unknown 0 1;"},
    {"<h <0", ""},
    {">1 <0", ""},
    {">1 <*", ""},
    {"F <0 <1", ""},
    {"F <0|<2 <1", ""},
    {"F <0,<2,l <1", ""},
    {"F <*", ""},
    {"<* <*", "deadlock 0 1;"},
    {"F <0,>2 >1", "deadlock 1 2;"},
    {"F >0 <1", "starved 1;starved 2;"},
    {"<x F", "unwired 0;"},
    {"<x|<x >0", "unwired 0;starved 1;"},
    {">x,t F", "unwired 0;"},
    {"<x,<1 F", ""},
    {">2 >0 >1", "deadlock 0 2 1;"},
    {"<1|<3 <2 <0 <0", "deadlock 0 3 1 2;"},
    {"M F", "incomplete 0;"},
    {"M <0 H <2", "halted 2;starved 3;unknown 0 1;incomplete 0;"},
    {"<x|<1 <0", "deadlock 0 1;"},
    {"l,l >0", "deadlock 0;starved 1;"},
    {"c3 c3 c3 <0", "deadlock 0 3;starved 2 1;"},
    {"F C<0", "left_waiting 1;"},
    {"F S<0", ""},
    {"F S<0 C<1", "left_waiting 2;"},
    {"F S<0,L<0", "left_waiting 1;"},
    {"F S>0", ""},
    {"F C>0", "starved 1;"},
    {"S<1 S<0", ""},
    {"S<1 S<0 C<1", "left_waiting 2;"},
    {"S<1 C<0", "deadlock 0 1;"},
    {"S>1 S>0", "deadlock 0 1;"},
    {"F C<0 C>1", "left_waiting 1;starved 2;"},
    {"F C<0 C<3 C<2", "deadlock 2 3;left_waiting 1;"},
    {"l", ""},
    {"Sl", ""},
    {"Ll,Ll", "left_waiting 0;"},
    {"Ll", "left_waiting 0;"},
    {"Cl C<0", "starved 0;starved 1;"},
    {"Cl,Sl", "deadlock 0;"},
};

static const char *parse_wait(const char *text, struct run_wait *wait)
{
    static const char kinds[] = "><tlc?";
    static const char roles[] = "SLC";
    if (strchr(roles, *text))
        wait->role = (enum wait_role)(ROLE_SERVER + (strchr(roles, *text++) - roles));
    wait->source = wait->process % 2 ? "a.c:1" : "a.c:2";
    wait->kind = (enum wait_kind)(strchr(kinds, *text) - kinds);
    wait->link = wait->peer = NET_NONE;
    if (strchr("tl?", *text))
        return text + 1;
    if (text[1] == 'x')
        wait->link = 2;
    else if (text[1] != '*')
        wait->peer = text[1] == 'h' ? NET_HOST : (uint32_t)(text[1] - '0');
    return text + 2;
}

static void parse_ending(struct trace_builder *builder, const char *text)
{
    static const char statuses[] = "MFRBH";
    size_t count = 1;
    for (const char *next = text; *next; next++)
        count += *next == ' ';
    builder_begin_unwired(builder, count, 100);
    struct run_wait wait = {0};
    for (uint32_t node = 0; node < count; node += !strchr("&|,", *text) || !*text, text++) {
        const char *status = strchr(statuses, *text);
        if (status) {
            builder->run.nodes.items[node].status = (enum node_status)(status - statuses);
            if (*text == 'R')
                builder->run.nodes.items[node].since = RUN_UNKNOWN;
            text++;
            continue;
        }
        text = parse_wait(text, &wait);
        wait.is_any |= *text == '|';
        builder_wait(builder, node, wait);
        if (*text != '|' && *text != '&')
            wait = (struct run_wait){.process = wait.process + 1};
    }
}

static struct findings findings_of(struct trace_builder *builder)
{
    struct trace *trace = builder_open(builder);
    struct findings findings = findings_of_ending(trace);
    trace_close(trace);
    return findings;
}

static void assert_findings(struct trace_builder *builder, const char *ending, const char *expected)
{
    struct findings findings = findings_of(builder);
    struct buffer found = {0};
    for (size_t j = 0; j < findings.list.count; j++) {
        const struct finding *finding = &findings.list.items[j];
        buffer_add_text(&found, finding->kind);
        for (size_t k = 0; k < finding->node_count; k++)
            buffer_printf(&found, " %u", finding->nodes[k]);
        buffer_add_text(&found, ";");
    }
    if (strcmp(buffer_text(&found), expected) != 0)
        fail_msg("%s gives \"%s\", not \"%s\"", ending, buffer_text(&found), expected);
    buffer_free(&found);
    findings_free(&findings);
}

TEST(each_ending_has_its_findings)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct trace_builder builder;
        parse_ending(&builder, cases[i][0]);
        assert_findings(&builder, cases[i][0], cases[i][1]);
    }
}

TEST(a_send_meets_a_receive_only_on_the_same_wire)
{
    for (uint32_t link = 2; link < 4; link++) {
        struct trace_builder builder;
        builder_begin_unwired(&builder, 2, 100);
        assert_true(array_push(&builder.run.wires, (struct net_wire){{0, 1}, {1, 3}, 0, false, 0}));
        assert_true(array_push(&builder.run.wires, (struct net_wire){{0, 0}, {1, 2}, 0, false, 0}));
        builder_wait(&builder, 0, (struct run_wait){.kind = WAIT_SEND, .link = 1, .peer = 1});
        builder_wait(&builder, 1, (struct run_wait){.kind = WAIT_RECEIVE, .link = link, .peer = 0});
        struct findings findings = findings_of(&builder);
        assert_int_equal(findings_have(&findings, FINDING_UNWIRED), link == 2);
        findings_free(&findings);
    }
}

TEST(a_long_cycle_has_a_short_text_and_the_time_it_closed)
{
    enum { NODES = 200000 };
    struct trace_builder builder;
    builder_begin_unwired(&builder, NODES, 9000);
    for (uint32_t i = 0; i < NODES; i++) {
        builder_wait(&builder, i,
                     (struct run_wait){WAIT_SEND, 0, false, 1, (i + 1) % NODES, .source = "a.c:7"});
        builder.run.nodes.items[i].since = i == 77 ? 5000 : 10;
    }
    struct findings findings = findings_of(&builder);
    assert_int_equal(findings.list.count, 1);
    assert_int_equal(findings.list.items[0].node_count, NODES);
    assert_int_equal(findings.list.items[0].time, 5000);
    assert_contains(findings.list.items[0].text,
                    "n0 waits to send to n1 on link 1 at a.c:7, and "
                    "each of the others waits for the next at the same place");
    assert_contains(findings.list.items[0].text, "a cycle of 200,000 nodes");
    findings_free(&findings);
}

TEST(a_reset_that_was_survived_is_a_cause_in_its_place_in_time)
{
    struct trace_builder builder;
    parse_ending(&builder, "H <0 F");
    builder.run.nodes.items[2].resets = 1;
    builder_span(&builder, 2, TRACK_PROCESSOR, 0, 30, SPAN_RUNNING);
    builder_span(&builder, 2, TRACK_PROCESSOR, 40, 100, SPAN_RUNNING);
    struct findings findings = findings_of(&builder);
    assert_int_equal(findings.list.count, 3);
    assert_contains(findings.list.items[0].text, "n2 was reset after 30 ns");
    assert_int_equal(findings.list.items[2].cause, 1);
    findings_free(&findings);
}

/* The first three nodes are on a bus, and all their sends and receives are on it. */
static void parse_on_bus(struct trace_builder *builder, const char *text)
{
    struct run *run = &builder->run;
    parse_ending(builder, text);
    assert_true(array_push(&run->buses, (struct net_bus){"field", .end_count = 3}));
    for (uint32_t node = 0; node < 3; node++) {
        const struct run_node *member = &run->nodes.items[node];
        assert_true(array_push(&run->bus_ends, (struct net_end){node, 15 * node}));
        for (size_t i = member->first_wait; i < member->first_wait + member->wait_count; i++)
            if (run->waits.items[i].kind <= WAIT_RECEIVE)
                run->waits.items[i].link = 15 * node;
    }
}

TEST(a_receive_on_a_bus_waits_for_its_members_alone)
{
    static const char *const on_bus[][2] = {
        {"<* <* <* R", "deadlock 0 1 2;"},
        {"<* <* R", ""},
        {"<* <* t", ""},
        {">1 <* <*", ""},
        {">1 <0 <*", ""},
        {">1 <2 F", "starved 0;"},
        {">1 >0 <*", "deadlock 0 1;starved 2;"},
        {"H <* <*", "halted 0;starved 2 1;"},
        {"M <* <*", "unknown 0 2 1;incomplete 0;"},
        {"F S<* S<*", ""},
        {"S<* S<* S<*", ""},
        {"F S<* C<*", "left_waiting 2;"},
        {"F C>0 S<*", "starved 1;"},
        {"<* <* <* <0", "deadlock 0 1 2;starved 3;"},
    };
    for (size_t i = 0; i < COUNT_OF(on_bus); i++) {
        struct trace_builder builder;
        parse_on_bus(&builder, on_bus[i][0]);
        assert_findings(&builder, on_bus[i][0], on_bus[i][1]);
    }
}

TEST(a_node_that_its_whole_bus_waits_for_may_be_spinning)
{
    static const char *const on_bus[][2] = {{"R <* <*", "spinning 0;starved 2 1;"}, {"R <* t", ""}};
    for (size_t i = 0; i < COUNT_OF(on_bus); i++) {
        struct trace_builder builder;
        parse_on_bus(&builder, on_bus[i][0]);
        builder.run.nodes.items[1].since = builder.run.nodes.items[2].since = 10;
        for (int64_t time = 0; time < 10; time++)
            builder_span(&builder, 0, TRACK_PROCESSOR, time, time + 1, time % 2 == 0);
        builder_span(&builder, 0, TRACK_PROCESSOR, 10, 100, SPAN_RUNNING);
        assert_findings(&builder, on_bus[i][0], on_bus[i][1]);
    }
}

TEST(the_words_name_the_bus)
{
    static const char *const texts[][2] = {
        {"<* <* <*", "no node is left to send on bus field since 100 ns: n0 waits to receive from "
                     "any node on bus field"},
        {">1 >0 F", "both sending, since 100 ns: n0 waits to send to n1 on bus field"},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct trace_builder builder;
        parse_on_bus(&builder, texts[i][0]);
        struct findings findings = findings_of(&builder);
        assert_contains(findings.list.items[0].text, texts[i][1]);
        findings_free(&findings);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_ending_has_its_findings),
        cmocka_unit_test(a_send_meets_a_receive_only_on_the_same_wire),
        cmocka_unit_test(a_long_cycle_has_a_short_text_and_the_time_it_closed),
        cmocka_unit_test(a_reset_that_was_survived_is_a_cause_in_its_place_in_time),
        cmocka_unit_test(a_receive_on_a_bus_waits_for_its_members_alone),
        cmocka_unit_test(a_node_that_its_whole_bus_waits_for_may_be_spinning),
        cmocka_unit_test(the_words_name_the_bus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
