#include "utils/base/process_maps.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void process_maps_init_up_to(process_maps *maps, int32_t tid, uint64_t address)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/maps", tid);
	AUTO_FREE char *line = NULL;
	FILE *file = fopen(path, "re");
	size_t capacity = 0;

	*maps = (process_maps){0};
	if (!file)
		return;
	while (getline(&line, &capacity, file) > 0) {
		struct process_mapping mapping;
		char access[5];
		int path_start = 0;

		sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
		       &mapping.start, &mapping.end, access, &mapping.file_offset, &mapping.inode,
		       &path_start);
		if (!path_start)
			continue;
		mapping.is_executable = strchr(access, 'x');
		mapping.path = xstrndup(line + path_start, strcspn(line + path_start, "\n"));
		vector_push(maps, mapping);
		if (mapping.end > address)
			break;
	}
	fclose(file);
}

void process_maps_init(process_maps *maps, int32_t tid)
{
	process_maps_init_up_to(maps, tid, UINT64_MAX);
}

void process_maps_deinit(process_maps *maps)
{
	vector_for_each(mapping, maps)
		free(mapping->path);
	vector_deinit(maps);
}

const struct process_mapping *process_maps_find(const process_maps *maps, uint64_t address)
{
	vector_for_each(mapping, maps)
		if (address >= mapping->start && address < mapping->end)
			return mapping;
	return NULL;
}
