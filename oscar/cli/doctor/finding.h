/* Owns what `oscar doctor` prints. Each finding is one line, whatever the names in it contain. */
#ifndef OSCAR_CLI_DOCTOR_FINDING_H
#define OSCAR_CLI_DOCTOR_FINDING_H

/* A warning means less protection than Oscar can give; a problem, that something does not work. A
 * FIX follows each of the two. */
enum level { OK, NOTE, WARNING, PROBLEM, FIX };

void finding_heading(const char *title);

__attribute__((format(printf, 2, 3))) void finding(enum level level, const char *format, ...);

/* Sums up, and exits with 1 if there was a problem. */
_Noreturn void findings_finish(void);

#endif
