#include "tests/support/test.h"

#include "tests/support/simulation.h"

#include "netdesc/formats/load.h"

#include <unistd.h>
#include <vpmt/memory.h>

void write_program(const char *path, const char *source)
{
    char *text = string_printf("#include <assert.h>\n#include <math.h>\n#include <stdio.h>\n"
                               "#include <stdlib.h>\n#include <string.h>\n#include <time.h>\n"
                               "#include <unistd.h>\n#include <vpmt/node.h>\n#line 1\n%s\n",
                               source);
    assert_non_null(text);
    write_text(path, text);
    free(text);
}

struct simulation simulate_with(const char *description, struct sim_options options)
{
    static char *output;
    size_t size;
    struct error error;
    struct net net;
    struct simulation result;
    write_text("test.net", description);
    assert_ok(net_load(&net, "test.net", NULL, &error));
    free(output);
    options.output = options.messages = open_memstream(&output, &size);
    options.headers = source_path("target/include");
    struct sim *sim = sim_create(&net, &options, &error);
    assert_ok(sim && sim_run(sim, &result.outcome, &error) && sim_save(sim, "memory", &error));
    sim_free(sim);
    net_free(&net);
    fclose(options.output);
    result.output = output;
    return result;
}

struct simulation simulate_program(const char *description, const char *source)
{
    write_program("p.c", source);
    return simulate_with(description, (struct sim_options){0});
}

const char *saved_notes(void)
{
    static const char path[] = "memory/" VPMT_FOLDER_NOTES;
    return access(path, F_OK) == 0 ? read_text(path) : "";
}

const struct vpmt_region *saved_region(uint32_t node)
{
    const char *dump = read_text("memory/" VPMT_FOLDER_DUMP);
    const struct vpmt_region *region = (const void *)(dump + (size_t)node * VPMT_DEFAULT_RESERVE);
    assert_int_equal(region->magic, VPMT_MAGIC);
    assert_int_equal(region->config.id, node);
    return region;
}
