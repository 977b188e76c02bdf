#include "utils/base/small_file.h"

#include <fcntl.h>
#include <string.h>

#include "utils/base/strings.h"

char *read_small_file(const char *path)
{
	char content[4096];
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? -1 : read(fd, content, sizeof(content));

	return size < 0 ? NULL : xstrndup(content, size);
}

char *read_small_file_value(const char *path, const char *key)
{
	AUTO_FREE char *content = read_small_file(path);

	for (char *rest = content; rest;) {
		const char *line = strsep(&rest, "\n");

		if (!starts_with(line, key))
			continue;
		line += strlen(key);
		line += strspn(line, " \t:=\"");
		return xstrndup(line, strcspn(line, "\""));
	}
	return xstrdup("unknown");
}
