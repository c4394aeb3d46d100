// The walk over a model's graphs.
//
// Each node is visited once its inputs have facts. Its rule gives the facts of its outputs, and may add guards, which
// are assumed from then on. That is sound because a fact only has to hold where the whole model runs, and there every
// guard holds. A subgraph that may not run is different, so what it adds is confined to the condition under which it
// does. Rules call back into the walk for their subgraphs, through `subgraph_runner`.
#pragma once

#include <graft/expr/presume.hpp>
#include <graft/infer/detail/budget.hpp>
#include <graft/infer/detail/guards.hpp>
#include <graft/infer/detail/ledger.hpp>
#include <graft/infer/join.hpp>
#include <graft/infer/source_dialect.hpp>
#include <graft/ir/functions.hpp>

namespace graft::detail {

/// The parts of an analysis that the walk fills in.
struct walk_findings {
  std::vector<guard> presumptions{};
  std::unordered_map<const graph*, std::vector<fact>> subgraphs{};  // if the options ask to keep their facts
  subgraph_runs runs{};
  bool has_seen_every_call = true;
};

class graph_walk final : private subgraph_runner {
 public:
  /// `subject` has its model, its rules and its inputs, and no facts yet.
  graph_walk(const analysis& subject, const inference_options& options, ledger& books)
      : subject_(subject),
        options_(options),
        space_(subject.space()),
        ledger_(books),
        budget_(space_),
        stop_(options.monitor, subject.source().main.nodes.size()),
        ge_subgraphs_(subject.source()) {}

  /// Makes a frame whose inputs have their facts the one that is being walked.
  result<> open(frame& here) {
    here.plan = &plans_.try_emplace(here.body, *here.body).first->second;
    const bool is_main = main_ == nullptr;
    if (is_main) main_ = &here;
    frame_ = &here;
    if (!is_main)
      if (result<> bound = bind_captures(here); !bound) return bound;
    bind_weights(here, subject_.source(), space_);
    // What a loop passes to its body stands for the value in any iteration, so it is the same as no other value.
    for (const declaration& input : here.body->inputs)
      if (input.value != value_id::none) here.facts[to_index(input.value)].serial = space_.next_serial();
    return {};
  }

  /// Visits the nodes of the open frame up to the position `end`, or until `is_enough` says so after one of them.
  template <std::predicate Enough> result<> visit_until(std::size_t end, Enough is_enough) {
    frame& here = *frame_;
    node_facts ports;
    for (;; ++here.position) {
      if (!here.plan->advance(here.position))
        if (result<> sorted = bind_captures(here); !sorted) return sorted;
      if (here.position == end) return {};
      if (result<> visited = visit(here, ports); !visited) return visited;
      stop_.count_visit(main_->position);
      if ((stop_.is_raised() && is_real_main()) || is_enough()) return {};
    }
  }

  [[nodiscard]] const stop_signal& stop() const { return stop_; }
  [[nodiscard]] walk_findings& findings() { return found_; }

 private:
  /// Of the node that is being visited. They are reused, to spare two allocations for each node.
  struct node_facts {
    std::vector<fact> inputs, outputs;
  };

  /// Whether the walk is in the main graph, and not just trying what would follow from some condition.
  [[nodiscard]] bool is_real_main() const { return !budget_.is_nested() && !is_looking_ahead_; }
  result<> visit_until(std::size_t end) {
    return visit_until(end, [] { return false; });
  }

  // One node.

  result<> visit(frame& here, node_facts& ports) {
    const node& op = here.current();
    if (is_boundary(op)) return {};
    gather(here, ports);
    // Facts may point to a tensor among these attributes. Its owner is the model, so they need not outlive the call.
    const bool is_in_function = here.arguments != nullptr;
    const attribute_list resolved =
        is_in_function ? resolve_references(op.attributes, *here.arguments, *here.defaults) : attribute_list();
    call state{&space_, nullptr, 0, is_in_function ? &resolved : &op.attributes, ports.inputs, ports.outputs, this};

    const std::size_t first_guard = space_.guards.size(), first_warning = space_.warnings.size();
    const bool is_unchecked = apply(here, state);
    sign_messages(here, first_guard, first_warning);
    if (state.state == status::invalid)
      if (result<> tolerated = tolerate_fault(here, state, is_unchecked); !tolerated) return tolerated;
    if (state.state != status::answered && (state.decl == nullptr || stores_own_types(op)))
      use_stored_shapes(here, state.outputs);
    store_outputs(here, state, is_unchecked);
    if (is_real_main()) ledger_.record(here, state);
    return {};
  }

  void gather(const frame& here, node_facts& ports) {
    constexpr fact absent{.kind = value_kind::absent};
    const node& op = here.current();
    ports.inputs.clear();
    ports.outputs.clear();
    for (const value_id input : op.inputs)
      space_.refresh(ports.inputs.emplace_back(input == value_id::none ? absent : here.facts[to_index(input)]));
    while (!ports.inputs.empty() && !ports.inputs.back().present()) ports.inputs.pop_back();
    view_inputs(space_, op, ports.inputs);
    for (const value_id output : op.outputs) ports.outputs.push_back(output == value_id::none ? absent : fact{});
  }

  /// Runs the node's rule. The result says whether its outputs rest on a stored shape that nobody has checked.
  [[nodiscard]] bool apply(const frame& here, call& state) {
    if (std::ranges::any_of(state.inputs, [](const fact& input) { return input.trusted; })) {
      // What follows from such a shape must not simplify the values that are proved.
      trial_scope unproved(space_);
      dispatch(here, state);
      unproved.keep_warnings();
      return true;
    }
    const std::size_t earlier = trusted_values_;
    dispatch(here, state);
    return trusted_values_ != earlier;  // inside its subgraphs
  }

  void dispatch(const frame& here, call& state) {
    const node& op = here.current();
    const node_context c(state);
    resolution<inference_entry> found = subject_.operators().resolve(op, subject_.rules(), here.opsets);
    const auto& [domain, type, opset] = found.name;
    state.opset = found.opset();
    if (found.callee != nullptr) return call_function(*found.callee, state);
    if (!found.unaccounted.empty()) {
      c.warn({found.obstacle()});
      // A reader is told, and gets what the rule says of the rest. No model is written by that.
      if (space_.purpose() != analysis_purpose::report ||
          (!op.inputs.empty() && !has_port(found.nominal.decl->inputs, op.inputs.size() - 1)))
        return c.unsupported({found.obstacle()});
      found.row = found.nominal;
    }
    if (!found.row)
      return c.unsupported({"graft does not know the operator ", printable(domain),
                            domain.empty() ? "" : "::", printable(type),
                            opset && *opset < opset_range::open ? concat({" at opset ", *opset}) : ""});
    if (!opset && domain.empty()) return c.invalid({"expected the model to import an opset of ai.onnx, found none"});
    state.decl = found.row.decl;
    // Rules do not see the inputs that are left out at the end, but a list of inputs must have no gap even there.
    if (const std::size_t last = op.inputs.size() - 1; last >= state.inputs.size() && !op.inputs.empty() &&
                                                       op.inputs[last] == value_id::none &&
                                                       is_in_list(*state.decl, last))
      return c.invalid({"expected input ", last, ", found none"});
    apply_to_node(*found.row.entry, op, state);
  }

  /// Names the current node in the guards, presumptions and warnings that it has added.
  void sign_messages(const frame& here, std::size_t first_guard, std::size_t first_warning) {
    const auto signed_guard = [&](condition holds) {
      return guard{holds, describe(*here.body, here.current()), std::string(node_name(*here.body, here.current()))};
    };
    for (guard& added : std::span(space_.guards).subspan(first_guard))
      if (added.node.empty()) added = signed_guard(added.holds);
    for (const condition added : presumptions(space_.symbols).subspan(found_.presumptions.size()))
      found_.presumptions.push_back(signed_guard(added));
    for (std::string& added : std::span(space_.warnings).subspan(first_warning))
      added.insert(0, describe(*here.body, here.current()) + ": ");
  }

  /// The fault of an invalid node, unless the walk can go on: because a stored shape may be what is wrong, or because
  /// the caller collects faults.
  result<> tolerate_fault(const frame& here, call& state, bool is_unchecked) {
    error fault = failure_at(*here.body, here.current(), {": ", state.reason});
    if (state.rule_at_fault) stop_.raise({fault.message, error_kind::rule, fault.node});
    if (is_unchecked) {
      space_.warnings.push_back(fault.message + ", going by shapes that the file stores");
      return {};
    }
    if (options_.mode.faults == nullptr || !is_real_main() || state.rule_at_fault) return fault;
    options_.mode.faults->push_back(std::move(fault));
    for (fact& output : state.outputs) output = {.kind = output.present() ? value_kind::unknown : value_kind::absent};
    return {};
  }

  void use_stored_shapes(const frame& here, std::span<fact> outputs) {
    const node& op = here.current();
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      if (!outputs[k].present() || outputs[k].ranked) continue;
      if (const std::optional<value_type> own = own_type(op, k)) {
        outputs[k] = trusted_fact(space_, *own);
      } else if (const value_type* stored = here.plan->stored(op.outputs[k])) {
        outputs[k] = trusted_fact(space_, subject_.bound_inputs().resized ? without_dims(*stored) : *stored);
      }
    }
  }

  void store_outputs(frame& here, const call& state, bool is_unchecked) {
    const value_list& ids = here.current().outputs;
    const bool is_random = state.decl != nullptr && state.decl->random;
    const bool reads_data =
        is_random || std::ranges::any_of(state.inputs, [](const fact& input) { return input.from_data; });
    for (std::size_t k = 0; k < ids.size(); ++k) {
      fact& output = state.outputs[k];
      output.trusted = output.trusted || is_unchecked;
      output.serial = space_.next_serial();
      output.from_data = reads_data && !output.has_value;
      if (output.trusted) ++trusted_values_;
      if (ids[k] != value_id::none) here.facts[to_index(ids[k])] = output.present() ? output : fact{};
    }
  }

  // Functions and subgraphs.

  [[nodiscard]] bool may_enter() const { return !stop_.is_raised() && budget_.may_enter(); }
  [[nodiscard]] bool has_budget() const override { return !stop_.is_raised() && budget_.may_unroll(); }
  [[nodiscard]] const graph* subgraph(std::size_t position) const override {
    return ge_subgraphs_.of(frame_->current(), position);
  }

  void call_function(const function& callee, call& state) {
    const node_context c(state);
    c.check(c.input_count() <= callee.body.inputs.size() && c.output_count() <= callee.body.outputs.size(),
            {"expected at most ", callee.body.inputs.size(), " inputs and ", callee.body.outputs.size(),
             " outputs, found ", c.input_count(), " and ", c.output_count()});
    if (!captures(frame_->current()).empty())
      c.unsupported({"a graph that is passed to a function reads its caller's values"});
    if (!may_enter()) c.unsupported({"functions nest or expand past graft's limits"});
    if (!c.ok()) {
      found_.has_seen_every_call = false;
      return;
    }
    const result<std::span<const fact>> results =
        infer_inner({&callee.body, {}, nullptr, callee.opsets, state.attributes, &callee.defaults}, state.inputs);
    if (!results) return c.invalid({results.error().message});
    for (std::size_t k = 0; k < c.output_count(); ++k) c.set(k, (*results)[k].present() ? (*results)[k] : fact{});
  }

  /// The outputs of a function or of a subgraph. Past the limits they are unknown.
  result<std::span<const fact>> infer_inner(frame inner, std::span<const fact> inputs) {
    const graph& body = *inner.body;
    const std::span<fact> results = space_.make<fact>(body.outputs.size());
    if (!may_enter()) {
      found_.has_seen_every_call = false;
      keep_facts(body, std::vector<fact>(options_.keep_subgraphs ? body.values.size() : 0));  // it may still run
      return std::span<const fact>(results);
    }
    std::vector<fact> facts(body.values.size());
    inner.facts = facts;
    bind_arguments(inner, inputs);
    frame* const caller = frame_;
    budget_.enter(body);
    result<> verdict = open(inner);
    if (verdict) verdict = visit_until(inner.plan->size());
    budget_.leave();
    frame_ = caller;
    if (!verdict) return verdict.error();
    for (std::size_t k = 0; k < results.size(); ++k)
      results[k] = space_.refreshed(facts[to_index(body.outputs[k].value)]);
    keep_facts(body, facts);
    return std::span<const fact>(results);
  }

  /// A graph that runs several times keeps what holds in all of its runs.
  void keep_facts(const graph& body, const std::vector<fact>& facts) {
    if (!options_.keep_subgraphs || is_looking_ahead_) return;
    const auto [kept, is_first] = found_.subgraphs.try_emplace(&body, facts);
    for (std::size_t k = 0; !is_first && k < facts.size(); ++k)
      kept->second[k] = either(space_, {}, kept->second[k], facts[k]);
  }

  result<std::span<const fact>> run(const graph& body, std::span<const fact> inputs, condition when) override {
    const frame inner{&body, {}, frame_, frame_->opsets, frame_->arguments, frame_->defaults};
    const std::size_t first_guard = space_.guards.size();
    if (proved(when)) {
      note_run(body, when, first_guard);
      return infer_inner(inner, inputs);
    }
    result<std::span<const fact>> results = infer_supposing(when, inner, inputs);
    if (results) note_run(body, when, first_guard);
    confine_guards(space_.guards, first_guard, results ? when : condition());
    return results;
  }

  result<std::span<const fact>> infer_supposing(condition when, const frame& inner, std::span<const fact> inputs) {
    const arena::scope supposed(space_.symbols);
    if (when.known() && !assume(when)) return failure({"the subgraph ", quote(inner.body->name), " cannot run"});
    return infer_inner(inner, inputs);
  }

  void note_run(const graph& body, condition when, std::size_t first_guard) {
    if (options_.keep_subgraphs && !is_looking_ahead_)
      found_.runs.note(body, when, std::span(space_.guards).subspan(first_guard));
  }

  /// Visits the current node and the next ones on trial, and then steps back. The facts that this leaves in the frame
  /// are overwritten when the real walk comes to their nodes.
  result<> look_ahead(condition when) override {
    if (is_looking_ahead_ || !budget_.may_look_ahead()) return {};
    frame& here = *frame_;
    const std::size_t position = here.position, work = budget_.work(), trusted = trusted_values_;
    const trial_scope supposed(space_);
    is_looking_ahead_ = true;
    result<> verdict =
        assume(when) ? visit_until(std::min(here.plan->size(), position + limits::look_ahead)) : result<>();
    is_looking_ahead_ = false;
    budget_.book_look_ahead(work, here.position - position);
    here.position = position;
    trusted_values_ = trusted;
    return verdict;
  }

  const analysis& subject_;
  const inference_options& options_;
  workspace& space_;
  ledger& ledger_;
  nesting_budget budget_;
  stop_signal stop_;
  ge_subgraph_index ge_subgraphs_;
  std::unordered_map<const graph*, graph_plan> plans_;
  walk_findings found_;
  frame *main_ = nullptr, *frame_ = nullptr;
  std::size_t trusted_values_ = 0;  // so far, in all graphs
  bool is_looking_ahead_ = false;
};

}  // namespace graft::detail
