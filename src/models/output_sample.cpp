#include "models/output_sample.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"

namespace heed {

OutputSample::OutputSample(int vocabulary, float share) : share_(share), places_(vocabulary) {
  pieces_.reserve(vocabulary);
  log_weights_.reserve(vocabulary);
}

void OutputSample::draw(std::span<const int> targets, uint64_t key) {
  constexpr int no_target = -1;
  std::ranges::fill(places_, no_target);
  for (const int target : targets) places_[target] = 0;

  pieces_.clear();
  log_weights_.clear();
  // The draws are evenly spaced from a random start. Ids follow frequency, so a sample has common and rare pieces.
  double due = Random(key).uniform();
  const float log_weight = -std::log(share_);
  for (int piece = 0; piece < std::ssize(places_); ++piece) {
    const bool is_target = places_[piece] != no_target;
    if (is_target) {
      places_[piece] = static_cast<int>(pieces_.size());
    } else {
      due += share_;
      if (due < 1) continue;
      due -= 1;
    }
    pieces_.push_back(piece);
    log_weights_.push_back(is_target ? 0 : log_weight);
  }
}

}  // namespace heed
