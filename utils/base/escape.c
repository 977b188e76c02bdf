#include "utils/base/escape.h"

#include <stdbool.h>
#include <stdint.h>

#define SAFE_IN_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/"

static bool is_printable(uint32_t code)
{
	bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
	bool is_surrogate = code >= 0xd800 && code < 0xe000;
	bool is_refused_by_xml = code == 0xfffe || code == 0xffff;

	return !is_control && !is_surrogate && !is_refused_by_xml && code <= 0x10ffff;
}

/* The length of the printable character that the bytes start with, or 0. */
static size_t printable_length(const uint8_t *bytes, size_t size)
{
	static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};

	if (bytes[0] < 0x80)
		return is_printable(bytes[0]);
	size_t length = __builtin_clz(~((uint32_t)bytes[0] << 24));
	if (length < 2 || length > 4 || length > size)
		return 0;
	uint32_t code = bytes[0] & (0x7f >> length);
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	return code >= smallest[length] && is_printable(code) ? length : 0;
}

static void escape_byte(struct text *out, uint8_t byte)
{
	static const char letters[] = {['\0'] = '0', ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r'};

	if (byte < sizeof(letters) && letters[byte])
		text_printf(out, "\\%c", letters[byte]);
	else
		text_printf(out, "\\x%02x", byte);
}

void text_escape(struct text *out, const char *bytes, size_t size, char quote)
{
	for (size_t at = 0; at < size;) {
		size_t length = printable_length((const uint8_t *)bytes + at, size - at);

		if (!length) {
			escape_byte(out, bytes[at++]);
			continue;
		}
		if (quote && (bytes[at] == quote || bytes[at] == '\\'))
			text_putc(out, '\\');
		text_append(out, bytes + at, length);
		at += length;
	}
}

void text_escape_string(struct text *out, const char *string)
{
	text_escape(out, string, strlen(string), 0);
}

void text_shell_word(struct text *out, const char *word)
{
	AUTO_TEXT struct text escaped = {0};

	text_escape_string(&escaped, word);
	if (*word && !word[strspn(word, SAFE_IN_SHELL)]) {
		text_puts(out, word);
	} else if (strchr(word, '\'') || strcmp(text_string(&escaped), word) != 0) {
		text_puts(out, "$'");
		text_escape(out, word, strlen(word), '\'');
		text_putc(out, '\'');
	} else {
		text_printf(out, "'%s'", word);
	}
}
