#include "utils/pt/import.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "cmds/command.h"
#include "cmds/message.h"
#include "cmds/progress.h"
#include "utils/base/output.h"
#include "utils/base/version.h"
#include "utils/pt/perf/file.h"
#include "utils/record/facts.h"

#define COPY_BLOCK_SIZE (256 << 10)

static struct error *open_input(const char *path, int *fd)
{
	struct stat status;

	*fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
	if (*fd < 0 || fstat(*fd, &status) != 0)
		return error_from_errno("cannot open it");
	if (S_ISDIR(status.st_mode))
		return error_create(ERROR_USAGE,
				    "it is a directory; name a perf.data file, such as "
				    "the `data` that perf record --kcore puts in one");
	if (isatty(*fd))
		return error_create(ERROR_USAGE, "it is a terminal; name a perf.data file");
	return NULL;
}

/* Stops early at what is plainly not a perf.data, and leaves it to the decoder to say so. */
static struct error *copy_input(int from, int to)
{
	AUTO_FREE char *block = xreallocarray(NULL, COPY_BLOCK_SIZE, 1);

	for (bool is_first = true;; is_first = false) {
		ssize_t size = TEMP_FAILURE_RETRY(read(from, block, COPY_BLOCK_SIZE));

		if (size < 0)
			return error_from_errno("cannot read it");
		if (!write_all(to, block, size))
			return error_from_errno("cannot copy it into the trace");
		if (!size ||
		    (is_first && memcmp(block, PERF_MAGIC, MIN(size, PERF_MAGIC_SIZE)) != 0))
			return NULL;
	}
}

/* What perf noted of the machine that made the recording. */
static void add_facts(struct trace_writer *writer, int fd, const char *path)
{
	static const struct {
		enum perf_feature feature;
		const char *key;
	} facts[] = {
		{FEATURE_CPU_NAME, "cpu info"},
		{FEATURE_KERNEL_RELEASE, "kernel version"},
		{FEATURE_HOST_NAME, "hostname"},
	};
	struct perf_file file;

	write_fact(writer, "system", "program version", "%s", version_string());
	write_fact(writer, "process", "pt source", "imported from %s", path);
	write_fact(writer, "process", "exit status", "unknown");
	error_destroy(perf_file_init(&file, fd));
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++) {
		AUTO_FREE char *value = perf_counted_string(&file.features[facts[i].feature]);

		if (*value)
			write_fact(writer, "system", facts[i].key, "%s", value);
	}
	perf_file_deinit(&file);
}

struct request {
	const char *path;
	struct pt_import import;
	struct trace_status status;
	string_vector warnings;
};

static struct error *fill_trace(struct request *request, int input, struct trace_writer *writer)
{
	AUTO_CLOSE int packets = -1;
	struct progress progress;

	TRY(trace_writer_create_side_file(writer, PT_PACKETS_FILE, &packets));
	TRY(copy_input(input, packets));
	add_facts(writer, packets, request->path);
	progress_init(&progress, "decoding");
	request->import.fd = packets;
	request->import.progress = progress_update;
	request->import.progress_context = &progress;

	struct error *error =
		pt_import(&request->import, writer, &request->status, &request->warnings);

	progress_stop(&progress);
	return error;
}

static struct error *make_trace(struct request *request, const char *directory)
{
	const char *symfs = request->import.symfs;
	AUTO_CLOSE int folder = symfs ? open(symfs, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	AUTO_CLOSE int input = -1;
	struct trace_writer *writer;

	if (symfs && folder < 0)
		return error_from_errno("--symfs %s", symfs);
	TRY(open_input(request->path, &input));
	TRY(trace_writer_create(directory, &writer));

	struct error *error = fill_trace(request, input, writer);

	if (error) {
		trace_writer_discard(writer);
		return error;
	}
	return trace_writer_finish(writer, &request->status);
}

static struct error *import(const struct options *options, const struct filter_rules *rules)
{
	AUTO_FREE char *cache = getenv("HOME") ? xasprintf("%s/.debug", getenv("HOME")) : NULL;
	struct request request = {
		.path = options->operand_count ? options->operands[0] : "perf.data",
		.import = {.symfs = options->pt.symfs,
			   .build_cache = cache,
			   .rules = rules,
			   .demangle = options->demangle},
	};
	struct error *error = make_trace(&request, options_directory(options));

	if (!error)
		trace_status_describe_losses(&request.status, &request.warnings);
	say_warnings(&request.warnings);
	return error_wrap(error, "cannot import %s",
			  strcmp(request.path, "-") ? request.path : "the standard input");
}

int command_import(const struct options *options)
{
	struct filter_rules *rules = NULL;
	struct error *error =
		filter_rules_create(&options->filter, &rules) ?: import(options, rules);

	filter_rules_destroy(rules);
	return exit_status_of(error);
}
