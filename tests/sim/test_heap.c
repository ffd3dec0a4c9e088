/* Each node's heap: the allocator by itself, and then as programs meet it. */
#include "tests/support/test.h"

#include "base/random.h"
#include "sim/native/heap.h"
#include "tests/support/simulation.h"

#define PAIR "pipe n 2 program=p.c cflags=\"-w -D_GNU_SOURCE\"\n"

struct held {
    void *data;
    size_t size;
};

static void assert_filled(const struct held *block, size_t size, int value)
{
    for (size_t i = 0; i < size; i += 1 + size / 64)
        assert_int_equal(((const uint8_t *)block->data)[i], value);
}

static void replace_at_random(struct heap *heap, struct held *block, int mark, uint64_t *seed)
{
    const size_t size = random_below(seed, (uint64_t)1 << random_below(seed, 20));
    const size_t alignment = (size_t)1 << random_below(seed, 14);
    const uint64_t choice = random_below(seed, 3);
    assert_filled(block, block->size, mark);
    if (block->data && choice > 0)
        assert_int_equal(heap_release(block->data), HEAP_OK);
    if (block->data && choice == 0) {
        assert_int_equal(heap_resize(heap, size, &block->data), HEAP_OK);
        assert_filled(block, MIN(size, block->size), mark);
    } else if (choice == 1) {
        assert_int_equal(heap_allocate_cleared(heap, size, &block->data), HEAP_OK);
        assert_filled(block, size, 0);
    } else {
        assert_int_equal(heap_allocate(heap, size, alignment, &block->data), HEAP_OK);
        assert_int_equal((uintptr_t)block->data % MAX(alignment, HEAP_ALIGNMENT), 0);
    }
    assert_true(heap_size_of(block->data) >= size);
    memset(block->data, mark, block->size = size);
}

TEST(blocks_keep_their_bytes_and_all_come_back)
{
    struct heap_pool pool;
    heap_pool_open(&pool);
    struct heap heap = {.pool = &pool, .limit = 1 << 30};
    struct held blocks[200] = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 20000; step++) {
        const int index = (int)random_below(&seed, COUNT_OF(blocks));
        replace_at_random(&heap, &blocks[index], index + 1, &seed);
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        assert_int_equal(heap_release(blocks[i].data), HEAP_OK);
        assert_int_equal(heap_release(blocks[i].data), HEAP_DAMAGED);
    }
    assert_int_equal(heap.used, 0);

    /* One so large that its pages go back to the host. */
    struct held large = {.size = 100 << 20};
    for (int round = 0; round < 2; round++) {
        assert_int_equal(heap_allocate_cleared(&heap, large.size, &large.data), HEAP_OK);
        for (size_t at = 0; at < large.size; at += at < 9000 ? 1 : 1 << 20)
            assert_int_equal(((char *)large.data)[at]++, 0);
        assert_int_equal(heap_release(large.data), HEAP_OK);
    }
    heap_pool_close(&pool);
}

TEST(an_overrun_stays_with_its_node)
{
    write_program(
        "p.c", "void vpmt_main(void) { volatile char *block = malloc(32);\n"
               "  for (int i = 0; i < 32; i++) block[i] = 7;\n"
               "  vpmt_sleep(5); for (int i = 0; i < vpmt_param(\"n\", 0); i++) block[i] = 0;\n"
               "  vpmt_sleep(99999); vpmt_assert(vpmt_id() == 0 || block[0] + block[31] == 14);\n"
               "  if (vpmt_id() == 1) free((char *)block); }");
    const struct sim_options none = {0};
    assert_int_equal(simulate_with(PAIR "set n[0] n=9000", none).status, SIM_FINISHED);
    assert_contains(simulate_with(PAIR "set n[0] n=9000000", none).states,
                    "1 node halted, 1 finished; n[0] halted at p.c:3: segmentation fault: beyond a "
                    "block from malloc");
    assert_contains(simulate_program(PAIR, "void vpmt_main(void) { char *volatile p = malloc(9);\n"
                                           "  free(p); if (vpmt_id())\n  free(p); }")
                        .states,
                    "1 node halted, 1 finished; n[1] halted at p.c:3: damaged heap");
}

TEST(every_way_to_allocate_works_with_every_way_to_free)
{
    write_text("lines", "one\na longer line\n");
    const struct simulation run = simulate_program(
        "node n program=p.c cflags=\"-w -D_GNU_SOURCE\"\n",
        "#include <malloc.h>\nvoid (*volatile release)(void *) = free;\n"
        "void vpmt_main(void) { char *line = malloc(2), *text; size_t size = 2; void *p;\n"
        "  FILE *file = fopen(\"lines\", \"r\");\n"
        "  while (getline(&line, &size, file) > 0) printf(\"%zu \", strlen(line));\n"
        "  fclose(file); asprintf(&text, \"%.3s%d\", line, 5); release(line);\n"
        "  line = strndup(text, 9); text = realloc(text, 99999); puts(strcat(text, line));\n"
        "  free(line); free(text); free(realpath(\".\", NULL));\n"
        "  vpmt_assert(*(text = realloc(realpath(\"/\", NULL), 50)) == '/'); free(text);\n"
        "  vpmt_assert(!posix_memalign(&p, 4096, 9) && (size_t)p % 4096 == 0); release(p);\n"
        "  vpmt_assert(malloc_usable_size(p = aligned_alloc(64, 64)) >= 64); release(p);\n"
        "  volatile size_t most = -1; vpmt_assert(!(p = malloc(most)) && !calloc(most, 2)); }");
    assert_string_equal(run.output, "n: 4 14 a l5a l5\n");
    assert_int_equal(run.status, SIM_FINISHED);
}

TEST(a_memory_that_was_written_limits_the_heap)
{
    write_program("p.c", "#include <errno.h>\nvolatile char statics[100 << 10];\n"
                         "void *volatile block; void vpmt_main(void) { int count = 0;\n"
                         "  for (int i = 0; i < 99; i++) free(block = malloc(99999));\n"
                         "  while (count < 999 && (block = malloc(10230))) count++;\n"
                         "  vpmt_assert(block || errno == ENOMEM); printf(\"%d\", count); }");
    const struct sim_options none = {0};
    assert_string_equal(simulate_with("node a program=p.c\n", none).output, "a: 999\n");
    assert_string_equal(saved_notes(), "");
    assert_string_equal(simulate_with("node a program=p.c memory=1M\n", none).output, "a: 92\n");
    assert_string_equal(simulate_with("node a program=p.c memory=1M\nmonitor", none).output,
                        "a: 82\n");
    assert_contains(saved_notes(), "On a, an allocation failed: 1 MB of memory=, less the monitor");
    assert_string_equal(simulate_with("node a program=p.c memory=64K\n", none).output, "a: 0\n");
    assert_contains(saved_notes(), "On a, 64 KB of memory= cannot hold the program's 100");
}

TEST(there_are_more_heaps_than_the_host_has_guards_for)
{
    assert_int_equal(simulate_program("node n[5000] program=p.c stack=16K\n",
                                      "void vpmt_main(void) { volatile int *p = malloc(4);\n"
                                      "  for (int i = 0; i < 20; i++) p[i] = vpmt_id();\n"
                                      "  vpmt_sleep(1); vpmt_assert(*p == vpmt_id()); }")
                         .status,
                     SIM_FINISHED);
}

TEST(the_c_library_may_grow_and_free_a_nodes_block)
{
    const struct simulation run =
        simulate_program("node a program=p.c cflags=\"-w -D_GNU_SOURCE\"\n",
                         "#include <argz.h>\n"
                         "void vpmt_main(void) { char *list = strdup(\"one\"); size_t size = 4;\n"
                         "  for (int i = 0; i < 50; i++) argz_add(&list, &size, \"more\");\n"
                         "  printf(\"%s %zu\\n\", list, argz_count(list, size));\n"
                         "  while (list) argz_delete(&list, &size, list); }");
    assert_int_equal(run.status, SIM_FINISHED);
    assert_contains(run.output, "one 51");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_keep_their_bytes_and_all_come_back),
        cmocka_unit_test(the_c_library_may_grow_and_free_a_nodes_block),
        cmocka_unit_test(an_overrun_stays_with_its_node),
        cmocka_unit_test(every_way_to_allocate_works_with_every_way_to_free),
        cmocka_unit_test(a_memory_that_was_written_limits_the_heap),
        cmocka_unit_test(there_are_more_heaps_than_the_host_has_guards_for),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
