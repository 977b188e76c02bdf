/* Finds the file that a recording names, and reads its symbols. */
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "utils/base/output.h"
#include "utils/pt/decode/image.h"
#include "utils/pt/decode/kernel_image.h"

#define STUB_SIZE 16

/* This process's own, which is right for whatever ran under the same kernel. */
static int open_vdso(void)
{
	const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	int fd = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	if (fd >= 0)
		write_all(fd, header, header->e_shoff + header->e_shnum * header->e_shentsize);
	return fd;
}

/* Old versions of perf pad short ids with zeros. */
static bool is_same_build(const char *recorded, const char *found)
{
	size_t length = strlen(found);

	return length && !strncmp(recorded, found, length) &&
	       !recorded[length + strspn(recorded + length, "0")];
}

static int compare_parts(const void *left, const void *right)
{
	const struct code_part *a = left;
	const struct code_part *b = right;

	return COMPARE(a->address, b->address);
}

static void read_parts(struct code_image *image)
{
	const symbol_vector *symbols = elf_module_symbols(image->module);

	vector_for_each(symbol, symbols) {
		if (symbol->is_data || !symbol->size)
			continue;
		*vector_add(&image->parts) = (struct code_part){
			.address = symbol->address,
			.owner = symbols->items[symbol->owner].address,
			.size = symbol->size,
			.symbol = symbol->name ? xstrdup(symbol->name) : NULL,
		};
	}
	vector_for_each(import, &elf_module_imports(image->module)->functions) {
		uint64_t stub = import->stub_address;

		if (stub)
			*vector_add(&image->parts) = (struct code_part){
				stub, stub, STUB_SIZE, xasprintf("%s@plt", import->name)};
	}
	image_sort_parts(image);
}

void image_sort_parts(struct code_image *image)
{
	struct code_part *parts = image->parts.items;

	vector_sort(&image->parts, compare_parts);
	for (size_t i = 1; i < image->parts.count; i++)
		parts[i - 1].size = MIN(parts[i - 1].size, parts[i].address - parts[i - 1].address);
}

static void read_layout(struct code_image *image, const struct elf_file *file)
{
	range_vector code = {0};

	image->has_own_dwarf = elf_file_section(file, ".debug_line", &(GElf_Shdr){0});
	image->build_id = xstrdup(file->build_id);
	vector_for_each(header, &file->segments)
		if (header->p_type == PT_LOAD)
			*vector_add(&image->segments) = (struct code_segment){
				header->p_offset, header->p_vaddr, header->p_filesz};
	elf_file_code_ranges(file, &image->stubs, &code);
	vector_deinit(&code);
}

static void set_problem(struct code_image *image, char *problem)
{
	free(image->problem);
	image->problem = problem;
}

/* Takes over the descriptor, which may be negative. */
static void try_file(struct code_image *image, int fd, const char *path)
{
	AUTO_CLOSE int own = fd;
	const char *wanted = image->file->build_id;
	struct elf_file *file = NULL;
	struct stat status;

	if (image->fd >= 0 || fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
		return;
	error_destroy(elf_file_create(fd, path, &file));
	if (wanted && (!file || !is_same_build(wanted, file->build_id))) {
		set_problem(image, xasprintf("%s is another build than the one that ran (%s)", path,
					     wanted));
	} else if (file && (file->header.e_machine != EM_X86_64 ||
			    file->header.e_ident[EI_CLASS] != ELFCLASS64)) {
		set_problem(image, xasprintf("%s is not 64-bit x86 code", path));
	} else {
		/* A program may run code from a file that is not ELF. */
		set_problem(image, NULL);
		image->fd = fcntl(own, F_DUPFD_CLOEXEC, 0);
		image->found_path = xstrdup(path);
	}
	if (file && image->fd >= 0) {
		read_layout(image, file);
		error_destroy(elf_module_create(dup(fd), path, &image->module));
	}
	if (image->module)
		read_parts(image);
	elf_file_destroy(file);
}

static void try_path(struct code_image *image, const char *folder, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s%s%s", folder, name[0] == '/' ? "" : "/", name);
	struct stat status;

	/* The name comes from the recording, and opening a device may have effects. */
	if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
		try_file(image, open(path, O_RDONLY | O_CLOEXEC), path);
}

void image_open_file(struct code_image *image, const struct image_search *search)
{
	const struct mapped_file *file = image->file;
	bool is_vdso = !strcmp(file->path, VDSO_PATH);

	if (search->kernel_root && !strcmp(file->path, KERNEL_PATH)) {
		kernel_image_open(image, search->kernel_root);
		return;
	}
	image->problem = xasprintf("%s was not found", file->path);
	if (search->symfs) {
		try_path(image, search->symfs, file->path);
		try_path(image, search->symfs, image->name);
	}
	/* Without an id to check, a file outside --symfs is likely another machine's. */
	if (file->path[0] == '/' && (!search->symfs || file->build_id))
		try_path(image, "", file->path);
	if (is_vdso)
		try_file(image, open_vdso(), "this kernel's " VDSO_PATH);
	if (search->build_cache && file->build_id && strlen(file->build_id) > 2) {
		AUTO_FREE char *name = xasprintf(".build-id/%.2s/%s/%s", file->build_id,
						 file->build_id + 2, is_vdso ? "vdso" : "elf");

		try_path(image, search->build_cache, name);
	}
}

bool image_reopen(struct code_image *image)
{
	struct stat status;

	if (image->module || !image->found_path || !image->build_id ||
	    stat(image->found_path, &status) != 0 || !S_ISREG(status.st_mode))
		return image->module;
	image->module = elf_module_try_open(image->found_path);
	if (image->module && strcmp(elf_module_build_id(image->module), image->build_id) != 0)
		elf_module_destroy(TAKE(image->module));
	return image->module;
}
