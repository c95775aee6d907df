// Starting a trivial program and waiting for it. The child inherits the allocator's environment.
#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <string>

#include "common/support.h"

namespace {

// The posix_spawn family returns its error.
void CheckSpawn(int error, const char *call) {
  errno = error;
  bench::Check(error == 0, call);
}

void StartUp(benchmark::State &state, std::string program) {
  posix_spawn_file_actions_t silence;
  CheckSpawn(posix_spawn_file_actions_init(&silence), "posix_spawn_file_actions_init");
  CheckSpawn(posix_spawn_file_actions_addopen(&silence, STDOUT_FILENO, "/dev/null", O_WRONLY, 0),
             "posix_spawn_file_actions_addopen");
  const std::array<char *, 2> arguments = {program.data(), nullptr};
  while (state.KeepRunning()) {
    pid_t child = 0;
    CheckSpawn(posix_spawn(&child, arguments[0], &silence, nullptr, arguments.data(), environ),
               arguments[0]);
    bench::AwaitSuccess(child);
  }
  CheckSpawn(posix_spawn_file_actions_destroy(&silence), "posix_spawn_file_actions_destroy");
}

BENCHMARK_CAPTURE(StartUp, true, "/bin/true")->Name("start_up/true")->Iterations(300);
BENCHMARK_CAPTURE(StartUp, malloc, WHICH_MALLOC)->Name("start_up/malloc")->Iterations(300);

}  // namespace
