// ONNX's conventions, which every target but GE follows.
#pragma once

#include <graft/infer/annotate.hpp>
#include <graft/ir/order.hpp>
#include <graft/ir/prune.hpp>
#include <graft/lower/detail/dialect.hpp>
#include <graft/lower/lowering.hpp>

namespace graft::detail {

class onnx_dialect final : public dialect_policy {
 public:
  onnx_dialect(drafts& all, workspace& space, std::string_view domain, std::int64_t opset)
      : drafts_(all), space_(space) {
    out_.opsets.push_back({std::string(domain), opset});
  }
  /// For a source that stays an ONNX model. Its own nodes keep their meaning only at the opsets that it imports.
  onnx_dialect(drafts& all, workspace& space, const model& source)
      : drafts_(all), space_(space), source_(&source), out_(with_main(source, {})) {
    out_.ir_version = std::max(out_.ir_version, first_with_plain_weights);
    out_.rest = {};  // it may name values that are gone
  }

  [[nodiscard]] foreign_operators foreigners() const override { return foreign_operators::stay; }
  result<> check_type(dtype /*type*/) const override { return {}; }

  std::int64_t import(std::string_view domain, std::int64_t opset) override {
    if (const auto kept = source_ != nullptr ? opset_of(source_->opsets, domain) : std::nullopt) return *kept;
    const auto found =
        std::ranges::find_if(out_.opsets, [&](const opset_import& entry) { return entry.domain == domain; });
    opset_import& entry =
        found != out_.opsets.end() ? *found : out_.opsets.emplace_back(opset_import{std::string(domain), opset});
    entry.version = std::max(entry.version, opset);
    return entry.version;
  }

  term constant(tensor data, std::string_view name) override {
    if (data.ge) data = bare(data);
    const term value = drafts_.make_constant(space_, data);
    drafts_.name(value, name);
    drafts_.current->weights.push_back({as_id(value), std::move(data)});
    return value;
  }

  term input(const fact& inferred, std::string_view name, std::optional<std::int64_t> /*caller_port*/) override {
    return drafts_.make_input(inferred, name);
  }

  term copy(term value) override {
    const term made = drafts_.make(drafts_.about(value));
    drafts_.append("", "Identity", {value}, {made}, {});
    import("", onnx::target::opset);
    return made;
  }

  void complete(node& /*op*/, const schema& /*decl*/) override {}

  [[nodiscard]] graph finish_subgraph(std::string_view title, terms results, subgraph_role /*role*/) override {
    // The outputs of a subgraph have to be made inside it.
    for (term& value : results)
      if (value != term::none) value = copy(value);
    graph done = finish(title, results);
    // The dims may differ from one run to the next.
    for (std::vector<declaration>* ports : {&done.inputs, &done.outputs})
      for (declaration& port : *ports)
        if (port.type.dims && !port.type.dims->empty()) port.type.dims.reset();
    return done;
  }

  [[nodiscard]] model finish_model(std::string_view title, const terms& results) override {
    out_.main = finish(title, results);
    if (source_ != nullptr)
      keep_declared_outputs(source_->main);
    else if (is_onnx())
      import_newer_types();
    return std::move(out_);
  }

 private:
  [[nodiscard]] graph finish(std::string_view title, const terms& results) {
    const terms inputs = drafts_.current->inputs;
    graph done = drafts_.to_graph(std::move(*drafts_.current), title);
    const auto declared = [&](term value) {
      return declaration{drafts_.value_in(done, value), to_value_type(drafts_.shown(drafts_.about(value)))};
    };
    for (const term value : inputs) done.inputs.push_back(declared(value));
    for (const term value : results) done.outputs.push_back(declared(value));
    // Many constant inputs of GE's operators become attributes, and onnxruntime warns of each weight that is left over.
    if (is_onnx()) drop_unread(done);
    return done;
  }

  [[nodiscard]] bool is_onnx() const { return source_ != nullptr || out_.opsets[0].domain.empty(); }

  /// After an operator that graft does not know, the source's word is all that there is.
  void keep_declared_outputs(const graph& before) {
    for (std::size_t k = 0; k < std::min(before.outputs.size(), out_.main.outputs.size()); ++k)
      if (!out_.main.outputs[k].type.dims) out_.main.outputs[k].type = before.outputs[k].type;
  }

  /// The narrowest types came to ONNX after the opset that is otherwise written.
  void import_newer_types() {
    for (std::size_t k = 0; k < drafts_.term_count(); ++k) {
      const type_arrival needed = arrival_of(drafts_.about(static_cast<term>(k)).type);
      if (needed.opset <= out_.opsets[0].version) continue;
      out_.opsets[0].version = needed.opset;
      out_.ir_version = needed.ir_version;
    }
  }

  static constexpr std::int64_t ir_version = 10;               // that of `onnx::target::opset`
  static constexpr std::int64_t first_with_plain_weights = 4;  // before it, each had to be an input too

  drafts& drafts_;
  workspace& space_;
  const model* source_ = nullptr;
  model out_{.dialect = dialect::onnx, .ir_version = ir_version};
};

}  // namespace graft::detail
