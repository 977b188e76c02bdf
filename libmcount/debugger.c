#include "libmcount/debugger.h"

#include "arch/x86_64/linkage.h"
#include "libmcount/strings.h"
#include "utils/base/macros.h"

#define JIT_REGISTER 1
#define JIT_UNREGISTER 2

enum section {
	SECTION_CODE = 1,
	SECTION_FRAMES,
	SECTION_SYMBOLS,
	SECTION_NAMES,
};

/* Offsets in DEBUGGER_NAMES. */
enum name {
	NAME_CODE = 1,
	NAME_FRAMES = NAME_CODE + sizeof(".text"),
	NAME_SYMBOLS = NAME_FRAMES + sizeof(".eh_frame"),
	NAME_NAMES = NAME_SYMBOLS + sizeof(".symtab"),
	NAME_FUNCTION = NAME_NAMES + sizeof(".strtab"),
};

/* Debuggers look for these two names in each file, so the program may have its own as well. */
struct {
	uint32_t version;
	uint32_t action;
	struct debugger_note *changed;
	struct debugger_note *first;
} __jit_debug_descriptor = {.version = 1};

NOT_INLINED void __jit_debug_register_code(void)
{
	__asm__ volatile("" : : : "memory");
}

static void describe_section(struct debugger_note *note, enum section section, enum name name,
			     uint32_t type, struct span span)
{
	Elf64_Shdr *header = &note->sections[section];

	header->sh_name = name;
	header->sh_type = type;
	header->sh_size = span.end - span.start;
	if (type != SHT_NOBITS)
		header->sh_offset = span.start - (uintptr_t)&note->header;
	if (section > SECTION_FRAMES)
		return;
	header->sh_addr = span.start;
	header->sh_flags = SHF_ALLOC | (section == SECTION_CODE ? SHF_EXECINSTR : 0);
}

#define SPAN_OF(array) ((struct span){(uintptr_t)(array), (uintptr_t)(array) + sizeof(array)})

static void describe_code(struct debugger_note *note, struct span code, struct span frames)
{
	describe_section(note, SECTION_CODE, NAME_CODE, SHT_NOBITS, code);
	describe_section(note, SECTION_FRAMES, NAME_FRAMES, SHT_PROGBITS, frames);
	describe_section(note, SECTION_SYMBOLS, NAME_SYMBOLS, SHT_SYMTAB, SPAN_OF(note->symbols));
	describe_section(note, SECTION_NAMES, NAME_NAMES, SHT_STRTAB, SPAN_OF(note->names));
	note->sections[SECTION_SYMBOLS].sh_link = SECTION_NAMES;
	note->sections[SECTION_SYMBOLS].sh_info = ARRAY_SIZE(note->symbols);
	note->sections[SECTION_SYMBOLS].sh_entsize = sizeof(*note->symbols);
	note->symbols[1] = (Elf64_Sym){
		.st_name = NAME_FUNCTION,
		.st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC),
		.st_shndx = SECTION_CODE,
		.st_value = code.start,
		.st_size = code.end - code.start,
	};
	copy_bytes(note->names, DEBUGGER_NAMES, sizeof(note->names));
}

static void fill_header(struct debugger_note *note)
{
	static const uint8_t identity[] = {ELFMAG0,    ELFMAG1,     ELFMAG2,   ELFMAG3,
					   ELFCLASS64, ELFDATA2LSB, EV_CURRENT};
	Elf64_Ehdr *header = &note->header;

	copy_bytes(header->e_ident, identity, sizeof(identity));
	header->e_type = ET_EXEC;
	header->e_machine = ARCH_ELF_MACHINE;
	header->e_version = EV_CURRENT;
	header->e_ehsize = sizeof(*header);
	header->e_shoff = (uintptr_t)note->sections - (uintptr_t)header;
	header->e_shentsize = sizeof(*note->sections);
	header->e_shnum = ARRAY_SIZE(note->sections);
	header->e_shstrndx = SECTION_NAMES;
}

static void tell_debugger(struct debugger_note *note, uint32_t action)
{
	__jit_debug_descriptor.changed = note;
	__jit_debug_descriptor.action = action;
	__jit_debug_register_code();
}

void debugger_announce(struct debugger_note *note, struct span code, struct span frames)
{
	fill_header(note);
	describe_code(note, code, frames);
	note->file = &note->header;
	note->file_size = frames.end - (uintptr_t)note->file;
	note->next = __jit_debug_descriptor.first;
	if (note->next)
		note->next->previous = note;
	__jit_debug_descriptor.first = note;
	tell_debugger(note, JIT_REGISTER);
}

void debugger_withdraw(struct debugger_note *note)
{
	*(note->previous ? &note->previous->next : &__jit_debug_descriptor.first) = note->next;
	if (note->next)
		note->next->previous = note->previous;
	tell_debugger(note, JIT_UNREGISTER);
}
