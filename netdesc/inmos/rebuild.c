#include "netdesc/inmos/rebuild.h"

#include "base/file.h"
#include "base/output.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const sources[] = {[INMOS_OCCAM] = "vpmtmon.occ", [INMOS_C] = "vpmtmon.c"};

static bool write_unless_there(const char *path, const struct buffer *ours, struct error *error)
{
    if (access(path, F_OK) != 0)
        return output_write_file(path, ours->data, ours->size, error);
    struct buffer theirs = {0};
    bool ok = file_read(path, NET_MAX_DESCRIPTION, &theirs, error);
    if (ok && (theirs.size != ours->size ||
               memcmp(buffer_text(&theirs), buffer_text(ours), ours->size) != 0))
        ok = fail(error,
                  "%s is not this version's monitor, and would be lost; rename or remove it, or "
                  "put the output in another folder",
                  path);
    buffer_free(&theirs);
    return ok;
}

static bool copy_source(const char *name, const char *output, struct error *error)
{
    char *folder = path_in_prefix("share/vpmt/target/ports/transputer/");
    char *from = folder ? path_beside(folder, name) : NULL, *to = path_beside(output, name);
    struct buffer text = {0};
    const bool ok = ((from && to) || fail_memory(error)) &&
                    file_read(from, NET_MAX_DESCRIPTION, &text, error) &&
                    write_unless_there(to, &text, error);
    buffer_free(&text);
    free(folder);
    free(from);
    free(to);
    return ok;
}

static bool is_8_3(const char *name)
{
    const size_t stem = strcspn(name, ".");
    for (size_t i = 0; name[i]; i++)
        if (i != stem && !isalnum((unsigned char)name[i]) && !strchr("_-", name[i]))
            return false;
    return stem >= 1 && stem <= 8 && strlen(name + stem) <= 4;
}

/* How the user's units were built, which the monitor and the configurer must match. */
struct style {
    bool is_dos, stops_on_error, has_direct_io;
};

static struct style style_of(const struct inmos_units *units, enum net_choice is_for_dos)
{
    struct style style = {.is_dos = is_for_dos == NET_ON};
    for (size_t i = 0; i < units->list.count; i++) {
        const struct inmos_unit *unit = &units->list.items[i];
        style.is_dos |= unit->is_from_dos && is_for_dos == NET_AS_IT_IS;
        style.stops_on_error |= unit->stops_on_error;
        style.has_direct_io |= unit->has_direct_io;
    }
    return style;
}

/* In `words`, each hyphen starts an option. */
static void add_words(struct buffer *advice, struct style style, const char *words)
{
    for (; *words; words++)
        buffer_add(advice, *words == '-' && style.is_dos ? "/" : words, 1);
}

/* Appends the words, then the name, with another extension unless that is NULL. */
static void add_file(struct buffer *advice, struct style style, const char *words, const char *name,
                     const char *extension)
{
    const char *dot = extension ? strrchr(name, '.') : NULL;
    struct buffer file = {0};
    buffer_add(&file, name, dot ? (size_t)(dot - name) : strlen(name));
    buffer_add_text(&file, extension ? extension : "");
    add_words(advice, style, words);
    text_add_shell_word(advice, buffer_text(&file));
    advice->failed |= file.failed;
    buffer_free(&file);
}

/* Class TA is the instructions that every 32-bit type has. */
static void advise_occam(struct buffer *advice, struct style style, const char *name, bool reorders)
{
    const char *mode = style.stops_on_error ? " -s" : " -h";
    add_words(advice, style, "  oc vpmtmon.occ -b -ta");
    add_words(advice, style, mode);
    add_words(advice, style, " -a -n -w -o vpmtmon.tah\n  ilink vpmtmon.tah -f occama.lnk -ta");
    add_words(advice, style, mode);
    add_file(advice, style, " -o vpmtmon.cah\n  occonf ", name, NULL);
    add_words(advice, style, style.stops_on_error ? " -b -s" : " -b");
    add_words(advice, style, style.has_direct_io ? " -y" : "");
    add_words(advice, style, reorders ? " -re" : "");
}

/* The universal error mode goes with any other, and leaves the node's mode as it was. */
static void advise_c(struct buffer *advice, struct style style, const char *name)
{
    add_file(advice, style,
             "  icc vpmtmon.c -ta -o vpmtmon.tco\n"
             "  ilink vpmtmon.tco -f startrd.lnk -ta -x -o vpmtmon.lku\n"
             "  icconf ",
             name, NULL);
}

static void advise(const struct net_request *request, struct inmos_build build, struct style style,
                   const char *name)
{
    struct buffer *advice = request->advice;
    buffer_printf(advice, "To rebuild%s, run these in the folder that holds it:\n",
                  style.is_dos ? " under DOS" : "");
    if (build.language == INMOS_OCCAM)
        advise_occam(advice, style, name, build.reorders);
    else
        advise_c(advice, style, name);
    add_file(advice, style, " -o ", name, ".cfb");
    add_file(advice, style, "\n  icollect ", name, ".cfb");
    add_file(advice, style, " -o ", name, ".btl");
    add_file(advice, style, " -p ", name, ".map");
    buffer_add_text(advice, "\n");
    if (!style.is_dos && request->is_for_dos == NET_AS_IT_IS)
        buffer_add_text(advice, "If your toolset runs under DOS, give --dos for its commands.\n");
}

bool inmos_provide_monitor(struct inmos_build build, const char *output,
                           const struct net_request *request, struct error *error)
{
    const char *source = sources[build.language], *name = path_name(output);
    const struct style style = style_of(build.units, request->is_for_dos);
    const bool is_file = strcmp(output, "-") != 0;
    if (strcmp(name, source) == 0)
        return fail(error, "%s is the monitor's own name; choose another output", output);
    if (is_file && style.is_dos && !is_8_3(name))
        return fail(error,
                    "a toolset under DOS cannot open %s; give -o a name of up to 8 letters and "
                    "digits before the dot, or --no-dos if yours does not run there",
                    name);
    if (is_file && !copy_source(source, output, error))
        return false;
    if (!request->advice)
        return true;
    if (is_file)
        advise(request, build, style, name);
    else
        buffer_printf(request->advice, "With -o FILE, you also get %s, which this needs.\n",
                      source);
    return !request->advice->failed || fail_memory(error);
}
