/* The jobs of a main loop. Between its turns, a job is a task that sleeps. */
#include <vpmt/tasks.h>

void vpmt_job_begin(vpmt_monitor *monitor, uint32_t job)
{
    vpmt_task_wake(monitor, job, VPMT_OTHER_TASKS, 0);
    vpmt_task_switch(monitor, job);
}

void vpmt_job_end(vpmt_monitor *monitor)
{
    static const struct vpmt_task_wait next_turn = {.flags = VPMT_WAIT_TIMER, .peer = VPMT_NO_PEER};
    vpmt_task_block(monitor, VPMT_CALLER, &next_turn);
    vpmt_task_switch(monitor, VPMT_OTHER_TASKS);
}
