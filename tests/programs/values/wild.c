/* Passes pointers that must not be followed, and says whether it noticed being traced. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE ((size_t)4096)

struct pair {
	long first;
	long second;
};

const char *text(const char *string)
{
	return string;
}

void fields(const struct pair *pair)
{
	(void)pair;
}

int main(void)
{
	char *const fixed = (char *)0x10000000;
	char *page = mmap(fixed, 2 * PAGE, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	/* Touching a mapping beyond the end of its file raises SIGBUS. */
	char *beyond_file = mmap(fixed + 2 * PAGE, PAGE, PROT_READ,
				 MAP_SHARED | MAP_FIXED_NOREPLACE, memfd_create("empty", 0), 0);

	if (page != fixed || beyond_file == MAP_FAILED)
		return 1;
	memset(page, 'a', 2 * PAGE);
	mprotect(page + PAGE, PAGE, PROT_NONE);
	errno = EDOM;

	text((char *)1);
	text((char *)-1);
	text((char *)0x8000000000000000);
	text(page + PAGE);
	text(beyond_file);
	text(page + PAGE - 3);
	fields((struct pair *)(page + PAGE - 8));
	fields((struct pair *)(page + 1));
	text(page);
	page[PAGE - 1] = '\0';
	text(page + PAGE - 3);

	int error = errno;

	munmap(page, PAGE);
	text(page);
	puts(error == EDOM ? "unharmed" : "errno changed");
	return 0;
}
