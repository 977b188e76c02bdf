#include "utils/kernel/tracefs/symbols.h"

#include <stdio.h>

#include "utils/base/memory.h"

void load_kernel_symbols(struct tep_handle *tep)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	AUTO_FREE char *text = NULL;
	size_t capacity = 0;

	if (!file)
		return;
	/* Those who may not see the addresses get zeros. */
	if (getdelim(&text, &capacity, '\0', file) > 0 && strstr(text, "\nffff"))
		tep_parse_kallsyms(tep, text);
	fclose(file);
}

void load_kernel_strings(struct tep_handle *tep)
{
	AUTO_FREE char *text = tracefs_instance_file_read(NULL, "printk_formats", NULL);

	if (text)
		tep_parse_printk_formats(tep, text);
}
