/* The x86-64 routines of arch.h that C can't express, and the entry of oscar_sleep_begin. */
#include <sys/syscall.h>

.macro begin name
        .globl \name
        .hidden \name
        .type \name, @function
        .p2align 4
\name:
        .cfi_startproc
.endm

.macro end name
        .cfi_endproc
        .size \name, . - \name
.endm

.macro save_registers
        mov %rbx, 0(%rdi)
        mov %rbp, 8(%rdi)
        mov %r12, 16(%rdi)
        mov %r13, 24(%rdi)
        mov %r14, 32(%rdi)
        mov %r15, 40(%rdi)
.endm

        .text

begin arch_save_registers
        save_registers
        ret
end arch_save_registers

/* The caller's registers must be saved before any frame of ours can take them over, because that
 * frame is gone by the time the thread sleeps. They are the first member of `self`. */
begin oscar_sleep_begin
        mov %fs:0, %rdi
        add self@gottpoff(%rip), %rdi
        save_registers
        jmp self_begin_sleep
end oscar_sleep_begin

begin arch_call_on_stack
        push %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov %rsp, %rbp
        .cfi_def_cfa_register %rbp
        and $-16, %rdx
        mov %rdx, %rsp
        mov %rdi, %rax
        mov %rsi, %rdi
        call *%rax
        leave
        .cfi_def_cfa %rsp, 8
        ret
end arch_call_on_stack

begin arch_return_on_stack
        mov %rdi, %rsp
        xor %eax, %eax
        ret
end arch_return_on_stack

begin arch_spawn
        mov %rcx, %r9
        mov %rdx, %r10
        mov $SYS_clone, %eax
        syscall
        test %rax, %rax
        jz 1f
        ret
1:      .cfi_undefined %rip
        call *%r9
        xor %edi, %edi
        mov $SYS_exit, %eax
        syscall
        hlt
end arch_spawn

/* Unwinders know a signal frame by these exact bytes, if no unwind entry covers them or the byte
 * before. gdb also wants this name. */
        .globl __restore_rt
        .hidden __restore_rt
        .type __restore_rt, @function
        nop
__restore_rt:
        movq $SYS_rt_sigreturn, %rax
        syscall
        .size __restore_rt, . - __restore_rt

        .section .note.GNU-stack, "", @progbits
