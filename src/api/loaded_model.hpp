#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "translate/loading.hpp"

namespace heed::v1 {

/// Keeps a translator usable across fork(). A child has none of its threads, and may find its lock held for good. So
/// the child loads another, and never touches the first, not even to destroy it.
class LoadedModel {
 public:
  LoadedModel(const Path& model, LoadSettings settings);
  ~LoadedModel() { abandon_if_forked(); }
  LoadedModel(const LoadedModel&) = delete;
  LoadedModel& operator=(const LoadedModel&) = delete;

  /// Refuses a call from within one of this model's callbacks, which would wait for its turn for ever.
  const TextTranslator& translator();
  /// Marks the callback as one of this model's. Both must outlive the result.
  ProgressCallback watched(const ProgressCallback& callback) const;

 private:
  void abandon_if_forked();

  LoadSettings settings_;
  std::unique_ptr<const TextTranslator> translator_;
  Path model_;
  std::atomic<int> process_ = process_id();
  std::mutex reloading_;
};

}  // namespace heed::v1
