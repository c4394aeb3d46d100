// What the verbs share in printing their reports and in writing their models.
#pragma once

#include <graft/driver/analysed_model.hpp>
#include <graft/driver/toolchain.hpp>
#include <graft/expr/abbreviate.hpp>
#include <graft/formats/model_file.hpp>
#include <graft/infer/infer.hpp>
#include <graft/ir/assumptions.hpp>
#include <graft/ir/tensors.hpp>
#include <graft/opset/convert.hpp>
#include <graft/serial/json.hpp>
#include <graft/support/path.hpp>

namespace graft::driver::detail {

using text_rows = std::vector<std::vector<std::string>>;

/// It is all ASCII, so that no name can drive a terminal.
[[nodiscard]] inline std::string one_line(const json& document) {
  return document.dump(-1, ' ', true, json::error_handler_t::replace) + "\n";
}

/// Adds a member without looking for an older one, which would take quadratic time.
inline void append_member(json& object, std::string_view key, json value) {
  object.get_ref<json::object_t&>().emplace_back(key, std::move(value));
}

[[nodiscard]] inline json formula_to_json(expr formula) {
  return formula.is_constant() ? json(formula.offset()) : formula.known() ? json(to_python(formula)) : json();
}

/// Rows with their columns aligned.
[[nodiscard]] inline std::string columns(const text_rows& rows) {
  constexpr std::size_t widest = 48;  // one long cell must not push a whole column off the screen
  std::vector<std::size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t k = 0; k < row.size(); ++k)
      if (row[k].size() <= widest) widths[k] = std::max(widths[k], row[k].size());
  }
  std::string out;
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t k = 0; k < row.size(); ++k)
      out.append("  ").append(printable(row[k])).append(widths[k] - std::min(widths[k], row[k].size()), ' ');
    out.erase(out.find_last_not_of(' ') + 1).append("\n");
  }
  return out;
}

/// The name, the type and the dims of each port, as they are declared.
[[nodiscard]] inline text_rows port_rows(const graph& owner, std::span<const declaration> ports) {
  text_rows rows;
  for (const declaration& port : ports) {
    std::vector<std::string> dims;
    for (const dimension& dim : port.type.dims.value_or(std::vector<dimension>{"..."}))
      dims.push_back(dim.size ? std::to_string(*dim.size) : dim.name.value_or("?"));
    const bool is_tensor = port.type.kind == value_kind::tensor;
    rows.push_back({std::string(owner.values.name(port.value)),
                    is_tensor ? concat({port.type.type}) : concat({port.type.kind}),
                    is_tensor ? concat({"[", join(dims), "]"}) : ""});
  }
  return rows;
}

/// A model that was read from bytes has no folder, so a file written from it would refer to data that is not there.
[[nodiscard]] inline bool has_unreachable_data(const model& source) {
  bool found = false;
  for_each_tensor(
      source, [&](const tensor& data) { found = found || (data.storage == tensor_storage::external && !data.source); });
  return found;
}

[[nodiscard]] inline error unreachable_data() {
  return failure(error_kind::request, {"the model's external data is not loaded; pass the model by its path"});
}

/// Converts a model to the opset that a request asks for, if it asks for one.
inline result<> retarget(const toolchain& tools, model& made, std::optional<std::int64_t> opset,
                         progress_monitor* monitor, std::vector<std::string>& warnings) {
  if (!opset) return {};
  result<converted_model> out = convert_opset(std::move(made), *tools.rules, *tools.contracts, *opset, monitor);
  if (!out) return out.error();
  made = std::move(out->model);
  warnings.insert(warnings.end(), out->warnings.begin(), out->warnings.end());
  return {};
}

/// The same for the source of a verb whose own nodes need a recent opset. It is converted only if it is older.
inline result<> modernize(const toolchain& tools, model& source, std::optional<std::int64_t> opset,
                          progress_monitor* monitor) {
  std::vector<std::string> warnings;
  return opset_of(source.opsets, "") < first_target_opset ? retarget(tools, source, opset, monitor, warnings)
                                                          : result<>();
}

/// Where a verb writes its model. It notes the source's files before a rewrite drops the last reference to one.
class destination {
 public:
  template <class Request>
  destination(const toolchain& tools, const Request& asked, const model& source)
      : rules_(*tools.rules), path_(asked.output) {
    if constexpr (requires { asked.judge; }) judge_ = asked.judge;
    if (path_.empty()) return;
    options_.spared = files_of(source);
    if (!asked.source.file().empty()) options_.spared.model = graft::detail::path_of(asked.source.file());
    options_.monitor = asked.sizes.monitor;
    options_.draws_all = false;
    if constexpr (requires { asked.all; }) options_.draws_all = asked.all;
    lacks_data_ = asked.source.file().empty() && has_unreachable_data(source);
  }

  /// Does nothing if the request asks for no file. A picture shows `shapes`, or else those that the model itself gives.
  result<> save(const model& made, std::vector<std::string>& warnings, const analysis* shapes = nullptr) {
    options_.warnings = &warnings;
    if (lacks_data_ && extension_of(path_) != ".dot") return unreachable_data();
    if (result<> judged = judge_ && shapes == nullptr ? judge_(made) : result<>(); !judged) return judged;
    options_.shapes = shapes;
    if (shapes == nullptr && extension_of(path_) == ".dot")
      if (const result<analysis> own = graft::infer(made, rules_, {.monitor = options_.monitor}))
        return save(made, warnings, &*own);
    return path_.empty() ? result<>() : save_model(made, path_, options_);
  }

  /// Whether several models have their weights in common.
  enum class weights : std::uint8_t { shared, own };

  result<> save_all(std::span<const model> made, std::span<const std::filesystem::path> paths, weights kind,
                    std::vector<std::string>& warnings) {
    options_.warnings = &warnings;
    if (lacks_data_) return unreachable_data();
    for (const model& one : made)
      if (result<> judged = judge_ ? judge_(one) : result<>(); !judged) return judged;
    if (path_.empty()) return {};
    if (kind == weights::shared) return save_with_shared_weights(made, paths, path_, options_);
    for (std::size_t k = 0; k < made.size(); ++k)
      if (result<> saved = save_model(made[k], paths[k], options_); !saved) return saved;
    return {};
  }

  void draw_together(std::vector<node_id> nest) { options_.nests.push_back(std::move(nest)); }

  /// For a file that is no model.
  result<> save_text(std::string_view text) const {
    if (result<> allowed = graft::detail::source_guard(options_.spared, path_).check_output(); !allowed) return allowed;
    staged_files files;
    const result<> written = files.append(path_, text);
    return written ? files.commit() : written;
  }

 private:
  const inference_table& rules_;
  std::filesystem::path path_;
  save_options options_;
  model_judge judge_;
  bool lacks_data_ = false;
};

/// The section that defines the names in the formulas above it.
[[nodiscard]] inline std::string where(const abbreviator& brief) {
  std::string out = brief.parts().empty() ? "" : "where\n";
  for (const auto& [name, formula] : brief.parts()) out += concat({"  ", name, " = ", formula, "\n"});
  return out;
}

/// What a model takes for granted, as one text.
[[nodiscard]] inline std::string assumes(const model& made) { return join(assumptions_of(made), "; "); }

/// A clause for the line that says what was written.
[[nodiscard]] inline std::string only_where(const model& made) {
  constexpr std::size_t most_shown = 6;
  std::vector<std::string> shown = assumptions_of(made);
  if (const std::size_t all = shown.size(); all > most_shown + 1) {
    shown.resize(most_shown);
    shown.push_back(concat({"and ", all - most_shown, " more, which --json lists"}));
  }
  return shown.empty() ? "" : ", which holds only where " + printable(join(shown, "; "));
}

/// The last lines of the report of a verb that rewrites a model.
[[nodiscard]] inline std::string where_it_holds(const model& made, const std::vector<std::string>& unchecked) {
  return concat({only_where(made), "\n",
                 unchecked.empty() ? "" : "nothing checks that " + printable(join(unchecked, "; ")) + "\n"});
}

[[nodiscard]] inline std::optional<std::int64_t> bytes_on_disk(const std::filesystem::path& file) {
  std::error_code fault;
  const std::uintmax_t bytes = std::filesystem::file_size(file, fault);
  return fault ? std::nullopt : std::optional(static_cast<std::int64_t>(bytes));
}

/// The last line of the report of a verb that makes a model.
[[nodiscard]] inline std::string wrote(const std::filesystem::path& path) {
  return path.empty() ? "made a model" : "wrote " + printable(path.string());
}

/// The ports of a model that a verb has made, and the start of the line that says so.
[[nodiscard]] inline std::string interface_text(const graph& made, const std::filesystem::path& path) {
  return concat({"inputs\n", columns(port_rows(made, made.inputs)), "outputs\n", columns(port_rows(made, made.outputs)),
                 wrote(path), ", with ", made.nodes.size(), " nodes"});
}

[[nodiscard]] inline json interface_json(const model& made, const std::filesystem::path& path) {
  const auto ports = [&](const std::vector<declaration>& listed) {
    json out = json::object();
    for (const declaration& port : listed) {
      json dims = port.type.dims ? json::array() : json();
      for (const dimension& dim : port.type.dims.value_or(std::vector<dimension>()))
        dims.push_back(dim.size ? json(*dim.size) : dim.name ? json(*dim.name) : json());
      append_member(out, made.main.values.name(port.value), {{"dtype", to_string(port.type.type)}, {"shape", dims}});
    }
    return out;
  };
  return {{"output", path.string()},
          {"inputs", ports(made.main.inputs)},
          {"outputs", ports(made.main.outputs)},
          {"nodes", made.main.nodes.size()},
          {"assumes", assumes(made)}};
}

}  // namespace graft::driver::detail
