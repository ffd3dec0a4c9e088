/* <vpmt/node.h>, with the simulator as its port. */
#include "tests/support/test.h"

#include "tests/support/simulation.h"

#define ONE "node a program=p.c\nmonitor\n"
#define TWO "node a program=p.c\nnode b program=p.c\n"
#define PAIR TWO "link a.1 b.3 speed=8M\nmonitor\n"

TEST(a_node_knows_itself_and_its_wiring)
{
    const struct simulation run = simulate_program(
        "node a program=p.c rounds=7\nnode b program=p.c\nlink a.1 b.3\n",
        "void vpmt_main(void) { vpmt_printf(\"%s %u/%u %ld %ld %ld %d\\n\", vpmt_name(), vpmt_id(),"
        "vpmt_node_count(), vpmt_param(\"Rounds\", -2), vpmt_param(\"round\", 5), vpmt_peer(1),"
        "vpmt_wired(3)); }");
    assert_string_equal(run.output, "a: a 0/2 7 5 1 0\nb: b 1/2 -2 5 -1 1\n");
    assert_int_equal(run.status, SIM_FINISHED);
}

TEST(a_sender_waits_for_the_receiver_and_the_wire)
{
    const struct simulation run = simulate_program(
        PAIR, "static char data[100];\n"
              "void vpmt_main(void) {\n"
              "  if (vpmt_id()) { vpmt_work(500); vpmt_in(3, data, 100); }\n"
              "  else { strcpy(data, \"hello\"); vpmt_out(1, data, 100); data[0] = 'j'; }\n"
              "  printf(\"%s %d\\n\", data, (int)vpmt_time()); }");
    assert_contains(run.output, "a: jello 600\n");
    assert_contains(run.output, "b: hello 600\n");
    assert_int_equal(saved_region(1)->traffic[VPMT_RECEIVED].bytes.low, 100);
    assert_int_equal(saved_region(0)->traffic[VPMT_SENT].messages.low, 1);
}

static const char uneven_sizes[] =
    "void vpmt_main(void) { char text[8] = {0};\n"
    "  if (!vpmt_id()) { vpmt_out(1, \"abc\", 3); vpmt_out(1, \"\", 0); vpmt_out(1, \"defg\", 4);\n"
    "    printf(\"%d\\n\", vpmt_time() < 10); return; }\n"
    "  vpmt_sleep(100); vpmt_in(3, text, 1); vpmt_alt((int[]){3}, 1, VPMT_FOREVER);\n"
    "  vpmt_in(3, text + 1, 5); vpmt_in(3, text + 6, 1); puts(text); }";

TEST(the_two_ends_need_not_agree_on_sizes)
{
    const char *output = simulate_program(PAIR, uneven_sizes).output;
    assert_contains(output, "a: 0\n");
    assert_contains(output, "b: abcdefg\n");
    const struct vpmt_log sender = saved_region(0)->first_bank.log;
    const struct vpmt_log receiver = saved_region(1)->first_bank.log;
    assert_int_equal(sender.head - sender.layout.start, 4 * 2 * 4); /* four pieces */
    assert_int_equal(receiver.head - receiver.layout.start, 4 * 2 * 4);
}

TEST(a_buffered_sender_waits_only_when_far_ahead)
{
    const char *net = TWO "link a.1 b.3 buffered\n";
    assert_string_equal(simulate_program(net, uneven_sizes).output, "a: 1\nb: abcdefg\n");
    const struct simulation run = simulate_program(
        net, "static char data[1 << 20];\n"
             "void vpmt_main(void) { while (!vpmt_id()) vpmt_out(1, data, sizeof data); }");
    assert_int_equal(run.status, SIM_WAITING);
}

TEST(alt_takes_turns_and_times_out)
{
    const struct simulation run = simulate_program(
        "node a program=p.c\nnode w[2] program=p.c\nlink a.0 w[0].0\nlink a.2 w[1].0\n",
        "void vpmt_main(void) { int links[] = {1, 0, 2}, i; char c = 0;\n"
        "  if (vpmt_id()) { for (i = 0; i < 3; i++) vpmt_out(0, &c, 1); return; }\n"
        "  vpmt_work(10);\n"
        "  while ((i = vpmt_alt(links, 3, 5000)) != VPMT_TIMEOUT) {\n"
        "    putchar('0' + i); vpmt_in(links[i], &c, 1); vpmt_work(10); }\n"
        "  printf(\" %d\", (int)vpmt_time() / 1000); }");
    assert_string_equal(run.output, "a: 121212 5\n");
}

TEST(processes_share_a_node_through_channels)
{
    const struct simulation run = simulate_program(
        ONE,
        "static int channel;\n"
        "static void send(void *text) { vpmt_out(channel, text, 2); vpmt_out(channel, text, 2); }\n"
        "static void last(void *text) { vpmt_sleep(50); puts(text); }\n"
        "void vpmt_main(void) { char text[9] = {0}; channel = vpmt_channel();\n"
        "  vpmt_spawn(send, \"ab\"); vpmt_spawn(send, \"XY\");\n"
        "  vpmt_alt(&channel, 1, VPMT_FOREVER); vpmt_in(channel, text, 8); puts(text);\n"
        "  for (int i = 0; i < 5000; i++) { vpmt_spawn(free, NULL); vpmt_yield(); }\n"
        "  vpmt_spawn(last, \"end\"); }");
    assert_string_equal(run.output, "a: abXYabXY\na: end\n");
    assert_int_equal(run.status, SIM_FINISHED);
}

static void note_fall(void *fall, uint32_t node, int64_t ns, bool running, vpmt_lanes bits)
{
    if (node == 0 && running && !bits && ns > 1000 && !*(int64_t *)fall)
        *(int64_t *)fall = ns;
}

TEST(a_link_bit_falls_while_another_process_runs)
{
    int64_t fall = 0;
    write_program("p.c", "static char data[100];\n"
                         "static void work(void *unused) { vpmt_work(1000); }\n"
                         "void vpmt_main(void) { if (vpmt_id()) vpmt_in(3, data, 100);\n"
                         "  else { vpmt_spawn(work, NULL); vpmt_out(1, data, 100); } }");
    simulate_with(PAIR, (struct sim_options){.observer = {note_fall, &fall}});
    assert_in_range(fall, 100000, 101000);
    const struct vpmt_region *region = saved_region(0);
    const uint32_t *words =
        (const void *)((const char *)region + region->first_bank.log.layout.start);
    assert_int_equal(words[0], VPMT_OUTPUT(1) << 24);
    assert_int_equal(words[1], 100);
}

TEST(each_final_wait_has_its_line)
{
    const struct simulation run = simulate_program(
        PAIR, "static void choose(void *unused) { int links[] = {1, vpmt_channel()};\n"
              "  vpmt_alt(links, 2, VPMT_FOREVER); }\n"
              "void vpmt_main(void) { vpmt_spawn(choose, NULL);\n"
              "  vpmt_out(2, \"x\", 1);\n"
              "}");
    assert_int_equal(run.status, SIM_WAITING);
    const struct vpmt_task *task = saved_task(0, 2);
    assert_string_equal(task->name, "choose");
    assert_int_equal(vpmt_wide_get(&task->wait.lanes), VPMT_INPUT(1));
    assert_int_equal(task->wait.flags, VPMT_WAIT_ANY | VPMT_WAIT_LOCAL | VPMT_WAIT_LISTENER);
    assert_string_equal(task->place, "p.c:2");
    task = saved_task(0, 1);
    assert_string_equal(task->name, "vpmt_main");
    assert_int_equal(vpmt_wide_get(&task->wait.lanes), VPMT_OUTPUT(2));
    assert_int_equal(task->wait.flags, VPMT_WAIT_CLIENT);
    assert_string_equal(task->place, "p.c:4");
    assert_int_equal(saved_region(0)->first_bank.log.state, VPMT_OUTPUT(2) << 24);
}

TEST(events_carry_their_names_and_lines)
{
    simulate_program(
        TWO "link a.1 b.3\nmonitor events=on\n",
        "void vpmt_main(void) { char c[3]; if (vpmt_id()) { vpmt_in(3, c, 3); return; }\n"
        "  vpmt_phase(\"send\"); vpmt_tag(9);\n"
        "  vpmt_out(1, \"abc\", 3);\n"
        "  vpmt_counter(\"left\", -4);\n"
        "  vpmt_mark(\"done\"); vpmt_phase(NULL); vpmt_freeze(\"enough\"); vpmt_mark(\"x\"); }");
    const struct vpmt_region *region = saved_region(0);
    const struct vpmt_site *sites = (const void *)((const char *)region + region->events.sites);
    struct buffer log = {0};
    for (uint32_t at = region->events.start; at < region->events.head;
         at += region->events.record_bytes) {
        const struct vpmt_event *event = (const void *)((const char *)region + at);
        const struct vpmt_site site =
            event->what >> 16 ? sites[(event->what >> 16) - 1] : (struct vpmt_site){0};
        buffer_printf(&log, "%u %s %s:%u %u %d\n", event->what & 255, site.name, site.file,
                      site.line, event->tag, (int)event->value.low);
    }
    assert_string_equal(buffer_text(&log),
                        "5 send p.c:2 0 0\n1 vpmt_out p.c:3 9 3\n2 vpmt_out p.c:3 9 3\n"
                        "6 left p.c:4 0 -4\n7 done p.c:5 0 0\n5  :0 0 0\n");
    assert_string_equal(region->reason, "enough");
    buffer_free(&log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_node_knows_itself_and_its_wiring),
        cmocka_unit_test(a_sender_waits_for_the_receiver_and_the_wire),
        cmocka_unit_test(the_two_ends_need_not_agree_on_sizes),
        cmocka_unit_test(a_buffered_sender_waits_only_when_far_ahead),
        cmocka_unit_test(alt_takes_turns_and_times_out),
        cmocka_unit_test(processes_share_a_node_through_channels),
        cmocka_unit_test(a_link_bit_falls_while_another_process_runs),
        cmocka_unit_test(each_final_wait_has_its_line),
        cmocka_unit_test(events_carry_their_names_and_lines),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
