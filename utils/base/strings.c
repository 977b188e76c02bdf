#include "utils/base/strings.h"

bool is_in_list(const char *string, const char *const *list, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (*string == *list[i] && strcmp(string, list[i]) == 0)
			return true;
	}
	return false;
}

bool has_prefix_in_list(const char *string, const char *const *list, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (*string == *list[i] && starts_with(string, list[i]))
			return true;
	}
	return false;
}
