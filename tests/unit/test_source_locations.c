#include <string.h>

#include "tests/unit/workshop.h"
#include "utils/symbols/dwarf.h"

#ifdef HAVE_LIBDW

static void write_program(void)
{
	write_source("h.h", "struct shared { long a, b, c; struct shared *next; };\n"
			    "__attribute__((noinline)) static int in_header(int x)\n"
			    "{ return x * x; }\n");
	write_source("p.c", "#include \"h.h\"\n"
			    "__attribute__((cold)) void rare(struct shared *);\n"
			    "int split(int x)\n"
			    "{ if (x == 7) rare(0); return in_header(x) + 1; }\n");
	write_source("q.c", "#include \"h.h\"\n\n\n\n"
			    "int second_unit(struct shared *s)\n"
			    "{ return s->a; }\n");
}

static void assert_location(struct elf_module *module, const char *function, const char *file,
			    uint32_t line)
{
	struct source_location location;
	AUTO_FREE char *expected = realpath(file, NULL);

	assert_true(elf_module_locate(module, address_of(module, function), &location));
	assert_string_equal(location.file, expected);
	assert_int_equal(location.line, line);
}

static void assert_program_is_located(void)
{
	struct elf_module *module = open_module("p");
	Dwarf_Die die;

	assert_location(module, "second_unit", "q.c", 5);
	assert_location(module, "split", "p.c", 3);
	assert_location(module, "in_header", "h.h", 2);
	assert_true(elf_module_function_die(module, address_of(module, "split"), &die));
	assert_string_equal(dwarf_diename(&die), "split");
	assert_false(elf_module_function_die(module, address_of(module, "split") + 1, &die));
	elf_module_destroy(module);
}

static void check_builds(const char *compiler)
{
	static const char *const builds[] = {
		"-O0 -gdwarf-4",
		"-O2 -gdwarf-4 -gz",
		"-O2 -gdwarf-5",
		"-O0 -gdwarf-5 -ffunction-sections",
		"-O2 -gdwarf-5 -gsplit-dwarf",
	};

	require_tool(compiler);
	write_program();
	for (size_t i = 0; i < ARRAY_SIZE(builds); i++) {
		run("%s %s -fPIC -c p.c q.c && gcc -shared p.o q.o -o p", compiler, builds[i]);
		assert_program_is_located();
	}
}

static void gcc_builds_are_located(void **state)
{
	(void)state;
	check_builds("gcc");
}

static void clang_builds_are_located(void **state)
{
	(void)state;
	check_builds("clang");
}

static void separate_and_shared_debug_files_are_read(void **state)
{
	(void)state;
	require_tool("dwz");
	write_program();
	run("gcc -O2 -g -fPIC -shared p.c q.c -o p && objcopy --only-keep-debug p p.debug");
	run("cp p.debug twin.debug && dwz -m common.debug p.debug twin.debug");
	run("objcopy -S --add-gnu-debuglink=p.debug p");
	assert_program_is_located();
}

static void cold_parts_and_clones_are_located_at_their_function(void **state)
{
	(void)state;
	write_program();
	write_source("c.c", "__attribute__((noinline)) static int cloned(int x, int y)\n"
			    "{ return x * y; }\n"
			    "int caller(int x) { return cloned(x, 9) + 1; }\n");
	run("gcc -O2 -g -fPIC -shared p.c c.c -o p");

	struct elf_module *module = open_module("p");

	assert_location(module, "split.cold", "p.c", 3);
	assert_location(module, "cloned.constprop.0", "c.c", 1);
	elf_module_destroy(module);
}

static void methods_are_located_at_their_definition(void **state)
{
	(void)state;
	require_tool("g++");
	write_source("p.cc", "namespace n { struct A { A(); int f(); }; }\n"
			     "n::A::A() {}\n"
			     "int n::A::f() {\n"
			     "  struct L { static int g() { return 1; } };\n"
			     "  return L::g(); }\n");
	run("g++ -g -fPIC -shared -nostdlib p.cc -o p");

	struct elf_module *module = open_module("p");

	assert_location(module, "_ZN1n1AC1Ev", "p.cc", 2);
	assert_location(module, "_ZN1n1A1fEv", "p.cc", 3);
	assert_location(module, "_ZZN1n1A1fEvEN1L1gEv", "p.cc", 4);
	elf_module_destroy(module);
}

#else

static void builds_are_located(void **state)
{
	(void)state;
	print_message("built without libdw\n");
	skip();
}

#endif

static void without_dwarf_there_is_no_location(void **state)
{
	struct source_location location;

	(void)state;
	write_source("p.c", "int main(void) { return 0; }\n");
	run("gcc p.c -o p");

	struct elf_module *module = open_module("p");

	assert_false(elf_module_locate(module, address_of(module, "main"), &location));
	elf_module_destroy(module);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
#ifdef HAVE_LIBDW
		WORKSHOP_TEST(gcc_builds_are_located),
		WORKSHOP_TEST(clang_builds_are_located),
		WORKSHOP_TEST(separate_and_shared_debug_files_are_read),
		WORKSHOP_TEST(cold_parts_and_clones_are_located_at_their_function),
		WORKSHOP_TEST(methods_are_located_at_their_definition),
#else
		cmocka_unit_test(builds_are_located),
#endif
		WORKSHOP_TEST(without_dwarf_there_is_no_location),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
