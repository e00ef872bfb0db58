# The program behind the generated AVX-512 demo. It is never run: build.ts works out its registers.
	.intel_syntax noprefix
	.macro function name
	.globl \name
	.type \name, @function
\name:
	.endm
	.macro finish name, step
	add rax, \step
	cmp rax, rdx
	jb 1b
	ret
	.size \name, . - \name
	.endm
	.text

function advance_positions
	xor eax, eax
1:	vmovups zmm0{k1}{z}, [rdi + rax * 4]
	vmovups zmm1{k1}{z}, [rsi + rax * 4]
	vfmadd231ps zmm0{k1}, zmm1, zmm2
	vmovups [rdi + rax * 4]{k1}, zmm0
	finish advance_positions, 16

function apply_drag
	xor eax, eax
1:	vmovups zmm0, [rdi + rax * 4]
	vcmpgtps k1, zmm0, zmm3
	vmulps zmm0{k1}, zmm0, zmm4
	vmovups [rdi + rax * 4]{k1}, zmm0
	finish apply_drag, 16

function resolve_collisions
	xor eax, eax
1:	vmovups zmm1, [rsi + rax * 4]
	vcmpltps k1, zmm1, zmm5
	vsqrtps zmm0{k1}{z}, zmm1
	vdivps zmm0{k1}, zmm5, zmm0
	finish resolve_collisions, 16

function count_digits
	xor eax, eax
1:	vmovdqu8 zmm1, [rsi + rax]
	vpcmpnltub k2, zmm1, zmm6
	vpsubb zmm0{k2}{z}, zmm1, zmm6
	finish count_digits, 64

function _start
	call count_digits
1:	call advance_positions
	call apply_drag
	call resolve_collisions
	jmp 1b
	.size _start, . - _start
