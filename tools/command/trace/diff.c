/* samebits diff. */
#include "diff.h"

#include "command/command.h"
#include "command/programs/programs.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static void open_trace(trace *t, const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (file == NULL)
        die("cannot open %.500s: %s", path, strerror(errno));
    char *name = temporary_name();
    FILE *blocks = fdopen(mkstemp(name), "w+");
    if (blocks == NULL)
        die("cannot make the file %.500s: %s", name, strerror(errno));
    (void)unlink(name);
    t->path = path;
    if (!trace_read(t, file, blocks))
        die("cannot read %.500s: %s", path, t->fault);
}

static void describe_runs(const trace traces[2])
{
    json_open("runs", '[');
    for (const trace *t = traces; t < traces + 2; t++) {
        json_open(NULL, '{');
        json_string("file", t->path);
        json_integer("operations", t->operation_count);
        json_integer("streams", t->stream_count);
        json_string("ending", *t->ending != '\0' ? t->ending : NULL);
        json_close('}');
        if (*t->ending == '\0')
            warn("%.500s is cut short: it was copied in part, or its run was killed or goes on",
                 t->path);
        else if (strcmp(t->ending, "status 0") != 0)
            warn("the run of %.500s ended with %s", t->path, t->ending);
    }
    json_close(']');
}

int run_diff(const request *r)
{
    static trace traces[2]; /* stay reachable when die() exits */
    for (size_t i = 0; i < 2; i++)
        open_trace(&traces[i], r->files.texts[i]);
    describe_runs(traces);
    parting found[WAYS];
    size_t count = find_partings(traces, found);
    uint64_t operations = traces[0].operation_count;
    if (count == 0 && (*traces[0].ending == '\0' || *traces[1].ending == '\0'))
        die("the traces agree as far as both go, but one is cut short");
    if (count == 0 && operations == 0)
        die("neither trace has an operation, so there is nothing to compare");

    json_bool("ok", count == 0);
    if (count == 0)
        say("The runs agree in all %" PRIu64 " operations.\n", operations);
    json_open("partings", '[');
    for (size_t i = 0; i < count; i++)
        report_parting(traces, &found[i], i == 0);
    json_close(']');
    report_settings(traces, count > 0 ? found : NULL);
    for (size_t i = 0; i < 2; i++)
        trace_free(&traces[i]);
    return count == 0 ? 0 : EXIT_DIFFERENT;
}
