#include "utils/symbols/debug_file.h"

#include <zlib.h>

#define SYSTEM_ROOT "/usr/lib/debug"

struct search {
	const char *build_id; /* what the file must have, or NULL to go by the checksum */
	uint32_t checksum;
	struct elf_file *found;
};

static void list_roots(string_vector *roots)
{
	const char *setting = getenv("FTR_DEBUG_DIR");
	AUTO_FREE char *list = xstrdup(setting ? setting : "");
	char *rest = list;

	for (const char *root; (root = strsep(&rest, ":"));) {
		if (*root)
			vector_push(roots, xstrdup(root));
	}
	vector_push(roots, xstrdup(SYSTEM_ROOT));
}

/* Links are followed, since the debug file lies beside the real file. */
static char *directory_of(const char *path)
{
	AUTO_FREE char *resolved = realpath(path, NULL);
	const char *real = resolved ? resolved : path;
	const char *slash = strrchr(real, '/');

	return slash ? xstrndup(real, slash - real) : xstrdup(".");
}

static bool is_wanted(const struct search *search, const struct elf_file *file)
{
	if (search->build_id)
		return !strcmp(file->build_id, search->build_id);
	return crc32_z(0, file->image, file->status.st_size) == search->checksum;
}

/* Takes over the path. */
static void try_path(struct search *search, char *path)
{
	struct elf_file *file = search->found ? NULL : elf_file_try_open(path);

	if (file && is_wanted(search, file))
		search->found = file;
	else
		elf_file_destroy(file);
	free(path);
}

static struct elf_file *find_by_build_id(const char *id)
{
	struct search search = {.build_id = id};
	string_vector roots = {0};

	if (!*id)
		return NULL;
	list_roots(&roots);
	vector_for_each(root, &roots)
		try_path(&search, xasprintf("%s/.build-id/%.2s/%s.debug", *root, id, id + 2));
	string_vector_deinit(&roots);
	return search.found;
}

/* A link section holds a file name, then what identifies the file. NULL if there is none. */
static const char *read_link(const struct elf_file *file, const char *section_name,
			     struct bytes *identity)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(file, section_name, &header);
	const Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;

	if (!data || !data->d_buf)
		return NULL;
	*identity = bytes_of(data->d_buf, data->d_size);
	return (const char *)bytes_take(identity, strnlen(data->d_buf, data->d_size) + 1);
}

static struct elf_file *find_by_link(const struct elf_file *file)
{
	struct search search = {0};
	struct bytes identity;
	const char *name = read_link(file, ".gnu_debuglink", &identity);

	if (!name || identity.left < sizeof(search.checksum))
		return NULL;
	bytes_take(&identity, identity.left % sizeof(search.checksum)); /* padding */
	search.checksum = bytes_fixed(&identity, sizeof(search.checksum));

	AUTO_FREE char *directory = directory_of(file->path);
	string_vector roots = {0};

	try_path(&search, xasprintf("%s/%s", directory, name));
	try_path(&search, xasprintf("%s/.debug/%s", directory, name));
	list_roots(&roots);
	vector_for_each(root, &roots) {
		try_path(&search, xasprintf("%s/%s/%s", *root, directory, name));
		try_path(&search, xasprintf("%s/%s", *root, name));
	}
	string_vector_deinit(&roots);
	return search.found;
}

struct elf_file *debug_file_find(const struct elf_file *file)
{
	struct elf_file *found = find_by_build_id(file->build_id);

	return found ? found : find_by_link(file);
}

struct elf_file *debug_file_find_shared(const struct elf_file *file)
{
	struct bytes identity;
	const char *name = read_link(file, ".gnu_debugaltlink", &identity);

	if (!name)
		return NULL;

	AUTO_FREE char *id = build_id_format(identity.next, identity.left);
	AUTO_FREE char *directory = directory_of(file->path);
	struct search search = {.build_id = id, .found = find_by_build_id(id)};

	try_path(&search, *name == '/' ? xstrdup(name) : xasprintf("%s/%s", directory, name));
	return search.found;
}
