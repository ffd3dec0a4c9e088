/* The files of one build, each read once, and the names that come from them. */
#ifndef HOST_COLLECT_SYMBOLS_INMOS_FILES_H
#define HOST_COLLECT_SYMBOLS_INMOS_FILES_H

#include "base/names.h"
#include "host/collect/symbols/inmos/tcoff.h"

struct inmos_files {
    const char *map_path;
    struct warnings warnings;
    struct names texts;
    struct names asked; /* number n is contents[n - 1], which is empty for a missing file */
    ARRAY(struct buffer) contents;
    struct names warned;
    size_t spent;
};

enum inmos_finding { INMOS_FOUND, INMOS_MISSING, INMOS_CHANGED };

/* `name` is as a tool recorded it, perhaps on another machine. Free the module in any case. */
enum inmos_finding inmos_files_read(struct inmos_files *files, const char *name, size_t offset,
                                    uint32_t most_text, struct tcoff_module *module);

/* False once the build has cost more bytes than any real one does. */
bool inmos_files_spend(struct inmos_files *files, size_t bytes);

/* Once for each file. `loss` is such as "its lines are not known". */
void inmos_files_warn(struct inmos_files *files, const char *name, enum inmos_finding finding,
                      const char *loss);
void inmos_files_free(struct inmos_files *files);

/* A copy that is fit to print, and lasts as long as `texts`. */
const char *inmos_keep_name(struct names *texts, struct tcoff_bytes name);

/* Without any folder, whether of DOS, Unix or VMS. */
const char *inmos_file_name(const char *path);

#endif
