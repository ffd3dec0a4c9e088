#include "host/analysis/findings/task_wording.h"

#include "base/units.h"
#include "host/analysis/findings/place.h"
#include "host/analysis/findings/wording.h"

void word_spinning(struct buffer *text, const struct run *run, struct task_ref ref, int64_t start,
                   int64_t length, int64_t longest_before)
{
    const enum task_kind kind = ref.task == NET_NONE ? TASK_PROCESS : run_task(run, ref)->kind;
    word_task(text, run, ref);
    buffer_add_text(text, " may be in an endless loop");
    word_place(text, run, place_of_task(run, ref), 0);
    buffer_printf(text, ": from %s on it ran for %s %s", format_time(start).text,
                  format_time(length).text,
                  kind == TASK_JOB       ? "and did not return"
                  : kind == TASK_PROCESS ? "with no break and no message"
                                         : "and never blocked");
    if (run->nodes.items[ref.node].sample_period > 0 && run_node_runs_processes(run, ref.node))
        buffer_add_text(text, " that a sample saw");
    if (longest_before > 0)
        buffer_printf(text, ", and before that for %s at most", format_time(longest_before).text);
    buffer_add_text(text, "; if this is a long computation, let it run for longer");
}

void word_stopped(struct buffer *text, const struct run *run, struct task_ref ref)
{
    word_task(text, run, ref);
    buffer_add_text(text, " stopped");
    word_place(text, run, (struct task_place){"", run_task(run, ref)->stack}, 0);
    const char *reason = run_task(run, ref)->reason;
    buffer_printf(text, ": %s", reason ? reason : RUN_MET_STOP);
}

void word_lone_waits(struct buffer *text, const struct run *run, const struct task_ref *refs,
                     size_t count, const struct run_wait *first)
{
    enum { MOST_IN_FULL = 3 };
    const struct run_object *channel = run_object_of(run, refs->node, first->object);
    word_task_ending(text, run, refs[0]);
    buffer_printf(text, ", but no remaining process is seen to %s on ",
                  first->gives ? "receive" : "send");
    if (run_waits_of(run, refs->node, refs->task).count == 1)
        buffer_add_text(text, "that channel");
    else if (channel)
        word_object(text, channel);
    else
        buffer_add_text(text, "one of those channels");
    for (size_t i = 1; i < MIN(count, MOST_IN_FULL); i++) {
        buffer_add_text(text, i == 1 ? "; likewise, " : "; ");
        word_task_ending(text, run, refs[i]);
    }
    if (count > MOST_IN_FULL)
        buffer_printf(text, "; and %s more", format_count((int64_t)(count - MOST_IN_FULL)).text);
}

void word_stuck_host(struct buffer *text, const struct run *run, struct task_ref sender)
{
    buffer_printf(text,
                  "the host is stuck in mid-reply, as %s has not taken all of its last reply: ",
                  run->nodes.items[sender.node].name);
    word_task_ending(text, run, sender);
}

void word_masking(struct buffer *text, const struct run *run, struct task_ref ref, int64_t start)
{
    word_task(text, run, ref);
    buffer_add_text(text, run_task(run, ref)->kind == TASK_INTERRUPT
                              ? " seems stuck in its handler"
                              : " seems stuck with interrupts masked");
    word_place(text, run, place_of_task(run, ref), 0);
    buffer_printf(text, ": it has been running since %s, and the tick has stopped",
                  format_time(start).text);
}

void word_storm(struct buffer *text, const struct run *run, struct task_ref ref, int64_t start,
                int64_t length, double share)
{
    const double per_second = (double)run_task(run, ref)->switches * 1e9 / (double)length;
    buffer_add_text(text, "the interrupt ");
    word_task(text, run, ref);
    buffer_printf(text, " has taken %s of the processor since about %s, coming %s times a second",
                  format_percent(share).text, format_time(start).text,
                  format_count((int64_t)MIN(per_second, 1e18)).text);
    if (run->nodes.items[ref.node].has_lost_tick)
        buffer_add_text(text, ", and has starved the tick");
    buffer_add_text(text, "; check that its handler clears its cause");
}

void word_inversion(struct buffer *text, const struct run *run, uint32_t node,
                    const struct run_inversion *worst)
{
    word_task(text, run, (struct task_ref){node, worst->waiter});
    buffer_printf(text, " waited %s for ", format_time(worst->length).text);
    word_object(text, run_object_of(run, node, worst->object));
    buffer_printf(
        text,
        " until %s, because its holder %s was kept off the processor for %s by %s, "
        "whose priority lies between theirs",
        format_time(worst->time).text, task_label(run_task_of(run, node, worst->holder)).text,
        format_time(worst->kept_off).text, task_label(run_task_of(run, node, worst->culprit)).text);
    if (worst->count > 1)
        buffer_printf(text, "; this is the worst of %s", format_count(worst->count).text);
    buffer_add_text(text, "; use a mutex with priority inheritance");
}
