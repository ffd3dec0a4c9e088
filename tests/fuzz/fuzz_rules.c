/* Rules, applied to a small run. */
#include "tests/fuzz/fuzz.h"

#include "base/file.h"
#include "host/analysis/rules/rules.h"

static struct trace *trace;
static int64_t window_end; /* after a dozen messages, so that no rule is slow */

void fuzz_sow(void)
{
    require(trace = trace_open(source_path("tests/released/run-v1.vpmt"), NULL, &why));
    struct messages messages;
    require(messages_pair(&messages, trace, &why) && messages.list.count > 12);
    window_end = message_end(&messages.list.items[11]);
    messages_free(&messages);
    struct buffer shipped = {0};
    require(file_read(source_path("assets/problems.rules"), SIZE_MAX, &shipped, &why));
    sow(shipped.data, shipped.size);
    buffer_free(&shipped);
    sow_text("problem \"Pairs\" find a type point_to_point find b type point_to_point\n"
             "where not a.send_op_name ne \"vpmt_out\" or abs(a.send_tag - b.channel) >= 4K\n"
             "severity -max(b.send_finish_time * 2ms, total_time) / total_messages threshold 1%;");
}

void fuzz_try(struct bytes input)
{
    struct rules rules = {0};
    struct findings findings = {0};
    save("own.rules", input.data, input.size);
    is_accepted(rules_load(&rules, "own.rules", &why) &&
                rules_apply(&rules, trace, 0, window_end, RULES_DEFAULT_MEMORY, &findings, &why));
    findings_free(&findings);
    rules_free(&rules);
}
