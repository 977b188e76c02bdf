/* What the dynamic loader knows, read without calling it: that would lock, and clear dlerror. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct loaded_file {
	uintptr_t bias;
	uintptr_t dynamic; /* the address of its dynamic section */
	uintptr_t name;    /* of its name, which another thread may free */
};

/* The executable. */
struct loaded_file loaded_program(void);
/* The only file that can hold this address. */
struct loaded_file loaded_file_near(uintptr_t address);
bool is_still_loaded(const struct loaded_file *file);

/* The libunwind of nongnu.org. LLVM's has the same name, with another version. */
#define NONGNU_LIBUNWIND "/libunwind.so.8"
/* True if that comes before any other library that could throw exceptions. */
bool throws_with_nongnu_libunwind(void);
bool has_cxx_runtime(void);

/* The definition that the program would have used without the runtime. */
void *next_definition(const char *name);
void *vdso_function(const char *name);

/* What to write where, for libc's symbol of that name to mean the runtime's function. */
struct symbol_change {
	uintptr_t *place; /* read-only; NULL if libc has no such symbol */
	uintptr_t value;
};

struct symbol_change change_to_own_definition(const char *name);

/* Looks a libc function up once. */
#define REAL(name)                                      \
	({                                              \
		static void *real_;                     \
		if (!real_)                             \
			real_ = next_definition(#name); \
		(__typeof__(name) *)real_;              \
	})

/* The environment that the process was started with. It is there before libc has started. */
char **initial_environment(void);
/* The path that the runtime was loaded by. */
const char *runtime_path(void);
