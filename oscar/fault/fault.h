/* Tells a use-after-free from the program's own faults, and reports it. */
#ifndef OSCAR_FAULT_FAULT_H
#define OSCAR_FAULT_FAULT_H

/* Takes SIGSEGV, ahead of any handler of the program's. */
void fault_start(void);

#endif
