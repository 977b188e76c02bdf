#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "tests/unit/workshop.h"
#include "utils/base/output.h"

#define ROUNDS 2000

static void assert_refused(const char *path, const char *message)
{
	struct elf_module *module = NULL;
	struct error *error = elf_module_create(open(path, O_RDONLY), path, &module);

	assert_non_null(error);
	assert_string_equal(error->message, message);
	assert_null(module);
	error_destroy(error);
}

static void other_files_are_refused(void **state)
{
	(void)state;
	write_source("empty", "");
	write_source("script", "#!/bin/sh\necho this is no ELF file\n");
	write_source("short", "\177ELF\2\1\1 and no more than that");
	assert_refused("empty", "empty is not an ELF file");
	assert_refused("script", "script is not an ELF file");
	assert_refused(".", ". is not an ELF file");
	assert_refused("short", "short has a damaged ELF header");
}

static void foreign_files_have_symbols_but_no_imports(void **state)
{
	const char *const targets[] = {"i386", "aarch64", "aarch64_be"};

	(void)state;
	require_tool("clang");
	require_tool("ld.lld");
	write_source("p.c", "int imported(void); int own(void) { return imported(); }\n");
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		run("clang --target=%s-linux -fPIC -c p.c && ld.lld -shared p.o -o p", targets[i]);

		struct elf_module *module = open_module("p");

		assert_false(elf_module_is_native(module));
		assert_non_null(find_symbol(module, "own"));
		assert_int_equal(elf_module_imports(module)->functions.count, 0);
		elf_module_destroy(module);
	}
}

/* Whatever the file holds, what the header promises must hold. */
static void check_promises(struct elf_module *module)
{
	const symbol_vector *symbols = elf_module_symbols(module);
	const struct imports *imports = elf_module_imports(module);
	struct source_location location;
	uint64_t last = 0;

	vector_for_each(symbol, symbols) {
		assert_true(symbol->address >= last);
		assert_true(symbol->owner < symbols->count);
		last = symbol->address + symbol->size;
		if (elf_module_locate(module, symbol->address, &location))
			assert_non_null(location.file);
	}
	last = 0;
	vector_for_each(import, &imports->functions) {
		assert_true(import->got_address >= last);
		assert_true(*import->name);
		last = import->got_address;
	}
}

/* False if the file is refused. */
static bool try_image(const struct text *image)
{
	int fd = memfd_create("damaged", MFD_CLOEXEC);
	struct elf_module *module;

	assert_true(write_all(fd, image->data, image->length));

	struct error *error = elf_module_create(fd, "damaged", &module);

	if (error) {
		error_destroy(error);
		return false;
	}
	check_promises(module);
	elf_module_destroy(module);
	return true;
}

static void damage(struct text *image, unsigned int *seed)
{
	size_t length = image->length;

	ASSUME(image->data);
	for (int hits = 1 + rand_r(seed) % 30; hits; hits--) {
		size_t size = rand_r(seed) % 4 ? 1 : sizeof(uint64_t);
		int byte = rand_r(seed) % 4 ? rand_r(seed) : -(rand_r(seed) % 2);

		memset(image->data + rand_r(seed) % (length - size), byte, size);
	}
	if (rand_r(seed) % 10 == 0)
		image->length = length * (rand_r(seed) % 100) / 100;
}

static void damage_never_crashes(void **state)
{
	static char original[1 << 16];
	unsigned int seed = 1;
	int accepted = 0;

	(void)state;
	write_source("p.c", "__attribute__((cold)) void rare(int); int getpid(void); void *kept;\n"
			    "int f(int x) { if (x) rare(x); kept = getpid; return getpid(); }\n");
	/* Without padding, so that most hits count. */
	run("gcc -O2 -g -fno-plt -fPIC -shared -Wl,-z,noseparate-code,-z,norelro p.c -o p");

	AUTO_CLOSE int fd = open("p", O_RDONLY);
	ssize_t size = read(fd, original, sizeof(original));

	assert_in_range(size, sizeof(Elf64_Ehdr), sizeof(original) - 1);
	for (int round = 0; round < ROUNDS; round++) {
		AUTO_TEXT struct text image = {0};

		text_append(&image, original, size);
		damage(&image, &seed);
		accepted += try_image(&image);
	}
	assert_in_range(accepted, ROUNDS / 2, ROUNDS - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORKSHOP_TEST(other_files_are_refused),
		WORKSHOP_TEST(foreign_files_have_symbols_but_no_imports),
		WORKSHOP_TEST(damage_never_crashes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
