#include "utils/analysis/fields.h"

#include "utils/analysis/colors.h"
#include "utils/base/memory.h"
#include "utils/base/units.h"

#define NANOSECOND_DIGITS 9

static int find_field(const struct field_set *set, const char *name)
{
	for (unsigned int i = 0; i < set->count; i++) {
		const struct field *field = &set->fields[i];

		if (strcmp(field->name, name) == 0)
			return (int)i;
		if (field->alias && strcmp(field->alias, name) == 0)
			return (int)i;
	}
	return -1;
}

static struct error *refuse(const struct field_set *set, const char *kind, const char *name,
			    const char *others)
{
	AUTO_TEXT struct text valid = {0};

	for (unsigned int i = 0; i < set->count; i++)
		text_printf(&valid, "%s, ", set->fields[i].name);
	return error_create(ERROR_USAGE, "there is no %s '%s' here; use %s%s", kind, name,
			    text_string(&valid), others);
}

/* The next word of a list, spelled with hyphens, for the caller to free. NULL at the end. */
static char *take_word(const char **list)
{
	*list += strspn(*list, ", ");
	size_t length = strcspn(*list, ", ");

	if (!length)
		return NULL;
	char *word = xstrndup(*list, length);

	*list += length;
	for (char *next = word; (next = strchr(next, '_'));)
		*next = '-';
	return word;
}

struct error *fields_parse(const struct field_set *set, const char *list, uint32_t defaults,
			   uint32_t *chosen)
{
	*chosen = !list || *list == '+' ? defaults : 0;
	while (list) {
		AUTO_FREE char *word = take_word(&list);

		if (!word)
			break;
		const char *name = word + (*word == '+');
		int index = find_field(set, name);

		if (index >= 0)
			*chosen |= FIELD_BIT(index);
		else if (strcmp(name, "all") == 0)
			*chosen = (uint32_t)((UINT64_C(1) << set->count) - 1);
		else if (strcmp(name, "none") == 0)
			*chosen = 0;
		else
			return refuse(set, "field", name, "all or none");
	}
	return NULL;
}

unsigned int fields_needs(const struct field_set *set, uint32_t chosen)
{
	unsigned int needs = 0;

	fields_for_each(i, chosen)
		needs |= set->fields[i].needs;
	return needs;
}

struct error *sort_keys_parse(const struct field_set *set, const char *list, const char *prefix,
			      struct sort_keys *keys)
{
	*keys = (struct sort_keys){0};
	while (keys->count < ARRAY_SIZE(keys->keys)) {
		AUTO_FREE char *word = take_word(&list);

		if (!word)
			break;
		if (strcmp(word, set->name_key) == 0) {
			keys->keys[keys->count++] = SORT_BY_NAME;
			continue;
		}
		AUTO_FREE char *prefixed = xasprintf("%s%s", prefix, word);
		int index = find_field(set, prefixed);

		if (index < 0)
			index = find_field(set, word);
		if (index < 0)
			return refuse(set, "sort key", word, set->name_key);
		keys->keys[keys->count++] = index;
		keys->fields |= FIELD_BIT(index);
	}
	return NULL;
}

int field_compare(const struct field *field, uint64_t a, uint64_t b)
{
	if (strcmp(field->name, "tid") == 0 || field->type == FIELD_ADDRESS)
		return COMPARE(a, b);
	/* NO_VALUE wraps around, and so goes last. */
	return COMPARE(b + 1, a + 1);
}

void text_timestamp(struct text *out, uint64_t ns, unsigned int width)
{
	unsigned int fraction_width = NANOSECOND_DIGITS + 1;

	text_decimal(out, ns / NS_PER_S, width > fraction_width ? width - fraction_width : 0);
	/* A leading 1 keeps the zeros, and then gives its place to the point. */
	text_decimal(out, NS_PER_S + ns % NS_PER_S, 0);
	out->data[out->length - fraction_width] = '.';
}

static void text_colored_duration(struct text *out, uint64_t ns)
{
	text_puts(out, ns < NS_PER_S ? COLOR_GREEN : COLOR_YELLOW);
	text_duration(out, ns);
	text_puts(out, COLOR_RESET);
}

static void text_address(struct text *out, uint64_t address, unsigned int width)
{
	unsigned int digits = (67 - __builtin_clzll(address | 1)) / 4;

	text_repeat(out, ' ', width > digits ? width - digits : 0);
	while (digits--)
		text_putc(out, "0123456789abcdef"[address >> 4 * digits & 0xf]);
}

void text_field(struct text *out, const struct field *field, uint64_t value, bool color)
{
	if (value == NO_VALUE) {
		text_repeat(out, ' ', field->width);
		return;
	}
	switch (field->type) {
	case FIELD_DURATION:
		if (color && value >= NS_PER_MS)
			text_colored_duration(out, value);
		else
			text_duration(out, value);
		break;
	case FIELD_TIMESTAMP:
		text_timestamp(out, value, field->width);
		break;
	case FIELD_PERCENT:
		text_printf(out, "%*.2f%%", (int)field->width - 1, (double)value / 100);
		break;
	case FIELD_ADDRESS:
		text_address(out, value, field->width);
		break;
	case FIELD_TID:
		text_putc(out, '[');
		text_decimal(out, value, field->width - 2);
		text_putc(out, ']');
		break;
	default:
		text_decimal(out, value, field->width);
	}
}

void text_field_titles(struct text *out, const struct field_set *set, uint32_t chosen)
{
	size_t start = out->length;

	fields_for_each(i, chosen)
		text_printf(out, "  %*s", (int)set->fields[i].width, set->fields[i].title);
	out->data[start] = '#';
}

unsigned int tid_width(const struct trace *trace)
{
	vector_for_each(thread, &trace->threads)
		if (thread->tid >= 1000000)
			return 7;
	return 6;
}
