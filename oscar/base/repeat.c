#include "base/repeat.h"

enum { COPIES = 6, COPY_BYTES = 8, BREAKPOINT = 0xcc };

SHARED_VARIABLE const uint8_t repeat_copies[COPIES][COPY_BYTES];

__asm__(
    ".pushsection .text\n"
    ".globl repeat_copies\n"
    ".hidden repeat_copies\n"
    ".balign 8\n"
    "repeat_copies:\n"
    ".irp instruction, movsb, movsl, movsq, stosb, stosl, stosq\n"
    "rep \\instruction\n"
    ".balign 8, 0xcc\n"
    ".endr\n"
    ".popsection");

bool repeat_divert(ucontext_t *context) {
  const uint8_t *code = (const uint8_t *)arch_context_pc(context);
  for (size_t i = 0; i < COPIES; i++) {
    size_t same = 0;
    while (repeat_copies[i][same] != BREAKPOINT && repeat_copies[i][same] == code[same]) same++;
    if (repeat_copies[i][same] != BREAKPOINT) continue;
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)repeat_copies[i];
    return true;
  }
  return false;
}

bool repeat_return(ucontext_t *context, uintptr_t origin) {
  size_t passed = arch_context_pc(context) % COPY_BYTES;
  if (passed) origin += passed - 1;
  context->uc_mcontext.gregs[REG_RIP] = (greg_t)origin;
  return passed;
}
