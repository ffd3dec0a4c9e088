/* Moves towards each target that it is given, and answers with where it has got to. */
#include "messages.h"

#include <vpmt/node.h>

enum { CONTROL_US = 150 };

static struct {
    struct status status;
    int16_t samples[MOST_SAMPLES];
} answer;

void vpmt_main(void)
{
    struct status *status = &answer.status;
    struct command command;
    status->sample_count = (uint32_t)vpmt_param("samples", 0);
    vpmt_assert(status->sample_count <= MOST_SAMPLES);
    do {
        vpmt_receive(BUS, &command, sizeof command);
        const int32_t step = (command.target - status->position) * 3 / 4;
        status->position += step;
        for (uint32_t i = 0; i < status->sample_count; i++)
            answer.samples[i] = (int16_t)(step / (int32_t)(1 + i));
        vpmt_work(CONTROL_US);
        vpmt_send(BUS, CONTROLLER, &answer,
                  sizeof *status + status->sample_count * sizeof *answer.samples);
    } while (command.cycles_left > 0);
}
