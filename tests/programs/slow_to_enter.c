/* Calls a library function whose own hook runs long after that of the call to it. */
#include <dlfcn.h>
#include <unistd.h>

int twice(int number);

#if defined(DELAY)
int twice(int number)
{
	int (*real)(int) = dlsym(RTLD_NEXT, "twice");

	usleep(5000);
	return real(number);
}
#elif defined(LIBRARY)
int twice(int number)
{
	return 2 * number;
}
#else
int main(void)
{
	int sum = 0;

	for (int i = 0; i < 120; i++)
		sum += twice(7);
	return sum != 120 * 14;
}
#endif
