#pragma once

#include <deque>
#include <graft/infer/analysis.hpp>
#include <nlohmann/json_fwd.hpp>

namespace cli {
using graft::result;
using json = nlohmann::ordered_json;

/// The command line.
struct request {
  std::string model, output;
  bool as_json = false;
  graft::inference_options sizes;
  bool all = false, embed_weights = false, keep_calls = false;
  std::string why, value, range, node, target = "ge", fold_weights = "auto";
  std::optional<std::int64_t> axis;
  std::optional<std::int64_t> max_memory;
  std::optional<std::array<std::int64_t, 2>> tiles;
};

/// What a command prints on standard output.
using report = result<std::string>;

report infer(const request& asked);
report slice(const request& asked);
report tile(const request& asked);
report simplify(const request& asked);
report lower(const request& asked);
report convert(const request& asked);
report ops(const request& asked);

/// A model with its analysis, whose warnings have been printed.
struct subject {
  const graft::model& source;
  const graft::analysis& known;
};

result<subject> analyse(const request& asked);
result<graft::model> load(const request& asked, bool unpack = true);
result<> save(const graft::model& source, const request& asked, const graft::analysis* shapes = nullptr);
result<graft::value_id> find_value(const graft::model& source, const std::string& name);

/// Keeps a large object until the process ends, which is quicker than taking it apart.
template <std::movable T> T& kept(T object) {
  static auto* const all = new std::deque<T>();
  return all->emplace_back(std::move(object));
}

void prepare_heap(const request& asked);
void warn(const std::vector<std::string>& messages);
[[nodiscard]] std::string to_text(const json& document);
/// Adds a member without looking for an older one, which would take quadratic time.
void append_member(json& object, std::string_view key, json value);
[[nodiscard]] json to_json(graft::expr formula);
/// Rows with their columns aligned.
[[nodiscard]] std::string columns(const std::vector<std::vector<std::string>>& rows);
}  // namespace cli
