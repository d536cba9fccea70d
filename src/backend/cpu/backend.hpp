#pragma once

#include <memory>
#include <string_view>

#include "backend/cpu/instruction_sets.hpp"
#include "tensor/backend.hpp"

namespace heed {

/// `threads` work inside the larger kernels. `instruction_set` is one of instruction_sets().
std::unique_ptr<Backend> make_backend(int threads = 1, std::string_view instruction_set = chosen_instruction_set());

/// While it lives, this thread treats subnormal numbers as zero: many CPUs take a hundred cycles over each.
class FlushSubnormals {
 public:
  FlushSubnormals();
  ~FlushSubnormals();
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

 private:
  unsigned saved_ = 0;
};

}  // namespace heed
