/* How much of a simulated 115,200-baud line's rate carries log bytes, by depth. */
#include "tests/support/test.h"

#include "tests/support/serial_rig.h"

int main(void)
{
    static const uint32_t depths[] = {0, 1, 3, 10, 30};
    if (scratch_enter(NULL) != 0)
        return EXIT_FAILURE;
    puts("Log bytes as a share of a simulated 115,200-baud line, from a pipeline of 100 KB nodes");
    puts("         from the deepest node     whole collection");
    puts("depth    rate known   unknown      rate known   unknown");
    for (size_t i = 0; i < COUNT_OF(depths); i++)
        printf("%5u %12.1f%% %8.1f%% %14.1f%% %8.1f%%\n", depths[i],
               100 * line_share_steady(depths[i], true), 100 * line_share_steady(depths[i], false),
               100 * line_share_whole(depths[i], true), 100 * line_share_whole(depths[i], false));
    printf("Seven such nodes on a bus: %.1f%% with the cable on it, %.1f%% through one of them\n",
           100 * line_share_of_bus(false), 100 * line_share_of_bus(true));
    return scratch_leave(NULL) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
