#include "utils/pt/decode/kernel_image.h"

#include <fcntl.h>
#include <stdio.h>

#define MAX_FUNCTION_SIZE (1 << 20)

/* kcore is an ELF core file that can be read but not mapped. */
static struct error *read_segments(struct code_image *image, const char *root)
{
	AUTO_FREE char *path = xasprintf("%s/kcore", root);
	Elf64_Ehdr header;
	Elf64_Phdr segment;

	image->fd = open(path, O_RDONLY | O_CLOEXEC);
	if (image->fd < 0 || pread(image->fd, &header, sizeof(header), 0) < 0)
		return error_from_errno("cannot read the kernel's code from %s, which takes root "
					"and CONFIG_PROC_KCORE",
					path);
	for (size_t i = 0; !memcmp(header.e_ident, ELFMAG, SELFMAG) && i < header.e_phnum; i++) {
		off_t place = (off_t)(header.e_phoff + i * sizeof(segment));

		if (pread(image->fd, &segment, sizeof(segment), place) == sizeof(segment) &&
		    segment.p_type == PT_LOAD && segment.p_vaddr >= KERNEL_START)
			*vector_add(&image->segments) = (struct code_segment){
				segment.p_offset, segment.p_vaddr, segment.p_filesz};
	}
	if (!image->segments.count)
		return error_create(ERROR_UNSUPPORTED, "%s does not hold the kernel's code", path);
	return NULL;
}

static struct error *read_symbols(struct code_image *image, const char *root)
{
	AUTO_FREE char *path = xasprintf("%s/kallsyms", root);
	AUTO_FREE char *line = NULL;
	FILE *file = fopen(path, "re");
	size_t capacity = 0;

	if (!file)
		return error_from_errno("cannot read the kernel's symbols from %s", path);
	while (getline(&line, &capacity, file) > 0) {
		char *rest;
		uint64_t address = strtoull(line, &rest, 16);

		if (address < KERNEL_START || strlen(rest) < 4 || !strchr("tTwW", rest[1]))
			continue;
		*vector_add(&image->parts) =
			(struct code_part){address, address, MIN(MAX_FUNCTION_SIZE, ~address),
					   xstrndup(rest + 3, strcspn(rest + 3, "\t\n"))};
	}
	fclose(file);
	image_sort_parts(image);
	if (!image->parts.count)
		return error_create(ERROR_UNSUPPORTED,
				    "%s hides the kernel's addresses; see kernel.kptr_restrict",
				    path);
	return NULL;
}

static struct error *read_kernel(struct code_image *image, const char *root)
{
	TRY(read_segments(image, root));
	return read_symbols(image, root);
}

struct error *kernel_image_check(const char *root)
{
	struct image_set set = {0};

	vector_push(&set.images, (struct code_image){.fd = -1});

	struct error *error = read_kernel(set.images.items, root);

	image_set_deinit(&set);
	return error;
}

void kernel_image_open(struct code_image *image, const char *root)
{
	struct error *error = read_kernel(image, root);

	if (error)
		image->problem = xstrdup(error->message);
	error_destroy(error);
}
