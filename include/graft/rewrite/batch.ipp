// The model is simplified for one sample, batched node by node (batch/pass.hpp), and simplified again.
#pragma once

#include <graft/ir/assumptions.hpp>
#include <graft/ir/references.hpp>
#include <graft/ir/splice.hpp>
#include <graft/rewrite/batch.hpp>
#include <graft/rewrite/batch/pass.hpp>

namespace graft {

namespace detail::batching {

using input_dims = std::map<std::string, std::size_t>;

[[nodiscard]] inline input_dims usual_dims(const analysis& known) {
  const graph& source = known.source().main;
  std::set<value_id> weights;
  for (const initializer& weight : source.initializers) weights.insert(weight.value);
  input_dims out;
  std::optional<expr> first;
  for (const declaration& input : source.inputs) {
    const std::span<const expr> dims = known[input.value].dims;
    if (dims.empty() || weights.contains(input.value)) continue;
    if (!first) first = dims[0];
    const auto named = first->is_constant() ? dims.end() : std::ranges::find_if(dims, is_formula(*first));
    if (named != dims.end() || identical(dims[0], 1))
      out.emplace(source.values.name(input.value), named != dims.end() ? to_index(named - dims.begin()) : 0);
  }
  return out;
}

inline result<input_dims> dims_to_batch(const analysis& known, const batch_options& options) {
  const graph& source = known.source().main;
  input_dims out = options.along.empty() ? usual_dims(known) : input_dims();
  for (const auto& [name, dim] : options.along) {
    if (std::ranges::count(source.inputs, source.values.find(name), &declaration::value) == 0)
      return failure(error_kind::request, {"the model has no input ", quote(name)});
    const fact& input = known[name];
    const std::int64_t place = dim < 0 ? dim + std::ssize(input.dims) : dim;
    if (place < 0 || place >= std::ssize(input.dims) || input.dims[to_index(place)].constant().value_or(1) != 1)
      return failure(error_kind::request,
                     {"expected a dim of 1 as dim ", dim, " of ", quote(name), ", which is ", input});
    out.emplace(name, to_index(place));
  }
  if (!out.empty()) return out;
  return failure(error_kind::request, {"no input starts with a dim of 1; name the dims of the batch with --along"});
}

/// The model with the sizes that the user has given, and with 1 as each dim that gets the batch.
[[nodiscard]] inline model for_one_sample(const analysis& known, const input_dims& along) {
  model out = known.source();
  for (std::size_t k = 0; k < out.main.inputs.size(); ++k) {
    declaration& input = out.main.inputs[k];
    input.type = known.bound_inputs().types[k];
    if (const auto own = along.find(std::string(out.main.values.name(input.value)));
        own != along.end() && input.type.dims)
      (*input.type.dims)[own->second] = dimension(1);
  }
  return out;
}

}  // namespace detail::batching

GRAFT_INLINE result<batched> batch(model source, const batching_tools& tools, const batch_options& options) {
  constexpr std::int64_t first_opset = 13;
  if (source.dialect != dialect::onnx || opset_of(source.opsets, "") < first_opset)
    return failure(error_kind::request, {"only an ONNX model of opset ", first_opset, " or later can be batched"});
  std::vector<std::string> warnings;
  drop_training(source, warnings);
  if (const result<> inlined = inline_functions(source); !inlined) return inlined.error();
  inference_options sizes = options.sizes;
  sizes.mode.reads_formula_names = false;
  const result<analysis> usual = infer(source, tools.rules, sizes);
  if (!usual) return usual.error();
  const result<detail::batching::input_dims> along = detail::batching::dims_to_batch(*usual, options);
  if (!along) return along.error();

  sizes.inputs.clear();
  sizes.sizes.clear();
  result<simplified_model> sample =
      simplify_with_report(detail::batching::for_one_sample(*usual, *along), tools.rules, tools.rewrites,
                           {.sizes = sizes, .weights = weight_folding::never, .checks = checking::none});
  if (!sample) return sample.error();
  sizes.assumptions.clear();
  const result<prepared_model> plain = prepare(std::move(sample->model), tools.rules, sizes);
  if (!plain) return plain.error();
  result<model> made = detail::batching::batch_pass(*plain->known, tools.inferers).run(*along, sizes.monitor);
  if (!made) return made.error();

  // What an earlier verb has noted about the fixed sizes of the ports no longer holds.
  std::vector<std::string> assumed = plain->assumptions;
  std::erase_if(assumed, [](const std::string& item) { return item.ends_with(']') || item.ends_with(" == 1"); });
  std::erase_if(made->metadata, [](const auto& entry) { return entry.first.starts_with("graft."); });
  set_assumptions(*made, assumed);
  mend_references(*made, source);
  result<simplified_model> simple =
      simplify_with_report(std::move(*made), tools.rules, tools.rewrites,
                           {.sizes = sizes, .weights = weight_folding::never, .checks = options.checks});
  if (!simple) return failure(simple.error().kind, {"the batched model is not valid: ", simple.error().message});
  return batched{std::move(simple->model), std::move(simple->unchecked), std::move(warnings)};
}

}  // namespace graft
