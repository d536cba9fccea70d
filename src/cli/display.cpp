#include "cli/display.hpp"

#include "base/log.hpp"

namespace heed {

void TrainingDisplay::show(const TrainingProgress& now) {
  constexpr double longest_silence = 60;
  if (now.phase == TrainingProgress::Phase::starting) {
    since_line_ = {};
  } else if (now.phase == TrainingProgress::Phase::validating) {
    if (bar_.due()) bar_.draw(now.share_done, fmt::format("validating step {}", now.step));
  } else if (bar_.due()) {
    bar_.draw(now.share_done, fmt::format("step {}, loss {:.3f}, {:.0f} tokens/s, {} left", now.step, now.loss,
                                          now.tokens_a_second, format_duration(now.seconds_left)));
  } else if (!bar_.visible() && (now.logged || since_line_.seconds() > longest_silence)) {
    log::info("step {}, epoch {:.2f}: loss {:.3f}, learning rate {:.2e}, {:.0f} tokens/s, {} left", now.step,
              now.epochs, now.loss, now.learning_rate, now.tokens_a_second, format_duration(now.seconds_left));
    since_line_ = {};
  }
}

}  // namespace heed
