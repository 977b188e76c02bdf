#include <string.h>

#include "tests/unit/workshop.h"

static const char program[] = "int table[4];\n"
			      "static int hidden(int x) { return table[x]; }\n"
			      "int shown(int x) { return hidden(x) + 1; }\n"
			      "int __shown(int) __attribute__((alias(\"shown\")));\n"
			      "int a(int) __attribute__((weak, alias(\"shown\")));\n"
			      "int main(void) { return shown(0); }\n";

static void build(const char *flags)
{
	write_source("p.c", program);
	run("gcc p.c -o p %s", flags);
}

static bool has_symbol(const char *path, const char *name)
{
	struct elf_module *module = open_module(path);
	bool found = find_symbol(module, name);

	elf_module_destroy(module);
	return found;
}

static void symbols_are_where_nm_says(void **state)
{
	(void)state;
	build("");

	struct elf_module *module = open_module("p");
	const char *const names[] = {"hidden", "shown", "main", "table"};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		uint64_t address = address_of(module, names[i]);
		const struct symbol *symbol = find_symbol(module, names[i]);
		const symbol_vector *symbols = elf_module_symbols(module);

		run("nm -S p | grep -qi '^%016lx %016x %c %s$'", address, symbol->size,
		    symbol->is_data ? 'b' : 't', names[i]);
		assert_ptr_equal(symbol_holding(symbols, address + symbol->size - 1), symbol);
		assert_ptr_not_equal(symbol_holding(symbols, address + symbol->size), symbol);
	}
	assert_null(find_symbol(module, "__shown"));
	assert_null(find_symbol(module, "a"));
	elf_module_destroy(module);
}

static void assert_stripped_keeps_bounds(struct elf_module *full)
{
	struct elf_module *stripped = open_module("stripped");
	uint64_t address = address_of(full, "hidden");
	const struct symbol *unnamed = symbol_holding(elf_module_symbols(stripped), address);

	assert_non_null(unnamed);
	assert_null(unnamed->name);
	assert_int_equal(unnamed->address, address);
	assert_int_equal(unnamed->size, find_symbol(full, "hidden")->size);
	assert_int_equal(address_of(stripped, "shown"), address_of(full, "shown"));
	elf_module_destroy(stripped);
}

static void stripped_code_keeps_its_bounds_and_exported_names(void **state)
{
	(void)state;
	build("-rdynamic");

	struct elf_module *full = open_module("p");

	run("strip p -o stripped");
	assert_stripped_keeps_bounds(full);
	/* Without section headers too: e_shoff, then e_shnum and e_shstrndx. */
	run("dd if=/dev/zero of=stripped bs=1 seek=40 count=8 conv=notrunc status=none");
	run("dd if=/dev/zero of=stripped bs=1 seek=60 count=4 conv=notrunc status=none");
	assert_stripped_keeps_bounds(full);
	elf_module_destroy(full);
}

static void cold_parts_belong_to_the_function_of_their_own_file(void **state)
{
	(void)state;
	write_source("p.c", "__attribute__((cold)) void rare(int);\n"
			    "static int work(int x) { if (x == N) rare(x); return x + N; }\n"
			    "void *POINTER = work;\n");
	run("gcc -O2 -fPIC -c p.c -DN=1 -DPOINTER=one -o 1.o");
	run("gcc -O2 -fPIC -c p.c -DN=2 -DPOINTER=two -o 2.o");
	run("gcc -shared 1.o 2.o -o p");

	struct elf_module *module = open_module("p");
	const symbol_vector *symbols = elf_module_symbols(module);
	uint32_t owners[2] = {0};
	size_t parts = 0;

	vector_for_each(symbol, symbols) {
		if (symbol->owner == symbol - symbols->items)
			continue;
		assert_string_equal(symbol->name, "work.cold");
		assert_string_equal(symbols->items[symbol->owner].name, "work");
		owners[parts++ % 2] = symbol->owner;
	}
	assert_int_equal(parts, 2);
	assert_true(owners[0] < owners[1]);
	elf_module_destroy(module);
}

static void debug_files_are_found_by_link(void **state)
{
	(void)state;
	build("-Wl,--build-id=none");
	run("objcopy --only-keep-debug p p.debug && objcopy -S --add-gnu-debuglink=p.debug p");
	assert_true(has_symbol("p", "hidden"));
	run("mkdir .debug bin && mv p.debug .debug && ln -s ../p bin/link");
	assert_true(has_symbol("p", "hidden"));
	assert_true(has_symbol("bin/link", "hidden"));
	run("echo changed >>.debug/p.debug");
	assert_false(has_symbol("p", "hidden"));
}

static void debug_files_are_found_by_build_id(void **state)
{
	(void)state;
	build("-Wl,--build-id=0xabcdef0123456789");
	run("mkdir -p root/.build-id/ab && strip p -o stripped");
	run("objcopy --only-keep-debug p root/.build-id/ab/cdef0123456789.debug");
	assert_false(has_symbol("stripped", "hidden"));
	setenv("FTR_DEBUG_DIR", "missing:root", 1);
	assert_true(has_symbol("stripped", "hidden"));

	build("-Wl,--build-id=0x1111111111111111");
	run("cp p root/.build-id/ab/cdef0123456789.debug");
	assert_false(has_symbol("stripped", "hidden"));
	unsetenv("FTR_DEBUG_DIR");
}

static void a_module_tells_how_it_is_linked(void **state)
{
	uint64_t start;
	uint64_t end;

	(void)state;
	build("-pg -no-pie -rdynamic -Wl,--build-id=0x00ff00ff00ff00ff");

	struct elf_module *module = open_module("p");

	assert_string_equal(elf_module_build_id(module), "00ff00ff00ff00ff");
	assert_true(elf_module_is_dynamic(module));
	assert_true(elf_module_is_native(module));
	assert_true(elf_module_refers_to(module, "mcount"));
	assert_false(elf_module_exports(module, "mcount"));
	assert_true(elf_module_exports(module, "shown"));
	assert_false(elf_module_refers_to(module, "shown"));

	elf_module_span(module, &start, &end);
	assert_in_range(address_of(module, "table"), start, end - 1);
	assert_memory_equal(elf_module_bytes(module, start, 4), "\177ELF", 4);
	assert_null(elf_module_bytes(module, start, end - start));
	assert_null(elf_module_bytes(module, end, 1));
	elf_module_destroy(module);
}

static void static_programs_are_not_dynamic(void **state)
{
	const char *const kinds[] = {"-static", "-static-pie -fPIE"};

	(void)state;
	write_source("p.c", "void _start(void) {}\n");
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		run("gcc -nostdlib %s p.c -o p", kinds[i]);

		struct elf_module *module = open_module("p");

		assert_false(elf_module_is_dynamic(module));
		elf_module_destroy(module);
	}
}

static void a_module_outlasts_its_file(void **state)
{
	(void)state;
	build("");
	run("cp p deleted && cp p emptied");

	struct elf_module *deleted = open_module("deleted");
	struct elf_module *emptied = open_module("emptied");
	uint64_t address = address_of(emptied, "main");

	run("rm deleted && : >emptied");
	assert_int_equal(address_of(deleted, "main"), address);
	assert_null(elf_module_bytes(emptied, address, 1));
	assert_int_equal(elf_module_imports(emptied)->functions.count, 0);
	assert_int_equal(address_of(emptied, "main"), address);
	elf_module_destroy(deleted);
	elf_module_destroy(emptied);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORKSHOP_TEST(symbols_are_where_nm_says),
		WORKSHOP_TEST(stripped_code_keeps_its_bounds_and_exported_names),
		WORKSHOP_TEST(cold_parts_belong_to_the_function_of_their_own_file),
		WORKSHOP_TEST(debug_files_are_found_by_link),
		WORKSHOP_TEST(debug_files_are_found_by_build_id),
		WORKSHOP_TEST(a_module_tells_how_it_is_linked),
		WORKSHOP_TEST(static_programs_are_not_dynamic),
		WORKSHOP_TEST(a_module_outlasts_its_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
