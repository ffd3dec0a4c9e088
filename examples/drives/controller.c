/* In each cycle, one process sends every drive a target while another takes their answers. Both
 * need the line, so at times one waits for it. */
#include "messages.h"

#include <vpmt/node.h>

enum { PLAN_US = 400, STEP = 40, MOST_LAG = STEP / 2 };

static uint32_t cycle;
static int answered;

static int32_t target_of(long drive)
{
    return (int32_t)cycle * STEP * (drive % 2 ? 1 : -1);
}

static void take_answers(void *unused)
{
    (void)unused;
    for (unsigned drives = vpmt_node_count() - 1; drives > 0;) {
        struct answer answer;
        const long drive = vpmt_receive(BUS, &answer, sizeof answer);
        const int32_t lag = target_of(drive) - answer.position;
        vpmt_assert(lag >= -MOST_LAG && lag <= MOST_LAG);
        drives -= answer.samples_left <= 0;
    }
    vpmt_out(answered, &cycle, sizeof cycle);
}

void vpmt_main(void)
{
    const uint32_t period_us = (uint32_t)vpmt_param("period_us", 10000);
    const uint32_t cycles = (uint32_t)vpmt_param("cycles", 100);
    unsigned late = 0;
    answered = vpmt_channel();

    for (cycle = 1; cycle <= cycles; cycle++) {
        const uint64_t due = vpmt_time() + period_us;
        vpmt_work(PLAN_US);
        vpmt_spawn(take_answers, NULL);
        for (long drive = 1; drive < (long)vpmt_node_count(); drive++) {
            const struct command command = {target_of(drive), cycles - cycle};
            vpmt_send(BUS, drive, &command, sizeof command);
        }
        uint32_t done;
        vpmt_in(answered, &done, sizeof done);
        const uint64_t now = vpmt_time();
        late += now > due;
        vpmt_sleep(now > due ? 0 : (uint32_t)(due - now));
    }
    vpmt_printf("every drive followed for %lu cycles; %u were late\n", (unsigned long)cycles, late);
}
