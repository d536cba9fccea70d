#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace heed {

/// Joins the processes, or ranks, that train one model together. Every rank must make the same calls in the same order.
class Communicator {
 public:
  virtual ~Communicator() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// Each replaces `values` by their sum over the ranks.
  virtual void sum(std::span<float> values) = 0;
  virtual void sum(std::span<double> values) = 0;
  /// Gives every rank the bytes of rank 0.
  virtual void broadcast(std::span<std::byte> bytes) = 0;
};

/// Returns null unless mpirun or srun started this process as one of several. Only then is MPI loaded.
std::unique_ptr<Communicator> join_ranks();

/// Numbers this process among the ranks on its own machine, from 0.
int rank_on_machine();

}  // namespace heed

/// heed-mpi.so exports this. The caller owns the result.
extern "C" heed::Communicator* heed_make_communicator();
