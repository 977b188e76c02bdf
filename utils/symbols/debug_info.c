#include "utils/symbols/debug_info.h"

#ifdef HAVE_LIBDW

#include <dwarf.h>

#include "utils/base/map.h"
#include "utils/symbols/debug_file.h"

#define MAX_NESTING 128

struct unit {
	Dwarf_Die die;
	bool indexed;
};

/* Ranges overlap when the linker has merged the copies of an inline function. */
struct unit_range {
	uint64_t start;
	uint64_t end;
	uint64_t reach; /* the highest end of this range and all before it */
	size_t unit;
};

struct debug_info {
	struct elf_file *file;
	struct elf_file *shared_file;
	Dwarf *dwarf;
	Dwarf *shared_dwarf;

	bool units_listed;
	VECTOR(struct unit) units;
	VECTOR(struct unit_range) ranges; /* sorted by start */
	VECTOR(Dwarf_Die) functions;      /* of the units indexed so far */
	struct map function_by_entry;

	string_vector paths;
	struct string_map path_indexes;
	struct map paths_by_name; /* by the address of libdw's own string */
};

struct debug_info *debug_info_create(struct elf_file *file)
{
	Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);

	if (!dwarf)
		return NULL;

	struct debug_info *info = xcalloc(1, sizeof(*info));

	info->file = file;
	info->dwarf = dwarf;
	/* libdw would look for this file too, but in fewer places, and would keep it open. */
	info->shared_file = debug_file_find_shared(file);
	if (info->shared_file)
		info->shared_dwarf = dwarf_begin_elf(info->shared_file->elf, DWARF_C_READ, NULL);
	if (info->shared_dwarf)
		dwarf_setalt(dwarf, info->shared_dwarf);
	return info;
}

void debug_info_destroy(struct debug_info *info)
{
	if (!info)
		return;
	dwarf_end(info->dwarf);
	dwarf_end(info->shared_dwarf);
	elf_file_destroy(info->shared_file);
	vector_deinit(&info->units);
	vector_deinit(&info->ranges);
	vector_deinit(&info->functions);
	map_deinit(&info->function_by_entry);
	string_map_deinit(&info->path_indexes);
	map_deinit(&info->paths_by_name);
	string_vector_deinit(&info->paths);
	free(info);
}

bool debug_info_is_intact(struct debug_info *info)
{
	return elf_file_is_intact(info->file) &&
	       (!info->shared_file || elf_file_is_intact(info->shared_file));
}

static void add_unit(struct debug_info *info, Dwarf_Die *die)
{
	struct unit_range range = {.unit = info->units.count};
	Dwarf_Addr base;

	for (ptrdiff_t next = 0;
	     (next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0;) {
		/* Code that the linker threw away is left at address 0. */
		if (range.start && range.start < range.end)
			vector_push(&info->ranges, range);
	}
	vector_push(&info->units, ((struct unit){.die = *die}));
}

static int compare_ranges(const void *left, const void *right)
{
	const struct unit_range *a = left;
	const struct unit_range *b = right;

	/* Lookups go backwards, and the linker kept the first unit's copy. */
	return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(b->unit, a->unit);
}

/* Asks the first DIE of each unit, as .debug_aranges is often missing or incomplete. */
static void list_units(struct debug_info *info)
{
	uint64_t reach = 0;
	uint8_t type;
	Dwarf_Die die;

	info->units_listed = true;
	for (Dwarf_CU *unit = NULL;
	     !dwarf_get_units(info->dwarf, unit, &unit, NULL, &type, &die, NULL);) {
		if (type == DW_UT_compile || type == DW_UT_skeleton)
			add_unit(info, &die);
	}
	vector_sort(&info->ranges, compare_ranges);
	vector_for_each(range, &info->ranges) {
		reach = MAX(reach, range->end);
		range->reach = reach;
	}
}

/* How many ranges start at or before an address. */
static size_t ranges_up_to(struct debug_info *info, uint64_t address)
{
	if (!info->units_listed)
		list_units(info);
	return FIRST_WHERE(i, 0, info->ranges.count, info->ranges.items[i].start > address);
}

/* Yields each unit that covers an address. `left` starts at ranges_up_to. */
static struct unit *next_unit(const struct debug_info *info, uint64_t address, size_t *left)
{
	while (*left && info->ranges.items[*left - 1].reach > address) {
		const struct unit_range *range = &info->ranges.items[--*left];

		if (range->end > address)
			return &info->units.items[range->unit];
	}
	return NULL;
}

static void index_function(struct debug_info *info, Dwarf_Die *die)
{
	Dwarf_Addr entry;
	Dwarf_Addr base;
	Dwarf_Addr end;

	/* A function in several pieces lists the one with its entry first. */
	if (dwarf_lowpc(die, &entry) && dwarf_ranges(die, 0, &base, &entry, &end) <= 0)
		return;
	if (!entry || map_find(&info->function_by_entry, entry))
		return;
	map_set(&info->function_by_entry, entry, info->functions.count);
	vector_push(&info->functions, *die);
}

static void index_children(struct debug_info *info, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	if (depth > MAX_NESTING || dwarf_child(parent, &die))
		return;
	do {
		switch (dwarf_tag(&die)) {
		case DW_TAG_subprogram:
			index_function(info, &die);
			index_children(info, &die, depth + 1);
			break;
		case DW_TAG_namespace:
		case DW_TAG_module:
		case DW_TAG_class_type:
		case DW_TAG_structure_type:
		case DW_TAG_union_type:
		case DW_TAG_enumeration_type:
		case DW_TAG_lexical_block:
			index_children(info, &die, depth + 1);
			break;
		default:
			break;
		}
	} while (!dwarf_siblingof(&die, &die));
}

static void index_unit(struct debug_info *info, struct unit *unit)
{
	Dwarf_Die split = {0};

	unit->indexed = true;
	dwarf_cu_info(unit->die.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
	index_children(info, split.addr ? &split : &unit->die, 0);
}

bool debug_info_function(struct debug_info *info, uint64_t entry, Dwarf_Die *die)
{
	size_t left = ranges_up_to(info, entry);
	const uint64_t *index;

	while (!(index = map_find(&info->function_by_entry, entry))) {
		struct unit *unit = next_unit(info, entry, &left);

		if (!unit)
			return false;
		if (!unit->indexed)
			index_unit(info, unit);
	}
	*die = info->functions.items[*index];
	return true;
}

/* Or a header would have two names: clang writes `./a.h` where gcc writes `a.h`. */
static char *without_dots(char *path)
{
	for (char *dot = path; (dot = strstr(dot, "/./"));)
		memmove(dot, dot + 2, strlen(dot + 2) + 1);
	return path;
}

/* A lasting copy of a file's name, made absolute if its unit tells how. */
static const char *keep_path(struct debug_info *info, Dwarf_Die *unit, const char *name)
{
	const uint64_t *seen = map_find(&info->paths_by_name, (uintptr_t)name);

	if (seen)
		return info->paths.items[*seen];

	Dwarf_Attribute attribute;
	const char *directory =
		dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
	bool needs_directory = *name != '/' && directory && *directory == '/';
	AUTO_FREE char *path =
		without_dots(needs_directory ? xasprintf("%s/%s", directory, name) : xstrdup(name));
	const uint64_t *known = string_map_find(&info->path_indexes, path);

	map_set(&info->paths_by_name, (uintptr_t)name, known ? *known : info->paths.count);
	if (known)
		return info->paths.items[*known];
	string_map_set(&info->path_indexes, path, info->paths.count);
	vector_push(&info->paths, TAKE(path));
	return *vector_last(&info->paths);
}

/* dwarf_decl_file will not do: it takes file 0 for "none", which it no longer is in DWARF 5. */
static bool locate_declaration(struct debug_info *info, Dwarf_Die *die,
			       struct source_location *location)
{
	Dwarf_Attribute attribute;
	Dwarf_Word index;
	Dwarf_Half version;
	Dwarf_Files *files;
	Dwarf_Die unit;
	int line;

	if (dwarf_decl_line(die, &line) ||
	    dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &index) ||
	    !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (!index && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL))
		return false;

	const char *name = dwarf_filesrc(files, index, NULL, NULL);

	if (name)
		*location = (struct source_location){keep_path(info, &unit, name), line};
	return name != NULL;
}

/* For assembly, functions that the compiler made up, and builds with line tables alone. */
static bool locate_instruction(struct debug_info *info, uint64_t address,
			       struct source_location *location)
{
	size_t left = ranges_up_to(info, address);

	for (struct unit *unit; (unit = next_unit(info, address, &left));) {
		Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
		const char *name = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
		int line;

		if (name && !dwarf_lineno(row, &line) && line > 0) {
			*location =
				(struct source_location){keep_path(info, &unit->die, name), line};
			return true;
		}
	}
	return false;
}

static uint64_t row_address(Dwarf_Lines *rows, size_t index)
{
	Dwarf_Addr address = 0;

	dwarf_lineaddr(dwarf_onesrcline(rows, index), &address);
	return address;
}

/* Of several rows for one address, the last holds. */
static void add_line(struct debug_info *info, Dwarf_Die *unit, Dwarf_Line *row, uint64_t address,
		     line_vector *lines)
{
	const char *name = dwarf_linesrc(row, NULL, NULL);
	bool is_end = true;
	int line = 0;

	if (!name || dwarf_lineendsequence(row, &is_end) || is_end || dwarf_lineno(row, &line))
		return;
	if (lines->count && vector_last(lines)->address == address)
		lines->count--;
	*vector_add(lines) = (struct source_line){address, {keep_path(info, unit, name), line}};
}

void debug_info_lines(struct debug_info *info, uint64_t address, uint64_t size, line_vector *lines)
{
	size_t left = ranges_up_to(info, address);
	struct unit *unit = next_unit(info, address, &left);
	Dwarf_Lines *rows;
	size_t count;

	if (!unit || dwarf_getsrclines(&unit->die, &rows, &count))
		return;

	size_t next = FIRST_WHERE(i, 0, count, row_address(rows, i) >= address);

	for (; next < count && row_address(rows, next) - address < size; next++)
		add_line(info, &unit->die, dwarf_onesrcline(rows, next), row_address(rows, next),
			 lines);
}

bool debug_info_locate(struct debug_info *info, uint64_t entry, struct source_location *location)
{
	Dwarf_Die die;

	return (debug_info_function(info, entry, &die) &&
		locate_declaration(info, &die, location)) ||
	       locate_instruction(info, entry, location);
}

#endif
