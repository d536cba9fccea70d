#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace heed {

struct PickleNode {
  enum class Kind {
    other,    ///< None, a float or a huge integer.
    integer,  ///< Also a bool.
    text,
    sequence,    ///< A tuple or a list.
    dictionary,  ///< `items` are keys and values in turn.
    global,      ///< `text` is "module.name".
    call,        ///< `text` names the function, and `items` are its arguments.
    persistent,  ///< `items` are the fields of a reference to data outside the pickle.
  };

  Kind kind = Kind::other;
  int64_t integer = 0;
  std::string text;
  /// These may form cycles.
  std::vector<PickleNode*> items;
};

/// A Python pickle read as inert data: a call is only recorded, and nothing is imported or run. It knows the
/// operations that torch.save uses, and refuses others with an InputError.
class Pickle {
 public:
  /// Reads one pickle, and removes it from the front of `bytes`.
  explicit Pickle(std::string_view& bytes);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  const PickleNode& root() const { return *root_; }
  /// Returns the name of every function and class that the pickle mentions.
  std::vector<std::string> globals() const;

 private:
  std::deque<PickleNode> nodes_;
  const PickleNode* root_;
};

}  // namespace heed
