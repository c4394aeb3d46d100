// The model is simplified within the largest sizes, padded node by node (detail/pass.hpp), and simplified again.
#pragma once

#include <graft/opset/convert.hpp>
#include <graft/pad/detail/request.hpp>
#include <graft/pad/pad.hpp>

namespace graft {

namespace detail {

/// One way of writing the padded model.
class padded_draft {
 public:
  padded_draft(const pad_source& source, const padding_tools& tools, const pad_options& options)
      : source_(source),
        known_(*source.plain.known),
        options_(options),
        pass_(known_, tools.inferers, tools.paddings, source.decided),
        out_(pass_.writer()),
        graph_(pass_.target().target()) {}

  result<> write(cleaning how) {
    graph_.value_info.clear();
    const std::size_t inputs = graph_.inputs.size();
    if (result<> declared = declare_sizes(); !declared) return declared;
    for (std::size_t k = 0; k < inputs; ++k) declare_input(graph_.inputs[k], how);
    if (result<> ran = pass_.run(options_.sizes.monitor); !ran) return ran;
    for (declaration& output : graph_.outputs) {
      const fact about = known_.space().refreshed(known_[output.value]);
      const bool is_input = std::ranges::count(graph_.inputs, output.value, &declaration::value) > 0;
      output.type = is_input ? std::ranges::find(graph_.inputs, output.value, &declaration::value)->type
                             : fixed_type(about.type, pass_.sizes().stored_dims(about.dims));
      made_.layout.outputs.push_back(described(output.value));
    }
    std::vector<std::string> assumed = source_.assumed;
    for (const guard& bound : known_.presumptions()) {
      if (pass_.sizes().always_holds(bound.holds))
        std::erase(assumed, to_string(bound.holds));
      else
        made_.unchecked.push_back(to_string(bound.holds));
    }
    made_.layout.guards = source_.guards;
    made_.layout.guards.insert(made_.layout.guards.end(), source_.positive.begin(), source_.positive.end());
    made_.unchecked.insert(made_.unchecked.end(), source_.guards.begin(), source_.guards.end());
    made_.assumes = std::move(assumed);
    return declare_decided();
  }

  [[nodiscard]] double masking_work() const { return out_.masking_work(); }

  result<padded> finish() && {
    value_list outputs;
    for (const declaration& output : graph_.outputs) outputs.push_back(output.value);
    const bool drops_checks = zero_ != value_id::none && !pass_.target().needed_for(outputs)[to_index(zero_)];
    result<model> made = drops_checks ? finish_with_checked_output() : std::move(pass_.target()).finish();
    if (!made) return made.error();
    made_.model = std::move(*made);
    return std::move(made_);
  }

 private:
  /// Where no output needs a size, a copy of one output waits for the checks, and takes its name.
  [[nodiscard]] result<model> finish_with_checked_output() {
    graph_writer& writer = pass_.target();
    const auto is_computed = [&](const declaration& output) {
      return std::ranges::count(graph_.inputs, output.value, &declaration::value) == 0;
    };
    const auto carrier = std::ranges::find_if(graph_.outputs, is_computed);
    if (carrier == graph_.outputs.end()) return std::move(writer).finish();
    const value_id named = carrier->value, copy = emit<onnx::Gather>(writer, {writer.unsqueeze(named, 0), zero_});
    carrier->value = copy;
    result<model> made = std::move(writer).finish();
    if (!made) return made;
    const auto exchange = [&](value_id& id) { id = id == named ? copy : id == copy ? named : id; };
    for (node& op : made->main.nodes) {
      std::ranges::for_each(op.inputs, exchange);
      std::ranges::for_each(op.outputs, exchange);
    }
    for (initializer& weight : made->main.initializers) exchange(weight.value);
    for (declaration& output : made->main.outputs) output.value = output.value == copy ? named : output.value;
    return made;
  }

  [[nodiscard]] value_type fixed_type(dtype type, const shape& dims) const {
    return to_value_type(known_.space().tensor_of(type, dims));
  }

  [[nodiscard]] pad_layout::tensor_port described(value_id id) {
    pad_layout::tensor_port out{std::string(graph_.values.name(id)), {}};
    const auto named = [&](expr symbol) {
      const auto found = pass_.decided().find(symbol);
      return found == pass_.decided().end()
                 ? spelling_.symbol(symbol_name(symbol), declared_range(symbol))
                 : spelling_.symbol(*shown_.insert(to_identifier(found->second.name)).first, {0, int64_max});
    };
    const auto is_decided = [&](expr symbol) { return pass_.decided().contains(symbol); };
    for (const expr dim : known_[id].dims) {
      // A rounded formula may rest on guards, which the other symbols know nothing of.
      const expr size = simplified(dim), renamed = substitute(size, named);
      if (!renamed.known() && std::ranges::any_of(symbols_of(size), is_decided))
        out_.refuse(failure({"graft cannot state the true size of ", quote(out.name)}));
      out.dims.push_back(to_python(renamed.known() ? renamed : size));
    }
    return out;
  }

  /// The checks of the assumptions hang on the sizes, so that no runtime drops them.
  result<> declare_sizes() {
    std::vector<std::pair<expr, value_id>> counts;
    for (const pad_layout::size& size : source_.sizes) {
      if (graph_.values.is_taken(size.port))
        return failure(error_kind::request, {"the model has a value ", quote(size.port), " already"});
      graph_.inputs.push_back({graph_.values[size.port], fixed_type(dtype::int32, {1})});
      made_.layout.sizes.push_back(size);
      const value_id count =
          out_.converted({out_.reshaped(graph_.inputs.back().value, {}), dtype::int32}, dtype::int64).value;
      const expr symbol = known_.space().symbols.find_symbol(size.symbol);
      if (symbol.known()) counts.emplace_back(symbol, count);
      if (symbol.known()) pass_.sizes().bound(symbol, size.most);
    }
    zero_ = checked_sizes(counts);
    for (const auto& [symbol, count] : counts)
      pass_.sizes().define(symbol, zero_ != value_id::none ? out_.shared<onnx::Add>({count, zero_}) : count);
    return {};
  }

  /// A scalar 0 from a node that fails unless the sizes meet what was assumed of them. None if nothing was.
  [[nodiscard]] value_id checked_sizes(const std::vector<std::pair<expr, value_id>>& counts) {
    // The analysis takes these conditions to hold, so they are read into symbols that it knows nothing of.
    const auto twin = [&](std::string_view name) {
      const auto own = std::ranges::find_if(counts, [&](const auto& one) { return symbol_name(one.first) == name; });
      if (own == counts.end()) return expr();
      const expr symbol =
          known_.space().symbols.symbol(concat({"given ", name}), {0, std::numeric_limits<std::int32_t>::max()});
      pass_.sizes().define(symbol, own->second);
      return symbol;
    };
    value_id zero = value_id::none;
    for (const assumption& stated : known_.bound_inputs().conditions) {
      if (std::ranges::count(source_.assumed, stated.text) == 0) continue;
      const result<condition> holds = parse_condition(stated.text, twin);
      if (holds && proved(*holds)) continue;
      if (!holds || !holds->known() || options_.checks == checking::none) {
        made_.unchecked.push_back(stated.text);
        continue;
      }
      const value_id list = zero != value_id::none ? out_.reshaped(zero, {1}) : out_.list({0});
      node lookup =
          node_of<onnx::Gather>(out_, {list, out_.converted(out_.formula((!*holds).form()), dtype::int64).value});
      lookup.name = "requires " + stated.text;
      zero = lookup.outputs.emplace_back(out_.new_value("checked"));
      out_.insert(std::move(lookup));
    }
    return zero;
  }

  void declare_input(declaration& input, cleaning how) {
    const std::span<const expr> declared = (*source_.origin.probe)[graph_.values.name(input.value)].dims;
    const fact about = known_.space().refreshed(known_[input.value]);
    shape dims = pass_.sizes().stored_dims(about.dims);
    pad_layout::tensor_port& port = made_.layout.inputs.emplace_back(described(input.value));
    for (std::size_t dim = 0; dim < std::min(dims.size(), declared.size()); ++dim) {
      const std::optional<std::string>& name =
          input.type.dims && dim < input.type.dims->size() ? (*input.type.dims)[dim].name : std::nullopt;
      for (const pad_layout::size& size : source_.sizes) {
        if (size.symbol != symbol_name(joining_namesakes(*source_.origin.probe, declared[dim])) &&
            size.symbol != to_identifier(name.value_or("?")))
          continue;
        dims[dim] = size.most;
        port.dims[dim] = size.symbol;
      }
    }
    input.type = fixed_type(about.type, dims);
    pass_.take_input(input.value, dims, how);
  }

  result<> declare_decided() {
    std::map<std::string, std::pair<expr, value_id>> sorted;
    for (const auto& [symbol, size] : pass_.decided())
      if (size.count != value_id::none && (size.most || shown_.contains(to_identifier(size.name))))
        sorted[size.name] = {symbol, size.count};
    for (const auto& [name, size] : sorted) {
      const value_id port = pass_.target().fresh("size." + name);
      const value_id held =
          out_.shared<onnx::Min>({size.second, out_.number(std::numeric_limits<std::int32_t>::max())});
      emit_into<onnx::Identity>(out_, {port},
                                {out_.reshaped(out_.converted({held, dtype::int64}, dtype::int32).value, {1})});
      graph_.outputs.push_back({port, fixed_type(dtype::int32, {1})});
      made_.layout.decided.push_back(
          {to_identifier(name), std::string(graph_.values.name(port)), pass_.sizes().stored(size.first).offset()});
    }
    return out_.take_outcome();
  }

  const pad_source& source_;
  const analysis& known_;
  const pad_options& options_;
  padding_pass pass_;
  indexed_writer& out_;
  graph& graph_;
  value_id zero_ = value_id::none;  // the result of the checks
  arena spelling_;
  std::set<std::string> shown_;  // the sizes that the data decides, and that an output has
  padded made_;
};

inline result<padded> cheapest_draft(const pad_source& source, const padding_tools& tools, const pad_options& options) {
  padded_draft lazy(source, tools, options), eager(source, tools, options);
  if (const result<> written = lazy.write(cleaning::where_needed); !written) return written.error();
  const bool is_eager =
      lazy.masking_work() > 0 && eager.write(cleaning::at_once) && eager.masking_work() < lazy.masking_work();
  return std::move(is_eager ? eager : lazy).finish();
}

inline result<> convert_in_place(model& target, const padding_tools& tools, std::int64_t opset,
                                 progress_monitor* monitor) {
  result<converted_model> converted = convert_opset(std::move(target), tools.rules, tools.contracts, opset, monitor);
  if (!converted) return converted.error();
  target = std::move(converted->model);
  return {};
}

}  // namespace detail

/// It does without the JSON library, which would make padding need exceptions.
GRAFT_INLINE std::string to_json(const pad_layout& layout) {
  const auto of_sizes = [](const std::vector<pad_layout::size>& sizes, const char* side) {
    std::vector<std::string> members;
    members.reserve(sizes.size());
    for (const pad_layout::size& size : sizes)
      members.push_back(concat({json_string(size.symbol), ":{", json_string(side), ":", json_string(size.port),
                                R"(,"most":)", size.most, "}"}));
    return join(members, ",");
  };
  const auto of_ports = [](const std::vector<pad_layout::tensor_port>& ports) {
    std::vector<std::string> members;
    members.reserve(ports.size());
    for (const pad_layout::tensor_port& port : ports)
      members.push_back(concat({json_string(port.name), ":", json_dims(port.dims)}));
    return join(members, ",");
  };
  std::vector<std::string> guards = layout.guards;
  for (std::string& holds : guards) holds = json_string(holds);
  return concat({R"({"sizes":{)", of_sizes(layout.sizes, "input"), R"(},"decided":{)",
                 of_sizes(layout.decided, "output"), R"(},"inputs":{)", of_ports(layout.inputs), R"(},"outputs":{)",
                 of_ports(layout.outputs), R"(},"guards":[)", join(guards, ","), "]}"});
}

GRAFT_INLINE result<padded> pad(model source, const padding_tools& tools, const pad_options& options) {
  if (source.dialect != dialect::onnx)
    return failure(error_kind::request, {"only an ONNX model can be padded; lower this one to ONNX first"});
  progress_monitor* monitor = options.sizes.monitor;
  std::vector<std::string> warnings;
  drop_training(source, warnings);
  if (const result<> inlined = inline_functions(source); !inlined) return inlined.error();
  if (opset_of(source.opsets, "") < first_target_opset)
    if (const result<> converted = detail::convert_in_place(source, tools, first_target_opset, monitor); !converted)
      return converted.error();
  bool may_assume_more = false;
  const auto attempt = [&](detail::empty_inputs empties) -> result<padded> {
    const result<detail::pad_source> prepared = detail::prepare_padding(source, tools, options, empties);
    may_assume_more = !prepared || prepared->covers_empty_inputs;
    return prepared ? detail::cheapest_draft(*prepared, tools, options) : prepared.error();
  };
  result<padded> out = attempt(detail::empty_inputs::covered);
  // Runtimes disagree on some shapes of empty tensors, which can then not be fixed.
  if (!out && out.error().kind == error_kind::model && may_assume_more)
    out = attempt(detail::empty_inputs::assumed_away);
  if (!out) return out;

  set_assumptions(out->model, {});
  if (options.opset)
    if (const result<> converted = detail::convert_in_place(out->model, tools, *options.opset, monitor); !converted)
      return converted.error();
  const result<prepared_model> fixed = prepare(std::move(out->model), tools.rules, {.monitor = monitor});
  if (!fixed) return failure(fixed.error().kind, {"the padded model is not valid: ", fixed.error().message});
  result<simplified_model> simple =
      detail::simplify_prepared(*fixed, tools.rewrites, {.weights = weight_folding::never});
  if (!simple) return simple.error();
  out->model = std::move(simple->model);
  mend_references(out->model, source);
  set_assumptions(out->model, out->assumes);
  out->warnings = std::move(warnings);
  std::erase_if(out->model.metadata, [](const auto& entry) { return entry.first == pad_key; });
  out->model.metadata.emplace_back(pad_key, to_json(out->layout));
  return out;
}

}  // namespace graft
