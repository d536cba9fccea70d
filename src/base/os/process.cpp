#include "base/os/process.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <thread>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/os/cgroups.hpp"
#include "base/os/files.hpp"

namespace heed {
namespace {

Cgroups own_cgroups() {
  std::ifstream groups("/proc/self/cgroup");
  std::ifstream mounts("/proc/self/mountinfo");
  return {groups, mounts};
}

}  // namespace

int available_cores() {
  // Many default arguments ask for this, so the files are read once.
  static const double quota = std::ceil(own_cgroups().cores());
  cpu_set_t mask;
  const int cores = sched_getaffinity(0, sizeof mask, &mask) == 0
                        ? CPU_COUNT(&mask)
                        : static_cast<int>(std::thread::hardware_concurrency());
  return std::max(static_cast<int>(std::min<double>(cores, quota)), 1);
}

double memory_limit() {
  const double machine = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  double limit = std::min(machine, own_cgroups().bytes());
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit set{}; getrlimit(resource, &set) == 0) limit = std::min(limit, static_cast<double>(set.rlim_cur));
  }
  return limit;
}

void return_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

int process_id() { return getpid(); }

void before_each_fork(void (*call)()) { pthread_atfork(call, nullptr, nullptr); }

std::string unique_process_name() { return fmt::format("{}-{}", gethostid(), getpid()); }

bool is_terminal(StandardStream stream) { return isatty(static_cast<int>(stream)) != 0; }

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void print(std::string_view text) { write_all(STDOUT_FILENO, text, "standard output"); }

}  // namespace heed
