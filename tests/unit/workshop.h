/* A temporary working directory in which tests build programs. Any failure fails the test. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "utils/symbols/elf_module.h"

/* cmocka's setup and teardown: they make the directory and enter it, and remove it. */
int workshop_enter(void **state);
int workshop_leave(void **state);

#define WORKSHOP_TEST(test) cmocka_unit_test_setup_teardown(test, workshop_enter, workshop_leave)

/* Skips the test unless the program is installed. */
void require_tool(const char *program);
void write_source(const char *path, const char *source);
/* Runs a shell command, which must succeed. */
void run(const char *format, ...) PRINTF_LIKE(1, 2);

struct elf_module *open_module(const char *path);
/* NULL if there is none. */
const struct symbol *find_symbol(struct elf_module *module, const char *name);
/* The symbol must exist. */
uint64_t address_of(struct elf_module *module, const char *name);
