/* Tells gdb and lldb of code that is in no file, through their interface for JIT compilers. */
#pragma once

#include <elf.h>
#include <stddef.h>

#include "libmcount/code_memory.h"

#define DEBUGGER_NAMES "\0.text\0.eh_frame\0.symtab\0.strtab\0ftr_trampoline"

struct debugger_note {
	struct debugger_note *next;
	struct debugger_note *previous;
	const void *file;
	uint64_t file_size;

	Elf64_Ehdr header;
	Elf64_Shdr sections[5];
	Elf64_Sym symbols[2];
	char names[sizeof(DEBUGGER_NAMES)];
};

/* `note` starts as zeros, and the unwind entries lie behind it. One thread at a time may call it.
 */
void debugger_announce(struct debugger_note *note, struct span code, struct span frames);
void debugger_withdraw(struct debugger_note *note);
