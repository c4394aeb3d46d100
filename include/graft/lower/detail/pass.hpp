// The walk that lowers a model node by node.
//
// Each value of the source has a *term*, which stands for it in the result. A node's lowering gets the terms of its
// inputs, emits operators, and says which terms are its outputs. Those then take the names and the facts of the
// source's values, so the result has the same names, and its shapes are as exact. A node that cannot be lowered is
// counted, and gets terms that nothing computes, so that one run finds every obstacle. How things are written is up to
// the target's `dialect_policy`.
//
// There are two analyses. Lowerings decide by one that allows for empty inputs, so that the result is right for those
// too. The other has the formulas that `graft infer` prints, and only serves to describe the result's tensors where GE
// cannot spell those of the first.
#pragma once

#include <graft/infer/source_dialect.hpp>
#include <graft/ir/assumptions.hpp>
#include <graft/ir/order.hpp>
#include <graft/lower/detail/operator_sink.hpp>
#include <graft/support/obstacles.hpp>

namespace graft::detail {

class lowering_pass final : private operator_sink {
 public:
  explicit lowering_pass(const lowering_job& job)
      : operator_sink(job), source_(job.known.source()), ge_subgraphs_(source_) {}

  result<model> run() && {
    const graph& main = source_.main;
    const std::size_t expected = 2 * main.nodes.size();  // most nodes become an operator and a constant
    drafts_.node_names.make_room(expected);
    drafts_.value_names.make_room(expected);
    for (std::size_t k = 0; k < main.values.size(); ++k)
      drafts_.value_names.reserve(main.values.name(static_cast<value_id>(k)));
    const std::string_view title = drafts_.graph_names.unique(main.name.empty() ? "main" : main.name);
    draft top;
    top.nodes.reserve(expected);
    drafts_.current = &top;
    terms inputs;
    for (const declaration& input : main.inputs) {
      inputs.push_back(dialect_->input(job_.known[input.value], main.values.name(input.value), {}));
      check_type("an input", job_.known[input.value].type);
    }
    const terms results = expand(main, inputs, {});
    if (!stop_) return stop_.error();
    if (const result<> clear = obstacles_.verdict({"the model cannot be lowered"}); !clear) return clear.error();
    model out = dialect_->finish_model(title, results);
    set_assumptions(out, assumed_);
    return out;
  }

 private:
  /// A graph of the source that is being lowered.
  struct frame {
    const graph* body;
    std::span<const fact> facts;
    terms values;                 // by value
    std::vector<bool> is_read{};  // by value
    const node* current = nullptr;
  };
  /// The terms of the outer values that subgraphs read, by name.
  using scope = std::unordered_map<std::string_view, term>;

  void check_type(const char* what, dtype type) {
    if (const result<> admitted = dialect_->check_type(type); !admitted) obstacles_.add(what, admitted.error().message);
  }

  // What lowerings ask about the subgraphs of the current node.

  [[nodiscard]] std::vector<std::string_view> captured_names() const {
    std::vector<std::string_view> names = captures(*frame_->current);
    std::sort(names.begin(), names.end());
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
  }

  [[nodiscard]] terms captured() const override {
    terms out;
    for (const std::string_view name : captured_names()) out.push_back(scope_.at(name));
    return out;
  }

  [[nodiscard]] std::optional<std::vector<fact>> inputs_of(const graph& body) const override {
    const std::span<const fact> facts = job_.known.facts_in(body);
    if (facts.empty()) return std::nullopt;
    std::vector<fact> out;
    for (const declaration& input : body.inputs) out.push_back(facts[to_index(input.value)]);
    return out;
  }

  [[nodiscard]] const graph* subgraph(std::size_t position) const override {
    return ge_subgraphs_.of(*frame_->current, position);
  }

  graph nest(std::string_view role, std::span<const fact> parameters, std::int64_t first_port,
             contents build) override {
    const std::string_view title = drafts_.graph_names.unique(concat({label_of(*frame_), "_", role}));
    const trial_scope inside(space_);  // what its operators need holds only where it runs
    draft inner;
    draft* const outer = std::exchange(drafts_.current, &inner);
    terms inputs;
    for (const fact& inferred : parameters) {
      const std::string_view name = drafts_.value_names.unique(concat({title, "/input", inputs.size()}));
      inputs.push_back(dialect_->input(inferred, name, first_port + to_signed(inputs.size())));
    }
    graph done = dialect_->finish_subgraph(title, build(inputs),
                                           role == loop_test_role ? subgraph_role::loop_test : subgraph_role::body);
    drafts_.current = outer;
    return done;
  }

  // One graph.

  terms expand(const graph& body, const terms& inputs, const terms& outer) override {
    frame here{&body, job_.known.facts_in(body), terms(body.values.size(), term::none)};
    const result<std::vector<node_id>> order = topological_order(body);
    if (!order || here.facts.size() != body.values.size() || depth_ >= limits::nesting) {
      obstacles_.add("a subgraph", "the analysis did not reach it");
      return terms(body.outputs.size(), term::none);
    }
    const scope callers_scope = scope_;
    const std::vector<std::string_view> names = frame_ != nullptr ? captured_names() : std::vector<std::string_view>();
    for (std::size_t k = 0; k < std::min(names.size(), outer.size()); ++k) scope_[names[k]] = outer[k];
    bind_inputs(here, inputs);
    bind_weights(here);
    find_read_values(here);

    frame* const caller = std::exchange(frame_, &here);
    ++depth_;
    for (std::size_t k = 0; k < order->size() && stop_; ++k) {
      if (is_main(here)) stop_ = report_progress(job_.monitor, "lowering", k, order->size());
      here.current = &body.nodes[to_index((*order)[k])];
      if (stop_ && !is_boundary(*here.current)) visit(here);
    }
    --depth_;
    frame_ = caller;
    scope_ = callers_scope;
    terms results;
    for (const declaration& output : body.outputs) results.push_back(here.values[to_index(output.value)]);
    return results;
  }

  [[nodiscard]] bool is_main(const frame& here) const { return here.body == &source_.main; }

  /// A subgraph may be expanded several times, so only the values of the main graph keep their very names.
  [[nodiscard]] std::string_view name_for(const frame& here, value_id id) {
    const std::string_view name = here.body->values.name(id);
    return is_main(here) ? name : drafts_.value_names.unique(name);
  }

  void bind_inputs(frame& here, const terms& inputs) {
    const graph& body = *here.body;
    for (std::size_t k = 0; k < std::min(inputs.size(), body.inputs.size()); ++k)
      here.values[to_index(body.inputs[k].value)] = inputs[k];
    if (is_main(here)) return;
    for (const node& op : body.nodes) {
      const std::int64_t* port = caller_port(op);
      if (port != nullptr && to_index(*port) < inputs.size())
        here.values[to_index(op.outputs[0])] = inputs[to_index(*port)];
    }
    for (const std::string_view name : captures(body))
      if (const value_id id = body.values.find(name); id != value_id::none) here.values[to_index(id)] = scope_.at(name);
  }

  void bind_weights(frame& here) {
    for (const initializer& weight : here.body->initializers) {
      if (weight.value == value_id::none) continue;
      here.values[to_index(weight.value)] = dialect_->constant(weight.data, name_for(here, weight.value));
      check_type("an initializer", weight.data.type);
    }
    if (const std::size_t sparse = here.body->sparse_initializers.size(); sparse > 0)
      obstacles_.add("an initializer", "it is sparse", sparse);
  }

  static void find_read_values(frame& here) {
    here.is_read.resize(here.body->values.size());
    for (const node& op : here.body->nodes)
      for (const value_id id : op.inputs)
        if (id != value_id::none) here.is_read[to_index(id)] = true;
    for (const declaration& output : here.body->outputs) here.is_read[to_index(output.value)] = true;
  }

  // One node.

  void visit(frame& here) {
    const node& op = *here.current;
    const resolved_lowering found = job_.target.resolve(job_.known.operators(), op);
    const terms inputs = input_terms(here);
    std::vector<fact> given, wanted = wanted_outputs(here);
    given.reserve(inputs.size());
    for (const term value : inputs) given.push_back(space_.refreshed(about(value)));
    const std::size_t first_node = drafts_.current->nodes.size(), first_term = drafts_.term_count();

    terms results(op.outputs.size(), term::none);
    scope outer = std::exchange(scope_, scope_of_subgraphs(here));
    const call state{&space_, found.decl, found.name.opset.value_or(opset_range::open), &op.attributes, given, wanted};
    if (const result<> lowered = translate(found, state, inputs, results); !lowered) {
      const auto& [domain, type, opset] = found.name;
      obstacles_.add(concat({printable(domain), domain.empty() ? "" : "::", printable(type)}), lowered.error().message);
      obstacles_.blame(node_name(*here.body, op));
      make_all(wanted, results);
    }
    scope_ = std::move(outer);

    for (std::size_t k = 0; k < results.size(); ++k)
      if (wanted[k].present()) adopt(here, op.outputs[k], results[k], wanted[k], first_term);
    name_nodes(here, std::span(drafts_.current->nodes).subspan(first_node));
  }

  [[nodiscard]] static terms input_terms(const frame& here) {
    const value_list& ids = here.current->inputs;
    terms out;
    out.reserve(ids.size());
    for (const value_id id : ids) out.push_back(id == value_id::none ? term::none : here.values[to_index(id)]);
    while (!out.empty() && ids[out.size() - 1] == value_id::none) out.pop_back();
    return out;
  }

  [[nodiscard]] std::vector<fact> wanted_outputs(const frame& here) const {
    const bool drops_unread = has_every_output(*here.current) && !dialect_->needs_every_output();
    std::vector<fact> out;
    for (const value_id id : here.current->outputs) {
      const bool is_wanted = id != value_id::none && (out.empty() || !drops_unread || here.is_read[to_index(id)]);
      out.push_back(is_wanted ? here.facts[to_index(id)] : fact{.kind = value_kind::absent});
    }
    return out;
  }

  [[nodiscard]] scope scope_of_subgraphs(const frame& here) const {
    scope out;
    for (const std::string_view name : captures(*here.current)) {
      const value_id id = here.body->values.find(name);
      out[name] = id != value_id::none ? here.values[to_index(id)] : scope_.at(name);
    }
    return out;
  }

  void make_all(std::span<const fact> outputs, terms& results) {
    for (std::size_t k = 0; k < results.size(); ++k) results[k] = drafts_.make(outputs[k]);
  }

  /// Makes `value` the term of an output. One that existed before `first_term`, or has a name, belongs to another
  /// value, and is copied. The copy of a shared constant is a constant again.
  void adopt(frame& here, value_id output, term value, const fact& inferred, std::size_t first_term) {
    const bool is_older = static_cast<std::size_t>(value) < first_term, is_named = drafts_.is_named(value);
    if (const tensor* shared = about(value).constant; is_older && !is_named && shared != nullptr)
      value = dialect_->constant(*shared, {});
    else if (is_older || is_named)
      value = dialect_->copy(value);
    if (inferred.ranked || !about(value).ranked) drafts_.learn(value, inferred);
    drafts_.name(value, name_for(here, output));
    if (is_main(here)) drafts_.set_usual(value, job_.usual[output]);
    here.values[to_index(output)] = value;
  }

  [[nodiscard]] static std::string label_of(const frame& here) {
    const node& op = *here.current;
    return !op.name.empty() || op.outputs.empty() ? op.name
                                                  : concat({op.type, "_", here.body->values.name(op.outputs[0])});
  }

  void name_nodes(const frame& here, std::span<node> made) {
    const std::string label = label_of(here);
    for (std::size_t k = 0; k < made.size(); ++k)
      if (made[k].name.empty())
        made[k].name = drafts_.node_names.unique(made.size() == 1 ? label : concat({label, "/", made[k].type, "_", k}));
  }

  /// Copies a node of a model that stays ONNX, and lowers what its subgraphs hold.
  result<> keep(std::span<const fact> outputs, const terms& inputs, terms& results) {
    const node& op = *frame_->current;
    attribute_list attributes = op.attributes;
    for (const attribute& entry : op.attributes) {
      const auto* body = entry.value.get<graph>();
      if (body == nullptr) continue;
      // A branch that cannot run has no facts. Only in the main graph do the names that it reads stay.
      if (const std::optional<std::vector<fact>> parameters = inputs_of(*body))
        attributes.set(entry.name, nest(entry.name, *parameters, 0,
                                        [&](const terms& given) { return expand(*body, given, captured()); }));
      else if (!is_main(*frame_))
        return failure({"the analysis did not reach its subgraph"});
    }
    for (std::size_t k = 0; k < results.size(); ++k)
      if (outputs[k].present()) results[k] = drafts_.make(outputs[k]);
    drafts_.append(op.domain, op.type, inputs, results, std::move(attributes));
    return {};
  }

  result<> translate(const resolved_lowering& found, call state, const terms& inputs, terms& results) {
    const auto& [name, decl, entry, obstacle] = found;
    const node& op = *frame_->current;
    if (job_.stays_onnx() && (name.domain.empty() || entry.apply == nullptr))
      return keep(state.outputs, inputs, results);
    if (name.domain == job_.target.domain) {
      make_all(state.outputs, results);
      node& same = drafts_.append(name.domain, op.type, inputs, results, op.attributes);
      dialect_->inherit(same, op);
      if (decl != nullptr) dialect_->complete(same, *decl);
      return {};
    }
    if (!obstacle.empty()) return error{obstacle};
    if (entry.apply == nullptr)
      return failure({decl != nullptr ? "it has no lowering" : "graft does not know it at this opset"});
    attribute_list adapted;
    adapt_call(state, op, adapted);
    if (result<> valid = verify(*decl, *state.attributes); !valid) return valid;
    if (result<> plain = check_uncompiled(op, state.inputs); !plain) return plain;
    for (const fact& output : state.outputs)
      if (result<> admitted = dialect_->check_type(output.type); !admitted) return admitted;

    std::vector<node>& made = drafts_.current->nodes;
    const std::size_t first_node = made.size();
    const trial_scope building(space_);  // what an expansion needs is no fact about the model
    if (result<> built = build(entry, state, inputs, results); !built) return built;
    if (!job_.keep_calls || !dialect_->has_calls() || !is_main(*frame_) || has_subgraphs(op) ||
        made.size() <= first_node + 1)
      return {};
    // The lowering has shown that it works, and that it takes several nodes. A call takes their place.
    made.resize(first_node);
    make_all(state.outputs, results);
    const std::string key = concat({name.domain.empty() ? "ai.onnx" : name.domain, "::", state.opset, "::", name.type});
    dialect_->add_call(entry.original_type.empty() ? std::string_view(key) : entry.original_type, inputs, results,
                       op.attributes);
    return {};
  }

  const model& source_;
  ge_subgraph_index ge_subgraphs_;
  frame* frame_ = nullptr;
  std::size_t depth_ = 0;
  scope scope_;
  obstacle_list obstacles_;
  result<> stop_;  // an error once the monitor has said to stop
};

}  // namespace graft::detail
