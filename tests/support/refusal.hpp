#pragma once

#include <gtest/gtest.h>

#include <string>

#include "base/error.hpp"

namespace heed::testing {

/// The message of the InputError that `action` must throw.
template <typename Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  ADD_FAILURE() << "nothing was refused";
  return {};
}

/// What `action` writes to stderr.
template <typename Action>
std::string logged(const Action& action) {
  ::testing::internal::CaptureStderr();
  EXPECT_NO_THROW(action());
  return ::testing::internal::GetCapturedStderr();
}

}  // namespace heed::testing
