#include "host/collect/decode/mpi/misuse_buffers.h"

#include "host/collect/decode/event_log.h"
#include "host/collect/decode/mpi/sites.h"
#include "host/collect/sources/mpi/ranks.h"

#include <dwarf.h>
#include <fnmatch.h>
#include <inttypes.h>

/* 0 for a type that programs use for data of any kind, or that is no plain number. */
static uint32_t encoding_of(const char *type)
{
    static const struct {
        const char *pattern;
        uint32_t encoding;
    } kinds[] = {
        {"MPI_@(SHORT|INT|LONG|LONG_LONG?(_INT)|INT@(16|32|64)_T)", DW_ATE_signed},
        {"MPI_@(UNSIGNED?(_SHORT|_LONG|_LONG_LONG)|UINT@(16|32|64)_T)", DW_ATE_unsigned},
        {"MPI_@(FLOAT|DOUBLE|LONG_DOUBLE)", DW_ATE_float},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (fnmatch(kinds[i].pattern, type, FNM_EXTMATCH) == 0)
            return kinds[i].encoding;
    return 0;
}

/* An array of characters may be storage for anything. */
static bool is_of_other_type(const struct variable *variable, const char *type,
                             uint32_t element_bytes)
{
    const bool is_number = variable->encoding == DW_ATE_signed ||
                           variable->encoding == DW_ATE_unsigned ||
                           variable->encoding == DW_ATE_float;
    return is_number && variable->element_bytes > 1 && encoding_of(type) &&
           (variable->encoding != encoding_of(type) || variable->element_bytes != element_bytes);
}

static void check(struct misuse_list *list, uint32_t number, const struct vpmt_buffer *buffer,
                  const struct variable *variable)
{
    const struct job_call call = {{.event = {.what = buffer->site << 16, .value = buffer->bytes},
                                   .start = buffer->time,
                                   .signature = buffer->signature},
                                  number,
                                  .node = number};
    const char *type = rank_site(&list->job->ranks[number], buffer->signature).name;
    const bool is_mistyped = is_of_other_type(variable, type, buffer->element_bytes);
    const uint64_t room = variable->bytes - variable->offset;
    struct buffer *text = is_mistyped || vpmt_wide_get(&buffer->bytes) > room
                              ? misuse_add(list, MISUSE_OF_BUFFER, &call, NULL, 1)
                              : NULL;
    if (!text)
        return;
    buffer_add_text(text, " has a buffer for ");
    misuse_word_data(text, list->job, &call);
    if (is_mistyped)
        buffer_printf(text, ", but the variable '%s' is of type %s", variable->name,
                      variable->type_name);
    else
        buffer_printf(text, ", but the variable '%s' has only %" PRIu64 " B%s", variable->name,
                      room, variable->offset ? " from there on" : "");
}

void misuse_check_buffers(struct misuse_list *list, uint32_t number, struct modules *modules)
{
    const struct rank *rank = &list->job->ranks[number];
    const struct region *region = rank->node->region;
    for (uint32_t i = 0; i < rank->facts.buffers.count; i++) {
        struct vpmt_buffer buffer;
        ranks_read_item(region, rank->facts.buffers, i, &buffer);
        if (buffer.site == 0 || buffer.site > event_log_site_count(region))
            continue;
        const struct vpmt_site *site = &event_log_sites(region)[buffer.site - 1];
        const struct module module = sites_module(modules, region, site);
        const struct variable variable =
            module.path
                ? resolver_find_variable(&modules->resolver, module.path, site->line,
                                         (struct data_address){buffer.place, buffer.frame_bytes})
                : (struct variable){0};
        if (variable.name)
            check(list, number, &buffer, &variable);
    }
}
