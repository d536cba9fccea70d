#pragma once

#include <memory>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "interop/foreign_weights.hpp"
#include "io/json.hpp"

namespace heed {

/// One of a foreign folder's JSON objects. Each getter refuses a value of the wrong type, naming the file and the key.
class ForeignSettings {
 public:
  enum class Need { required, optional };

  /// An optional file that is absent reads as an empty object.
  ForeignSettings(const Path& folder, const char* name, Need need);

  const std::string& file() const { return file_; }
  const Json& values() const { return *values_; }
  /// A key whose value is null counts as absent.
  bool has(const std::string& key) const;

  /// Returns a whole number from 0 to a million, and refuses if the key is absent.
  int count(const std::string& key) const;
  int count(const std::string& key, int absent) const { return has(key) ? count(key) : absent; }
  double number(const std::string& key, double absent) const;
  bool flag(const std::string& key, bool absent) const;
  std::string text(const std::string& key, const char* absent) const;

 private:
  void require(bool holds, const std::string& key) const;

  std::string file_;
  std::shared_ptr<const Json> values_;
};

/// A Hugging Face model folder, as it was downloaded.
struct ForeignFolder {
  Path path;
  /// This is its config.json.
  ForeignSettings settings;
  ForeignWeights weights;

  bool has(const char* name) const;
  /// Returns the bytes of one of its files.
  std::string read(const char* name) const;
  /// Reads a key of generation_config.json, or else of config.json.
  int generation_count(const std::string& key, int absent) const;
  /// Returns the first of these tensors that the weights have, or null.
  const ForeignTensor* first_present(const std::vector<std::string>& names) const;
  /// Refuses a config that heed cannot build, and blames config.json for it.
  void check(const Config& config) const;
};

/// Reads whichever weights the folder has, in one file or in shards.
ForeignWeights read_foreign_weights(const Path& folder);

}  // namespace heed
