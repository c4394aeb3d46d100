#pragma once

#include <graft/driver/analysed_model.hpp>
#include <graft/driver/detail/set_input.hpp>
#include <graft/formats/model_file.hpp>
#include <graft/infer/rewriting.hpp>
#include <graft/support/path.hpp>

namespace graft::driver {

namespace detail {

[[nodiscard]] inline std::vector<value_id> values_of(const std::vector<declaration>& ports) {
  std::vector<value_id> out;
  out.reserve(ports.size());
  for (const declaration& port : ports) out.push_back(port.value);
  return out;
}
}  // namespace detail

GRAFT_INLINE model_source::model_source(const char* file) : file_(file) {}
GRAFT_INLINE model_source::model_source(std::string file) : file_(std::move(file)) {}
GRAFT_INLINE model_source::model_source(model loaded) : loaded_(std::make_shared<const model>(std::move(loaded))) {}
GRAFT_INLINE model_source::model_source(blob onnx_bytes) : bytes_(std::move(onnx_bytes)) {}

GRAFT_INLINE result<model> model_source::load() const { return load(om_contents::unpacked); }

GRAFT_INLINE result<model> model_source::load(om_contents contents) const {
  result<model> out = loaded_  ? *loaded_
                      : bytes_ ? read_onnx(*bytes_)
                               : load_model(graft::detail::path_of(file_), contents);
  if (!out && bytes_) return failure(error_kind::file, {"the bytes are no ONNX model: ", out.error().message});
  if (out && fixes_initializers_ && initializers_are_overridable(*out))
    (void)graft::detail::drop_initialized_inputs(out->main);
  for (const auto& [input, elements] : constants_)
    if (const result<> set = out ? detail::set_input(*out, input, elements) : result<>(); !set) return set.error();
  return out;
}

GRAFT_INLINE model_source model_source::with_constant(std::string input, std::string elements) const {
  model_source out = *this;
  out.constants_.emplace_back(std::move(input), std::move(elements));
  return out;
}

GRAFT_INLINE model_source model_source::with_fixed_initializers() const {
  model_source out = *this;
  out.fixes_initializers_ = true;
  return out;
}

GRAFT_INLINE result<value_id> analysed_model::find(std::string_view name) const {
  const value_id found = model().main.values.find(name);
  if (found == value_id::none) return failure(error_kind::request, {"the model has no value ", quote(name)});
  return found;
}

GRAFT_INLINE std::vector<value_id> analysed_model::inputs() const { return detail::values_of(model().main.inputs); }
GRAFT_INLINE std::vector<value_id> analysed_model::outputs() const { return detail::values_of(model().main.outputs); }

GRAFT_INLINE std::vector<value_id> analysed_model::computed() const {
  std::vector<value_id> out;
  for (const node_id id : known().order()) {
    const node& op = model().main.nodes[to_index(id)];
    if (is_ge_input(op)) continue;
    for (const value_id output : op.outputs)
      if (output != value_id::none) out.push_back(output);
  }
  return out;
}

GRAFT_INLINE result<analysed_model> analyse(const model_source& source, const inference_table& rules,
                                            const inference_options& sizes) {
  result<model> loaded = source.load();
  if (!loaded) return loaded.error();
  const auto known = graft::detail::infer_shared(std::make_shared<const model>(std::move(*loaded)), rules, sizes);
  if (!known) return known.error();
  return analysed_model(*known);
}

GRAFT_INLINE result<analysed_model> analyse(const model_source& source, const inference_table& rules) {
  return analyse(source, rules, {});
}

}  // namespace graft::driver
