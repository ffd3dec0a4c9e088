/* A struct run, to and from the records of a .vpmt file. */
#ifndef HOST_TRACE_FILE_RECORDS_H
#define HOST_TRACE_FILE_RECORDS_H

#include "host/trace/file/chunk.h"
#include "host/trace/model/run.h"

/* What every span depends on: the duration, the counts and the states. */
void records_write_essentials(struct chunk_output *output, const struct run *run);

/* All the rest of the run. */
void records_write_network(struct chunk_output *output, const struct run *run);

/* A file numbers only the texts that its events use. Item n - 1 is the run's number for text n. */
struct text_numbers {
    ARRAY(uint32_t) in_run;
};

struct records {
    struct run run;
    struct text_numbers texts;
    bool is_damaged, lacks_states;
};

/* Whatever the result, free the run and the texts' items. */
bool records_read(struct records *records, const struct chunk_list *chunks, size_t file_size,
                  const char *name, struct error *error);

#endif
