/* Descriptions in our own language. */
#include "tests/fuzz/steps.h"

void fuzz_sow(void)
{
    sow_text("let N = (1 << 3) - 0x2 * 2 % 3\n"
             "node root program=a.c,\"b c.c\" memory=1M cflags=\"-O2 '-Imy lib'\" at=2,-0.5\n"
             "node w[N] rounds=N/2 clock=1MHz offset=3ms drift=-20 type=T800 # each\n"
             "link host root.0\n"
             "link root.1 w[0].0 speed=20M buffered\n"
             "for i in 0..N-2 link w[i].1 \\\n"
             "  w[i+1].(0)\n"
             "set w[3] reserve=16K stack=64K cpu=20MHz\n"
             "monitor reserve=100K mode=stop events=on on_reset=continue\n");
    sow_text("mesh g 2x3\n"
             "torus \"親\" (1+1)x2 at=0,9\n"
             "ring r 3\n"
             "pipe p 2\n"
             "tree t 7 fanout=3\n"
             "hypercube h 2\n"
             "host r[1]\n"
             "link p[0].port g[0][0].0\n");
    sow_text("node c\nnode d[4]\nstar s 7 latency=2us\n"
             "bus field host c.31 d.0 speed=1M latency=5us\n"
             "for i in 0..3 bus side[i%2] d[i].(i+4)\nbus field s[0].9\n");
    sow_text("for i in 0..2 for j in 0..1 include part.inc\r\n"
             "\f"
             "node n[i][j] load=i*j\r\n");
}

void fuzz_try(struct bytes input)
{
    try_description("app.net", input);
}
