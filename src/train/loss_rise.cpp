#include "train/loss_rise.hpp"

#include <fmt/format.h>

#include <optional>

namespace heed {
namespace {

struct LossChange {
  double from;
  double to;

  bool exceeds(double factor) const { return to > factor * from; }
};

std::optional<LossChange> find_rise(double first_loss, const LearningCurves& curves) {
  const LossChange training{first_loss > 0 ? first_loss : curves.train.front().loss, curves.train.back().loss};
  // When the training loss has clearly fallen, a rise in validation is overfitting.
  if (!training.exceeds(0.9)) return {};

  // A trained model's loss varies too much between batches for the first one to be a measure.
  const bool fine_tuned = curves.valid.front().step == 0;
  const LossChange validation{fine_tuned ? curves.valid.front().loss : training.from, curves.valid.back().loss};
  if (fine_tuned) return validation.exceeds(1.05) ? std::optional(validation) : std::nullopt;
  // Here the start was measured on other sentences, so it takes a wider margin.
  if (validation.exceeds(1.25)) return validation;
  return training.exceeds(1.05) ? std::optional(training) : std::nullopt;
}

}  // namespace

std::string loss_rise_warning(double first_loss, const LearningCurves& curves, float learning_rate) {
  if (curves.train.empty() || curves.valid.empty()) return "";
  const std::optional<LossChange> rise = find_rise(first_loss, curves);
  if (!rise) return "";
  return fmt::format(
      "the loss ended at {:.2f}, above the {:.2f} at which it started, so training made the model worse. "
      "training.learning_rate ({:g}) is probably too high: lower it tenfold or more, and train from the start",
      rise->to, rise->from, learning_rate);
}

}  // namespace heed
