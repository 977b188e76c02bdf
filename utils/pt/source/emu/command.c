#include "utils/pt/source/emu/command.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "utils/base/text.h"
#include "utils/base/vector.h"

/* The kernel's limits. */
#define SCRIPT_HEAD_SIZE 256
#define MAX_INTERPRETERS 4
#define BLANKS " \t"

union program_head {
	Elf64_Ehdr elf;
	char text[SCRIPT_HEAD_SIZE + 1];
};

static void put_first(string_vector *words, const char *word, size_t length)
{
	vector_push(words, NULL);
	memmove(words->items + 1, words->items, (words->count - 1) * sizeof(*words->items));
	words->items[0] = xstrndup(word, length);
}

/* After `#!` come a path and perhaps one argument, which may hold spaces. */
static void put_interpreter_first(string_vector *words, const char *line)
{
	const char *path = line + strspn(line, BLANKS);
	size_t path_length = strcspn(path, BLANKS "\n");
	const char *argument = path + path_length + strspn(path + path_length, BLANKS);
	size_t length = strcspn(argument, "\n");

	while (length && strchr(BLANKS, argument[length - 1]))
		length--;
	if (length)
		put_first(words, argument, length);
	put_first(words, path, path_length);
}

static bool changes_privileges(const struct stat *status)
{
	return ((status->st_mode & S_ISUID) && status->st_uid != geteuid()) ||
	       ((status->st_mode & S_ISGID) && status->st_gid != getegid());
}

/* QEMU runs no scripts. `words` gets the path, with any interpreters before it. */
static enum program_kind resolve(const char *path, string_vector *words)
{
	put_first(words, path, strlen(path));
	for (int level = 0; level <= MAX_INTERPRETERS; level++) {
		union program_head head = {.text = ""};
		struct stat status;

		path = words->items[0];
		if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || access(path, X_OK) != 0)
			return PROGRAM_UNKNOWN;

		AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

		if (fd < 0 || read(fd, head.text, SCRIPT_HEAD_SIZE) < 0)
			return PROGRAM_FOREIGN;
		if (!memcmp(head.elf.e_ident, ELFMAG, SELFMAG))
			return head.elf.e_ident[EI_CLASS] == ELFCLASS64 &&
					       head.elf.e_machine == EM_X86_64 &&
					       !changes_privileges(&status)
				       ? PROGRAM_EMULATED
				       : PROGRAM_FOREIGN;
		if (strncmp(head.text, "#!", 2) != 0)
			break;
		put_interpreter_first(words, head.text + 2);
	}
	return PROGRAM_UNKNOWN;
}

enum program_kind program_kind_of(const char *path)
{
	string_vector words = {0};
	enum program_kind kind = resolve(path, &words);

	string_vector_deinit(&words);
	return kind;
}

static void add_option(string_vector *command, const char *name, const char *value)
{
	vector_push(command, xstrdup(name));
	vector_push(command, xstrdup(value));
}

static void put_plugin_setting(struct text *out, const char *name, const char *value)
{
	text_printf(out, "%s%s=", out->length ? "," : "", name);
	for (; *value; value++)
		text_repeat(out, *value, *value == ',' ? 2 : 1);
}

static void add_plugin(string_vector *command, const struct emulator_paths *paths, const char *path)
{
	AUTO_TEXT struct text settings = {0};

	put_plugin_setting(&settings, "file", paths->plugin);
	put_plugin_setting(&settings, "arena", paths->arena);
	put_plugin_setting(&settings, "program", path);
	add_option(command, "-plugin", text_string(&settings));
}

/* QEMU splits -E at commas, so an entry that has one must stay in its own environment. */
static bool would_steer_qemu(const char *entry)
{
	return (!strncmp(entry, "LD_", 3) || !strncmp(entry, "QEMU_", 5)) && strchr(entry, '=') &&
	       !strchr(entry, ',');
}

/* QEMU hands its environment on in reverse. The strings are borrowed. */
static char **split_environment(char *const *environment, string_vector *command)
{
	string_vector kept = {0};
	size_t count = 0;

	while (environment[count])
		count++;
	while (count--) {
		if (would_steer_qemu(environment[count]))
			add_option(command, "-E", environment[count]);
		else
			vector_push(&kept, environment[count]);
	}
	vector_push(&kept, NULL);
	return kept.items;
}

int emulator_execute(const struct emulator_paths *paths, const char *path, char *const *argv,
		     char *const *environment)
{
	string_vector command = {0};
	string_vector words = {0};

	resolve(path, &words);
	vector_push(&command, xstrdup(paths->qemu));
	add_option(&command, "-cpu", "max");
	add_plugin(&command, paths, path);
	if (words.count == 1)
		add_option(&command, "-0", argv[0] ?: "");

	AUTO_FREE char **kept = split_environment(environment, &command);

	vector_push(&command, xstrdup("--"));
	vector_for_each(word, &words)
		vector_push(&command, xstrdup(*word));
	for (size_t i = 1; argv[0] && argv[i]; i++)
		vector_push(&command, xstrdup(argv[i]));
	vector_push(&command, NULL);
	execve(paths->qemu, command.items, kept);

	int failure = errno;

	string_vector_deinit(&command);
	string_vector_deinit(&words);
	return failure;
}
