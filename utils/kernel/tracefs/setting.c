#include "utils/kernel/tracefs/setting.h"

#include <fcntl.h>
#include <string.h>

#include "utils/base/memory.h"

#define EXPANDED "(expanded: "

char *setting_read(struct tracefs_instance *instance, const char *file)
{
	if (!tracefs_file_exists(instance, file))
		return NULL;

	AUTO_FREE char *text = tracefs_instance_file_read(instance, file, NULL);

	if (!text || *text == '#' || strcmp(text, "no pid\n") == 0)
		return xstrdup("");

	/* A choice is in brackets. A buffer that was never used tells the size it will have. */
	const char *choice = strchr(text, '[');
	const char *size = strstr(text, EXPANDED);
	const char *value = size ? size + strlen(EXPANDED) : choice ? choice + 1 : text;

	return xstrndup(value, strcspn(value, "])\n"));
}

static struct error *put(struct tracefs_instance *instance, const char *file, const char *value,
			 int mode)
{
	AUTO_CLOSE int fd = tracefs_instance_file_open(instance, file, O_WRONLY | O_CLOEXEC | mode);
	AUTO_FREE char *line = xasprintf("%s\n", value);

	if (fd < 0 || (*value && write(fd, line, strlen(line)) < 0))
		return error_from_errno("cannot write '%s' to %s in tracefs", value, file);
	return NULL;
}

struct error *setting_write(struct tracefs_instance *instance, const char *file, const char *value)
{
	return put(instance, file, value, O_TRUNC);
}

struct error *setting_append(struct tracefs_instance *instance, const char *file, const char *word)
{
	return put(instance, file, word, O_APPEND);
}

bool has_function_graph(struct tracefs_instance *instance)
{
	AUTO_FREE char *tracers = setting_read(instance, "available_tracers");

	return tracers && strstr(tracers, "function_graph");
}

unsigned long long sum_of_statistic(struct tracefs_instance *instance, const char *key)
{
	AUTO_FREE char *label = xasprintf("\n%s:", key);
	long cpus = sysconf(_SC_NPROCESSORS_CONF);
	unsigned long long sum = 0;

	for (long cpu = 0; cpu < cpus; cpu++) {
		AUTO_FREE char *file = xasprintf("per_cpu/cpu%ld/stats", cpu);
		AUTO_FREE char *text = tracefs_instance_file_read(instance, file, NULL);
		AUTO_FREE char *lines = xasprintf("\n%s", text ?: "");
		const char *line = strstr(lines, label);

		if (line)
			sum += strtoull(line + strlen(label), NULL, 10);
	}
	return sum;
}
