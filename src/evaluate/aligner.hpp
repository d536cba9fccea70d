#pragma once

#include <functional>
#include <span>
#include <string>

#include "translate/translator.hpp"

namespace heed {

/// Links the words of sentence pairs, with a model of one direction or with both. The models must outlive it.
class Aligner {
 public:
  /// `reverse` may be null. Refuses a model without attention, and a reverse one of the wrong languages.
  Aligner(const TextTranslator& forward, const TextTranslator* reverse, const Languages& asked = {});

  /// Calls take(links, warning) for each pair, in order.
  void link(std::span<const TextPair> pairs, const ProgressCallback& on_progress,
            const std::function<void(const WordLinks&, const std::string&)>& take) const;

 private:
  const TextTranslator& forward_;
  const TextTranslator* reverse_;
  Languages swapped_;
};

}  // namespace heed
