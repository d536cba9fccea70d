#pragma once

#include <string>
#include <vector>

#include "config/key.hpp"

// The schema is the list of all keys. Each is declared once, in the file of its section under config/keys/.
namespace heed {

/// Returns every key, bound to its field in `config`. A side of the tokenizer has keys only if it has units of its own.
/// Each Use is as of this call. The order is that of config.json, and experiment identities depend on it: a new key may
/// go anywhere, but the old ones must keep their order.
std::vector<Key> keys_of(Config& config);
/// `name` is the corpus's own key, such as "data.train.0".
std::vector<Key> keys_of(CorpusConfig& corpus, const std::string& name);

/// Returns the default config, but with the keys that exist only when each side has a tokenizer of its own.
Config config_with_all_keys();

}  // namespace heed
