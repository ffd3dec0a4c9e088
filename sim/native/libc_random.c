/* rand() and the C library's other generators, which share one sequence on each node. */
#include "base/random.h"
#include "sim/native/libc.h"
#include "sim/native/node.h"

#define NUMBER_CYCLES 16

static uint64_t *generator(void)
{
    static uint64_t of_no_node;
    node_charge(NUMBER_CYCLES);
    return node_running() ? &node_running()->random : &of_no_node;
}

static long own_random(void)
{
    return (long)(random_next(generator()) >> 33);
}

static int own_rand(void)
{
    return (int)own_random();
}

static long own_mrand48(void)
{
    return (int32_t)(random_next(generator()) >> 32);
}

static double own_drand48(void)
{
    return (double)(random_next(generator()) >> 11) * 0x1p-53;
}

/* Nodes that give the same seed get the same numbers, as they would on hardware. */
static void own_srand48(long seed)
{
    *generator() = (node_running() ? node_running()->world->seed : 0) ^ (uint64_t)seed;
}

static void own_srand(unsigned seed)
{
    own_srand48(seed);
}

static char *own_initstate(unsigned seed, char *state)
{
    own_srand48(seed);
    return state;
}

static char *own_setstate(char *state)
{
    return state;
}

static unsigned short *own_seed48(unsigned short seed[3])
{
    own_srand48(seed[0] | (long)seed[1] << 16 | (long)seed[2] << 32);
    return seed;
}

const struct replacement libc_random[] = {
    REPLACE(rand, own_rand),         REPLACE(random, own_random),
    REPLACE(lrand48, own_random),    REPLACE(mrand48, own_mrand48),
    REPLACE(drand48, own_drand48),   REPLACE(srand, own_srand),
    REPLACE(srandom, own_srand),     REPLACE(srand48, own_srand48),
    REPLACE(seed48, own_seed48),     REPLACE(initstate, own_initstate),
    REPLACE(setstate, own_setstate), {0},
};
