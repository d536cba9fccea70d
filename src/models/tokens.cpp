#include "models/tokens.hpp"

#include "base/error.hpp"
#include "base/random.hpp"

namespace heed {

Tokens::Tokens(Workspace& workspace, const Sequences& batch, std::span<const int> chosen) {
  List<int> starts = workspace.list<int>(chosen.size() + 1);
  for (size_t i = 0; i < chosen.size(); ++i) {
    expect(batch.length(chosen[i]) > 0, "a sequence has at least its end token");
    starts[i + 1] = starts[i] + batch.length(chosen[i]);
  }
  List<int> all_ids = workspace.list<int>(starts.back());
  List<int> all_keys = workspace.list<int>(starts.back());
  for (size_t i = 0; i < chosen.size(); ++i) {
    const std::span<const int> sentence = batch[chosen[i]];
    for (size_t position = 0; position < sentence.size(); ++position) {
      all_ids[starts[i] + position] = sentence[position];
      all_keys[starts[i] + position] = static_cast<int>(mix(mix(0, chosen[i]), position));
    }
  }
  ids = workspace.indices(std::move(all_ids));
  offsets = workspace.indices(std::move(starts));
  keys = workspace.indices(std::move(all_keys));
}

}  // namespace heed
