// The walk that writes each node for padded tensors.
//
// A value has its true elements in its leading corner, and *junk* in the rest. A node runs as it is wherever the right
// junk makes that give the true results (as_is.hpp). Any other is written out by its definition, with the true sizes in
// its formulas.
#pragma once

#include <graft/define/copier.hpp>
#include <graft/define/tables.hpp>
#include <graft/pad/detail/values.hpp>
#include <graft/pad/rule.hpp>
#include <graft/rewrite/formulas.hpp>
#include <graft/rewrite/writer.hpp>
#include <graft/slice/slice.hpp>

namespace graft::detail {

/// A size that the data decides, under the name that the user knows.
struct decided_size {
  std::string name;
  std::optional<std::int64_t> most{};  // if the user has given it
  value_id count = value_id::none;     // before it is held to that
};

/// Whether the inputs get zeros in their padding at once. That takes a Where, and may spare many.
enum class cleaning : std::uint8_t { where_needed, at_once };

class padding_pass final : private padding_host {
 public:
  padding_pass(const analysis& known, const slicing_table& inferers, const padding_table& rules,
               std::unordered_map<expr, decided_size> decided)
      : known_(known),
        source_(known.source().main),
        inferers_(inferers),
        rules_(rules),
        graph_(known),
        out_(graph_, sizes_),
        values_(known, out_),
        decided_(std::move(decided)) {
    for (const node& op : source_.nodes)
      for (const value_id id : values_read(source_, op)) read_.insert(id);
    for (const declaration& output : source_.outputs) read_.insert(output.value);
  }
  padding_pass(const padding_pass&) = delete;
  padding_pass& operator=(const padding_pass&) = delete;
  ~padding_pass() = default;

  [[nodiscard]] graph_writer& target() { return graph_; }
  [[nodiscard]] indexed_writer& writer() override { return out_; }
  [[nodiscard]] true_sizes& sizes() { return sizes_; }
  [[nodiscard]] const std::unordered_map<expr, decided_size>& decided() const { return decided_; }
  [[nodiscard]] value_id stored_value(value_id source) const override { return values_.stored(source); }

  /// For an input that is declared with these dims.
  void take_input(value_id id, const shape& dims, cleaning how) {
    const fact about = known_.space().refreshed(known_[id]);
    values_.move(id, values_.fitted({id, dims}, about.dims));
    if (padded_dims(about).empty() || about.type == dtype::boolean || !has_numbers(about.type)) return;
    values_.set_junk(id, {number_range::wild()});
    if (how == cleaning::where_needed) return;
    auto [clean, junk] = values_.filled(id, {padded_dims(about)});
    values_.move(id, clean);
    values_.set_junk(id, std::move(junk));
  }

  /// The error lists every node that cannot be padded.
  result<> run(progress_monitor* monitor) {
    std::vector<error> faults;
    for (std::size_t k = 0; k < known_.order().size(); ++k) {
      if (result<> goes_on = report_progress(monitor, "padding", k, known_.order().size()); !goes_on) return goes_on;
      const node& op = source_.nodes[to_index(known_.order()[k])];
      result<> taken = take_node(without_unread_outputs(op), known_.loss_at(known_.order()[k]));
      if (const result<> written = out_.take_outcome(); taken) taken = written;
      if (taken) continue;
      if (!taken.error().message.empty())
        faults.push_back(failure_at(source_, op, {" cannot be padded: ", taken.error().message}));
      pass_over(op);
    }
    if (faults.empty()) return {};
    for (std::size_t k = 1; k < faults.size(); ++k) faults[0].message += "\n" + faults[k].message;
    return faults[0];
  }

 private:
  enum class writing : std::uint8_t { as_is, by_rule, by_definition };

  [[nodiscard]] value_id filled(value_id source, std::span<const std::size_t> dims, double filler) override {
    return values_.filled(source, {{dims.begin(), dims.end()}, filler}).first;
  }

  void give(value_id source, const stored_tensor& made) override {
    emit_into<onnx::Identity>(out_, {source}, {values_.fitted(made, known_.space().refreshed(known_[source]).dims)});
    given_.insert(source);
  }

  void decide(expr size, value_id count) override {
    if (symbol_name(size).empty() || sizes_.is_defined(size) || !sizes_.is_bounded(size)) return;
    decided_[size].count = count;
    const value_id held = out_.shared<onnx::Min>({count, out_.number(sizes_.stored(size))});
    sizes_.define(size, bounds(size).lo > 0 ? out_.shared<onnx::Max>({held, out_.number(bounds(size).lo)}) : held);
  }

  /// An optional output that nothing reads may still need a mask.
  [[nodiscard]] node without_unread_outputs(node op) const {
    const inference_table::row row = known_.operator_of(op);
    for (std::size_t port = 1; row && port < std::min(op.outputs.size(), row.decl->outputs.size()); ++port)
      if (row.decl->outputs[port].optional && !read_.contains(op.outputs[port]) &&
          padded_dims(known_[op.outputs[port]]).size() < padded_dims(known_[op.outputs[0]]).size())
        op.outputs[port] = value_id::none;
    return op;
  }

  /// Goes on after a refusal, to find the other ones.
  void pass_over(const node& op) {
    has_refused_ = true;
    for (const value_id id : op.outputs) {
      for (const expr size : known_[id].dims) {
        for (const expr symbol : symbols_of(simplified(size))) {
          if (origin_of(symbol) != symbol_origin::data || sizes_.is_defined(symbol)) continue;
          sizes_.bound(symbol, std::max<std::int64_t>(bounds(symbol).lo, 2));
          sizes_.define(symbol, out_.number(1));
        }
      }
    }
  }

  /// An error without a message only follows from an earlier one.
  result<> take_node(const node& op, const loss* lost) {
    const auto is_known = [&](value_id id) {
      return id == value_id::none || (known_[id].kind == value_kind::tensor && is_exact(known_[id]));
    };
    const value_list reads = values_read(source_, op);
    const auto is_fixed = [&](value_id id) {
      const fact about = known_.space().refreshed(known_[id]);
      return id == value_id::none || (is_known(id) && padded_dims(about).empty() && values_.stored(id) == id);
    };
    if (take_sizes(op)) return {};
    if (!std::ranges::all_of(reads, is_known)) return error{};
    if (!std::ranges::all_of(op.outputs, is_known))
      return lost != nullptr && !lost->reason.empty() ? failure({"its output has no fixed shape, since ", lost->reason})
             : has_refused_                           ? error{}
                                                      : failure({"graft finds no fixed shape for its output"});
    node_call asked(known_, op);
    if (!asked.found.row || has_subgraphs(op)) {
      if (!std::ranges::all_of(reads, is_fixed) || !std::ranges::all_of(op.outputs, is_fixed))
        return error{asked.found.row ? "it has subgraphs that read a padded value" : asked.found.obstacle()};
      out_.insert(op);
      return {};
    }
    if (result<> bounded = bound_new_sizes(asked); !bounded) return bounded;
    find_new_sizes(op);

    std::map<std::size_t, defined_tensor> defined;
    const auto junk_at = [&](std::size_t port) { return values_.junk_of(op.inputs[port]); };
    const junk_at_ports junk(op, asked.inputs, sizes_, junk_at);
    const result<> has_definitions = define_all(asked, defined);
    if (const padding_table::row own = known_.operators().resolve(op, rules_).row;
        own && own.entry->rule != nullptr &&
        !(std::ranges::all_of(reads, is_fixed) && std::ranges::all_of(op.outputs, is_fixed) &&
          std::ranges::none_of(asked.inputs, holds_sizes))) {
      own.entry->rule(padding_context(asked.state, op, *this));
      if (asked.state.state != status::answered) return error{asked.state.reason};
    }
    for (const fact& output : asked.outputs)
      if (!std::ranges::all_of(output.dims, [&](expr size) { return sizes_.is_defined(size); }))
        return failure({"graft cannot compute the size of its output, ", output});
    if (std::ranges::any_of(op.outputs, [&](value_id id) { return given_.contains(id); })) {
      note_junk(op, defined, junk, writing::by_rule);
      return {};
    }
    if (!has_definitions) return take_by_axes(op, asked, junk, has_definitions.error());
    if (const std::optional<as_is_plan> plan = as_is_planner(known_, op, asked, sizes_, junk).by_definition(defined)) {
      write_as_is(op, asked, *plan, defined);
      return {};
    }
    return write_by_definition(op, asked, defined, junk);
  }

  /// An output whose elements are formulas needs none of the node's inputs.
  [[nodiscard]] bool take_sizes(const node& op) {
    const fact about = op.outputs.size() == 1 ? known_.space().refreshed(known_[op.outputs[0]]) : fact{};
    if (!about.has_value || !is_integer(about.type) || about.value.empty()) return false;
    std::vector<expr> formulas;
    number_range range{HUGE_VAL, -HUGE_VAL};
    for (const element size : about.value) {
      if (!sizes_.is_defined(size.integer())) return false;
      const interval own = bounds(formulas.emplace_back(size.integer()));
      range = range.covering({std::max(static_cast<double>(own.lo), -number_range::ordinary),
                              std::min(static_cast<double>(own.hi), number_range::ordinary)});
    }
    const value_id all = about.dims.empty() ? out_.number(formulas[0]) : out_.reshaped(out_.list(formulas), about.dims);
    emit_into<onnx::Identity>(out_, op.outputs, {out_.converted({all, dtype::int64}, about.type).value});
    values_.set_junk(op.outputs[0], {range});
    return true;
  }

  result<> bound_new_sizes(const node_call<>& asked) {
    for (const fact& output : asked.outputs) {
      for (const expr size : output.dims) {
        for (const expr symbol : symbols_of(size)) {
          if (sizes_.is_bounded(symbol)) continue;
          decided_size& own = decided_.try_emplace(symbol, decided_size{concat({"decided.", symbol})}).first->second;
          const std::optional<std::int64_t> bound = sizes_.stored(simplified(data_bound(symbol))).constant();
          if (!own.most && !bound)
            return failure({"the data decides the size ", own.name, ", which has no bound; give it one, as in --to ",
                            own.name, "=1000"});
          sizes_.bound(symbol, std::min(own.most.value_or(int64_max), bound.value_or(int64_max)));
        }
      }
    }
    return {};
  }

  /// Where a list of integers decides a size, the shape rule says how: it gets a symbol for each element.
  void find_new_sizes(const node& op) {
    const auto is_open = [&](value_id id) {
      return !std::ranges::all_of(known_[id].dims, [&](expr size) { return sizes_.is_defined(simplified(size)); });
    };
    if (std::ranges::none_of(op.outputs, is_open)) return;
    node_call told(known_, op);
    const std::vector<fact> decided = told.outputs;
    for (std::size_t port = 0; port < told.inputs.size(); ++port) {
      fact& input = told.inputs[port];
      if (!is_integer(input.type) || input.constant != nullptr ||
          input.count().value_or(int64_max) > to_signed(2 * limits::rank))
        continue;
      std::vector<element> elements(input.value.begin(), input.value.end());
      elements.resize(to_index(input.count().value_or(0)));
      const value_id all =
          out_.converted({out_.reshaped(values_.stored(op.inputs[port]), {elements.size()}), input.type}, dtype::int64)
              .value;
      for (std::size_t k = 0; k < elements.size(); ++k) {
        if (elements[k].known()) continue;
        elements[k] =
            known_.space().fresh("told", symbol_origin::input, {-limits::stream_length, limits::stream_length});
        sizes_.define(elements[k].integer(), out_.shared<onnx::Gather>({all, out_.number(k)}));
      }
      input = known_.space().tensor_of(input.type, input.dims, elements);
    }
    for (fact& output : told.outputs) output = output.present() ? fact{} : output;
    apply_rules(*told.found.row.entry, told.state);
    for (std::size_t port = 0; port < decided.size() && told.state.state == status::answered; ++port)
      for (std::size_t dim = 0; dim < std::min(decided[port].dims.size(), told.outputs[port].dims.size()); ++dim)
        if (const expr size = told.outputs[port].dims[dim]; sizes_.is_defined(size))
          decide(decided[port].dims[dim], out_.number(size));
  }

  static result<> define_all(const node_call<>& asked, std::map<std::size_t, defined_tensor>& defined) {
    const inference_entry& rules = *asked.found.row.entry;
    if (rules.define == nullptr) return failure({"its operator has no definition"});
    for (std::size_t port = 0; port < asked.outputs.size(); ++port) {
      if (!asked.outputs[port].present()) continue;
      result<defined_tensor> one = define(rules.define, asked.state, port);
      if (!one) defined.clear();
      if (!one) return one.error();
      defined.emplace(port, std::move(*one));
    }
    return {};
  }

  void note_junk(const node& op, const std::map<std::size_t, defined_tensor>& defined, const junk_at_ports& junk,
                 writing how) {
    const range_finder::windows past_end =
        how == writing::as_is ? range_finder::windows::filled : range_finder::windows::empty;
    const bool is_written_out = how == writing::by_definition;
    const bool has_padding =
        std::ranges::any_of(op.outputs, [&](value_id id) { return !padded_dims(known_[id]).empty(); });
    for (std::size_t port = 0; port < op.outputs.size(); ++port) {
      const auto own = defined.find(port);
      detail::junk made{own != defined.end() ? junk.range_of(own->second, own->second.element(), past_end)
                                             : number_range::wild()};
      if (own != defined.end() && past_end == range_finder::windows::filled) made.held = junk.held_by(own->second);
      if (own != defined.end() && made.range.is_wild) made.tame = junk.tame_dims(own->second, past_end, is_written_out);
      // Without padding it is all data.
      if (!has_padding ||
          (!made.tame.empty() && made.tame == padded_dims(known_.space().refreshed(known_[op.outputs[port]]))))
        made.range = made.range.tamed();
      if (op.outputs[port] != value_id::none) values_.set_junk(op.outputs[port], std::move(made));
    }
  }

  result<> take_by_axes(const node& op, node_call<>& asked, const junk_at_ports& junk, const error& why) {
    std::vector<bool> is_read(op.inputs.size());
    for (std::size_t port = 0; port < op.outputs.size(); ++port) {
      if (op.outputs[port] == value_id::none) continue;
      const slice_answer answer = slice_node(known_, inferers_, op, port, whole(asked.outputs[port].dims));
      for (std::size_t input = 0; input < is_read.size(); ++input)
        is_read[input] = is_read[input] || answer.inputs[input].needed;
    }
    const std::optional<as_is_plan> plan =
        as_is_planner(known_, op, asked, sizes_, junk).by_axes(axes_of(known_, inferers_, op), is_read);
    if (!plan) return failure({why.message, ", and it may mix the positions along a padded dim"});
    write_as_is(op, asked, *plan, {});
    return {};
  }

  void write_as_is(const node& op, node_call<>& asked, const as_is_plan& plan,
                   const std::map<std::size_t, defined_tensor>& defined) {
    std::map<std::size_t, value_id> inputs;
    std::map<std::size_t, junk> filled_junk;
    for (const auto& [port, wanted] : plan.fillings)
      std::tie(inputs[port], filled_junk[port]) =
          values_.filled(op.inputs[port], wanted, wanted.port ? op.inputs[*wanted.port] : value_id::none);
    for (const auto& [port, data] : plan.sizes) inputs[port] = out_.shared_constant(data);
    const value_list made = padding_context(asked.state, op, *this).add_copy(inputs);
    for (std::size_t port = 0; port < made.size(); ++port)
      if (made[port] != value_id::none) give(op.outputs[port], {made[port], plan.outputs[port]});
    const auto junk_at = [&](std::size_t port) {
      return filled_junk.contains(port) ? filled_junk.at(port) : values_.junk_of(op.inputs[port]);
    };
    note_junk(op, defined, junk_at_ports(op, asked.inputs, sizes_, junk_at), writing::as_is);
  }

  result<> write_by_definition(const node& op, const node_call<>& asked,
                               const std::map<std::size_t, defined_tensor>& defined, const junk_at_ports& junk) {
    std::vector<stored_tensor> inputs;
    for (std::size_t port = 0; port < op.inputs.size(); ++port)
      inputs.push_back(
          {values_.stored(op.inputs[port]), sizes_.stored_dims(asked.inputs[port].dims), asked.inputs[port].dims});
    const auto as_literal = [&](const scalar& part) {
      const fact input = decompose(part).kind == scalar_kind::load ? asked.inputs[decompose(part).source] : fact{};
      const bool is_literal = input.constant != nullptr && is_real(input.type) && input.count() == 1;
      const number_range number = is_literal ? range_of_constant(*input.constant) : number_range{};
      return number.lo == number.hi ? scalar_of(element::real(number.lo), input.type) : part;
    };
    for (auto [port, one] : defined) {
      one.stages[0].element = rebuilt(one.element(), as_literal);
      const auto junk_of = [&, &whole = one](const scalar& part, std::span<const expr> masked) {
        return junk.junk_of(whole, part, masked);
      };
      const result<stored_tensor> made = write_out(out_, one, inputs, junk_of);
      if (!made) return made.error();
      give(op.outputs[port], *made);
    }
    note_junk(op, defined, junk, writing::by_definition);
    return {};
  }

  const analysis& known_;
  const graph& source_;
  const slicing_table& inferers_;
  const padding_table& rules_;
  true_sizes sizes_;
  graph_writer graph_;
  indexed_writer out_;
  padded_values values_;
  std::unordered_map<expr, decided_size> decided_;
  std::unordered_set<value_id> read_, given_;
  bool has_refused_ = false;
};

}  // namespace graft::detail
