#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tokenizer/tokenizer.hpp"

namespace heed {

/// Some text that an output is to hold. It is matched byte by byte, so any pieces that spell it will do.
struct Phrase {
  /// Tells whether the tokenizer can write exactly this text, and it is not too long.
  static bool is_possible(const Tokenizer& tokenizer, std::string_view text);
  Phrase(const Tokenizer& tokenizer, std::string_view text);

  /// It has word marks for spaces, and begins with one unless its script has no spaces.
  std::string spelling;
  /// For each number of bytes matched, these give a token that goes on, or -1, and how many tokens are left.
  std::vector<int> next_token;
  std::vector<int> tokens_left;
  /// This is the table of Knuth, Morris and Pratt: how many bytes still match when the next one does not.
  std::vector<uint8_t> fallback;
  /// It counts only at the very start of the output.
  bool only_first = false;
  /// It is a stand-in, and so may not get an ending as a term may.
  bool is_closed = false;
};

/// Any one of its phrases meets a constraint. The first may come anywhere.
using Constraint = std::vector<Phrase>;

/// Follows how far an output has come with each of a sentence's constraints.
class ConstraintTracker {
 public:
  /// The constraints may have this many phrases in all.
  static constexpr size_t most_phrases = 64;

  struct State {
    /// This has a bit for each constraint.
    uint64_t met = 0;
    /// The last token met these with a closed phrase, so the next may still undo them.
    uint64_t just_met = 0;
    /// This counts the bytes matched of each phrase.
    std::array<uint8_t, most_phrases> matched{};
  };

  /// `pieces` spell the tokens. Both must outlive this.
  ConstraintTracker(std::span<const Constraint> constraints, std::span<const std::string> pieces);

  State after(State state, int token, int position) const;
  /// Appends the tokens that begin or go on with an unmet constraint.
  void propose(const State& state, int position, std::vector<int>& tokens) const;
  /// Returns a number of tokens that is enough to meet all the constraints. Some proposed token always lowers it.
  int tokens_needed(const State& state) const;
  /// Counts the constraints that are met, and adds the share that is matched of the nearest other.
  float progress(const State& state) const;

 private:
  struct Entry {
    const Phrase* phrase;
    uint64_t bit;
  };

  std::span<const Constraint> constraints_;
  std::span<const std::string> pieces_;
  std::vector<Entry> entries_;
};

}  // namespace heed
