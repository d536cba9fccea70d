#include <mpi.h>

#include <algorithm>
#include <exception>

#include "train/distributed/communicator.hpp"

namespace heed {
namespace {

/// MPI counts with an int.
template <typename Value, typename Call>
void in_parts(std::span<Value> values, const Call& call) {
  constexpr size_t largest = size_t{1} << 26U;
  for (size_t first = 0; first < values.size(); first += largest) {
    call(values.data() + first, static_cast<int>(std::min(largest, values.size() - first)));
  }
}

/// No result is checked: MPI's default is to end the whole job on an error.
class MpiCommunicator final : public Communicator {
 public:
  MpiCommunicator() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  ~MpiCommunicator() override {
    // After an error the other ranks are still waiting. Leaving without a word makes the launcher end them.
    if (std::uncaught_exceptions() == 0) MPI_Finalize();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  void sum(std::span<float> values) override { sum_as(values, MPI_FLOAT); }
  void sum(std::span<double> values) override { sum_as(values, MPI_DOUBLE); }

  void broadcast(std::span<std::byte> bytes) override {
    in_parts(bytes, [](std::byte* part, int count) { MPI_Bcast(part, count, MPI_BYTE, 0, MPI_COMM_WORLD); });
  }

 private:
  template <typename Value>
  static void sum_as(std::span<Value> values, MPI_Datatype type) {
    in_parts(values, [type](Value* part, int count) {
      MPI_Allreduce(MPI_IN_PLACE, part, count, type, MPI_SUM, MPI_COMM_WORLD);
    });
  }

  int rank_ = 0;
  int size_ = 0;
};

}  // namespace
}  // namespace heed

heed::Communicator* heed_make_communicator() { return new heed::MpiCommunicator(); }
