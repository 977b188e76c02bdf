/*
 * ASan insists on being the first library, and replaces malloc.
 *
 * flags: -fsanitize=address
 * except: -fxray-instrument
 * stdout: sum=45
 * calls: boxed=10
 * edges: main>boxed
 * guessed: _sub_I_00099_1 _sub_D_00099_0
 */
#include "gauntlet.h"

TRACED int *boxed(int value)
{
	int *box = malloc(sizeof(*box));

	*box = value;
	return box;
}

int main(void)
{
	int sum = 0;

	for (int i = 0; i < 10; i++) {
		int *box = boxed(i);

		sum += *box;
		free(box);
	}
	printf("sum=%d\n", sum);
}
