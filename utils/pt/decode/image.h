/*
 * The code and the symbols of one mapped file. They come from the file when a trace is made, and
 * from the trace's copy of what ran ever after.
 */
#pragma once

#include "utils/base/map.h"
#include "utils/pt/recording.h"
#include "utils/symbols/elf_file.h"
#include "utils/symbols/elf_module.h"

/* Functions that the stack builder must know. */
enum function_role {
	FUNCTION_PLAIN,
	FUNCTION_SETJMP,
	FUNCTION_FORK,
};

struct code_function {
	struct code_image *image;
	uint64_t address; /* the file's own, as are all addresses here */
	uint32_t size;    /* 0 if its bounds are unknown */
	uint32_t number;  /* among the functions of all images */
	enum function_role role;
	char *symbol; /* `module+0xoffset` if it has none */
	bool has_symbol;
	struct source_location source; /* only while a trace is made, and if there is DWARF */
};

/* A function, its cold part or a stub. */
struct code_part {
	uint64_t address;
	uint64_t owner; /* the function's address */
	uint32_t size;
	char *symbol; /* or NULL */
};

struct code_segment {
	uint64_t file_offset;
	uint64_t address;
	uint64_t size;
};

struct code_image {
	const struct mapped_file *file;
	const char *name;
	bool is_anonymous;
	bool is_program;
	bool is_hooks; /* ftr's own runtime */
	bool was_opened;
	bool was_missed; /* code of it ran that could not be read */
	char *problem;   /* why it has no code, or NULL */
	char *build_id;
	char *found_path;
	VECTOR(struct code_segment) segments;
	range_vector stubs;
	VECTOR(struct code_part) parts; /* sorted, without overlaps */
	try_range_vector try_ranges;    /* sorted; read when the first exception lands */
	line_vector lines;              /* sorted: those that were loaded with the image */
	string_vector source_files;
	struct map pages;     /* by file offset: those that were read */
	struct map functions; /* by address: those that were met */

	/* While a trace is made. */
	int fd;
	struct elf_module *module;
	bool has_own_dwarf; /* a separate debug file is too slow to read unasked */
	bool has_try_ranges;
	uint64_t load_bias;
};

/* Where the files are. */
struct image_search {
	const char *symfs;       /* or NULL */
	const char *build_cache; /* perf's, or NULL */
	const char *kernel_root; /* has kcore and kallsyms of the traced kernel, or is NULL */
};

/* One image for each of a recording's files. One thread at a time may use it. */
struct image_set {
	VECTOR(struct code_image) images;
	struct image_search search;
	uint32_t function_count;
};

/* Files are opened when their code is first asked for. */
void image_set_init(struct image_set *set, const struct recording *recording,
		    const struct image_search *search);
void image_set_deinit(struct image_set *set);

/* Saves all that was read, with the whole of each function met. */
MUST_CHECK struct error *image_set_save(struct image_set *set, int fd);
/* Fills a new set from what was saved, after which it opens no file. */
MUST_CHECK struct error *image_set_load(struct image_set *set, int fd);

struct code_image *image_set_open(struct image_set *set, uint32_t file);
/* The function that holds an address. Without one, a function of unknown size starts there. */
struct code_function *image_set_function(struct image_set *set, struct code_image *image,
					 uint64_t address);

/* NULL if the image has no such page. */
const uint8_t *image_page(struct code_image *image, uint64_t file_offset);
uint64_t image_address(const struct code_image *image, uint64_t file_offset);
uint64_t image_file_offset(const struct code_image *image, uint64_t address);
/* The first part that ends after an address, or NULL. */
const struct code_part *image_part_from(const struct code_image *image, uint64_t address);
/* The part that holds an address, or NULL. */
const struct code_part *image_part_at(const struct code_image *image, uint64_t address);
/* Copies code up to the first missing page, and returns its size. */
size_t image_read(struct code_image *image, uint64_t address, size_t size, uint8_t *out);

/* Where an exception goes that passes the call at this address, or 0. */
uint64_t image_landing_pad(struct code_image *image, uint64_t address);

/* Gives a loaded image its `module`, if the file that ran is still there. */
bool image_reopen(struct code_image *image);
/* Finds and reads the image's file, or sets its `problem`. */
void image_open_file(struct code_image *image, const struct image_search *search);
/* Also shortens the parts that overlap the next. */
void image_sort_parts(struct code_image *image);
