/* Reads what /proc says about a process. Any process may end at any time, so nothing here fails. */
#ifndef OSCAR_CLI_STATUS_PROC_H
#define OSCAR_CLI_STATUS_PROC_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

struct proc_facts {
  char name[64]; /* as the process set it: any bytes */
  pid_t parent;
  long threads;
  uint64_t started; /* tells processes with the same id apart */
  double cpu_seconds;
};

/* A descriptor of the process's folder, which stays that process's; or -1. */
int proc_open(pid_t pid);

void proc_close(int file);

/* NULL, with errno set, if it can't be opened. */
FILE *proc_stream(int folder, const char *name);

void proc_close_stream(FILE *stream);

/* A whole file as a new string, which is empty if it can't be read. */
char *proc_text(int folder, const char *name);

/* The number after `label`, such as "\nPss:", in such a text; 0 if it is not there. */
uint64_t proc_number(const char *text, const char *label);

bool proc_facts(int folder, struct proc_facts *facts);

#endif
