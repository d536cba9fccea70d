#include "api/loaded_model.hpp"

#include <tuple>
#include <utility>

#include "base/error.hpp"

namespace heed::v1 {
namespace {

const LoadedModel*& calling_model() {
  thread_local const LoadedModel* model = nullptr;
  return model;
}

}  // namespace

LoadedModel::LoadedModel(const Path& model, LoadSettings settings)
    : settings_(std::move(settings)),
      translator_(load_translator(model, settings_)),
      model_(std::filesystem::absolute(model)) {
  for (Path* aid : {&settings_.aids.glossary, &settings_.aids.memory}) {
    if (!aid->empty()) *aid = std::filesystem::absolute(*aid);
  }
}

const TextTranslator& LoadedModel::translator() {
  if (calling_model() == this) refuse("a callback must not use the translator that calls it; load another");
  if (process_ == process_id()) return *translator_;
  const std::scoped_lock lock(reloading_);
  if (process_ != process_id()) {
    abandon_if_forked();
    translator_ = load_translator(model_, settings_);
    process_ = process_id();
  }
  return *translator_;
}

ProgressCallback LoadedModel::watched(const ProgressCallback& callback) const {
  if (!callback) return {};
  return [this, &callback](double share) {
    const struct Mark {
      const LoadedModel* outer;
      ~Mark() { calling_model() = outer; }
    } mark{std::exchange(calling_model(), this)};
    callback(share);
  };
}

void LoadedModel::abandon_if_forked() {
  if (process_ != process_id()) std::ignore = translator_.release();
}

}  // namespace heed::v1
