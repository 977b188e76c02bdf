/*
 * With -fipa-ra a caller keeps values in the scratch registers that its callee leaves alone.
 *
 * flags: -mno-red-zone
 * except: -finstrument-functions
 * stdout: changed=0
 * calls: idle=100000 idle_fentry=100000
 * edges: main>idle main>idle_fentry
 */
#include "gauntlet.h"

__asm__(".text\n"
	".type idle, @function\n"
	"idle:	push %rbp\n"
	"	mov %rsp, %rbp\n"
	"	call *mcount@GOTPCREL(%rip)\n"
	"	pop %rbp\n"
	"	ret\n"
	".size idle, . - idle\n"
	".type idle_fentry, @function\n"
	"idle_fentry:\n"
	"	call *__fentry__@GOTPCREL(%rip)\n"
	"	ret\n"
	".size idle_fentry, . - idle_fentry\n");

int main(void)
{
	long changed = 0;

	for (long i = 0; i < 100000; i++) {
		long rax = i + 1, rcx = i + 2, rdx = i + 3, rsi = i + 4, rdi = i + 5;
		register long r8 __asm__("r8") = i + 8;
		register long r9 __asm__("r9") = i + 9;
		register long r10 __asm__("r10") = i + 10;
		register long r11 __asm__("r11") = i + 11;
		register double xmm8 __asm__("xmm8") = i;
		register double xmm15 __asm__("xmm15") = -i;

		__asm__ volatile("call idle; call idle_fentry"
				 : "+a"(rax), "+c"(rcx), "+d"(rdx), "+S"(rsi), "+D"(rdi), "+r"(r8),
				   "+r"(r9), "+r"(r10), "+r"(r11), "+x"(xmm8), "+x"(xmm15)
				 :
				 : "memory", "cc");
		changed += rax != i + 1 || rcx != i + 2 || rdx != i + 3 || rsi != i + 4;
		changed += rdi != i + 5 || r8 != i + 8 || r9 != i + 9 || r10 != i + 10;
		changed += r11 != i + 11 || xmm8 != i || xmm15 != -i;
	}
	printf("changed=%ld\n", changed);
}
