// Takes the operators that lowerings emit: infers each, and adds it to the result or lowers it further.
#pragma once

#include <graft/expr/print.hpp>
#include <graft/lower/detail/ge_dialect.hpp>
#include <graft/lower/detail/onnx_dialect.hpp>
#include <graft/lower/lowering.hpp>

namespace graft::detail {

struct lowering_job {
  const analysis& known;  // right at every size, empty inputs included
  const analysis& usual;  // with the shorter formulas for positive sizes
  const inference_table& rules;
  erased_target target;
  bool keep_calls;
  progress_monitor* monitor;
  std::vector<std::string> assumed;

  /// Whether the source is an ONNX model already, of which only the nodes of other domains are lowered.
  [[nodiscard]] bool stays_onnx() const { return target.domain.empty() && known.source().dialect == dialect::onnx; }
};

[[nodiscard]] inline std::unique_ptr<dialect_policy> policy_of(const lowering_job& job, drafts& all) {
  if (job.target.domain == ge_domain) return std::make_unique<ge_dialect>(all, job.known.space(), job.known.source());
  if (job.stays_onnx()) return std::make_unique<onnx_dialect>(all, job.known.space(), job.known.source());
  return std::make_unique<onnx_dialect>(all, job.known.space(), job.target.domain, job.target.opset);
}

/// The half of a `graph_sink` that knows nothing of the source's graphs.
class operator_sink : protected graph_sink {
 protected:
  explicit operator_sink(const lowering_job& job)
      : job_(job),
        space_(job.known.space()),
        drafts_(job.known),
        dialect_(policy_of(job, drafts_)),
        assumed_(job.assumed) {}
  ~operator_sink() = default;

  [[nodiscard]] const fact& about(term value) const override { return drafts_.about(value); }

  term constant(tensor data) override {
    // A call that takes the place of a lowering's nodes drops their constants too.
    term* shared = job_.keep_calls ? nullptr : drafts_.current->small_constants.slot(data);
    if (shared == nullptr) return dialect_->constant(std::move(data), {});
    // One that has got a name stands for a value of the source.
    if (*shared == term::none || drafts_.is_named(*shared)) *shared = dialect_->constant(std::move(data), {});
    return *shared;
  }

  void note_failure_at_zero(expr size) override {
    size = simplified(size);
    if (!proved(size > 0))
      assumed_.push_back(origin_of(size) == symbol_origin::input ? to_string(size > 0) : "computed sizes are not 0");
  }

  result<terms> add(const schema& decl, const terms& inputs, attribute_list attributes, std::size_t outputs) override {
    const std::int64_t opset = opset_for(decl);
    const result<erased_lowering> next = next_lowering(decl, opset);
    if (!next) return next.error();
    erased_lowering further = *next;
    const std::int64_t imported = further.apply == nullptr ? dialect_->import(decl.domain, opset) : opset;
    if (imported != opset && !decl.opsets.contains(imported))
      return failure({"it needs ", decl, " of opset ", decl.opsets.first, ", and the model imports ", imported});
    // An operator's lowering into its own dialect restates it, for an older opset or for types that it lacks.
    if (imported < opset && &decl != restated_) further = job_.target.lowering_of(decl, opset);
    std::vector<fact> given, found(outputs);
    for (const term value : inputs) given.push_back(about(value));
    call state{&space_, &decl, further.apply == nullptr ? imported : opset, &attributes, given, found};
    const inference_table::row row = job_.rules.find(decl.domain, decl.name, state.opset);
    apply_rules(row ? *row.entry : inference_entry{}, state);
    if (state.state == status::invalid) return failure({"as ", decl.name, ", ", state.reason});
    terms fed = inputs;
    while (!fed.empty() && fed.back() == term::none) fed.pop_back();
    if (further.apply == nullptr) {
      const result<> offered = check_types(decl, fed, found[0]);
      if (offered) return append(decl, fed, std::move(attributes), found);
      further = job_.target.lowering_of(decl, opset);
      if (further.apply == nullptr) return offered.error();
    }

    terms results(outputs, term::none);
    call inner{&space_, &decl, imported, &attributes, std::span(given).first(fed.size()), found};
    const schema* const outer = std::exchange(restated_, &decl);
    const result<> built = build(further, inner, fed, results);
    restated_ = outer;
    if (!built) return failure({nested_builds_ == 1 ? concat({"as ", decl.name, ", "}) : "", built.error().message});
    return results;
  }

  result<> build(const erased_lowering& entry, call& state, const terms& inputs, terms& results) {
    if (nested_builds_ >= limits::nesting * 2) return failure({"its lowerings emit each other without end"});
    ++nested_builds_;
    expansions_ += entry.expands ? 1 : 0;
    entry.apply(builder(state, *this, inputs, results));
    expansions_ -= entry.expands ? 1 : 0;
    --nested_builds_;
    if (state.state != status::answered) return failure({state.reason});
    for (std::size_t k = 0; k < results.size(); ++k)
      if (state.outputs[k].present() && results[k] == term::none)
        return failure({"its output ", k, " has no counterpart"});
    return {};
  }

  const lowering_job& job_;
  workspace& space_;
  drafts drafts_;
  std::unique_ptr<dialect_policy> dialect_;
  std::vector<std::string> assumed_;

 private:
  /// What an emitted operator is lowered by in its turn. If that is empty, the operator stays in the result.
  result<erased_lowering> next_lowering(const schema& decl, std::int64_t opset) const {
    if (decl.domain == job_.target.domain) return erased_lowering();
    const erased_lowering found = job_.target.lowering_of(decl, opset);
    // A lowering that was written for this target means what it emits. An expansion was written for all targets.
    if (dialect_->foreigners() == foreign_operators::stay) return expansions_ > 0 ? found : erased_lowering();
    if (found.apply == nullptr)
      return failure({"its lowering emits ", decl, ", which is not a GE operator and has no lowering"});
    return found;
  }

  [[nodiscard]] static std::int64_t opset_for(const schema& decl) {
    if (decl.domain == ge_domain) return *opset_of({}, ge_domain);
    return std::max(decl.domain.empty() ? onnx::target::opset : 1, decl.opsets.first);
  }

  result<> check_types(const schema& decl, const terms& inputs, const fact& output) const {
    if (!inputs.empty() && decl.lacking_inputs.contains(about(inputs[0]).type))
      return failure({"the prototype of ", decl, " does not take ", about(inputs[0]).type});
    if (decl.lacking_outputs.contains(output.type))
      return failure({"the prototype of ", decl, " does not give ", output.type});
    return {};
  }

  terms append(const schema& decl, const terms& inputs, attribute_list attributes, std::span<const fact> outputs) {
    terms results;
    for (const fact& inferred : outputs) results.push_back(drafts_.make(inferred));
    dialect_->complete(drafts_.append(decl.domain, decl.name, inputs, results, std::move(attributes)), decl);
    return results;
  }

  const schema* restated_ = nullptr;  // the emitted operator whose own lowering is being built
  std::size_t nested_builds_ = 0;
  int expansions_ = 0;  // that are being built
};

}  // namespace graft::detail
