#include "utils/kernel/pmu_files.h"

#include "utils/base/small_file.h"
#include "utils/base/strings.h"

#define CONFIG_FIELD "config:"

char *pmu_read(const char *folder, const char *below, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s%s", folder, below, name);
	char *text = read_small_file(path);

	if (text)
		text[strcspn(text, "\n")] = '\0';
	return text;
}

/* A format is like `config:10` or `config:0-7,32-35`. */
uint64_t pmu_term_mask(const char *folder, const char *term)
{
	AUTO_FREE char *format = pmu_read(folder, "format/", term);
	uint64_t mask = 0;
	char *rest;

	if (!format || !starts_with(format, CONFIG_FIELD))
		return 0;
	for (char *next = format + strlen(CONFIG_FIELD); *next; next = rest + (*rest == ',')) {
		uint64_t first = strtoull(next, &rest, 10);
		uint64_t last = *rest == '-' ? strtoull(rest + 1, &rest, 10) : first;

		if (rest == next || first > last || last >= 64)
			return 0;
		mask |= UINT64_MAX >> (63 - last) & UINT64_MAX << first;
	}
	return mask;
}
