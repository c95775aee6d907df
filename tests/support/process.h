// Runs a command to its end and captures what it did.
#ifndef OSCAR_TESTS_SUPPORT_PROCESS_H
#define OSCAR_TESTS_SUPPORT_PROCESS_H

#include <string>
#include <vector>

struct Finished {
  int status = 0;  // as from waitpid
  bool timed_out = false;
  std::string out;
  std::string err;
};

// The command runs in a process group of its own, which is killed when the command ends or the
// time is up. Throws std::system_error if it can't be run.
Finished RunProcess(std::vector<std::string> command, int timeout_seconds);

#endif
