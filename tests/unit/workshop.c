#include "tests/unit/workshop.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "utils/base/text.h"

int workshop_enter(void **state)
{
	const char *parent = getenv("TMPDIR");
	AUTO_FREE char *directory = xasprintf("%s/ftr-test-XXXXXX", parent ? parent : "/tmp");

	assert_non_null(mkdtemp(directory));
	*state = realpath(directory, NULL);
	return chdir(directory);
}

int workshop_leave(void **state)
{
	run("rm -r '%s'", (char *)*state);
	free(*state);
	return chdir("/");
}

void require_tool(const char *program)
{
	char command[128];

	snprintf(command, sizeof(command), "command -v %s >/dev/null", program);
	if (system(command)) {
		print_message("%s is not installed\n", program);
		skip();
	}
}

void write_source(const char *path, const char *source)
{
	FILE *file = fopen(path, "w");

	assert_non_null(file);
	fputs(source, file);
	assert_int_equal(fclose(file), 0);
}

void run(const char *format, ...)
{
	AUTO_TEXT struct text command = {0};
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&command, format, arguments);
	va_end(arguments);
	if (system(text_string(&command)))
		fail_msg("failed: %s", text_string(&command));
}

struct elf_module *open_module(const char *path)
{
	struct elf_module *module = NULL;
	struct error *error = elf_module_create(open(path, O_RDONLY | O_CLOEXEC), path, &module);

	if (error)
		fail_msg("%s", error->message);
	return module;
}

const struct symbol *find_symbol(struct elf_module *module, const char *name)
{
	const symbol_vector *symbols = elf_module_symbols(module);

	vector_for_each(symbol, symbols) {
		if (symbol->name && !strcmp(symbol->name, name))
			return symbol;
	}
	return NULL;
}

uint64_t address_of(struct elf_module *module, const char *name)
{
	const struct symbol *symbol = find_symbol(module, name);

	if (symbol)
		return symbol->address;
	fail_msg("%s has no symbol %s", elf_module_path(module), name);
	return 0;
}
