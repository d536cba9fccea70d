#include "nn/attention/kv_cache.hpp"

#include <algorithm>

#include "autodiff/ops/general.hpp"

namespace heed {

std::optional<SparseMask> KVCacheIndex::extend(Workspace& workspace, const Indices& parents) {
  parents_ = parents;
  if (holds_sums_) return {};
  const int inherited = radius_ > 0 ? std::min(length_, radius_) : length_;
  const size_t length = inherited + 1;
  List<int> rows = workspace.list<int>(parents.size() * length);
  List<char> taken = workspace.list<char>(row_count_ + parents.size());
  for (size_t i = 0; i < parents.size(); ++i) {
    const Indices kept = rows_.range((parents[i] + 1) * length_ - inherited, inherited);
    std::ranges::copy(kept, &rows[i * length]);
    for (const int row : kept) taken[row] = 1;
  }

  List<int> fresh = workspace.list<int>(parents.size());
  int next = 0;
  for (size_t i = 0; i < parents.size(); ++i) {
    while (taken[next] != 0) ++next;
    rows[i * length + inherited] = fresh[i] = next++;
  }
  row_count_ = std::max(row_count_, next);
  length_ = inherited + 1;
  rows_ = workspace.indices(std::move(rows));
  fresh_rows_ = workspace.indices(std::move(fresh));
  return SparseMask{{workspace.counting(parents.count() + 1, length_), rows_}};
}

KeyValues KVCache::store(Context& context, const KeyValues& fresh) {
  const int needed = cache_index_->row_count();
  const auto store_in = [&](Tensor& storage, const View& rows) {
    if (needed > storage.rows) {
      Tensor larger = context.tensor(std::max(cache_index_->expected_rows(), needed + needed / 2), rows.cols);
      if (storage) context.run("cache")->axpby(1, storage, 0, larger.row_range(0, storage.rows));
      storage = std::move(larger);
    }
    context.run("cache")->scatter(rows, cache_index_->fresh_rows(), storage);
    return context.variable(storage.part(storage.row_range(0, needed)));
  };
  return {store_in(keys_, fresh.keys.value), store_in(values_, fresh.values.value)};
}

Var KVCache::add_to_sums(Context& context, const Var& fresh) {
  sums_ = sums_ ? add(context, gather(context, sums_, cache_index_->parents()), fresh) : fresh;
  return sums_;
}

}  // namespace heed
