/* Stands in for utils/kernel/tracefs in a build without libtracefs. */
#include "utils/kernel/ftrace.h"

#ifndef HAVE_LIBTRACEFS
#pragma GCC diagnostic ignored "-Wunused-parameter"

static struct error *refuse(void)
{
	return error_create(ERROR_UNSUPPORTED,
			    "this ftr was built without the feature 'kernel'; install libtracefs "
			    "and libtraceevent (./configure --install-deps) and build it again");
}

struct error *ftrace_source_create(const struct ftrace_request *request, struct kernel_names *names,
				   struct ftrace_source **source)
{
	return refuse();
}

void ftrace_source_destroy(struct ftrace_source *source)
{
}

struct error *ftrace_source_follow(struct ftrace_source *source, pid_t pid)
{
	return refuse();
}

size_t ftrace_source_read(struct ftrace_source *source, struct lanes *lanes)
{
	return 0;
}

uint64_t ftrace_source_losses(const struct ftrace_source *source)
{
	return 0;
}

const char *ftrace_source_method(const struct ftrace_source *source)
{
	return "";
}

void ftrace_clean_up(void)
{
}

struct error *ftrace_check(bool *has_graph)
{
	return refuse();
}

struct error *ftrace_list_tracepoints(string_vector *names)
{
	return refuse();
}
#endif
