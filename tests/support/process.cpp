#include "support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace {

template <typename Result>
Result Checked(Result result, const char *call) {
  if (result < 0) {
    throw std::system_error(errno, std::generic_category(), call);
  }
  return result;
}

void CheckSpawn(int error) {
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "posix_spawn");
  }
}

pid_t Spawn(std::vector<std::string> &command, int out, int err) {
  std::vector<char *> argv;
  argv.reserve(command.size() + 1);
  for (std::string &word : command) {
    argv.push_back(word.data());
  }
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  CheckSpawn(posix_spawn_file_actions_init(&actions));
  CheckSpawn(posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0));
  CheckSpawn(posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO));
  CheckSpawn(posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO));
  posix_spawnattr_t attributes;
  sigset_t all;
  sigfillset(&all);
  CheckSpawn(posix_spawnattr_init(&attributes));
  CheckSpawn(posix_spawnattr_setsigdefault(&attributes, &all));
  CheckSpawn(posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF));
  pid_t pid = 0;
  CheckSpawn(posix_spawnp(&pid, argv[0], &actions, &attributes, argv.data(), environ));
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return pid;
}

// Takes what is ready in a pipe, and stops watching it at its end.
void Collect(pollfd &pipe, std::string &text) {
  if (pipe.revents == 0) {
    return;
  }
  std::array<char, 4096> buffer{};
  const ssize_t length = Checked(read(pipe.fd, buffer.data(), buffer.size()), "read");
  text.append(buffer.data(), length);
  if (length == 0) {
    pipe.fd = -1;
  }
}

}  // namespace

Finished RunProcess(std::vector<std::string> command, int timeout_seconds) {
  // Pipes, not files: a command may run under `ulimit -f 0`.
  std::array<int, 2> out{};
  std::array<int, 2> err{};
  Checked(pipe2(out.data(), O_CLOEXEC), "pipe2");
  Checked(pipe2(err.data(), O_CLOEXEC), "pipe2");
  const int timer = Checked(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), "timerfd_create");
  const itimerspec limit = {{0, 0}, {timeout_seconds, 0}};
  Checked(timerfd_settime(timer, 0, &limit, nullptr), "timerfd_settime");

  const pid_t pid = Spawn(command, out[1], err[1]);
  Checked(close(out[1]), "close");
  Checked(close(err[1]), "close");
  const int process = static_cast<int>(Checked(syscall(SYS_pidfd_open, pid, 0), "pidfd_open"));

  Finished finished;
  std::array<pollfd, 4> watched = {
      {{out[0], POLLIN, 0}, {err[0], POLLIN, 0}, {process, POLLIN, 0}, {timer, POLLIN, 0}}};
  auto &[output, errors, ended, expired] = watched;
  while (!finished.timed_out && (output.fd >= 0 || errors.fd >= 0 || ended.fd >= 0)) {
    Checked(poll(watched.data(), watched.size(), -1), "poll");
    Collect(output, finished.out);
    Collect(errors, finished.err);
    finished.timed_out = expired.revents != 0;
    if (ended.revents != 0 || finished.timed_out) {
      // The leader is not reaped yet, so the group's id is still ours.
      Checked(kill(-pid, SIGKILL), "kill");
      ended.fd = -1;
    }
  }
  Checked(waitpid(pid, &finished.status, 0), "waitpid");
  for (const int descriptor : {out[0], err[0], process, timer}) {
    Checked(close(descriptor), "close");
  }
  return finished;
}
