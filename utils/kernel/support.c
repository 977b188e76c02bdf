#include "utils/kernel/support.h"

#include "utils/kernel/ftrace.h"
#include "utils/kernel/switches.h"

static struct error *check_perf_events(void)
{
	struct switch_source *source;

	TRY(switch_source_create(true, &source));
	switch_source_destroy(source);
	return NULL;
}

struct error *kernel_check(enum kernel_ability ability)
{
	bool has_function_graph;

	if (ability == ABILITY_PERF_EVENTS)
		return check_perf_events();
	TRY(ftrace_check(&has_function_graph));
	if (ability == ABILITY_FUNCTION_GRAPH && !has_function_graph)
		return error_create(ERROR_UNSUPPORTED, NO_FUNCTION_GRAPH);
	return NULL;
}
