/* Configurations of the INMOS C toolsets. */
#include "tests/fuzz/steps.h"

void fuzz_sow(void)
{
    sow_text("/* A root /* and */ workers. */\n"
             "#include \"part.inc\"\n"
             "define T805 (memory = 2M, router (routecost = DEFAULT_COST)) tram;\n"
             "processor (type = \"T425\", memory = 1M + 2, reserved = 4K) boss;\n"
             "tram grid[rows][size(\"abc\")]; edge screen[2]; connection cable;\n"
             "grid[0][1] (memory = rows > 1 ? 128K : ~0x7 << 2);\n"
             "connect host, boss.link[1] by cable;\n"
             "connect boss.link[2] to grid[0][0].link[0];\n"
             "connect screen[1] to boss.link[3];\n"
             "rep r = 0 for rows rep c = 0 to size(grid[0]) - 1 {\n"
             "  if c < 2 connect grid[r][c].link[ports[0][0]] to grid[r][c + 1].link[3];\n"
             "  else if (r == 0 && !(c % 2)) connect grid[r][c].link[2], grid[1][c].link[0];\n"
             "  else ;\n"
             "}\n"
             "process (stacksize = 2k, order (code = -1),\n"
             "  interface (input in, output out[2], float gain = 2f, bias[2] = {1.5e-3f, .5f})) "
             "job[2];\n"
             "input keys; connect keys to job[0].in; job[1] (priority = HIGH);\n"
             "use \"job.lku\" for process; place job[0] on boss; place keys on host;\n"
             "\f"
             "val rows 2; val ports {{1, 3}, {'\\n', 010}};\n");
    sow_text("T800 (memory = 1M) root; connect root.link[0] to host;\n"
             "process (stacksize = 4K, heapsize = 8K) app; use \"app.lku\" for app; place app on "
             "root;\n");
    sow_text("T800 (memory = 1M) n[2]; connect n[0].link[0] to host; n[1] (reserved = 8K);\n"
             "connect n[0].link[1] to n[1].link[0];\n"
             "define process (stacksize = 4K, heapsize = 400K) job; job p[2][2];\n"
             "rep i = 0 for 4 place p[i / 2][i % 2] on n[i / 2];\n"
             "p[1][1].location (stack = 0x80001000 + job.stacksize);\n");
}

void fuzz_try(struct bytes input)
{
    try_description("app.cfs", input);
}
