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
/* The only file that can hold this address. Another thread may be loading one. */
struct loaded_file loaded_file_near(uintptr_t address);

/* Visits the files of every namespace in the order of their loading. The loader must be locked. */
void for_each_loaded_file(void (*visit)(const struct loaded_file *file, void *context),
			  void *context);
/* False while the loader is in the middle of adding files or removing them. */
bool are_loaded_files_consistent(void);
/* The empty function that it calls before and after each such change, for debuggers. */
uintptr_t loader_breakpoint(void);

/* True if the file takes a symbol of this name from another. */
bool file_imports(const struct loaded_file *file, const char *name);
/* One of the names of its dynamic symbols. */
const char *file_string(const struct loaded_file *file, uint32_t offset);

/* The definition that a call of this name reaches, or NULL. */
void *first_definition(const char *name);
/* The definition that the program would have used without the runtime. */
void *next_definition(const char *name);
/* Not that of another library, which would call it. */
void *libc_definition(const char *name);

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
