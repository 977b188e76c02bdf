#include <stdio.h>

#include "tests/unit/workshop.h"
#include "utils/symbols/imports.h"

static const struct import *find_import(const import_vector *list, const char *name)
{
	vector_for_each(import, list) {
		if (!strcmp(import->name, name))
			return import;
	}
	return NULL;
}

/* The stub is what `main` calls, however the linker has built it. */
static void check_program(bool has_stubs)
{
	struct elf_module *module = open_module("p");
	const struct imports *imports = elf_module_imports(module);
	const struct import *import = find_import(&imports->functions, "getpid");

	assert_non_null(find_import(&imports->functions, "getppid"));
	assert_non_null(find_import(&imports->hooks, "mcount"));
	assert_null(find_import(&imports->functions, "mcount"));
	assert_non_null(import);
	assert_string_equal(import->library, "libc.so.6");
	assert_ptr_equal(import_with_got_entry(&imports->functions, import->got_address), import);
	run("readelf -rW p | grep -q '^0*%lx .* getpid'", import->got_address);
	if (has_stubs) {
		run("objdump --disassemble=main p | grep -q 'call.* %lx '", import->stub_address);
		run("objdump -d --start-address=%lu --stop-address=%lu p | grep -q 'jmp.*# %lx'",
		    import->stub_jump, import->stub_jump + 6, import->got_address);
	} else {
		assert_int_equal(import->stub_address, 0);
	}
	elf_module_destroy(module);
}

static void check_linker(const char *linker, const char *cet_flags)
{
	char program[16];

	snprintf(program, sizeof(program), "ld.%s", linker);
	require_tool(program);
	write_source("p.c", "int getpid(void), getppid(void);\n"
			    "int main(void) { return getpid() + getppid() + getpid(); }\n");
	run("gcc -pg -fPIE -fcf-protection -c p.c && gcc -pg -fPIE -fno-plt -c p.c -o no-plt.o");

	const char *const builds[] = {"-pie -Wl,-z,lazy", "-no-pie", "-pie -Wl,-z,now", cet_flags};

	for (size_t i = 0; i < ARRAY_SIZE(builds) && builds[i]; i++) {
		run("gcc -fuse-ld=%s %s p.o -o p", linker, builds[i]);
		check_program(true);
	}
	run("gcc -fuse-ld=%s no-plt.o -o p", linker);
	check_program(false);
}

static void stubs_of_bfd_are_found(void **state)
{
	(void)state;
	check_linker("bfd", "-Wl,-z,ibtplt");
}

static void stubs_of_gold_are_found(void **state)
{
	(void)state;
	check_linker("gold", NULL);
}

static void stubs_of_lld_are_found(void **state)
{
	(void)state;
	check_linker("lld", "-Wl,-z,force-ibt 2>/dev/null");
}

static void stubs_of_mold_are_found(void **state)
{
	(void)state;
	check_linker("mold", "-Wl,-z,ibt 2>/dev/null");
}

static void variables_are_no_imports(void **state)
{
	(void)state;
	write_source("p.c", "#include <stdio.h>\n"
			    "int flush(void) { return fflush(stdout); }\n");
	run("gcc -shared -fPIC p.c -o p");

	struct elf_module *module = open_module("p");
	const struct imports *imports = elf_module_imports(module);

	assert_int_equal(imports->functions.count, 1);
	assert_string_equal(imports->functions.items[0].name, "fflush");
	elf_module_destroy(module);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORKSHOP_TEST(stubs_of_bfd_are_found),   WORKSHOP_TEST(stubs_of_gold_are_found),
		WORKSHOP_TEST(stubs_of_lld_are_found),   WORKSHOP_TEST(stubs_of_mold_are_found),
		WORKSHOP_TEST(variables_are_no_imports),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
