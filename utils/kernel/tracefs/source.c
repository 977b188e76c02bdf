#include <inttypes.h>
#include <string.h>

#include "utils/kernel/ftrace.h"
#include "utils/kernel/tracefs/buffers.h"
#include "utils/kernel/tracefs/choice.h"
#include "utils/kernel/tracefs/workplace.h"

/* By default the CPUs share this much, within these bounds for each. */
#define ALL_BUFFERS_KB 65536
#define SMALLEST_BUFFER_KB 1408
#define LARGEST_BUFFER_KB 8192

struct ftrace_source {
	struct workplace workplace;
	struct cpu_buffers buffers;
	struct record_decoder *decoder;
	string_vector tracepoints;
	unsigned int depth;
	bool uses_graph;
};

static struct error *set_number(struct workplace *workplace, const char *file, uint64_t number)
{
	AUTO_FREE char *value = xasprintf("%" PRIu64, number);

	return workplace_set(workplace, file, value);
}

static struct error *take_graph_tracer(struct workplace *workplace, unsigned int depth)
{
	bool works_in_instance = has_function_graph(workplace->instance);

	if (!has_function_graph(NULL))
		return error_create(ERROR_UNSUPPORTED, NO_FUNCTION_GRAPH);
	if (depth > 1 || !works_in_instance)
		TRY(workplace_borrow_top(workplace));
	if (!works_in_instance)
		workplace_move_to_top(workplace);
	return NULL;
}

/* The tracepoints of system calls can stand in for one level of function_graph. */
static struct error *choose_method(struct ftrace_source *source)
{
	struct error *error =
		source->depth ? take_graph_tracer(&source->workplace, source->depth) : NULL;

	if (source->depth > 1)
		TRY(error_wrap(error, "-K %u", source->depth));
	source->uses_graph = source->depth && !error;
	error_destroy(error);
	return NULL;
}

static struct error *expect_records(struct ftrace_source *source)
{
	TRY(record_decoder_expect_syscalls(source->decoder, source->depth && !source->uses_graph));
	if (source->uses_graph)
		TRY(record_decoder_expect_graph(source->decoder));
	vector_for_each(name, &source->tracepoints)
		TRY(record_decoder_expect_tracepoint(source->decoder, *name));
	return NULL;
}

/* A glob may match nothing in this kernel, but with an empty list every function is traced. */
static struct error *list_functions(struct tracefs_instance *instance, const char *file,
				    const string_vector *functions)
{
	struct error *last_error = NULL;
	bool has_any = false;

	vector_for_each(function, functions) {
		error_destroy(last_error);
		last_error = setting_append(instance, file, *function);
		has_any |= !last_error;
	}
	if (!has_any)
		return last_error;
	error_destroy(last_error);
	return NULL;
}

/* For one level, no other function need be hooked at all. */
static struct error *limit_graph(struct ftrace_source *source, const string_vector *functions)
{
	struct workplace *workplace = &source->workplace;
	AUTO_FREE char *depth = xasprintf("%u", source->depth);

	if (source->depth == 1) {
		TRY(workplace_set(workplace, "set_ftrace_filter", ""));
		return list_functions(workplace->instance, "set_ftrace_filter", functions);
	}
	TRY(workplace_set_top(workplace, "max_graph_depth", depth));
	TRY(workplace_set_top(workplace, "set_graph_function", ""));
	return list_functions(NULL, "set_graph_function", functions);
}

static struct error *prepare_graph(struct ftrace_source *source,
				   const struct ftrace_request *request)
{
	string_vector functions = {0};
	struct error *error =
		choose_functions(request, &functions) ?: limit_graph(source, &functions);

	string_vector_deinit(&functions);
	return error ?: workplace_set(&source->workplace, "options/function-fork", "1");
}

static uint64_t buffer_kb(const struct ftrace_request *request)
{
	uint64_t share = ALL_BUFFERS_KB / sysconf(_SC_NPROCESSORS_CONF);

	if (request->buffer_size)
		return (request->buffer_size + 1023) / 1024;
	return MIN(MAX(share, SMALLEST_BUFFER_KB), LARGEST_BUFFER_KB);
}

static struct error *prepare(struct ftrace_source *source, const struct ftrace_request *request)
{
	struct workplace *workplace = &source->workplace;

	TRY(workplace_init(workplace));
	TRY(choose_tracepoints(request, &source->tracepoints));
	TRY(choose_method(source));
	TRY(expect_records(source));
	TRY(workplace_set(workplace, "tracing_on", "0"));
	TRY(workplace_set(workplace, "trace_clock", "mono"));
	TRY(error_wrap(set_number(workplace, "buffer_size_kb", buffer_kb(request)),
		       "give --kernel-buffer a smaller size"));
	TRY(workplace_set(workplace, "options/event-fork", "1"));
	return source->uses_graph ? prepare_graph(source, request) : NULL;
}

struct error *ftrace_source_create(const struct ftrace_request *request, struct kernel_names *names,
				   struct ftrace_source **source)
{
	struct ftrace_source *made = xcalloc(1, sizeof(*made));

	made->depth = request->depth;
	made->decoder = record_decoder_create(names);

	struct error *error = prepare(made, request);

	if (error)
		ftrace_source_destroy(made);
	else
		*source = made;
	return error;
}

void ftrace_source_destroy(struct ftrace_source *source)
{
	if (!source)
		return;
	cpu_buffers_deinit(&source->buffers);
	workplace_deinit(&source->workplace);
	record_decoder_destroy(source->decoder);
	string_vector_deinit(&source->tracepoints);
	free(source);
}

/* Records come in the order of enabling, so a system call's own tracepoints fall inside it. */
static struct error *enable_events(struct ftrace_source *source)
{
	struct tracefs_instance *instance = source->workplace.instance;

	TRY(workplace_set(&source->workplace, "set_event", ""));
	TRY(setting_append(instance, "set_event", "raw_syscalls:sys_enter"));
	vector_for_each(name, &source->tracepoints)
		TRY(setting_append(instance, "set_event", *name));
	TRY(setting_append(instance, "set_event", "raw_syscalls:sys_exit"));
	return NULL;
}

/* Nothing is enabled before the kernel knows whom it is for. */
struct error *ftrace_source_follow(struct ftrace_source *source, pid_t pid)
{
	struct workplace *workplace = &source->workplace;

	TRY(set_number(workplace, "set_event_pid", pid));
	TRY(enable_events(source));
	if (source->uses_graph) {
		TRY(set_number(workplace, "set_ftrace_pid", pid));
		TRY(workplace_set(workplace, "current_tracer", "function_graph"));
	}
	TRY(cpu_buffers_open(&source->buffers, workplace->instance));
	return workplace_set(workplace, "tracing_on", "1");
}

size_t ftrace_source_read(struct ftrace_source *source, struct lanes *lanes)
{
	return cpu_buffers_read(&source->buffers, source->decoder, lanes);
}

uint64_t ftrace_source_losses(const struct ftrace_source *source)
{
	struct tracefs_instance *instance = source->workplace.instance;

	return sum_of_statistic(instance, "overrun") +
	       sum_of_statistic(instance, "commit overrun") +
	       sum_of_statistic(instance, "dropped events");
}

const char *ftrace_source_method(const struct ftrace_source *source)
{
	if (source->uses_graph)
		return source->workplace.instance ? "function_graph"
						  : "function_graph, at the top level";
	return source->depth ? "system call tracepoints" : "tracepoints";
}

struct error *ftrace_check(bool *has_graph)
{
	AUTO_MOUNT struct tracefs_mount mount;

	TRY(tracefs_mount_init(&mount));
	*has_graph = has_function_graph(NULL);
	return NULL;
}
