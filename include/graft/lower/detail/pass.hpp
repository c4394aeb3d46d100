// The walk that lowers a model node by node.
#pragma once

#include <graft/infer/detail/ge_call.hpp>
#include <graft/ir/assumptions.hpp>
#include <graft/ir/order.hpp>
#include <graft/lower/detail/operator_sink.hpp>

namespace graft::detail {

class lowering_pass final : private operator_sink {
 public:
  explicit lowering_pass(const lowering_job& job) : operator_sink(job), source_(job.known.source()) {
    for (const graph& part : source_.subgraphs) ge_subgraphs_.emplace(part.name, &part);
  }

  result<model> run() && {
    const graph& main = source_.main;
    const std::size_t expected = 2 * main.nodes.size();  // most nodes become an operator and a constant
    drafts_.node_names.make_room(expected);
    drafts_.value_names.make_room(expected);
    for (std::size_t k = 0; k < main.values.size(); ++k)
      drafts_.value_names.reserve(main.values.name(static_cast<value_id>(k)));
    out_ = {.dialect = ge_ ? dialect::ge : dialect::onnx, .ir_version = ge_ ? 0 : 10};
    if (!ge_) out_.opsets.push_back({std::string(job_.target.domain), job_.target.opset});
    if (ge_) out_.subgraphs = source_.subgraphs;
    for (const graph& part : out_.subgraphs) graph_names_.reserve(part.name);
    const std::string title = graph_names_.unique(main.name.empty() ? "main" : main.name);
    draft top;
    top.nodes.reserve(expected);
    drafts_.current = &top;
    terms inputs;
    for (const declaration& input : main.inputs)
      inputs.push_back(drafts_.input(job_.known[input.value], std::string(main.values.name(input.value)), {}));
    for (const term input : inputs)
      if (const dtype type = about(input).type; ge_ && info(type).ge_stored < 0)
        ++obstacles_[{"an input", concat({"GE has no type ", type})}];
    const terms results = expand(main, inputs, {});
    if (!stop_) return stop_.error();
    if (!obstacles_.empty()) return list_obstacles();
    set_assumptions(out_, assumed_);
    job_.warnings.insert(job_.warnings.end(), lacking_.begin(), lacking_.end());
    out_.main = drafts_.finish(std::move(top), title, results, graph_role::main);
    if (ge_)
      out_.name = title;
    else
      import_newer_types();
    return std::move(out_);
  }

 private:
  struct frame {
    const graph* body;
    std::span<const fact> facts;
    terms values;
    const node* current = nullptr;
  };

  [[nodiscard]] error list_obstacles() const {
    std::string text = "the model cannot be lowered:";
    for (const auto& [what, count] : obstacles_) text += concat({"\n  ", count, " x ", what.first, ": ", what.second});
    return {text, error_kind::model, first_refused_};
  }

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
    const node& op = *frame_->current;
    const auto found = op.ge && position < op.ge->subgraphs.size() ? ge_subgraphs_.find(op.ge->subgraphs[position])
                                                                   : ge_subgraphs_.end();
    return found != ge_subgraphs_.end() ? found->second : nullptr;
  }

  graph nest(std::string_view role, std::span<const fact> parameters, std::int64_t first_port,
             contents build) override {
    const std::string title = graph_names_.unique(concat({label_of(*frame_), "_", role}));
    const trial_scope inside(space_);  // what its operators need holds only where it runs
    draft inner;
    draft* const outer = std::exchange(drafts_.current, &inner);
    terms inputs;
    for (const fact& known : parameters)
      inputs.push_back(drafts_.input(known, drafts_.value_names.unique(concat({title, "/input", inputs.size()})),
                                     first_port + to_signed(inputs.size())));
    terms results = build(inputs);
    for (term& value : results)
      if (!ge_ && value != term::none) value = copy_of(value);  // ONNX wants them made inside
    drafts_.current = outer;
    graph done = drafts_.finish(std::move(inner), title, results,
                                ge_ && role == "cond" ? graph_role::loop_test : graph_role::subgraph);
    if (!ge_) return done;
    out_.subgraphs.push_back(std::move(done));  // a GE node holds only the name
    return {.name = title};
  }

  term copy_of(term value) {
    const term copy = drafts_.make(about(value));
    node& op = drafts_.append(ge_ ? ge_domain : "", "Identity", {value}, {copy}, {});
    if (ge_)
      name_ports(op, identity_ports);
    else
      imported("", onnx::target::opset);
    return copy;
  }

  [[nodiscard]] static std::string label_of(const frame& here) {
    const node& op = *here.current;
    return !op.name.empty() || op.outputs.empty() ? op.name
                                                  : concat({op.type, "_", here.body->values.name(op.outputs[0])});
  }

  [[nodiscard]] std::string name_for(const frame& here, value_id id) {
    const std::string name(here.body->values.name(id));
    return here.body == &source_.main ? name : drafts_.value_names.unique(name);
  }

  void bind_givens(frame& here, const terms& inputs) {
    const graph& body = *here.body;
    for (std::size_t k = 0; k < std::min(inputs.size(), body.inputs.size()); ++k)
      here.values[to_index(body.inputs[k].value)] = inputs[k];
    for (const node& op : body.nodes) {
      const std::int64_t* port =
          is_ge_input(op) && &body != &source_.main ? op.attributes.get<std::int64_t>(parent_index_attribute) : nullptr;
      if (port != nullptr && to_index(*port) < inputs.size())
        here.values[to_index(op.outputs[0])] = inputs[to_index(*port)];
    }
    for (const std::string_view name : captures(body))
      if (const value_id id = body.values.find(name); id != value_id::none) here.values[to_index(id)] = scope_.at(name);
    for (const initializer& weight : body.initializers) {
      if (weight.value == value_id::none) continue;
      const term value = here.values[to_index(weight.value)] = constant(weight.data);
      const std::string name = name_for(here, weight.value);
      drafts_.name(value, name);
      if (ge_) drafts_.current->nodes.back().name = drafts_.node_names.unique(name);
      if (ge_ && info(weight.data.type).ge_stored < 0)
        ++obstacles_[{"an initializer", concat({"GE has no type ", weight.data.type})}];
    }
    if (!body.sparse_initializers.empty())
      obstacles_[{"an initializer", "it is sparse"}] += body.sparse_initializers.size();
  }

  terms expand(const graph& body, const terms& inputs, const terms& outer) override {
    frame here{&body, job_.known.facts_in(body), terms(body.values.size(), term::none)};
    const result<std::vector<node_id>> order = topological_order(body);
    if (!order || here.facts.size() != body.values.size() || depth_ >= limits::nesting) {
      ++obstacles_[{"a subgraph", "the analysis did not reach it"}];
      return terms(body.outputs.size(), term::none);
    }
    const std::unordered_map<std::string_view, term> callers_scope = scope_;
    const std::vector<std::string_view> names = frame_ != nullptr ? captured_names() : std::vector<std::string_view>();
    for (std::size_t k = 0; k < std::min(names.size(), outer.size()); ++k) scope_[names[k]] = outer[k];
    bind_givens(here, inputs);
    std::vector<bool> read(body.values.size());
    for (const node& op : body.nodes)
      for (const value_id id : op.inputs)
        if (id != value_id::none) read[to_index(id)] = true;
    for (const declaration& output : body.outputs) read[to_index(output.value)] = true;
    frame* const caller = std::exchange(frame_, &here);
    ++depth_;
    for (const node_id id : *order) {
      if (depth_ == 1) stop_ = report_progress(job_.monitor, "lowering", to_index(id), order->size());
      if (!stop_) break;
      here.current = &body.nodes[to_index(id)];
      if (!is_ge_input(*here.current) && !is_ge_output(*here.current)) visit(here, read);
    }
    --depth_;
    frame_ = caller;
    scope_ = callers_scope;
    terms results;
    for (const declaration& output : body.outputs) results.push_back(here.values[to_index(output.value)]);
    return results;
  }

  /// Puts into `scope_` what the subgraphs of the current node read, and nothing else.
  void enter_scope(const frame& here, std::unordered_map<std::string_view, term>& outer) {
    std::swap(outer, scope_);
    for (const std::string_view name : captures(*here.current)) {
      const value_id id = here.body->values.find(name);
      scope_[name] = id != value_id::none ? here.values[to_index(id)] : outer.at(name);
    }
  }

  void visit(frame& here, const std::vector<bool>& read) {
    const node& op = *here.current;
    constexpr fact absent{.kind = value_kind::absent};
    terms inputs, results(op.outputs.size(), term::none);
    std::vector<fact> given, wanted;
    for (const value_id id : op.inputs) inputs.push_back(id == value_id::none ? term::none : here.values[to_index(id)]);
    while (!inputs.empty() && op.inputs[inputs.size() - 1] == value_id::none) inputs.pop_back();
    for (const term value : inputs) given.push_back(space_.refreshed(about(value)));
    // A GE operator has all its outputs, whether or not anyone reads them.
    for (const value_id id : op.outputs)
      wanted.push_back(id == value_id::none || (op.ge && !ge_ && !wanted.empty() && !read[to_index(id)])
                           ? absent
                           : here.facts[to_index(id)]);
    const std::size_t first_node = drafts_.current->nodes.size(), first_term = drafts_.term_count();
    const resolved_lowering found = job_.target.resolve(job_.known.operators(), op);
    const operator_name& name = found.name;
    std::unordered_map<std::string_view, term> outer;
    enter_scope(here, outer);
    const result<> translated =
        translate(found, {&space_, found.decl, name.opset.value_or(opset_range::open), &op.attributes, given, wanted},
                  inputs, results);
    scope_ = std::move(outer);
    if (!translated && first_refused_.empty()) first_refused_ = node_name(*here.body, op);
    if (!translated)
      ++obstacles_[{concat({printable(name.domain), name.domain.empty() ? "" : "::", printable(name.type)}),
                    translated.error().message}];
    for (std::size_t k = 0; k < results.size(); ++k) {
      if (!wanted[k].present()) continue;
      term value = translated ? results[k] : drafts_.make(wanted[k]);
      if (static_cast<std::size_t>(value) < first_term || drafts_.is_named(value)) value = copy_of(value);
      if (wanted[k].ranked || !about(value).ranked) drafts_.learn(value, wanted[k]);
      drafts_.name(value, name_for(here, op.outputs[k]));
      if (here.body == &source_.main) drafts_.describe_as(value, job_.usual[op.outputs[k]]);
      here.values[to_index(op.outputs[k])] = value;
    }
    std::vector<node>& made = drafts_.current->nodes;
    for (std::size_t k = first_node; k < made.size(); ++k)
      if (made[k].name.empty())
        made[k].name = drafts_.node_names.unique(
            made.size() == first_node + 1 ? label_of(here)
                                          : concat({label_of(here), "/", made[k].type, "_", k - first_node}));
  }

  result<> translate(const resolved_lowering& found, call state, const terms& inputs, terms& results) {
    const auto& [name, decl, entry] = found;
    const node& op = *frame_->current;
    const auto verbatim = [&](std::string_view type, attribute_list attributes) -> node& {
      for (std::size_t k = 0; k < results.size(); ++k) results[k] = drafts_.make(state.outputs[k]);
      return drafts_.append(job_.target.domain, type, inputs, results, std::move(attributes));
    };
    if (name.domain == job_.target.domain) {
      node& same = verbatim(op.type, op.attributes);
      same.ge = op.ge;
      if (ge_ && decl != nullptr && op.attributes.find("_input_name_key") == nullptr) name_ports(same, *decl);
      return {};
    }
    if (entry.apply == nullptr)
      return failure({decl != nullptr ? "it has no lowering" : "graft does not know it at this opset"});
    attribute_list adapted;
    adapt_to_ge(state, op, adapted);
    if (result<> verdict = verify(*decl, *state.attributes); !verdict) return verdict;
    if (op.ge && has_storage_layout(op)) return failure({"its tensors are in a storage layout"});
    if (op.ge && is_fused(op.attributes)) return failure({"GE's compiler has fused it with others"});
    for (std::size_t k = 0; is_compiled(op) && k < std::min(inputs.size(), op.ge->inputs.size()); ++k)
      if (is_viewed(state.inputs[k], op.ge->inputs[k]))
        return failure({"GE's compiler has removed a Reshape before it"});
    for (const fact& known : state.outputs)
      if (ge_ && info(known.type).ge_stored < 0) return failure({"GE has no type ", known.type});
    const std::size_t first_node = drafts_.current->nodes.size();
    bool keeps_call = job_.keep_calls && ge_ && depth_ == 1;
    for_each_subgraph(op, [&](const graph&) { keeps_call = false; });
    const trial_scope building(space_);  // what an expansion needs is no fact about the model
    if (result<> built = build(entry, state, inputs, results); !built) return built;
    if (keeps_call && drafts_.current->nodes.size() > first_node + 1) {
      drafts_.current->nodes.resize(first_node);
      const std::string key =
          !entry.original_type.empty()
              ? std::string(entry.original_type)
              : concat({name.domain.empty() ? "ai.onnx" : name.domain, "::", state.opset, "::", name.type});
      node& kept = verbatim("PartitionedCall", op.attributes);
      kept.attributes.set(original_type_attribute, key);
      name_ports(kept, call_ports);
    }
    return {};
  }

  const model& source_;
  name_pool graph_names_;
  frame* frame_ = nullptr;
  std::size_t depth_ = 0;
  std::unordered_map<std::string_view, term> scope_;
  std::map<std::pair<std::string, std::string>, std::size_t> obstacles_;
  std::unordered_map<std::string_view, const graph*> ge_subgraphs_;
  result<> stop_;              // an error once the monitor has said to stop
  std::string first_refused_;  // the name of a node
};

}  // namespace graft::detail
