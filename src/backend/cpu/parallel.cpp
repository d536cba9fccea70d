#include "backend/cpu/parallel.hpp"

#include <omp.h>

#include <mutex>
#include <span>
#include <vector>

#include "base/float_mode.hpp"
#include "base/team_size.hpp"
#include "base/thread_pool.hpp"

namespace heed {
namespace {

/// These are the OpenMP threads that one calling thread leads.
class Team {
 public:
  void run(int parts, const void* job, void (*call)(const void*, int)) {
    if (parts > most_wanted_) grow(parts);
    const double start = omp_get_wtime();
    const int size = size_.allowed(std::min(parts, static_cast<int>(shares_.size())), start);
    if (size == 1) {
      const FlushSubnormals flush;
      for (int part = 0; part < parts; ++part) call(job, part);
      return;
    }
    // The parts are the same whatever the team's size, and so are the results.
    Share* const shares = shares_.data();
#pragma omp parallel for num_threads(size) schedule(static, 1)
    for (int member = 0; member < size; ++member) {
      const FlushSubnormals flush;
      const double begun = omp_get_wtime();
      for (int part = member; part < parts; part += size) call(job, part);
      shares[member].seconds = omp_get_wtime() - begun;
    }
    const double end = omp_get_wtime();
    size_.record(size, start, end, TeamSize::is_long(end - start) ? shortest_share(size) : 0);
  }

 private:
  /// Each has a cache line of its own, which stays with its thread unless the kernel was long.
  struct alignas(64) Share {
    double seconds = 0;
  };

  double shortest_share(int size) const {
    return std::ranges::min(std::span(shares_).first(size), {}, &Share::seconds).seconds;
  }

  /// OpenMP ends the process if it cannot start a thread, so a pool finds out first how many can start.
  void grow(int wanted) {
    // After fork(), a child would wait for OpenMP threads that it lacks. So they end first, and start again when
    // needed.
    static std::once_flag once;
    std::call_once(once, before_each_fork, [] { omp_pause_resource_all(omp_pause_soft); });
    const int more = ThreadPool(wanted - most_wanted_ + 1).size() - 1;
    shares_.resize(shares_.size() + more);
    most_wanted_ = wanted;
  }

  int most_wanted_ = 1;
  std::vector<Share> shares_{1};
  TeamSize size_;
};

}  // namespace

void run_parts(int parts, const void* job, void (*call)(const void*, int)) {
  thread_local Team team;
  team.run(parts, job, call);
}

}  // namespace heed
