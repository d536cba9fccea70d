#include "experiment/experiment_file.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "config/document.hpp"
#include "text/unicode.hpp"

namespace heed {
namespace {

void check_members(const Json& object, const std::string& name, const std::vector<std::string>& known) {
  if (!object.is_object())
    refuse("{} must be an object with keys such as {}, not {}", name, known[0], json_excerpt(object));
  for (const auto& member : object.items()) {
    if (std::ranges::count(known, member.key()) > 0) continue;
    refuse("unknown key {0}.{1}; the nearest known key is {0}.{2}", name, member.key(),
           nearest_name(member.key(), known));
  }
}

std::vector<Sweep> sweeps_in(const Json& section, const std::string& name) {
  const Json lists = section.value(name, Json::object());
  const auto is_list = [](const Json& values) { return values.is_array() && !values.empty(); };
  if (!lists.is_object() || !std::all_of(lists.begin(), lists.end(), is_list)) {
    refuse(R"(compare.{} must give keys their lists of values, as {{"model.dim": [128, 256]}}, not {})", name,
           json_excerpt(lists));
  }
  std::vector<Sweep> sweeps;
  for (const auto& member : lists.items()) {
    sweeps.push_back({.key = member.key(), .from_file = true});
    for (const Json& value : member.value()) sweeps.back().values.push_back(value.dump());
  }
  return sweeps;
}

NamedSettings variant_in(const Json& variant, const std::string& name) {
  check_members(variant, name, {"name", "set"});
  const Json label = variant.value("name", Json());
  const Json settings = variant.value("set", Json::object());
  if (!label.is_string() || label.get_ref<const std::string&>().empty() || !settings.is_object()) {
    refuse(R"({} must look like {{"name": "deep", "set": {{"model.encoder.layers": 6}}}}, not {})", name,
           json_excerpt(variant));
  }
  NamedSettings named{label.get<std::string>(), {}};
  // The settings come in the order of their names, so a section comes before the keys inside it.
  for (const auto& member : settings.items()) named.settings.push_back(member.key() + "=" + member.value().dump());
  return named;
}

void read_compare_section(const Json& section, ExperimentFile& experiment) {
  check_members(section, "compare", {"seeds", "variants", "vary", "tune"});
  if (const auto seeds = section.find("seeds"); seeds != section.end()) {
    if (!seeds->is_number_unsigned() || *seeds < 1 || *seeds > 1000) {
      refuse("compare.seeds must be a whole number from 1 to 1000, not {}", json_excerpt(*seeds));
    }
    experiment.seeds = seeds->get<int>();
  }
  const Json variants = section.value("variants", Json::array());
  if (!variants.is_array()) refuse("compare.variants must be a list, not {}", json_excerpt(variants));
  for (const Json& variant : variants) {
    experiment.variants.push_back(variant_in(variant, fmt::format("compare.variants.{}", experiment.variants.size())));
  }
  experiment.vary = sweeps_in(section, "vary");
  const std::vector<Sweep> tuned = sweeps_in(section, "tune");
  if (tuned.size() > 1) refuse("compare.tune takes one key, not {}", tuned.size());
  if (!tuned.empty()) experiment.tune = tuned[0];
}

}  // namespace

Sweep parse_sweep(const std::string& text, std::string_view option) {
  const size_t equals = std::min(text.find('='), text.size());
  Sweep sweep{text.substr(0, equals), {""}};
  int depth = 0;
  bool quoted = false;
  for (size_t place = equals + 1; place < text.size(); ++place) {
    const char letter = text[place];
    if (letter == ',' && depth == 0 && !quoted) {
      sweep.values.emplace_back();
      continue;
    }
    sweep.values.back() += letter;
    if (quoted && letter == '\\' && place + 1 < text.size()) sweep.values.back() += text[++place];
    if (letter == '"') quoted = !quoted;
    if (!quoted && (letter == '[' || letter == '{' || letter == '(')) ++depth;
    if (!quoted && (letter == ']' || letter == '}' || letter == ')')) --depth;
  }
  for (std::string& value : sweep.values) value = std::string(trim(value));
  if (sweep.key.empty() || std::ranges::count(sweep.values, "") > 0) {
    refuse("{} {}: write it as key.path=a,b,c, such as model.decoder.attention.score=dot,additive", option, text);
  }
  return sweep;
}

ExperimentFile::ExperimentFile(Path file, std::string text, Overrides overrides)
    : file_(std::move(file)), text_(std::move(text)), overrides_(std::move(overrides)) {
  const ConfigDocument document(text_, file_, overrides_);
  try {
    if (!document.compare_section().is_null()) read_compare_section(document.compare_section(), *this);
  } catch (const InputError& error) {
    refuse("{}: {}", file_.string(), error.what());
  }
}

Config ExperimentFile::config_with(const Overrides& own_settings, const Overrides& last) const {
  Overrides overrides = overrides_;
  overrides.insert(overrides.end(), last.begin(), last.end());
  return training_config_of(ConfigDocument(text_, file_, overrides, own_settings), /*quiet=*/true);
}

}  // namespace heed
