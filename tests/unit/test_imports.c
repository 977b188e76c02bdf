#include <stdio.h>

#include "tests/unit/workshop.h"
#include "utils/base/text.h"

static const struct import *find_import(struct elf_module *module, const char *name)
{
	const struct imports *imports = elf_module_imports(module);

	vector_for_each(import, &imports->functions) {
		if (!strcmp(import->name, name))
			return import;
	}
	return NULL;
}

/* The runtime rewrites these bytes, so each must be just what the header promises. */
static void assert_uses_point_to_their_entries(struct elf_module *module)
{
	const struct imports *imports = elf_module_imports(module);
	int32_t distance;

	vector_for_each(use, &imports->uses) {
		memcpy(&distance, elf_module_bytes(module, use->end_address - 4, 4), 4);
		assert_int_equal(use->end_address + distance,
				 imports->functions.items[use->import].got_address);
	}
}

/* The stub is what `main` calls, however the linker has built it. */
static void check_program(bool has_stubs)
{
	struct elf_module *module = open_module("p");
	const struct import *import = find_import(module, "getpid");

	assert_int_equal(elf_module_imports(module)->functions.count, 2);
	assert_int_equal(elf_module_imports(module)->uses.count, has_stubs ? 2 : 3);
	assert_non_null(find_import(module, "getppid"));
	assert_non_null(import);
	assert_string_equal(import->library, "libc.so.6");
	assert_uses_point_to_their_entries(module);
	if (has_stubs)
		run("objdump --disassemble=main p | grep -q 'call.* %lx '", import->stub_address);
	else
		assert_int_equal(import->stub_address, 0);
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

static void require_disassembler(void)
{
#ifndef HAVE_CAPSTONE
	print_message("built without capstone\n");
	skip();
#endif
}

#define LOAD(name, reg) "mov " name "@GOTPCREL(%rip), %" reg "; "

struct snippet {
	const char *import;
	bool is_use;
	const char *code;
};

/* Each is a function of its own, which ends with a `ret`. */
static const struct snippet snippets[] = {
	{"tail", true, "jmp *tail@GOTPCREL(%rip)"},
	{"prefixed", true, "notrack call *prefixed@GOTPCREL(%rip)"},
	{"loaded", true, LOAD("loaded", "rax") "jmp *%rax"},
	{"loop", true, LOAD("loop", "rbx") "1: call *%rbx; dec %ebp; jnz 1b; pop %rbx"},
	{"copied", true, LOAD("copied", "rax") "mov %rax, %r12; xor %eax, %eax; call *%r12"},
	{"reused", true, LOAD("reused", "rbx") "call *%rbx; sete %bl; mov %rbx, (%rdi)"},
	{"parked", true, LOAD("parked", "rbx") "call *%rbx; mov %rbx, %rcx; call *%rcx"},

	{"unused", false, LOAD("unused", "rbx") "pop %rbx"},
	{"returned", false, LOAD("returned", "rbx") "call *%rbx; mov %rbx, %rax"},
	{"stored", false, LOAD("stored", "rbx") "call *%rbx; mov %rbx, (%rsp)"},
	{"compared", false, LOAD("compared", "rax") "test %rax, %rax; jz 1f; call *%rax; 1:"},
	{"passed", false, LOAD("passed", "rbx") "call *%rbx; mov %rbx, %rsi; call *%rbp"},
	{"to_itself", false, LOAD("to_itself", "rdi") "call *%rdi"},
	{"read", false, LOAD("read", "rbx") "call *%rbx; call *(%rbx)"},
	{"on_branch", false, LOAD("on_branch", "rbx") "call *%rbx; jz 1f; ret; 1: push %rbx"},
	{"as_vector", false, LOAD("as_vector", "rbx") "call *%rbx; movq %rbx, %xmm0"},
	{"selected", false, LOAD("selected", "rbx") "call *%rbx; cmove %rbx, %rax"},
	{"lost", false, LOAD("lost", "rbx") "call *%rbx; jmp *%rdx"},
	{"in_cold", false,
	 LOAD("in_cold", "rbx") "call *%rbx; jz 1f; .subsection 1; 1: push %rbx; .subsection 0"},
	{"in_case", false,
	 LOAD("in_case", "rbx") "call *%rbx; lea 9f(%rip), %rcx; movslq (%rcx,%rax,4), %rax; "
				"add %rcx, %rax; jmp *%rax; 1: ret; 2: push %rbx; "
				".section .rodata; 9: .long 1b - 9b, 2b - 9b; .text"},
	{"tested", false, "cmpq $0, tested@GOTPCREL(%rip)"},
	/* The bytes of a call, as part of a movabs. */
	{"inside", false, ".byte 0x48, 0xb8; call *inside@GOTPCREL(%rip); .short 0"},
};

static void only_what_is_merely_called_is_a_use(void **state)
{
	(void)state;
	require_disassembler();

	AUTO_TEXT struct text source = {0};

	for (size_t i = 0; i < ARRAY_SIZE(snippets); i++)
		text_printf(&source, ".type f%zu, @function; f%zu: %s; ret; .size f%zu, . - f%zu\n",
			    i, i, snippets[i].code, i, i);
	write_source("p.s", text_string(&source));
	run("gcc -shared -nostdlib p.s -o p");

	struct elf_module *module = open_module("p");

	for (size_t i = 0; i < ARRAY_SIZE(snippets); i++) {
		if (snippets[i].is_use != !!find_import(module, snippets[i].import))
			fail_msg("misjudged: %s", snippets[i].code);
	}
	assert_uses_point_to_their_entries(module);
	elf_module_destroy(module);
}

static void loads_that_clang_hoists_over_a_switch_are_uses(void **state)
{
	const char *const builds[] = {"-fPIE -pie", "-fno-pic -no-pie"};

	(void)state;
	require_disassembler();
	require_tool("clang");
	write_source("p.c", "int putchar(int);\n"
			    "int main(int n, char **v) {\n"
			    "  for (char *c = *v; *c; c++) switch (*c) {\n"
			    "    case 1: putchar(n); n++; break;\n"
			    "    case 2: n = putchar(2); break;\n"
			    "    case 3: n *= putchar(n); break;\n"
			    "    case 4: n -= 4; break;\n"
			    "    case 5: n ^= putchar(5); break; }\n"
			    "  return n; }\n");
	for (size_t i = 0; i < ARRAY_SIZE(builds); i++) {
		run("clang -O2 -fno-plt %s p.c -o p", builds[i]);
		run("objdump --disassemble=main p | grep -A99 'mov.*putchar' | grep -q 'jmp.*\\*'");

		struct elf_module *module = open_module("p");

		assert_non_null(find_import(module, "putchar"));
		assert_int_equal(elf_module_imports(module)->address_taken.count, 0);
		elf_module_destroy(module);
	}
}

static void a_taken_address_is_reported_and_left_alone(void **state)
{
	(void)state;
	write_source("p.c", "int getpid(void); void *kept;\n"
			    "int main(void) { kept = getpid; return getpid(); }\n");
	run("gcc -fPIE -pie p.c -o p");

	struct elf_module *module = open_module("p");
	const struct imports *imports = elf_module_imports(module);

	assert_int_equal(imports->uses.count, 1);
	assert_null(
		symbol_holding(elf_module_symbols(module), imports->uses.items->end_address - 1));
	assert_int_equal(imports->address_taken.count, 1);
	assert_string_equal(imports->address_taken.items[0], "getpid");
	elf_module_destroy(module);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORKSHOP_TEST(stubs_of_bfd_are_found),
		WORKSHOP_TEST(stubs_of_gold_are_found),
		WORKSHOP_TEST(stubs_of_lld_are_found),
		WORKSHOP_TEST(stubs_of_mold_are_found),
		WORKSHOP_TEST(only_what_is_merely_called_is_a_use),
		WORKSHOP_TEST(loads_that_clang_hoists_over_a_switch_are_uses),
		WORKSHOP_TEST(a_taken_address_is_reported_and_left_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
