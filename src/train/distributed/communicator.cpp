#include "train/distributed/communicator.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "base/os/installation.hpp"

namespace heed {
namespace {

int number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? static_cast<int>(std::strtol(text, nullptr, 10)) : 0;
}

int launched_ranks() {
  // Slurm's tasks are ranks only if it has given them a way to find each other.
  const int by_slurm = std::getenv("PMIX_RANK") != nullptr ? number_in("SLURM_STEP_NUM_TASKS") : 0;
  for (const int count : {number_in("OMPI_COMM_WORLD_SIZE"), number_in("PMI_SIZE"), by_slurm}) {
    if (count > 0) return count;
  }
  return 1;
}

}  // namespace

int rank_on_machine() {
  for (const char* variable : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}) {
    if (std::getenv(variable) != nullptr) return std::max(number_in(variable), 0);
  }
  return 0;
}

std::unique_ptr<Communicator> join_ranks() {
  const int launched = launched_ranks();
  if (launched == 1) return nullptr;
  const std::optional<Path> module = installed_file("lib", "heed-mpi.so");
  if (!module) {
    refuse(
        "heed was started as one of {} ranks, but its MPI module is missing. Install the heed-mpi package; or run "
        "`scripts/install-deps.sh mpi` and build again",
        launched);
  }
  void* entry = load_symbol(*module, "heed_make_communicator");
  std::unique_ptr<Communicator> ranks(reinterpret_cast<decltype(&heed_make_communicator)>(entry)());
  if (ranks->size() != launched) {
    refuse("{} ranks were started, but MPI sees {}. Use the mpirun of the MPI that heed was built with", launched,
           ranks->size());
  }
  return ranks;
}

}  // namespace heed
