/* Moves towards each target that it is given, and answers with where it has got to. */
#include "messages.h"

#include <vpmt/node.h>

enum { CONTROL_US = 150 };

void vpmt_main(void)
{
    static struct answer answer;
    struct command command;
    do {
        vpmt_receive(BUS, &command, sizeof command);
        const int32_t step = (command.target - answer.position) * 3 / 4;
        answer.position += step;
        vpmt_work(CONTROL_US);
        answer.samples_left = (int32_t)vpmt_param("samples", 0);
        do {
            for (int i = 0; i < SAMPLES_IN_AN_ANSWER; i++)
                answer.samples[i] = (int16_t)(step * answer.samples_left--);
            vpmt_send(BUS, CONTROLLER, &answer, sizeof answer);
        } while (answer.samples_left > 0);
    } while (command.cycles_left > 0);
}
