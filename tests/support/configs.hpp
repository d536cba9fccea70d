#pragma once

#include <gmock/gmock.h>

#include <string>

#include "base/error.hpp"
#include "config/config_file.hpp"
#include "support/files.hpp"

namespace heed {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::ScratchFolder;
using testing::source_path;

/// The message of the InputError that `action` throws.
template <typename Action>
std::string refusal_of(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "nothing was refused";
}

/// What `action` logs.
template <typename Action>
std::string log_of(const Action& action) {
  ::testing::internal::CaptureStderr();
  action();
  return ::testing::internal::GetCapturedStderr();
}

inline Config config_with(const Overrides& overrides) { return parse_config("{}", "/project/c.json", overrides, true); }

}  // namespace heed
