#include "utils/kernel/tracefs/choice.h"

#include <string.h>

#include "arch/x86_64/syscalls.h"
#include "utils/base/nearest.h"
#include "utils/filter/pattern.h"
#include "utils/kernel/tracefs/decoder.h"
#include "utils/kernel/tracefs/mount.h"

#define AUTO_STRINGS __attribute__((cleanup(string_vector_deinit)))

/* Of each line of a file at the top level. */
static void read_first_words(const char *file, string_vector *words)
{
	AUTO_FREE char *text = tracefs_instance_file_read(NULL, file, NULL);

	for (char *rest = text; rest && *rest;) {
		const char *line = strsep(&rest, "\n");

		vector_push(words, xstrndup(line, strcspn(line, " ")));
	}
}

struct error *ftrace_list_tracepoints(string_vector *names)
{
	AUTO_MOUNT struct tracefs_mount mount;

	TRY(tracefs_mount_init(&mount));
	read_first_words("available_events", names);
	return NULL;
}

static struct error *refuse_tracepoint(const char *wanted, const string_vector *all)
{
	AUTO_TEXT struct text advice = {0};
	AUTO_NEAREST struct nearest nearest;

	nearest_init(&nearest, wanted);
	vector_for_each(name, all)
		nearest_offer(&nearest, *name);
	if (!nearest_suggest(&nearest, "", &advice))
		text_puts(&advice, "; 'ftr --list-event' lists them");

	return error_create(ERROR_USAGE, "the kernel has no such tracepoint%s",
			    text_string(&advice));
}

static struct error *add_matches(const struct pattern *pattern, const string_vector *all,
				 string_vector *chosen)
{
	size_t count = chosen->count;

	vector_for_each(name, all) {
		const struct function_names names = {.symbol = strchr(*name, ':') + 1,
						     .name = *name};

		if (pattern_matches_function(pattern, &names))
			vector_push(chosen, xstrdup(*name));
	}
	return chosen->count > count ? NULL : refuse_tracepoint(pattern->text, all);
}

static struct error *choose_by_pattern(const char *text, bool glob, const string_vector *all,
				       string_vector *chosen)
{
	AUTO_FREE char *name = xstrndup(text, strcspn(text, "@"));
	const char *suffix = text + strlen(name);
	struct pattern pattern;

	if (!*name || (*suffix && strcmp(suffix, "@kernel") != 0))
		return error_create(ERROR_USAGE,
				    "name a kernel tracepoint, as in sched:sched_wakeup@kernel");

	struct error *error =
		pattern_init_function(&pattern, name, glob) ?: add_matches(&pattern, all, chosen);

	pattern_deinit(&pattern);
	return error;
}

struct error *choose_tracepoints(const struct ftrace_request *request, string_vector *names)
{
	if (!request->tracepoints)
		return NULL;

	AUTO_STRINGS string_vector all = {0};
	AUTO_FREE char *list = xstrdup(request->tracepoints);

	read_first_words("available_events", &all);
	for (char *rest = list; rest;) {
		const char *text = strsep(&rest, ",;");

		TRY(error_wrap(choose_by_pattern(text, request->match_glob, &all, names), "-E '%s'",
			       text));
	}
	return NULL;
}

struct error *choose_functions(const struct ftrace_request *request, string_vector *names)
{
	static const char *const prefixes[] = {SYSCALL_PREFIXES};
	AUTO_STRINGS string_vector all = {0};

	if (!filter_rules_choose_kernel(request->rules)) {
		for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
			vector_push(names, xasprintf("%ssys_*", prefixes[i]));
		return NULL;
	}
	read_first_words("available_filter_functions", &all);
	vector_for_each(symbol, &all) {
		if (filter_rules_choose_kernel_function(request->rules,
							kernel_function_name(*symbol, true)))
			vector_push(names, TAKE(*symbol));
	}
	if (names->count)
		return NULL;
	return error_create(ERROR_USAGE,
			    "no -F with @kernel matches a function that can be "
			    "traced; available_filter_functions in tracefs lists them");
}
