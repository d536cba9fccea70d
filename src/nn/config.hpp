#pragma once

#include <string>

namespace heed {

enum class CellType { gru, lstm };
enum class NormPlace { pre, post };
enum class WindowType { global, monotonic, predictive };
/// Which state an RNN decoder attends with: this step's (Luong) or the last one's (Bahdanau).
enum class QueryState { current, previous };

/// What every attention layer is built from.
struct AttentionConfig {
  std::string score = "scaled_dot";
  /// Width of the score's tanh layer, over all heads. 0: the model's.
  int dim = 0;
  std::string normalizer = "softmax";
};

struct SelfAttentionConfig : AttentionConfig {
  /// How many neighbours a token sees on each side. 0: all.
  int radius = 0;
};

/// How a decoder reads the source.
struct CrossAttentionConfig : AttentionConfig {
  WindowType window = WindowType::global;
  int half_width = 10;
  QueryState query = QueryState::current;
};

}  // namespace heed
