// The walk over a model's graphs.
#pragma once

#include <graft/infer/detail/ge_call.hpp>
#include <graft/infer/detail/guards.hpp>
#include <graft/infer/detail/plan.hpp>
#include <graft/infer/join.hpp>
#include <graft/ir/functions.hpp>

namespace graft::detail {

class inference_pass final : private subgraph_runner {
 public:
  /// With `impatient`, the pass stops as soon as it learns that an input size may be 0, since it has to start again.
  inference_pass(const model& source, const inference_table& rules, const inference_options& options, bool impatient)
      : model_(source),
        rules_(rules),
        options_(options),
        impatient_(impatient && options.purpose == analysis_purpose::report) {
    out_.source_ = &source;
    out_.operators_.emplace(source);
    out_.rules_ = rules;
    space_.limits = options.limits;
    space_.set_purpose(options.purpose);
    if (options.presumes_exact_floats) space_.symbols.presumed.allows_rounding = true;
    for (const graph& part : source.subgraphs) ge_subgraphs_[part.name] = &part;
  }

  /// Adds to `may_be_zero` the sizes that turn out to belong there. If there are any, the result is worthless.
  /// A pass that stops early leaves its `facts` for the next to overwrite, which is quicker than making new ones.
  result<analysis> run(name_set& may_be_zero, std::vector<fact>& facts) && {
    if (options_.faults != nullptr) options_.faults->clear();
    facts.resize(model_.main.values.size());
    for (const initializer& weight : model_.main.initializers)
      if (weight.value != value_id::none) facts[to_index(weight.value)] = {};
    frame top{&model_.main, facts, nullptr, model_.opsets};
    result<bound_inputs> bound = input_binder(model_, options_, may_be_zero, space_).bind(top.facts);
    if (!bound) return bound.error();
    out_.inputs_ = std::move(*bound);
    if (const std::int64_t opset = opset_of(model_.opsets, "").value_or(0); opset > newest_onnx_opset)
      space_.warnings.push_back(
          concat({"opset ", opset, " is newer than ", newest_onnx_opset, ", whose rules are used"}));
    {
      const arena::scope guards_assumed(space_.symbols);
      const result<> verdict = walk(top);
      if (options_.purpose == analysis_purpose::report)
        for (const expr symbol : space_.may_be_zero) may_be_zero.emplace(symbol_name(symbol));
      if (!stop_ || !verdict) return (stop_ ? verdict : stop_).error();
      refresh_early_values(top);
    }
    settle_guards(space_.guards);
    if (options_.purpose == analysis_purpose::report && options_.assumptions.empty())
      drop_usual(space_.guards, may_be_zero, options_.may_be_zero);
    settle_presumptions(out_.presumptions_, options_.purpose);
    std::erase_if(out_.subgraphs_, [&](const auto& kept) { return runs_.excludes(*kept.first, space_.symbols); });
    if (options_.inputs.empty() && options_.sizes.empty())
      warn_of_stale_shapes(model_.main, top.facts, space_.warnings);
    name_set seen;
    std::erase_if(space_.warnings, [&](const std::string& warning) { return !seen.insert(warning).second; });
    out_.facts_ = std::exchange(facts, {});
    out_.order_ = std::move(*top.steps).order();
    return std::move(out_);
  }

 private:
  struct frame {
    const graph* body;
    std::span<fact> facts;
    const frame* outer;
    std::span<const opset_import> opsets;
    const attribute_list* arguments = nullptr;  // of the function call that this graph is part of
    const attribute_list* defaults = nullptr;
    graph_plan* steps = nullptr;
    std::size_t step = 0;

    [[nodiscard]] const node& current() const { return body->nodes[to_index((*steps)[step])]; }
  };

  /// Settles the plan, and gives the values that the graph captures their facts.
  result<> bind_captures(frame& here) {
    const graph& body = *here.body;
    if (result<> settled = here.steps->settle(); !settled) return settled;
    for (const std::string_view name : here.steps->captured()) {
      const frame* owner = here.outer;
      while (owner != nullptr && owner->body->values.find(name) == value_id::none) owner = owner->outer;
      if (owner == nullptr) return failure({quote(name), " is read, but nothing defines it"});
      if (const value_id local = body.values.find(name); local != value_id::none)
        here.facts[to_index(local)] = owner->facts[to_index(owner->body->values.find(name))];
    }
    return {};
  }

  void bind_weights(frame& here) {
    const graph& body = *here.body;
    for (const initializer& weight : body.initializers) {
      if (weight.value == value_id::none) continue;
      fact& known = here.facts[to_index(weight.value)];
      if (known.kind == value_kind::unknown || !initializers_are_overridable(model_))
        known = space_.constant_of(weight.data);
    }
    for (const sparse_tensor& weight : body.sparse_initializers) {
      shape dims;
      for (const std::int64_t dim : weight.dims) dims.push_back(dim >= 0 ? dim : expr());
      if (const value_id id = body.values.find(weight.values.name); id != value_id::none)
        here.facts[to_index(id)] = space_.tensor_of(weight.values.type, dims);
    }
  }

  result<> walk(frame& here) {
    here.steps = &plans_.try_emplace(here.body, *here.body).first->second;
    if (result<> bound = here.body != &model_.main ? bind_captures(here) : result<>(); !bound) return bound;
    bind_weights(here);
    // What a loop passes to its body stands for the value in any iteration.
    for (const declaration& input : here.body->inputs)
      if (input.value != value_id::none) here.facts[to_index(input.value)].serial = space_.next_serial();
    frame* const caller = std::exchange(frame_, &here);
    result<> verdict = visit_until(here, here.steps->size());
    frame_ = caller;
    return verdict;
  }

  result<> visit_until(frame& here, std::size_t end) {
    std::vector<fact> inputs, outputs;
    for (;; ++here.step) {
      result<> verdict = here.steps->admits(here.step) ? result<>() : bind_captures(here);
      if (!verdict || here.step == end) return verdict;
      verdict = visit(here, inputs, outputs);
      if (verdict && ++visits_ % visits_between_reports == 0) verdict = report();
      if (impatient_ && !space_.may_be_zero.empty()) verdict = error{};
      if (!verdict) return verdict;
    }
  }

  /// A rule may take the failure of a subgraph for an answer, so a stop is remembered until the main graph sees it.
  result<> report() {
    if (stop_) stop_ = report_progress(options_.monitor, "inferring", top_step_, model_.main.nodes.size());
    return depth_ == 0 && !looking_ahead_ ? stop_ : result<>();
  }

  result<> visit(frame& here, std::vector<fact>& inputs, std::vector<fact>& outputs) {
    const node& op = here.current();
    if (is_ge_input(op) || is_ge_output(op)) return {};
    constexpr fact absent{.kind = value_kind::absent};
    inputs.clear();
    outputs.clear();
    for (const value_id input : op.inputs)
      space_.refresh(inputs.emplace_back(input == value_id::none ? absent : here.facts[to_index(input)]));
    while (!inputs.empty() && !inputs.back().present()) inputs.pop_back();
    const bool compiled = is_compiled(op);
    for (std::size_t k = 0; op.ge && k < std::min(inputs.size(), op.ge->inputs.size()); ++k)
      view_as_stored(space_, inputs[k], op.ge->inputs[k], compiled);
    for (const value_id output : op.outputs) outputs.push_back(output == value_id::none ? absent : fact{});
    bool trusted = std::any_of(inputs.begin(), inputs.end(), [](const fact& input) { return input.trusted; });
    const std::size_t old_guards = space_.guards.size();
    const std::size_t old_warnings = space_.warnings.size();

    // Facts may point to a tensor among these attributes; its owner is the model, so they need not outlive the call.
    const attribute_list resolved = here.arguments != nullptr
                                        ? resolve_references(op.attributes, *here.arguments, *here.defaults)
                                        : attribute_list();
    call state{&space_, nullptr, 0, here.arguments != nullptr ? &resolved : &op.attributes, inputs, outputs, this};
    const std::size_t trusted_before = trusted_nodes_;
    if (trusted) {
      // What follows from a shape that nobody has checked must not simplify values that are proved.
      trial_scope unproved(space_);
      dispatch(here, op, state);
      unproved.keep_warnings();
    } else {
      dispatch(here, op, state);
    }
    trusted = trusted || trusted_nodes_ != trusted_before;  // inside its subgraphs

    for (guard& added : std::span(space_.guards).subspan(old_guards))
      if (added.node.empty()) added = {added.holds, describe(*here.body, op), std::string(node_name(*here.body, op))};
    for (const condition added : presumptions(space_.symbols).subspan(out_.presumptions_.size()))
      out_.presumptions_.push_back({added, describe(*here.body, op), std::string(node_name(*here.body, op))});
    for (std::size_t k = old_warnings; k < space_.warnings.size(); ++k)
      space_.warnings[k].insert(0, describe(*here.body, op) + ": ");
    if (state.state == status::invalid) {
      error fault = failure_at(*here.body, op, {": ", state.reason});
      if (state.rule_at_fault && stop_) stop_ = error{fault.message, error_kind::rule, fault.node};
      if (trusted)
        space_.warnings.push_back(fault.message + ", going by shapes that the file stores");
      else if (options_.faults != nullptr && depth_ == 0 && !looking_ahead_ && !state.rule_at_fault) {
        options_.faults->push_back(std::move(fault));
        for (fact& output : outputs) output = {.kind = output.present() ? value_kind::unknown : value_kind::absent};
      } else
        return fault;
    }
    if (state.state != status::answered && (state.decl == nullptr || op.ge)) use_stored_shapes(here, outputs);
    const bool reads_data =
        (state.decl != nullptr && state.decl->random) ||
        std::any_of(inputs.begin(), inputs.end(), [](const fact& input) { return input.from_data; });
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      outputs[k].trusted = outputs[k].trusted || trusted;
      outputs[k].serial = space_.next_serial();
      outputs[k].from_data = reads_data && !outputs[k].has_value;
      if (outputs[k].trusted) ++trusted_nodes_;
      if (op.outputs[k] != value_id::none)
        here.facts[to_index(op.outputs[k])] = outputs[k].present() ? outputs[k] : fact{};
    }
    if (here.body == &model_.main && !looking_ahead_) take_stock(here, state);
    return {};
  }

  /// Brings the outputs of a node of the main graph up to date, and notes what is missing from them.
  void take_stock(frame& top, const call& state) {
    const node& op = top.current();
    top_step_ = top.step;
    if (revision_ != space_.symbols.revision()) outdated_steps_ = top.step;
    revision_ = space_.symbols.revision();
    coverage& tally = out_.coverage_;
    const std::size_t vague = tally.vague.size();
    for (const value_id id : op.outputs) {
      if (id == value_id::none) continue;
      fact& known = top.facts[to_index(id)];
      space_.refresh(known);
      ++tally.computed;
      tally.trusted += known.trusted ? 1U : 0U;
      if (!is_exact(known)) tally.vague.push_back(id);
    }
    if (tally.vague.size() > vague)
      out_.losses_[(*top.steps)[top.step]] = {
          state.reason, state.blamed && *state.blamed < op.inputs.size() ? op.inputs[*state.blamed] : value_id::none};
  }

  /// Lets the values that came before the last guard profit from it.
  void refresh_early_values(frame& top) {
    for (top.step = 0; top.step < outdated_steps_; ++top.step)
      for (const value_id id : top.current().outputs)
        if (id != value_id::none && !is_ge_input(top.current())) space_.refresh(top.facts[to_index(id)]);
    std::erase_if(out_.coverage_.vague, [&](value_id id) { return is_exact(top.facts[to_index(id)]); });
  }

  void dispatch(const frame& here, const node& op, call& state) {
    const node_context c(state);
    const resolution<inference_entry> found = out_.operators().resolve(op, rules_, here.opsets);
    const auto& [domain, type, opset] = found.name;
    state.opset = found.opset();
    if (found.callee != nullptr) return call_function(*found.callee, state);
    if (!found.row)
      return c.unsupported({"graft does not know the operator ", printable(domain), domain.empty() ? "" : "::",
                            printable(type), opset && domain != ge_domain ? concat({" at opset ", *opset}) : ""});
    if (!opset && domain.empty()) return c.invalid({"expected the model to import an opset of ai.onnx, found none"});
    state.decl = found.row.decl;
    attribute_list adapted;
    adapt_to_ge(state, op, adapted);
    (is_compiled(op) ? apply_to_compiled : apply_rules)(*found.row.entry, state);
  }

  void use_stored_shapes(const frame& here, std::span<fact> outputs) {
    const node& op = here.current();
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      if (!outputs[k].present() || outputs[k].ranked) continue;
      if (op.ge && k < op.ge->outputs.size()) {
        if (!is_placeholder(op.ge->outputs[k])) outputs[k] = trusted_fact(space_, to_value_type(op.ge->outputs[k]));
      } else if (const value_type* stored = here.steps->stored(op.outputs[k])) {
        outputs[k] = trusted_fact(space_, out_.inputs_.resized ? without_dims(*stored) : *stored);
      }
    }
  }

  void call_function(const function& callee, call& state) {
    const node_context c(state);
    c.check(c.input_count() <= callee.body.inputs.size() && c.output_count() <= callee.body.outputs.size(),
            {"expected at most ", callee.body.inputs.size(), " inputs and ", callee.body.outputs.size(),
             " outputs, found ", c.input_count(), " and ", c.output_count()});
    if (!captures(frame_->current()).empty())
      c.unsupported({"a graph that is passed to a function reads its caller's values"});
    if (!may_enter()) c.unsupported({"functions nest or expand past graft's limits"});
    out_.has_seen_every_call_ = out_.has_seen_every_call_ && c.ok();
    if (!c.ok()) return;
    const result<std::span<const fact>> results =
        enter({&callee.body, {}, nullptr, callee.opsets, state.attributes, &callee.defaults}, state.inputs);
    if (!results) return c.invalid({results.error().message});
    for (std::size_t k = 0; k < c.output_count(); ++k) c.set(k, (*results)[k].present() ? (*results)[k] : fact{});
  }

  result<std::span<const fact>> enter(frame inner, std::span<const fact> inputs) {
    const graph& body = *inner.body;
    const std::span<fact> results = space_.make<fact>(body.outputs.size());
    if (!may_enter()) {
      out_.has_seen_every_call_ = false;
      keep_facts(body, std::vector<fact>(options_.keep_subgraphs ? body.values.size() : 0));  // it may still run
      return std::span<const fact>(results);
    }
    nested_work_ += body.nodes.size() + body.values.size() / 8 + 1;
    std::vector<fact> facts(body.values.size());
    inner.facts = facts;
    for (std::size_t k = 0; k < body.inputs.size(); ++k)
      if (body.inputs[k].value != value_id::none)
        inner.facts[to_index(body.inputs[k].value)] = k < inputs.size() ? inputs[k] : fact{.kind = value_kind::absent};
    for (const node& op : body.nodes) {
      const std::int64_t* port = is_ge_input(op) ? op.attributes.get<std::int64_t>(parent_index_attribute) : nullptr;
      if (port != nullptr)
        inner.facts[to_index(op.outputs[0])] = to_index(*port) < inputs.size() ? inputs[to_index(*port)] : fact{};
    }
    if (depth_ == 0) bytes_on_entry_ = space_.bytes_used();
    ++depth_;
    const result<> verdict = walk(inner);
    if (depth_ == 1) earlier_nested_bytes_ = nested_bytes();
    --depth_;
    if (!verdict) return verdict.error();
    for (std::size_t k = 0; k < results.size(); ++k)
      results[k] = space_.refreshed(inner.facts[to_index(body.outputs[k].value)]);
    keep_facts(body, facts);
    return std::span<const fact>(results);
  }

  void keep_facts(const graph& body, const std::vector<fact>& facts) {
    if (!options_.keep_subgraphs || looking_ahead_) return;
    const auto [kept, first] = out_.subgraphs_.try_emplace(&body, facts);
    for (std::size_t k = 0; !first && k < facts.size(); ++k)
      kept->second[k] = either(space_, {}, kept->second[k], facts[k]);
  }

  result<std::span<const fact>> run(const graph& body, std::span<const fact> inputs, condition when) override {
    const frame inner{&body, {}, frame_, frame_->opsets, frame_->arguments, frame_->defaults};
    const std::size_t old_guards = space_.guards.size();
    if (proved(when)) {
      note_run(body, when, old_guards);
      return enter(inner, inputs);
    }
    const auto supposing = [&]() -> result<std::span<const fact>> {
      const arena::scope supposed(space_.symbols);
      if (when.known() && !assume(when)) return failure({"the subgraph ", quote(body.name), " cannot run"});
      return enter(inner, inputs);
    };
    result<std::span<const fact>> results = supposing();
    if (results) note_run(body, when, old_guards);
    confine_guards(space_.guards, old_guards, results ? when : condition());
    return results;
  }

  void note_run(const graph& body, condition when, std::size_t first_guard) {
    if (options_.keep_subgraphs && !looking_ahead_)
      runs_.note(body, when, std::span(space_.guards).subspan(first_guard));
  }

  /// The facts that this leaves in the frame are overwritten when the walk comes to their nodes.
  result<> look_ahead(condition when) override {
    if (looking_ahead_ || work_ahead_ >= limits::nested_nodes) return {};
    frame& here = *frame_;
    const std::size_t step = here.step, end = std::min(here.steps->size(), step + limits::look_ahead);

    const std::size_t work = nested_work_, trusted = trusted_nodes_;
    const trial_scope supposed(space_);
    looking_ahead_ = true;
    result<> verdict = assume(when) ? visit_until(here, end) : result<>();
    looking_ahead_ = false;
    work_ahead_ += (here.step - step) + (nested_work_ - work);
    here.step = step;
    nested_work_ = work;
    trusted_nodes_ = trusted;

    return verdict;
  }

  [[nodiscard]] const graph* subgraph(std::size_t position) const override {
    const node& op = frame_->current();
    const auto found = op.ge && position < op.ge->subgraphs.size() ? ge_subgraphs_.find(op.ge->subgraphs[position])
                                                                   : ge_subgraphs_.end();
    return found != ge_subgraphs_.end() ? found->second : nullptr;
  }

  [[nodiscard]] std::size_t nested_bytes() const {
    return earlier_nested_bytes_ + (depth_ > 0 ? space_.bytes_used() - bytes_on_entry_ : 0);
  }

  [[nodiscard]] bool may_enter() const {
    return stop_ && depth_ < limits::nesting && nested_work_ < limits::nested_nodes &&
           nested_bytes() < limits::nested_bytes;
  }

  /// Unrolling stops early, so that enough is left to follow the loops by induction.
  [[nodiscard]] bool has_budget() const override {
    constexpr std::size_t share = 16;
    return may_enter() && nested_work_ < limits::nested_nodes / share && nested_bytes() < limits::nested_bytes / share;
  }

  static constexpr std::size_t visits_between_reports = 256;

  const model& model_;
  const inference_table& rules_;
  const inference_options& options_;

  bool impatient_;
  analysis out_;
  workspace& space_ = out_.space();
  std::unordered_map<const graph*, graph_plan> plans_;
  std::unordered_map<std::string_view, const graph*> ge_subgraphs_;
  subgraph_runs runs_;
  frame* frame_ = nullptr;
  std::size_t depth_ = 0, nested_work_ = 0, work_ahead_ = 0, trusted_nodes_ = 0;
  std::uint64_t revision_ = 0;      // of the arena, after the last node
  std::size_t outdated_steps_ = 0;  // those before the last node that changed it
  std::size_t earlier_nested_bytes_ = 0, bytes_on_entry_ = 0, visits_ = 0, top_step_ = 0;
  result<> stop_;  // an error once the monitor has said to stop, or a rule is at fault
  bool looking_ahead_ = false;
};

}  // namespace graft::detail
