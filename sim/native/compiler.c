/* An object is cached under a hash of the command, the preprocessor's output and the files that the
 * linker reads, so a change in any of them, or in the compiler's version, is noticed without
 * looking at dates. */
#include "sim/native/compiler.h"

#include "base/file.h"
#include "base/process.h"
#include "sim/native/object.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* -O2 would merge similar calls and turn certain crashes into traps, and so lose their lines. */
static const char *const flags_before[] = {
    "-O1",
    "-gdwarf-4",
    "-fPIC",
    "-fno-plt",
    "-fno-semantic-interposition",
    "-fno-delete-null-pointer-checks",
    "-fstack-clash-protection",
};

/* The simulator depends on these, so they follow the user's. */
static const char *const flags_after[] = {
    "-fsanitize-coverage=trace-pc",
    "-fno-optimize-sibling-calls",
    "-fasynchronous-unwind-tables",
};

/* At -O2 or -Os, GCC would keep one of two functions or calls that are alike, or make one function
 * call a part of itself. Stacks and profiles would then differ from the source. */
static const char *const gcc_flags[] = {"-fno-ipa-icf", "-fno-partial-inlining",
                                        "-fno-crossjumping", "-fno-tree-tail-merge"};

/* An inlined copy takes no simulated time. With these flags, GCC on x86-64 calls the library for
 * every copy of over 64 bytes, which is the limit in its tuning for the K8. */
static const char *const copy_flags[] = {"-mstringop-strategy=libcall", "-mtune=k8"};

/* With a shared libgcc, the compiler's calls of it can be costed like any others. */
static const char *const link_flags[] = {
    "-shared",
    "-shared-libgcc",
    "-Wl,-Bsymbolic,-z,relro,-z,now",
    "-Wl,--wrap=__sanitizer_cov_trace_pc",
    "-lm",
};

static void add_word(struct compiler *compiler, const char *word)
{
    compiler->has_failed |= !array_push(&compiler->command, word);
}

static void add_words(struct compiler *compiler, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_word(compiler, words[i]);
}

static void add_source(struct compiler *compiler, const char *path)
{
    char *guarded = string_printf("%s%s", path_guard(path), path);
    add_word(compiler, names_keep(&compiler->sources, guarded ? guarded : ""));
    compiler->has_failed |= !guarded || compiler->sources.failed;
    free(guarded);
}

static char *cache_folder(void)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && *cache)
        return string_printf("%s/vpmt", cache);
    return home && *home ? string_printf("%s/.cache/vpmt", home) : NULL;
}

static bool open_cache(struct compiler *compiler, struct error *error)
{
    compiler->cache = cache_folder();
    if (compiler->cache && file_make_folder(compiler->cache, error) &&
        access(compiler->cache, W_OK | X_OK) == 0)
        return true;
    free(compiler->cache);
    compiler->cache = file_make_temporary_folder();
    compiler->cache_is_temporary = compiler->cache;
    return compiler->cache_is_temporary ||
           fail_errno(error, "cannot make a folder for compiled programs (set XDG_CACHE_HOME)");
}

bool compiler_open(struct compiler *compiler, const char *headers, const struct warnings *warnings,
                   struct error *error)
{
    const char *name = getenv("CC");
    *compiler = (struct compiler){
        .words = strdup(name && name[strspn(name, " \t")] ? name : "cc"),
        .headers = headers ? strdup(headers) : path_in_prefix("include"),
        .warnings = warnings,
    };
    if (!compiler->words || !compiler->headers)
        return fail_memory(error);
    char *rest = compiler->words;
    for (const char *word; (word = strtok_r(rest, " \t", &rest));)
        add_word(compiler, word);
    add_words(compiler, (const char *[]){"-I", compiler->headers}, 2);
    add_words(compiler, flags_before, COUNT_OF(flags_before));
    return open_cache(compiler, error);
}

void compiler_close(struct compiler *compiler)
{
    if (compiler->cache_is_temporary) {
        for (uint32_t i = 1; *names_text(&compiler->made, i); i++)
            unlink(names_text(&compiler->made, i));
        rmdir(compiler->cache);
    }
    names_free(&compiler->made);
    names_free(&compiler->sources);
    free(compiler->command.items);
    free(compiler->words);
    free(compiler->headers);
    free(compiler->cache);
}

/* Runs the command with these words at its end. */
static bool run(struct compiler *compiler, const char *const *ending, size_t count,
                struct buffer *output, int *exit_code, struct error *error)
{
    const size_t length = compiler->command.count;
    add_words(compiler, ending, count);
    add_word(compiler, NULL);
    const bool ok = (!compiler->has_failed || fail_memory(error)) &&
                    process_run(compiler->command.items, output, exit_code, error);
    compiler->command.count = length;
    return ok && (!output->failed || fail_memory(error));
}

static uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001B3U; /* FNV-1a */
    return hash;
}

/* A path that names no file leaves the hash unchanged. */
static uint64_t hash_file(uint64_t hash, const char *path)
{
    struct mapping file;
    struct error not_a_file;
    if (file_map(path, &file, &not_a_file))
        hash = hash_bytes(hash, file.data, file.size);
    file_unmap(&file);
    return hash;
}

/* If the word names a file, such as an archive, its content is hashed too. */
static uint64_t hash_word(uint64_t hash, const char *word)
{
    return hash_bytes(hash_file(hash, word), word, strlen(word) + 1);
}

/* GNU ld lists an archive by its path, and other linkers list each "path(member)". */
static uint64_t hash_listed(uint64_t hash, char *line)
{
    char *member = strrchr(line, '(');
    if (member && access(line, F_OK) != 0)
        *member = '\0';
    return hash_file(hash, line);
}

/* If the preprocessor fails, so will the compiler, and that is where it is reported. Its macros
 * also tell which compiler this is, and so which further flags it needs. */
static bool hash_input(struct compiler *compiler, uint64_t *hash, struct error *error)
{
    struct buffer text = {0};
    int exit_code;
    const bool ok = run(compiler, (const char *[]){"-E", "-dD"}, 2, &text, &exit_code, error);
    *hash = hash_bytes(*hash, text.data, text.size);
    const bool is_gcc = strstr(buffer_text(&text), "#define __GNUC__ ") &&
                        !strstr(buffer_text(&text), "#define __clang__ ");
    const bool is_on_x86 = strstr(buffer_text(&text), "#define __x86_64__ ");
    buffer_free(&text);
    if (is_gcc)
        add_words(compiler, gcc_flags, COUNT_OF(gcc_flags));
    if (is_gcc && is_on_x86)
        add_words(compiler, copy_flags, COUNT_OF(copy_flags));
    for (size_t i = 0; i < compiler->command.count; i++)
        *hash = hash_word(*hash, compiler->command.items[i]);
    for (size_t i = 0; i < COUNT_OF(link_flags); i++)
        *hash = hash_word(*hash, link_flags[i]);
    return ok;
}

bool compiler_links_more(const struct net_settings *settings)
{
    for (size_t i = 0; i < settings->programs.count; i++)
        if (!path_has_extension(settings->programs.items[i], ".c"))
            return true;
    for (size_t i = 0; i < settings->cflags.count; i++) {
        const char *flag = settings->cflags.items[i];
        if (flag[0] != '-' || (flag[1] == 'l' && strcmp(flag, "-lm") != 0) ||
            strncmp(flag, "-Wl,", 4) == 0 || strcmp(flag, "-Xlinker") == 0)
            return true;
    }
    return false;
}

/* Only the linker knows which files the flags lead to, so it links them alone, and lists what it
 * reads. With whole archives, it lists a thin one's members too. That link may well fail. */
static bool hash_libraries(struct compiler *compiler, const struct net_settings *settings,
                           uint64_t *hash, struct error *error)
{
    static const char *const flags[] = {"-shared", "-nostdlib", "-Wl,--trace,--whole-archive"};
    const size_t length = compiler->command.count;
    char *temporary = string_printf("%s/%ld.part", compiler->cache, (long)getpid());
    if (!temporary)
        return fail_memory(error);
    add_words(compiler, flags, COUNT_OF(flags));
    for (size_t i = 0; i < settings->programs.count; i++)
        if (path_has_extension(settings->programs.items[i], ".a"))
            add_source(compiler, settings->programs.items[i]);
    add_words(compiler, settings->cflags.items, settings->cflags.count);
    struct buffer list = {0};
    int exit_code;
    const bool ok = run(compiler, (const char *[]){"-o", temporary}, 2, &list, &exit_code, error);
    compiler->command.count = length;
    for (char *rest = list.data, *path; ok && (path = strsep(&rest, "\n"));)
        *hash = hash_listed(*hash, path);
    unlink(temporary);
    free(temporary);
    buffer_free(&list);
    return ok;
}

static bool report(const struct compiler *compiler, const char *source, struct buffer *messages,
                   int exit_code, struct error *error)
{
    while (messages->size > 0 && messages->data[messages->size - 1] == '\n')
        messages->data[--messages->size] = '\0';
    if (exit_code != 0)
        return fail(error, "cannot compile %s:\n%s", source, buffer_text(messages));
    if (messages->size > 0)
        warn(compiler->warnings, "while compiling %s:\n%s", source, messages->data);
    return true;
}

static bool compile(struct compiler *compiler, const char *source, const char *object,
                    struct error *error)
{
    char *temporary = string_printf("%s.%ld.part", object, (long)getpid());
    if (!temporary)
        return fail_memory(error);
    struct buffer messages = {0};
    int exit_code;
    const char *const ending[] = {"-o", temporary, "-fno-builtin-sqrt", "-fno-builtin-sqrtf",
                                  "-fno-builtin-sqrtl"};
    add_words(compiler, link_flags, COUNT_OF(link_flags));
    bool ok = run(compiler, ending, COUNT_OF(ending), &messages, &exit_code, error);
    /* sqrt is made a call, to be costed; but GCC lets the built-in one initialise a static. */
    if (ok && exit_code != 0) {
        buffer_clear(&messages);
        ok = run(compiler, ending, 2, &messages, &exit_code, error);
    }
    ok = ok && report(compiler, source, &messages, exit_code, error) &&
         object_defer_constructors(temporary, error) &&
         (rename(temporary, object) == 0 || fail_errno(error, "cannot write %s", object));
    unlink(temporary);
    free(temporary);
    buffer_free(&messages);
    return ok;
}

static bool add_sources(struct compiler *compiler, const struct net_settings *settings,
                        struct error *error)
{
    for (size_t i = 0; i < settings->programs.count; i++) {
        const char *path = settings->programs.items[i];
        if (access(path, R_OK) != 0)
            return fail_errno(error, "cannot read the program %s", path);
        add_source(compiler, path);
    }
    add_words(compiler, settings->cflags.items, settings->cflags.count);
    add_words(compiler, flags_after, COUNT_OF(flags_after));
    return true;
}

const char *compiler_build(struct compiler *compiler, const struct net_settings *settings,
                           struct error *error)
{
    const size_t length = compiler->command.count;
    uint64_t hash = 0xCBF29CE484222325U;
    bool ok =
        (!compiler_links_more(settings) || hash_libraries(compiler, settings, &hash, error)) &&
        add_sources(compiler, settings, error) && hash_input(compiler, &hash, error);
    char *path = ok ? string_printf("%s/%016" PRIx64 ".so", compiler->cache, hash) : NULL;
    const char *object = names_keep(&compiler->made, path ? path : "");
    free(path);
    ok = ok && (*object || fail_memory(error)) &&
         (access(object, R_OK) == 0 ||
          compile(compiler, settings->programs.items[0], object, error));
    compiler->command.count = length;
    return ok ? object : NULL;
}
