/* Builds files into the program. */
#pragma once

/* The path starts at utils/export. */
#define EMBEDDED_FILE(path) ".incbin \"utils/export/" path "\"\n"

/* Defines `name` as a string that holds one or more EMBEDDED_FILE, joined. */
#define EMBED_TEXT(name, files)                                     \
	__asm__(".pushsection .rodata\n"                            \
		".globl " #name "\n"                                \
		".hidden " #name "\n" #name ":\n" files ".byte 0\n" \
		".popsection");                                     \
	extern const char name[] __attribute__((visibility("hidden")))
