#include "utils/symbols/elf_file.h"

#include <fcntl.h>
#include <sys/mman.h>

char *build_id_format(const uint8_t *id, size_t size)
{
	struct text hex = {0};

	for (size_t i = 0; i < size; i++)
		text_printf(&hex, "%02x", id[i]);
	return text_take(&hex);
}

static char *build_id_in_notes(Elf_Data *notes)
{
	size_t offset = 0;
	size_t name;
	size_t value;
	GElf_Nhdr note;

	while (notes && notes->d_buf &&
	       (offset = gelf_getnote(notes, offset, &note, &name, &value))) {
		const uint8_t *bytes = notes->d_buf;

		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(bytes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			return build_id_format(bytes + value, note.n_descsz);
	}
	return NULL;
}

static char *read_build_id(const struct elf_file *file)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(file, ".note.gnu.build-id", &header);
	char *id = section ? build_id_in_notes(elf_getdata(section, NULL)) : NULL;

	vector_for_each(segment, &file->segments) {
		if (id || segment->p_type != PT_NOTE)
			continue;
		id = build_id_in_notes(
			elf_file_table(file, segment->p_vaddr, segment->p_filesz,
				       segment->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR));
	}
	return id ? id : xstrdup("");
}

/* Cuts each segment to what the file really has, so that nobody else needs to check. */
static void read_segments(struct elf_file *file)
{
	uint64_t file_size = file->status.st_size;
	GElf_Phdr segment;

	for (int i = 0; i < file->header.e_phnum && gelf_getphdr(file->elf, i, &segment); i++) {
		segment.p_memsz = MIN(segment.p_memsz, UINT64_MAX - segment.p_vaddr);
		segment.p_offset = MIN(segment.p_offset, file_size);
		segment.p_filesz = MIN(segment.p_filesz, file_size - segment.p_offset);
		segment.p_filesz = MIN(segment.p_filesz, segment.p_memsz);
		vector_push(&file->segments, segment);
	}
}

static struct error *load(struct elf_file *file, int fd)
{
	if (fstat(fd, &file->status))
		return error_from_errno("cannot read %s", file->path);
	if (!S_ISREG(file->status.st_mode) || file->status.st_size < EI_NIDENT)
		return error_create(ERROR_CORRUPT, "%s is not an ELF file", file->path);

	/* Writable, because libelf updates the header of a section that it decompresses. */
	void *image = mmap(NULL, file->status.st_size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_NORESERVE, fd, 0);

	if (image == MAP_FAILED)
		return error_from_errno("cannot map %s", file->path);
	file->image = image;
	if (memcmp(image, ELFMAG, SELFMAG) != 0)
		return error_create(ERROR_CORRUPT, "%s is not an ELF file", file->path);

	elf_version(EV_CURRENT);
	file->elf = elf_memory(image, file->status.st_size);
	if (!file->elf || !gelf_getehdr(file->elf, &file->header))
		return error_create(ERROR_CORRUPT, "%s has a damaged ELF header", file->path);
	read_segments(file);
	file->build_id = read_build_id(file);
	return NULL;
}

struct error *elf_file_create(int fd, const char *path, struct elf_file **file)
{
	struct elf_file *created = xcalloc(1, sizeof(*created));

	created->path = xstrdup(path);

	struct error *error = load(created, fd);

	if (error)
		elf_file_destroy(created);
	else
		*file = created;
	return error;
}

struct elf_file *elf_file_try_open(const char *path)
{
	/* The path may come from a damaged file, and opening a pipe must not hang. */
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct elf_file *file = NULL;

	if (fd >= 0)
		error_destroy(elf_file_create(fd, path, &file));
	return file;
}

void elf_file_destroy(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	if (file->image)
		munmap(file->image, file->status.st_size);
	vector_deinit(&file->segments);
	free(file->build_id);
	free(file->path);
	free(file);
}

static bool was_overwritten(const struct elf_file *file)
{
	const struct stat *then = &file->status;
	struct stat now;

	/* A file that was deleted or replaced lives on in the mapping. */
	if (stat(file->path, &now) || now.st_dev != then->st_dev || now.st_ino != then->st_ino)
		return false;
	return now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
	       now.st_mtim.tv_nsec != then->st_mtim.tv_nsec;
}

bool elf_file_is_intact(struct elf_file *file)
{
	if (!file->overwritten && was_overwritten(file)) {
		file->overwritten = true;
		/* Pointers that were handed out stay good to read, and find zeros. */
		(void)mmap(file->image, file->status.st_size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
	}
	return !file->overwritten;
}

const GElf_Phdr *elf_file_segment(const struct elf_file *file, uint32_t type)
{
	vector_for_each(segment, &file->segments) {
		if (segment->p_type == type)
			return segment;
	}
	return NULL;
}

const GElf_Phdr *elf_file_segment_at(const struct elf_file *file, uint64_t address)
{
	vector_for_each(segment, &file->segments) {
		if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz)
			return segment;
	}
	return NULL;
}

struct bytes elf_file_bytes_from(const struct elf_file *file, uint64_t address)
{
	const GElf_Phdr *segment = elf_file_segment_at(file, address);

	if (!segment || address - segment->p_vaddr >= segment->p_filesz)
		return bytes_of(NULL, 0);

	uint64_t skipped = address - segment->p_vaddr;

	return bytes_of(file->image + segment->p_offset + skipped, segment->p_filesz - skipped);
}

bool elf_file_read(const struct elf_file *file, uint64_t address, size_t size, void *out)
{
	struct bytes bytes = elf_file_bytes_from(file, address);

	if (!bytes.next || bytes.left < size)
		return false;
	memcpy(out, bytes.next, size);
	return true;
}

struct code elf_file_code(const struct elf_file *file, uint64_t address, uint64_t size)
{
	struct bytes bytes = elf_file_bytes_from(file, address);

	return (struct code){bytes.next, MIN(size, bytes.left), address};
}

static bool read_data(const void *file, uint64_t address, size_t size, void *out)
{
	return elf_file_read(file, address, size, out);
}

struct data_reader elf_file_data_reader(const struct elf_file *file)
{
	return (struct data_reader){read_data, file};
}

Elf_Data *elf_file_table(const struct elf_file *file, uint64_t address, uint64_t size,
			 Elf_Type type)
{
	struct bytes bytes = elf_file_bytes_from(file, address);

	if (!address || !size || !bytes.left)
		return NULL;
	return elf_getdata_rawchunk(file->elf, bytes.next - file->image, MIN(size, bytes.left),
				    type);
}

/* Never NULL. */
static const char *section_name(const struct elf_file *file, const GElf_Shdr *header)
{
	size_t names;
	const char *name = NULL;

	if (!elf_getshdrstrndx(file->elf, &names))
		name = elf_strptr(file->elf, names, header->sh_name);
	return name ? name : "";
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
		    !strcmp(section_name(file, header), name))
			return section;
	}
	return NULL;
}

static void add_range(const struct elf_file *file, uint64_t start, uint64_t size,
		      range_vector *ranges)
{
	size_t present = elf_file_bytes_from(file, start).left;

	if (size && present)
		vector_push(ranges, ((struct address_range){start, start + MIN(size, present)}));
}

void elf_file_code_ranges(const struct elf_file *file, range_vector *stubs, range_vector *code)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
			continue;

		bool is_stubs = !strncmp(section_name(file, &header), ".plt", 4);

		add_range(file, header.sh_addr, header.sh_size, is_stubs ? stubs : code);
	}
	if (code->count)
		return;
	vector_for_each(segment, &file->segments) {
		if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
			add_range(file, segment->p_vaddr, segment->p_filesz, code);
	}
}

const struct address_range *range_holding(const range_vector *ranges, uint64_t address)
{
	vector_for_each(range, ranges) {
		if (address >= range->start && address < range->end)
			return range;
	}
	return NULL;
}
