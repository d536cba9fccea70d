#pragma once

#include <stdexcept>

namespace heed {

/// A fault in what the user gave: usage, a config or a file. Its message names the cause and the cure.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace heed
