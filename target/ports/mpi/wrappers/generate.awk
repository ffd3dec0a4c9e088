# awk -f generate.awk -v stubs=FILE functions.txt DECLARATIONS
# Prints the wrappers of the table's functions, for the declarations of a preprocessed mpi.h, one on
# each line. The file `stubs` gets a line for each, for the preloaded library.

function trim(text) {
    gsub(/^[ \t]+|[ \t]+$/, "", text)
    return text
}

function has(row, word) {
    return index(lines[row, "is"] " ", " " word " ") > 0
}

# File_read gives File_iread, Comm_dup gives Comm_idup, and Send gives Isend.
function immediate(name,    stem) {
    stem = match(name, /^(File|Comm)_/) ? substr(name, 1, RLENGTH) : ""
    name = substr(name, length(stem) + 1)
    return stem (stem ? "i" : "I") tolower(name)
}

function read_row(    halves, names, count, i) {
    split($0, halves, ":")
    given[++rows] = halves[2]
    count = split(halves[1], names, " ")
    for (i = 1; i <= count; i++)
        row_of[names[i]] = form_row[immediate(names[i])] = form_row[names[i] "_init"] = rows
}

# Sets parameters, arguments and words, and `named` for each name.
function read_parameters(list, row,    count, each, names, i, type, array, name) {
    parameters = arguments = words = word_names = ""
    split("", named)
    split(given[row], names, " ")
    count = list == "void" ? 0 : split(list, each, ",")
    for (i = 1; i <= count; i++) {
        type = trim(each[i])
        if (type == "...")
            continue
        array = match(type, /\[.*/) ? substr(type, RSTART) : ""
        type = substr(type, 1, length(type) - length(array))
        if (type ~ /[ *][A-Za-z_0-9]+$/ && type !~ /^const +[A-Za-z_]+$/)
            sub(/[A-Za-z_0-9]+$/, "", type)
        name = type
        gsub(/ /, "", name)
        name = i in names ? names[i] : name in by_type ? by_type[name] : "argument" i
        named[name] = 1
        parameters = parameters (i > 1 ? ", " : "") type " " name array
        arguments = arguments (i > 1 ? ", " : "") name
        words = words (i > 1 ? ", " : "") (type ~ /^MPI_(Offset|Count) *$/ && !array ? "long long" : "long") " a" i
        word_names = word_names (i > 1 ? ", " : "") "a" i
    }
    parameters = (parameters ? parameters : "void") (list ~ /\.\.\./ ? ", ..." : "")
}

function print_steps(row) {
    printf "%s", lines[row, "after"]
    if (lines[row, "then"])
        printf "    if (result == MPI_SUCCESS) {\n%s    }\n", lines[row, "then"]
}

function print_unseen(name, row,    before) {
    before = lines[row, "before"]
    gsub(/NAME/, "\"MPI_" name "\"", before)
    printf "%s    const int result = real_%s(%s);\n", before, name, arguments
    print_steps(row)
    print "    return result;"
}

function print_recorded(name, base, row,    form) {
    form = has(row, "poll") ? "POLL" : !("request" in named) ? "BLOCKING" : base ~ /_init$/ ? "PERSISTENT" : "IMMEDIATE"
    print "    struct call call;"
    printf "    if (!call_begin(&call, \"MPI_%s\", FORM_%s, CALLED_FROM))\n", base, form
    printf "        return real_%s(%s);\n", name, arguments
    if ("status" in named && lines[row, "before"] lines[row, "then"] ~ /receive|probe|request/)
        print "    call.status = status = status == MPI_STATUS_IGNORE ? &(MPI_Status){0} : status;"
    printf "%s    call_unlock();\n", lines[row, "before"]
    printf "    const int result = real_%s(%s);\n    call_resume(&call);\n", name, arguments
    print_steps(row)
    if ("request" in named)
        print "    request_add(&call, request, result);"
    print "    return call_end(&call, result);"
}

# The recorder's own calls of the PMPI_ function go straight to MPI.
function print_wrapper(name, base, row) {
    printf "\nstatic int (*real_%s)(%s);\n\n", name, parameters
    printf "int PMPI_%s(%s)\n{\n    return real_%s(%s);\n}\n\n", name, parameters, name, arguments
    printf "static %sint wrap_%s(%s)\n{\n", has(row, "hot") && name !~ /_(c|init)$/ ? "HOT " : "", name, parameters
    if (has(row, "unseen"))
        print_unseen(name, row)
    else
        print_recorded(name, base, row)
    print "}"
    table = table sprintf("    {\"PMPI_%s\", (void **)&real_%s, (void *)wrap_%s},\n", name, name, name)
    printf "STUBS(%s, (%s), (%s))\n", name, words ? words : "void", word_names >stubs
}

BEGIN {
    count = split("MPI_Comm comm MPI_Comm* made MPI_Win win MPI_Win* win MPI_File file MPI_File* file " \
                  "MPI_Op op MPI_Status* status MPI_Request* request", pairs, " ")
    for (i = 1; i < count; i += 2)
        by_type[pairs[i]] = pairs[i + 1]
    print "#include \"wrappers/all.h\""
}

FNR == NR {
    if (/^[A-Z]/)
        read_row()
    else if (/^ +is /)
        lines[rows, $1] = substr($0, index($0, "is") + 2)
    else if (/^ +[a-z]/)
        lines[rows, $1] = lines[rows, $1] "    " substr($0, index($0, $1) + length($1) + 1) "\n"
    next
}

match($0, /int +PMPI_[A-Za-z_0-9]+ *\([^()]*\)/) {
    split(substr($0, RSTART, RLENGTH), parts, /[()]/)
    name = trim(substr(parts[1], index(parts[1], "PMPI_") + 5))
    base = name
    sub(/_c$/, "", base)
    row = base in row_of ? row_of[base] : base in form_row && !has(form_row[base], "single") ? form_row[base] : 0
    if (row && !done[name]++) {
        read_parameters(trim(parts[2]), row)
        print_wrapper(name, base, row)
    }
}

END {
    printf "\nconst struct wrapped wrapped_functions[] = {\n%s    {0},\n};\n", table
}
